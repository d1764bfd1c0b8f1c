#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parts.hpp"
#include "measure/explain/explain.hpp"

namespace tickmark::measure {
namespace {

using result::Explanation;
using ReadCode = std::function<Bytes(Address)>;

constexpr std::size_t longest_instruction = 6, largest_source = 16 << 20, longest_line = 200;

// The lines of the files that debug information names, where those are at hand.
class Sources {
 public:
  std::string line(const std::string& file, unsigned number) {
    const auto [entry, added] = files_.try_emplace(file);
    if (added) entry->second = lines_of(file);
    return number >= 1 && number <= entry->second.size() ? entry->second[number - 1] : "";
  }

 private:
  static std::vector<std::string> lines_of(const std::string& file) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(file, missing)) return {};
    std::string text;
    try {
      text = read_text(file, largest_source);
    } catch (const InputError&) {
      return {};  // The listing then shows the assembly alone.
    }
    std::vector<std::string> lines;
    for (std::string_view line : split(text, '\n')) {
      line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
      lines.emplace_back(line.substr(0, std::min(line.find_last_not_of(" \t\r") + 1, longest_line)));
    }
    return lines;
  }

  std::map<std::string, std::vector<std::string>> files_;
};

class Explainer {
 public:
  Explainer(const Variant& variant, const timing::Model& model, const CallSite* site, ReadCode read_code)
      : program_(variant.program()), model_(model), site_(site), read_code_(std::move(read_code)) {}

  Explanation explain(const sim::Profile& profile) {
    for (const auto& [address, cost] : profile.instructions) add_instruction(address, cost);
    add_lines();
    add_frames(profile.frames);
    if (!explanation_.frames.empty()) add_totals(0);
    for (auto& [name, function] : functions_) {
      // Code that is entered by a jump into its middle, as in libgcc, has no frame of its own.
      function.total = std::max(function.total, function.self);
      explanation_.functions.push_back(function);
    }
    std::ranges::stable_sort(explanation_.functions, std::greater{}, &Explanation::Function::self);
    return std::move(explanation_);
  }

 private:
  bool is_call_site(Address address) const { return site_ && address == site_->call; }

  // The function that holds the code, which is not the one it was inlined from.
  Explanation::Function& function_at(Address address) {
    const auto* symbol = is_call_site(address) ? nullptr : program_.function_at(address);
    const auto [named, added] = names_.try_emplace(symbol                  ? symbol->address
                                                   : is_call_site(address) ? address
                                                                           : ~0U);
    auto& name = named->second;
    if (!added) return functions_[name];
    name = symbol ? symbol->name : is_call_site(address) ? "(the call)" : "(no symbol)";
    // Overloads, and static functions of different files, share a name.
    if (functions_.contains(name)) name += fmt::format(" at {:#x}", named->first);
    return functions_[name] = {name, symbol ? program_.lines_at(symbol->address).back().file : ""};
  }

  result::Location location_of(Address address) {
    const auto source = is_call_site(address) ? program::SourceLine{} : program_.lines_at(address).front();
    return {address, function_at(address).name, source.file, source.line};
  }

  // A jump to the start of a function shows its name in place of its address.
  std::string disassemble(Address address, isa::Mode mode) const {
    const auto instruction = model_.decode(address, mode, read_code_(address));
    auto text = model_.architecture().disassemble(instruction);
    const auto operand = text.rfind("0x");
    if (instruction.flow == isa::Flow::next || operand == text.npos) return text;
    Address target = 0;
    const char* end = std::from_chars(text.data() + operand + 2, text.data() + text.size(), target, 16).ptr;
    const auto* callee = *end == '\0' && text[operand - 1] != '&' ? program_.function_at(target) : nullptr;
    const bool leaves = instruction.flow == isa::Flow::call || callee != program_.function_at(address);
    return callee && callee->address == target && leaves ? text.substr(0, operand) + callee->name : text;
  }

  void add_instruction(Address address, const sim::Profile::Cost& cost) {
    Explanation::Instruction instruction{location_of(address), disassemble(address, cost.mode),
                                         cost.executions};
    for (std::size_t reason = 0; reason < cost.by_reason.size(); ++reason) {
      const Cycles cycles = cost.by_reason[reason];
      if (cycles == 0) continue;
      const std::string name(timing::reason_names[reason]);
      instruction.cycles += instruction.reasons[name] = cycles;
      explanation_.reasons[name] += cycles;
    }
    explanation_.cycles += instruction.cycles;
    function_at(address).self += instruction.cycles;
    explanation_.instructions.push_back(std::move(instruction));
  }

  void add_lines() {
    std::map<std::pair<std::string, unsigned>, Cycles> lines;
    for (const auto& instruction : explanation_.instructions) {
      lines[{instruction.at.file, instruction.at.line}] += instruction.cycles;
    }
    Sources sources;
    for (const auto& [at, cycles] : lines) {
      explanation_.lines.push_back({at.first, at.second, sources.line(at.first, at.second), cycles});
    }
  }

  // The profile keeps calls from different places apart. Here they are joined in two ways: by chain of
  // functions, and by place.
  void add_frames(const std::vector<sim::Profile::Frame>& frames) {
    auto& joined = explanation_.frames;
    std::map<std::pair<Address, std::string>, Explanation::Call> calls;
    std::vector<std::uint32_t> joined_as;
    for (const auto& frame : frames) {
      auto& function = function_at(frame.entry);
      function.calls += frame.calls;
      const bool root = joined_as.empty();
      const auto parent = root ? 0 : joined_as[frame.parent];
      const auto index =
          root ? 0 : children_.try_emplace({parent, function.name}, joined.size()).first->second;
      if (index == joined.size()) joined.push_back({parent, function.name});
      joined_as.push_back(index);
      joined[index].calls += frame.calls;
      joined[index].total += frame.total;
      if (root) continue;
      auto& call = calls[{frame.call_site, function.name}];
      call.calls += frame.calls;
      call.total += frame.total;
    }
    for (const auto& [key, call] : calls) {
      explanation_.calls.push_back({location_of(key.first), key.second, call.calls, call.total});
    }
  }

  // Under recursion only the outermost call counts, since it includes the others.
  void add_totals(std::uint32_t index) {
    const auto& frame = explanation_.frames[index];
    if (open_calls_[frame.function]++ == 0) functions_[frame.function].total += frame.total;
    for (auto child = children_.lower_bound({index, ""});
         child != children_.end() && child->first.first == index; ++child) {
      add_totals(child->second);
    }
    --open_calls_[frame.function];
  }

  const program::Program& program_;
  const timing::Model& model_;
  const CallSite* site_;
  ReadCode read_code_;
  Explanation explanation_;
  std::map<Address, std::string> names_;
  std::map<std::string, Explanation::Function> functions_;
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> children_;
  std::map<std::string, unsigned> open_calls_;
};

}  // namespace

Explanation explain(const sim::Profile& profile, const Variant& variant, const timing::Model& model,
                    const CallSite* site) {
  const auto read_code = [&](Address address) {
    if (site && address == site->call) return site->code;
    const auto bytes = variant.program().bytes_at(address);
    return Bytes(bytes.data(), bytes.data() + std::min<std::size_t>(bytes.size(), longest_instruction));
  };
  return Explainer(variant, model, site, read_code).explain(profile);
}

void start_explaining(sim::Machine& machine, const Variant& variant) {
  std::vector<AddressRange> functions;
  for (const auto& symbol : variant.program().symbols()) {
    if (symbol.kind != program::Symbol::Kind::function || symbol.size == 0) continue;
    if (functions.empty() || functions.back().end() <= symbol.address)
      functions.push_back({symbol.address, symbol.size});
  }
  machine.start_profile(std::move(functions));
}

// The machine's memory also holds code that the program wrote itself.
Explanation finish_explaining(sim::Machine& machine, const Variant& variant, const CallSite* site) {
  const auto read_code = [&](Address address) {
    Bytes bytes(longest_instruction);
    while (!bytes.empty() && !machine.peek(address, bytes)) bytes.pop_back();
    return bytes;
  };
  return Explainer(variant, machine.model(), site, read_code).explain(machine.finish_profile());
}

}  // namespace tickmark::measure

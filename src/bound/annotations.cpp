#include "bound/annotations.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/error.hpp"

namespace tickmark::bound {
namespace {

std::optional<std::uint64_t> number_in(std::string_view text) {
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, hex ? 16 : 10);
  return error == std::errc() && end == text.end() && number < never ? std::optional(number) : std::nullopt;
}

std::pair<std::string, std::string> split(const std::string& text, const char* option, const char* form) {
  const auto sign = text.rfind('=');
  if (sign == 0 || sign == text.npos || sign + 1 == text.size())
    throw InputError("{} {} is not {}", option, text, form);
  return {text.substr(0, sign), text.substr(sign + 1)};
}

std::uint64_t count_in(const std::string& text, const char* option) {
  const auto count = number_in(text);
  if (!count) throw InputError("{}: '{}' is not a whole number", option, text);
  return *count;
}

std::string short_place(const std::string& file, unsigned line) {
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

// Either end of a do-while loop names it.
bool begins_on(const SourceLoop& loop, unsigned line) {
  return loop.whole.begin.line == line || loop.head.begin.line == line;
}

// Whether another loop on that line may need a bound.
bool has_rival(const Instance& instance, unsigned line) {
  return std::ranges::any_of(instance.source->loops, [&](const SourceLoop& other) {
    return &other != instance.loop && begins_on(other, line) && !other.has_fixed_count;
  });
}

std::string place_of_loop(const Instance& instance) {
  const auto [line, column] = instance.loop->whole.begin;
  return short_place(instance.file, line) + (has_rival(instance, line) ? fmt::format(":{}", column) : "");
}

}  // namespace

bool Annotations::Place::is(const std::string& other_file, unsigned other_line) const {
  if (address || line != other_line) return false;
  std::error_code error;
  const auto is_same = [&](const std::string& one) {
    return std::filesystem::equivalent(one, other_file, error);
  };
  if (!is_same(file) && !("/" + other_file).ends_with("/" + file)) return false;
  if (found_in.empty()) found_in = other_file;
  if (found_in == other_file || is_same(found_in)) return true;
  throw InputError("{} could be in {} or in {}; give more of its path", text, found_in, other_file);
}

bool Annotations::Place::names(const Instance& instance) const {
  const SourceLoop& loop = *instance.loop;
  if (!begins_on(loop, line) || !is(instance.file, line)) return false;
  if (column != 0)
    return loop.whole.begin == Position{line, column} || loop.head.begin == Position{line, column};
  if (!has_rival(instance, line)) return true;
  if (loop.has_fixed_count) return false;
  throw InputError("several loops begin at {}; add the column of each, as in --loop-bound {}:{}=N", text,
                   text, (loop.whole.begin.line == line ? loop.whole : loop.head).begin.column);
}

Annotations::Annotations(const Subject& subject, const Options& options)
    : program_(subject.program), attributor_(subject) {
  for (const std::string& text : options.loop_bounds) {
    const auto [place, rounds] = split(text, "--loop-bound", "PLACE=N, such as filter.c:42=16");
    loop_bounds_.emplace_back(parse_place(place, "--loop-bound"), count_in(rounds, "--loop-bound"));
  }
  for (const std::string& text : options.recursion) {
    const auto [name, depth] = split(text, "--recursion", "FUNCTION=N, such as walk=8");
    const std::uint64_t count = count_in(depth, "--recursion");
    depths_[function_named(name, "--recursion")] = {
        count, fmt::format("At most {} calls of {} are in progress at a time.", count, name)};
  }
  for (const std::string& text : options.call_targets) {
    const auto [place, names] =
        split(text, "--call-targets", "PLACE=FUNCTION,..., such as main.c:42=start,stop");
    auto& targets =
        call_targets_.emplace_back(parse_place(place, "--call-targets"), std::vector<Address>()).second;
    for (std::size_t first = 0, end = 0; first <= names.size(); first = end + 1) {
      end = std::min(names.find(',', first), names.size());
      const Place target = parse_place(names.substr(first, end - first), "--call-targets");
      if (!target.address) throw InputError("--call-targets: '{}' is no function or address", target.text);
      targets.push_back(*target.address);
    }
  }
}

Address Annotations::function_named(const std::string& name, const char* option) const {
  const auto symbols = program_.named(name);
  if (symbols.empty()) {
    throw InputError("{}: the program has no function '{}'. The compiler may have inlined or dropped it",
                     option, name);
  }
  if (std::ranges::any_of(symbols,
                          [&](const auto* symbol) { return symbol->address != symbols[0]->address; })) {
    throw InputError("{}: several functions are called '{}'. Give the linker's name, such as {}", option,
                     name, symbols[0]->linkage);
  }
  return symbols[0]->address;
}

Annotations::Place Annotations::parse_place(const std::string& text, const char* option) const {
  if (const auto address = number_in(text); address && *address <= all_ones) return {text, *address & ~1U};
  Place place{.text = text, .file = text};
  for (int numbers = 0; numbers < 2; ++numbers) {
    const auto colon = place.file.rfind(':');
    const auto number = colon == text.npos ? std::nullopt : number_in(place.file.substr(colon + 1));
    if (!number || *number == 0 || *number > all_ones) break;
    place.column = std::exchange(place.line, *number);
    place.file.resize(colon);
  }
  if (place.line != 0) return place;
  const auto plus = text.rfind('+');
  const auto offset = plus == text.npos ? std::nullopt : number_in(text.substr(plus + 1));
  return {text, function_named(offset ? text.substr(0, plus) : text, option) + offset.value_or(0)};
}

std::string Annotations::name_of(Address address) const {
  const program::Symbol* function = program_.function_at(address);
  if (!function || program_.symbol(function->linkage) != function) return fmt::format("{:#x}", address);
  return address == function->address
             ? function->linkage
             : fmt::format("{}+{:#x}", function->linkage, address - function->address);
}

std::string Annotations::place_of(Address address) const {
  const program::SourceLine line = program_.lines_at(address).front();
  return line.line != 0 ? short_place(line.file, line.line) : name_of(address);
}

// An option overrides a pragma.
std::optional<std::uint64_t> Annotations::bound_of(const Instance& instance) const {
  std::optional<std::uint64_t> bound;
  for (const auto& [place, rounds] : loop_bounds_) {
    if (place.names(instance)) bound = std::max(bound.value_or(0), rounds);
  }
  return bound ? bound : instance.loop->bound;
}

// Where the counts may have been swapped, the analysis itself finds a fixed one.
std::optional<Instance> Annotations::first_unbounded(const Attribution& attribution) const {
  const bool spares_first = !attribution.swapped.empty() && attribution.loops.front().loop->has_fixed_count;
  for (const auto loops :
       {std::span(attribution.loops).subspan(spares_first), std::span(attribution.swapped)}) {
    const auto lacking = std::ranges::find_if(loops, [&](const Instance& loop) { return !bound_of(loop); });
    if (lacking != loops.end()) return *lacking;
  }
  return std::nullopt;
}

// The line of the loop's first instruction, if that is assembly and starts no other loop.
std::optional<program::SourceLine> Annotations::assembly_line(const Routine& routine, LoopIndex index) const {
  const auto line_of = [&](const Loop& loop) {
    return program_.lines_at(routine.blocks[loop.header].first().address).front();
  };
  const program::SourceLine line = line_of(routine.loops[index]);
  if (!line.file.ends_with(".s") && !line.file.ends_with(".S")) return std::nullopt;
  const auto shares_line = [&](const Loop& loop) { return line_of(loop).line == line.line; };
  return std::ranges::count_if(routine.loops, shares_line) == 1 ? std::optional(line) : std::nullopt;
}

std::optional<Annotations::Limit> Annotations::find_limit(const Routine& routine, LoopIndex index) {
  const Address header = routine.blocks[routine.loops[index].header].first().address;
  if (outrun_.contains(header)) return std::nullopt;
  const auto line = loop_bounds_.empty() ? std::nullopt : assembly_line(routine, index);
  for (const auto& [place, rounds] : loop_bounds_) {
    if (place.address != header && !(line && place.is(line->file, line->line))) continue;
    return Limit{rounds, fmt::format("The loop at {} runs at most {} times.", place.text, rounds)};
  }
  const Attribution attribution = attributor_.attribute(routine, index);
  if (attribution.loops.empty() || first_unbounded(attribution)) return std::nullopt;
  Limit limit;
  const auto rounds_of = [&](const Instance& instance) {
    const auto bound = bound_of(instance);
    if (bound) {
      limit.claim += fmt::format("{}The loop at {} runs at most {} times.", limit.claim.empty() ? "" : " ",
                                 place_of_loop(instance), *bound);
    }
    return std::max<std::uint64_t>(1, bound.value_or(0) + !attribution.starts_in_body);
  };
  limit.count = rounds_of(attribution.loops.front());
  for (const Instance& instance : attribution.swapped)
    limit.count = std::max(limit.count, rounds_of(instance));
  for (const Instance& instance : std::span(attribution.loops).subspan(1)) {
    if (__builtin_mul_overflow(limit.count, rounds_of(instance), &limit.count)) return std::nullopt;
  }
  return limit;
}

bool Annotations::drop_outrun(const Findings& findings) {
  const std::size_t before = outrun_.size();
  for (const auto& [header, loop] : findings.loops) {
    if (!loop.annotated || !loop.routine) continue;
    if (const auto& limit = limit_of(*loop.routine, loop.index); limit && loop.rounds > limit->count)
      outrun_.insert(header);
  }
  limits_.clear();
  return outrun_.size() > before;
}

const std::optional<Annotations::Limit>& Annotations::limit_of(const Routine& routine, LoopIndex index) {
  const auto [known, is_new] = limits_.try_emplace({&routine, index});
  if (is_new) known->second = find_limit(routine, index);
  return known->second;
}

std::optional<Instance> Annotations::source_of(const Routine& routine, LoopIndex index) {
  const auto loops = attributor_.attribute(routine, index).loops;
  return loops.empty() ? std::nullopt : std::optional(loops.front());
}

const Annotations::Limit* Annotations::depth_of(Address function) const {
  const auto found = depths_.find(function);
  return found == depths_.end() ? nullptr : &found->second;
}

std::vector<Address> Annotations::targets_of(const isa::Instruction& jump, Findings& findings) const {
  const program::SourceLine line = program_.lines_at(jump.address).front();
  std::vector<Address> all;
  std::string names;
  for (const auto& [place, targets] : call_targets_) {
    if (place.address != jump.address && (jump.flow == isa::Flow::ret || !place.is(line.file, line.line)))
      continue;
    all.insert(all.end(), targets.begin(), targets.end());
    for (const Address target : targets) names += (names.empty() ? "" : ", ") + name_of(target);
  }
  if (!all.empty()) {
    findings.annotations.insert(
        fmt::format("The call at {} goes only to {}.", place_of(jump.address), names));
    return all;
  }
  if (jump.flow == isa::Flow::ret) {
    throw Obstacle{jump.address,
                   "the return address is unknown: a store may overwrite it, or the stack's size varies",
                   "Narrow the arguments, or lower the bound of the loop that fills a local array."};
  }
  throw Obstacle{
      jump.address, "the target of this indirect call or jump is unknown",
      fmt::format("List its targets: --call-targets {}=FUNCTION,FUNCTION", place_of(jump.address))};
}

Obstacle Annotations::unbounded_loop(const Routine& routine, LoopIndex index, const std::string& why,
                                     std::span<const Address> calls) {
  const Address header = routine.blocks[routine.loops[index].header].first().address;
  Obstacle obstacle{header, "this loop " + why};
  const Attribution attribution = attributor_.attribute(routine, index);
  const auto& loops = attribution.loops;
  if (const auto lacking = first_unbounded(attribution)) {
    if (*lacking != loops.front()) {
      obstacle.problem = fmt::format(
          "this loop needs a bound, since the compiler may have merged or swapped it with the one at {}",
          place_of_loop(loops.front()));
    }
    obstacle.file = lacking->file;
    obstacle.line = lacking->loop->whole.begin.line;
    obstacle.remedy = fmt::format(
        "Write _Pragma(\"loopbound min 0 max N\") before it, or give --loop-bound {}=N, where its body runs "
        "at most N times.",
        place_of_loop(*lacking));
    return obstacle;
  }
  const bool in_assembly = assembly_line(routine, index).has_value();
  obstacle.remedy = fmt::format(
      "Give --loop-bound {}=N, where that instruction runs at most N times each time the loop is entered.",
      in_assembly ? place_of(header) : name_of(header));
  if (!loops.empty() || outrun_.contains(header)) {
    obstacle.problem += ", and it provably outruns its loopbound annotation";
    obstacle.remedy = "Correct the annotation, or narrow the arguments.";
  } else if (attributor_.source(program_.lines_at(header).front().file)) {
    obstacle.remedy += " A loopbound pragma cannot be tied safely to what the compiler made of it.";
  } else if (!in_assembly && attributor_.is_stale(program_.lines_at(header).front().file)) {
    obstacle.remedy += " Its source is newer than the program: build it again to use a loopbound pragma.";
  } else if (!in_assembly && calls.size() > 1) {
    const auto has_source = [&](Address call) {
      return attributor_.source(program_.lines_at(call).front().file);
    };
    const auto caller = std::find_if(calls.rbegin(), calls.rend(), has_source);
    if (caller != calls.rend()) obstacle.problem += fmt::format(" (called from {})", place_of(*caller));
  }
  return obstacle;
}

Obstacle Annotations::endless_loop(const Routine& routine, LoopIndex index, bool could_end,
                                   std::span<const Address> calls) {
  if (could_end) return unbounded_loop(routine, index, "may never end", calls);
  const Address header = routine.blocks[routine.loops[index].header].first().address;
  return {
      header, "this loop never ends, and some runs may reach it",
      fmt::format(
          "If none does, say so with --loop-bound {}=0. A loopbound cannot end a loop that has no way out.",
          name_of(header))};
}

Obstacle Annotations::unbounded_recursion(Address call, Address function, const std::string& why) const {
  return {call, fmt::format("the recursion of {} {}", name_of(function), why),
          fmt::format("Narrow the arguments, or give --recursion {}=N, where at most N calls of it are in "
                      "progress at a time.",
                      name_of(function))};
}

}  // namespace tickmark::bound

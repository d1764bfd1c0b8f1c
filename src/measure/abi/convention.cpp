// A signature does not always tell how a function is called. Debug information shows neither `packed` nor,
// from GCC, `pcs`, and a compiler may change a function whose callers it all sees. So each layout that could
// be meant is held against the function's code, and against where its parameters are said to arrive.

#include "measure/abi/convention.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.hpp"
#include "measure/abi/evidence.hpp"
#include "measure/call/scalar.hpp"
#include "toolchain/sources.hpp"

namespace tickmark::measure {
namespace {

using program::Arrival;
using program::Signature;
using program::Type;

constexpr std::size_t most_doubts = 6;
constexpr unsigned most_guessed = 32;

bool is_clone(const program::Symbol& function) { return function.name.find('.') != std::string::npos; }

// Link-time optimisation renames a local function that it has to export.
bool may_be_fitted(const Variant& variant, const Call& call) {
  const bool is_local = !call.function.global || call.function.linkage.find('.') != std::string::npos;
  const auto is_compiled = [](const std::filesystem::path& file) {
    return toolchain::language_of(file) == toolchain::Language::binary;
  };
  return is_local && !variant.built.kept.contains(call.name) &&
         (variant.users_elf || std::ranges::any_of(variant.request().files, is_compiled));
}

// Assembly may well read registers that nobody has set. It has lines, or else comes with no compiler's name.
std::set<Place> reads_of_compiled(const Variant& variant, Address function) {
  const program::Program& program = variant.program();
  const std::string extension = std::filesystem::path(program.lines_at(function).front().file).extension();
  if (program.compiler().empty() || extension == ".s" || extension == ".S" || extension == ".sx") return {};
  return usage_of(program, variant.chip, function).reads;
}

class Chooser {
 public:
  Chooser(const Variant& variant, const Signature& signature, std::size_t fixed, const Call& call)
      : variant_(variant), program_(variant.program()), signature_(signature), call_(call) {
    const Type pointer{Type::Kind::pointer, "void *", program_.pointer_size(), program_.pointer_size()};
    for (const auto& argument : call.arguments) {
      if (argument.passed) usual_.arguments.push_back(argument.by_address ? pointer : argument.type);
    }
    usual_.result = call.result;
    if (signature.variadic) usual_.ellipsis = fixed;
    // Arm's run-time helpers take floats in core registers under either ABI.
    usual_.uses_fpu =
        signature.uses_fpu.value_or(program_.hard_float() && !call.function.linkage.starts_with("__aeabi_"));
  }

  CallLayout choose() const {
    const bool fitted = signature_.is_compiled && may_be_fitted(variant_, call_);
    std::vector<CallLayout> layouts = layouts_of(usual_, usual_.uses_fpu);
    const CallLayout usual = layouts.front();
    const bool has_other_convention =
        program_.uses_fpu() && !signature_.uses_fpu && layouts_of(usual_, !usual_.uses_fpu) != layouts;
    if (!signature_.is_compiled || (!fitted && !has_other_convention && layouts.size() == 1)) return usual;

    const Evidence evidence(program_, variant_.chip, call_.function);
    const auto allowed = allowed_layouts(evidence, fitted, has_other_convention);
    if (fitted) check_fitted(evidence, allowed);
    if (allowed.size() == 1) return allowed.front();
    return layouts.size() == 1 && allowed.empty() ? usual : settle(allowed.empty() ? layouts : allowed);
  }

 private:
  // One for each choice of which structs are packed, starting with none.
  std::vector<CallLayout> layouts_of(Prototype prototype, bool uses_fpu) const {
    std::vector<Type*> doubts;
    for (Type& type : prototype.arguments) {
      if (type.may_be_packed && doubts.size() < most_doubts) doubts.push_back(&type);
    }
    prototype.uses_fpu = uses_fpu;
    std::vector<CallLayout> layouts;
    for (unsigned packed = 0; packed < 1U << doubts.size(); ++packed) {
      std::map<std::string, bool> by_name;
      for (std::size_t i = 0; i < doubts.size(); ++i)
        doubts[i]->alignment = by_name.emplace(doubts[i]->name, packed >> i & 1).first->second ? 4 : 8;
      CallLayout layout = make_abi(program_)->lay_out(prototype);
      if (std::ranges::count(layouts, layout) == 0) layouts.push_back(std::move(layout));
    }
    return layouts;
  }

  // Those of the likeliest prototype that has any.
  std::vector<CallLayout> allowed_layouts(const Evidence& evidence, bool fitted,
                                          bool has_other_convention) const {
    const auto is_fixed = [this](std::size_t index) { return is_constant(index); };
    for (const bool without_constants : {fitted, false}) {
      for (const bool uses_fpu : {usual_.uses_fpu, usual_.uses_fpu != has_other_convention}) {
        auto layouts = without_constants ? layouts_without(is_fixed, uses_fpu) : layouts_of(usual_, uses_fpu);
        std::erase_if(layouts, [&](const CallLayout& layout) { return !evidence.allows(layout); });
        if (!layouts.empty()) return layouts;
      }
    }
    return {};
  }

  bool is_constant(std::size_t index) const {
    return signature_.parameters[index].arrival.kind == Arrival::Kind::constant;
  }

  std::vector<CallLayout> layouts_without(const std::function<bool(std::size_t)>& is_dropped,
                                          bool uses_fpu) const {
    Prototype prototype = usual_;
    for (std::size_t i = usual_.arguments.size(); i-- > 0;) {
      if (is_dropped(i))
        prototype.arguments.erase(prototype.arguments.begin() + static_cast<std::ptrdiff_t>(i));
    }
    std::vector<CallLayout> layouts = layouts_of(prototype, uses_fpu);
    for (auto& [arguments, result, result_in_memory, stack_bytes] : layouts) {
      for (std::size_t i = 0; i < usual_.arguments.size(); ++i) {
        if (is_dropped(i)) arguments.emplace(arguments.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    return layouts;
  }

  [[noreturn]] void refuse_fitted(const std::string& how) const {
    throw InputError(
        "the compiler has fitted {} to its callers: {}. Give its source file instead, or build it with "
        "__attribute__((used))",
        call_.name, how);
  }

  void check_fitted(const Evidence& evidence, const std::vector<CallLayout>& allowed) const {
    for (std::size_t i = 0; i < usual_.arguments.size(); ++i) {
      const auto& [name, type, arrival] = signature_.parameters[i];
      const Argument& argument = call_.arguments[i];
      const std::string parameter = name.empty() ? fmt::format("argument {}", i + 1) : name;
      if (is_constant(i)) {
        const bool is_scalar = !argument.is_buffer() && !argument.by_address;
        if (is_scalar && argument.last_position() == 0 && argument.value_at(0) == extend(type, arrival.value))
          continue;
        refuse_fitted(fmt::format(
            "{} is always {}", parameter,
            is_scalar ? result::to_text(describe_value(type, extend(type, arrival.value))) : "the same"));
      }
      if (arrival.kind == Arrival::Kind::removed && !type.takes_no_place &&
          (allowed.empty() || !seems_passed(evidence, allowed.front(), i))) {
        refuse_fitted(fmt::format("{} is no longer passed as it is declared", parameter));
      }
    }
    if (allowed.empty() || may_have_shifted(evidence, allowed.front()))
      refuse_fitted("it no longer takes its arguments as they are declared");
  }

  // Where an argument has gone, the later ones move up and leave the last place unread.
  bool may_have_shifted(const Evidence& evidence, const CallLayout& layout) const {
    if (layout.arguments.empty() || layout.arguments.back().empty() || signature_.variadic) return false;
    const Places& last = layout.arguments.back();
    return signature_.parameters.back().arrival.kind == Arrival::Kind::unknown && !last[0].on_stack &&
           evidence.ignores(last);
  }

  bool allows_dropping(const Evidence& evidence, std::size_t index) const {
    return std::ranges::any_of(std::array{false, true}, [&](bool uses_fpu) {
      const auto layouts =
          layouts_without([&](std::size_t i) { return i == index || is_constant(i); }, uses_fpu);
      return std::ranges::any_of(layouts, [&](const CallLayout& layout) { return evidence.allows(layout); });
    });
  }

  // clang loses track of some arguments that do arrive. Had one gone, the last place would not be read. A
  // pointer may have given way to what it points to.
  bool seems_passed(const Evidence& evidence, const CallLayout& layout, std::size_t index) const {
    const Places& places = layout.arguments[index];
    const bool may_be_replaced = is_clone(call_.function) || !usual_.arguments[index].target.empty() ||
                                 call_.arguments[index].by_address;
    return evidence.reads(places) && !allows_dropping(evidence, index) &&
           evidence.reads(layout.arguments.back()) &&
           !(may_be_replaced && (is_clone(call_.function) || !places.front().on_stack));
  }

  // Unoptimised code stores each argument on entry, which leaves no doubt.
  CallLayout settle(std::vector<CallLayout> layouts) const {
    if (!variant_.users_elf) {
      toolchain::Build plan = plan_build(variant_.job);
      plan.flags += {"-O0", "-fno-lto"};
      const auto plain = toolchain::build(plan).program;
      if (const program::Symbol* function = plain->symbol(call_.function.linkage)) {
        const Evidence evidence(*plain, variant_.chip, *function);
        std::erase_if(layouts, [&](const CallLayout& layout) { return !evidence.allows(layout); });
      }
      if (layouts.size() == 1) return layouts.front();
    }
    throw InputError(
        "where {} takes its arguments depends on whether {} is packed, which its code does not show. Give "
        "its "
        "source file, or call a function that takes a pointer",
        call_.name, std::ranges::find_if(usual_.arguments, &Type::may_be_packed)->name);
  }

  const Variant& variant_;
  const program::Program& program_;
  const Signature& signature_;
  const Call& call_;
  Prototype usual_;
};

}  // namespace

void lay_out(const Variant& variant, const Signature& signature, std::size_t fixed, Call& call) {
  if (!call.result.obstacle.empty()) {
    throw InputError("{} returns {}, which {}. Or call a function of your own that stores the result",
                     call.name, call.result.name, call.result.obstacle);
  }
  call.layout = Chooser(variant, signature, fixed, call).choose();
  if (!signature.is_compiled || !may_be_fitted(variant, call)) return;
  // Only a copy for constant arguments is sure to keep its result.
  const std::string& name = call.function.name;
  if (name.find(".isra") != name.npos || name.find(".part") != name.npos) call.result = {.name = "void"};
  if (signature.parameters.empty()) return;
  call.notes.push_back(fmt::format(
      "{} is local to its file, so its code may handle only the values that its callers pass. These are the "
      "counts of that code; give the source file to measure it for any caller.",
      call.name));
}

std::vector<syntax::Argument> arguments_read_by(const Variant& variant, Address function) {
  const program::Program& program = variant.program();
  const auto abi = make_abi(program);
  const ir::SlotSet cores = abi->core_arguments(), floats = abi->float_arguments();
  unsigned integers = 0, singles = 0;
  for (const auto [on_stack, index] : reads_of_compiled(variant, function)) {
    const auto up_to = [slot = index](ir::SlotSet slots) { return slot + 1 - std::countr_zero(slots); };
    if (on_stack) {
      integers = std::max(integers, std::popcount(cores) + index / program.pointer_size() + 1);
    } else if (cores & ir::only(index)) {
      integers = std::max(integers, up_to(cores));
    } else {
      singles = std::max(singles, up_to(floats));
    }
  }
  const syntax::Term any{syntax::Term::Kind::name, "any"};
  std::vector<syntax::Argument> arguments(std::min(integers, most_guessed), {.cast = "int", .term = any});
  arguments.insert(arguments.end(), singles, {.cast = "float", .term = any});
  return arguments;
}

void check_assumed_types(const Variant& variant, const Call& call) {
  std::set<Place> given;
  for (const Places& places : call.layout.arguments) given.insert(places.begin(), places.end());
  if (given.empty()) return;
  const ir::SlotSet floats = make_abi(variant.program())->float_arguments();
  for (const Place place : reads_of_compiled(variant, call.function.address)) {
    if (given.contains(place)) continue;
    throw InputError(
        "{} has no debug information, and its code reads {} where the call gives none. Give every argument "
        "with its type, as in (double)1 or (int64_t)1, or build with -g",
        call.name, !place.on_stack && (floats & ir::only(place.index)) ? "a float" : "an argument");
  }
}

}  // namespace tickmark::measure

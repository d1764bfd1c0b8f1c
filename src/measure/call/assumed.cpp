#include "measure/call/assumed.hpp"

#include <bit>
#include <map>

#include "measure/abi/usage.hpp"
#include "measure/call/domain.hpp"
#include "measure/call/scalar.hpp"

namespace tickmark::measure {
namespace {

using program::Signature;

// By what follows `__aeabi_`: the result's type, then the parameters'.
std::map<std::string, Words> helper_types() {
  const std::string wide = "int64_t", unsigned_wide = "uint64_t";
  std::map<std::string, Words> helpers{{"lmul", {wide, wide, wide}},
                                       {"ldivmod", {wide, wide, wide}},
                                       {"uldivmod", {unsigned_wide, unsigned_wide, unsigned_wide}},
                                       {"llsl", {wide, wide, "int"}},
                                       {"llsr", {unsigned_wide, unsigned_wide, "int"}},
                                       {"lasr", {wide, wide, "int"}},
                                       {"lcmp", {"int", wide, wide}},
                                       {"ulcmp", {"int", unsigned_wide, unsigned_wide}},
                                       {"d2f", {"float", "double"}},
                                       {"f2d", {"double", "float"}}};
  const std::map<std::string, std::string> integers{
      {"i", "int"}, {"ui", "unsigned"}, {"l", wide}, {"ul", unsigned_wide}};
  for (const std::string real : {"float", "double"}) {
    const std::string letter = real.substr(0, 1);
    for (const char* operation : {"add", "sub", "rsub", "mul", "div"})
      helpers[letter + operation] = {real, real, real};
    for (const char* relation : {"eq", "lt", "le", "ge", "gt", "un"})
      helpers[letter + "cmp" + relation] = {"int", real, real};
    helpers[letter + "neg"] = {real, real};
    for (const auto& [letters, integer] : integers) {
      helpers[letter + "2" + letters + "z"] = {integer, real};
      helpers[letters + "2" + letter] = {real, integer};
    }
  }
  return helpers;
}

}  // namespace

std::optional<Signature> helper_signature(const program::Program& program, const program::Symbol& function) {
  constexpr std::string_view prefix = "__aeabi_";
  static const auto helpers = helper_types();
  const auto type_of = [&](const std::string& name) {
    return written_type({.cast = name}, program.pointer_size());
  };
  for (const program::Symbol& alias : program.symbols()) {
    if (alias.address != function.address || !alias.linkage.starts_with(prefix)) continue;
    const auto helper = helpers.find(alias.linkage.substr(prefix.size()));
    if (helper == helpers.end()) continue;
    const Words& types = helper->second;
    Signature signature{.result = type_of(types[0]), .uses_fpu = false};
    for (std::size_t i = 1; i < types.size(); ++i) signature.parameters.push_back({"", type_of(types[i])});
    return signature;
  }
  return std::nullopt;
}

Signature assumed_signature(const Variant& variant, const program::Symbol& function,
                            const syntax::Expression& expression) {
  const program::Program& program = variant.program();
  const unsigned pointer_size = program.pointer_size();
  Signature signature;
  for (const auto& argument : expression.arguments)
    signature.parameters.push_back({"", written_type(argument, pointer_size)});
  const bool takes_float = !signature.parameters.empty() && is_floating(signature.parameters[0].type);
  bool returns_float = takes_float;
  if (program.hard_float() || program.uses_fpu()) {
    const auto abi = make_abi(program);
    const Usage usage = usage_of(program, variant.chip, function.address);
    const auto holds_result = [&](ir::SlotSet slots) { return (usage.unread & slots & -slots) != 0; };
    const bool in_fpu = holds_result(abi->float_arguments());
    const bool shows_result = usage.complete && in_fpu != holds_result(abi->core_arguments());
    // A program of assembly alone does not say where floats are passed, so its code must.
    const Place first_float{.index = static_cast<unsigned>(std::countr_zero(abi->float_arguments()))};
    if (!program.hard_float() &&
        (usage.reads.contains(first_float) || (shows_result && in_fpu && !takes_float)))
      signature.uses_fpu = true;
    if (shows_result && signature.uses_fpu.value_or(program.hard_float())) returns_float = in_fpu;
  }
  signature.result = returns_float && takes_float
                         ? signature.parameters[0].type
                         : written_type({.cast = returns_float ? "float" : "int"}, pointer_size);
  return signature;
}

}  // namespace tickmark::measure

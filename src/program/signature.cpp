#include <dwarf.h>

#include <algorithm>

#include "program/type_reader.hpp"

namespace tickmark::program {
namespace {

using Kind = Type::Kind;

constexpr unsigned max_depth = 64;

// Where a function was also inlined or cloned, only its abstract entry has every parameter in order.
Dwarf_Die original_of(Dwarf_Die die) {
  Dwarf_Attribute origin;
  for (unsigned depth = 0; depth < max_depth && dwarf_attr(&die, DW_AT_abstract_origin, &origin); ++depth) {
    if (!dwarf_formref_die(&origin, &die)) break;
  }
  return die;
}

// DWARF's numbers for Arm's s0 and d0.
constexpr unsigned first_single = 64, first_double = 256, float_registers = 32;

Arrival in_register(std::uint64_t number) {
  if (number < 16) return {Arrival::Kind::core_register, number};
  if (number - first_single < float_registers) return {Arrival::Kind::float_register, number - first_single};
  if (number - first_double < float_registers)
    return {Arrival::Kind::float_register, 2 * (number - first_double)};
  return {};
}

// Of several for one address, the first: the others follow statements that take no instruction.
std::span<const Dwarf_Op> expression_at(Dwarf_Die die, unsigned attribute, Address address) {
  Dwarf_Attribute found;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  Dwarf_Addr base = 0, begin = 0, end = 0;
  if (!dwarf_attr(&die, attribute, &found)) return {};
  for (std::ptrdiff_t next = 0;
       (next = dwarf_getlocations(&found, next, &base, &begin, &end, &operations, &count)) > 0;) {
    if (begin == address || (begin < address && address < end)) return {operations, count};
  }
  return {};
}

// Reads what is said of the parameters in one function's own entry, as opposed to its abstract original.
class ArrivalReader {
 public:
  ArrivalReader(Dwarf_Die function, Address entry, bool reads_lists, bool is_clang)
      : entry_(entry), reads_lists_(reads_lists), is_clang_(is_clang) {
    const auto base = expression_at(function, DW_AT_frame_base, entry);
    from_callers_stack_ = base.size() == 1 && base[0].atom == DW_OP_call_frame_cfa;
    collect(function);
  }

  Arrival of(Dwarf_Die original) const {
    const auto found = concrete_.find(dwarf_dieoffset(&original));
    if (found == concrete_.end()) return {Arrival::Kind::removed};
    Dwarf_Die die = found->second;
    if (const auto constant = number_of(die, DW_AT_const_value)) return {Arrival::Kind::constant, *constant};
    if (!dwarf_hasattr(&die, DW_AT_location)) return {Arrival::Kind::removed};
    Dwarf_Attribute location;
    const bool is_list = dwarf_whatform(dwarf_attr(&die, DW_AT_location, &location)) != DW_FORM_exprloc;
    if (is_list && !reads_lists_) return {};
    const auto operations = expression_at(die, DW_AT_location, entry_);
    const Arrival arrival = operations.empty() ? Arrival{} : from(operations);
    // clang's list may begin only after the function has changed the value.
    const bool doubtful = is_list && is_clang_ && arrival.kind == Arrival::Kind::constant;
    return doubtful ? Arrival{Arrival::Kind::removed} : arrival;
  }

 private:
  void collect(Dwarf_Die scope) {
    for_children(scope, [&](Dwarf_Die child) {
      if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) collect(child);
      Dwarf_Die original = original_of(child);
      concrete_.emplace(dwarf_dieoffset(&original), child);
    });
  }

  Arrival from(std::span<const Dwarf_Op> operations) const {
    const Dwarf_Op& first = operations.front();
    if (first.atom >= DW_OP_reg0 && first.atom <= DW_OP_reg31) return in_register(first.atom - DW_OP_reg0);
    if (first.atom == DW_OP_regx) return in_register(first.number);
    if (first.atom == DW_OP_fbreg && from_callers_stack_ && operations.size() == 1 &&
        first.number <= INT32_MAX)
      return {Arrival::Kind::stack, first.number};
    if (operations.back().atom != DW_OP_stack_value) return {};
    if (operations.size() != 2) return {Arrival::Kind::removed};
    if (first.atom >= DW_OP_lit0 && first.atom <= DW_OP_lit31)
      return {Arrival::Kind::constant, first.atom - 1U * DW_OP_lit0};
    if (first.atom == DW_OP_addr || (first.atom >= DW_OP_const1u && first.atom <= DW_OP_consts))
      return {Arrival::Kind::constant, first.number};
    return {Arrival::Kind::removed};
  }

  Address entry_;
  bool reads_lists_, is_clang_, from_callers_stack_ = false;
  std::map<Dwarf_Off, Dwarf_Die> concrete_;  // By the original's offset.
};

void read_parameters(Dwarf_Die function, const std::function<Type(Dwarf_Die)>& type_of,
                     const ArrivalReader* arrivals, Signature& signature) {
  for_children(function, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_formal_parameter) {
      signature.parameters.push_back(
          {text_of(child, DW_AT_name), type_of(child), arrivals ? arrivals->of(child) : Arrival{}});
    }
    if (tag == DW_TAG_GNU_formal_parameter_pack) read_parameters(child, type_of, arrivals, signature);
    if (tag == DW_TAG_unspecified_parameters) signature.variadic = true;
  });
}

// Only clang records a `pcs` attribute, with these codes of its own.
std::optional<bool> declared_use_of_fpu(Dwarf_Die function) {
  constexpr Dwarf_Word aapcs = 0xC3, aapcs_vfp = 0xC4;
  const Dwarf_Word convention = number_of(function, DW_AT_calling_convention).value_or(DW_CC_normal);
  return convention == aapcs || convention == aapcs_vfp ? std::optional(convention == aapcs_vfp)
                                                        : std::nullopt;
}

std::string producer_of(Dwarf_Die die) {
  Dwarf_Die unit;
  return dwarf_diecu(&die, &unit, nullptr, nullptr) ? text_of(unit, DW_AT_producer) : "";
}

// With -g1 a unit lists its functions but no types, so each would seem to take and return nothing.
bool omits_types(Dwarf_Die function) {
  Dwarf_Die unit;
  if (!dwarf_diecu(&function, &unit, nullptr, nullptr)) return false;
  if (number_of(function, DW_AT_decl_line) && producer_of(function).find(" -g1") == std::string::npos)
    return false;
  bool only_names = true;
  for_children(unit, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    only_names &= tag == DW_TAG_subprogram || tag == DW_TAG_variable;
  });
  return only_names;
}

// The callers of a C function that is defined in the old style pass its floats as doubles.
bool promotes_floats(Dwarf_Die function) {
  Dwarf_Die unit;
  if (flag_of(function, DW_AT_prototyped) || !dwarf_diecu(&function, &unit, nullptr, nullptr)) return false;
  const int language = dwarf_srclang(&unit);
  return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

}  // namespace

std::optional<Signature> Program::signature(const Symbol& function) const {
  const std::lock_guard lock(debug_->mutex);
  const auto compiled = debug_->function_at(function.address);
  const auto die = compiled ? compiled : debug_->declaration_of(function);
  if (!die) return {};
  const Dwarf_Die original = original_of(*die);
  if (omits_types(original)) return {};

  const bool is_clang = producer_of(*die).find("clang") != std::string::npos;
  const auto type_of = [&](Dwarf_Die owner) { return read_type(owner, pointer_size(), is_clang); };
  Signature signature{
      .result = type_of(*die), .is_compiled = compiled.has_value(), .uses_fpu = declared_use_of_fpu(*die)};
  const ArrivalReader arrivals(*die, function.address, !debug_->narrow.holds(*die), is_clang);
  read_parameters(original, type_of, compiled ? &arrivals : nullptr, signature);
  for (auto& [name, type, arrival] : signature.parameters) {
    if (type.kind == Kind::floating && promotes_floats(original))
      type = {Kind::floating, "double", 8, pointer_size() == 2 ? 2U : 8U};
  }
  std::erase_if(signature.parameters,
                [](const Parameter& parameter) { return parameter.name == "__in_chrg"; });
  return signature;
}

std::string Program::producer_at(Address address) const {
  const std::lock_guard lock(debug_->mutex);
  const auto unit = debug_->unit_at(address);
  return unit ? text_of(*unit, DW_AT_producer) : "";
}

}  // namespace tickmark::program

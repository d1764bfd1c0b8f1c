#include <dwarf.h>

#include <algorithm>

#include "program/debug.hpp"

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

class TypeReader {
 public:
  TypeReader(unsigned pointer_size, bool is_clang) : pointer_size_(pointer_size), is_clang_(is_clang) {}

  // Of a parameter, member or function. What a pointer leads to is read without its members.
  Type type_of(Dwarf_Die owner, bool members = true) {
    const auto die = entry_of(owner, DW_AT_type);
    if (!die || depth_ > max_depth) return {.name = "void"};
    ++depth_;
    Type type = read(*die, members);
    --depth_;
    return type;
  }

 private:
  Type read(Dwarf_Die die, bool members) {
    switch (dwarf_tag(&die)) {
      case DW_TAG_base_type: return base(die);
      case DW_TAG_enumeration_type: return enumeration(die);
      case DW_TAG_pointer_type:
      case DW_TAG_unspecified_type: return pointer(die, Kind::pointer, " *");
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type: return pointer(die, Kind::reference, " &");
      case DW_TAG_subroutine_type: return {.name = "function"};
      case DW_TAG_array_type: return array(die, members);
      case DW_TAG_typedef:
      case DW_TAG_const_type:
      case DW_TAG_volatile_type:
      case DW_TAG_restrict_type:
      case DW_TAG_atomic_type: return qualified(die, members);
      case DW_TAG_ptr_to_member_type: return member_pointer(die);
      default: return members ? record(die) : outline(die);
    }
  }

  Type sized(Dwarf_Die die, Kind kind) const {
    Dwarf_Word size = 0;
    dwarf_aggregate_size(&die, &size);
    return {.kind = kind, .name = text_of(die, DW_AT_name), .size = static_cast<unsigned>(size)};
  }

  unsigned natural_alignment(unsigned size) const {
    return std::clamp(size, 1U, pointer_size_ == 2 ? 2U : 8U);
  }

  Type base(Dwarf_Die die) const {
    Type type = sized(die, Kind::integer);
    const auto encoding = number_of(die, DW_AT_encoding).value_or(0);
    type.alignment = natural_alignment(type.size);
    type.is_signed =
        encoding == DW_ATE_signed || encoding == DW_ATE_signed_char || encoding == DW_ATE_signed_fixed;
    if (encoding == DW_ATE_boolean) type.kind = Kind::boolean;
    if (encoding == DW_ATE_float) type.kind = Kind::floating;
    if (encoding == DW_ATE_complex_float) {
      type.kind = Kind::aggregate;
      type.float_members = 2;
      type.alignment = natural_alignment(type.size / 2);
    }
    return type;
  }

  Type enumeration(Dwarf_Die die) {
    Type type = sized(die, Kind::integer);
    type.alignment = natural_alignment(type.size);
    type.is_signed = !entry_of(die, DW_AT_type) || type_of(die).is_signed;
    for_children(die, [&](Dwarf_Die child) {
      if (dwarf_tag(&child) != DW_TAG_enumerator) return;
      type.enumerators.emplace_back(text_of(child, DW_AT_name),
                                    number_of(child, DW_AT_const_value).value_or(0));
    });
    return type;
  }

  Type pointer(Dwarf_Die die, Kind kind, const char* suffix) {
    const Type target = type_of(die, false);
    return {.kind = kind,
            .name = (target.is_const ? "const " : "") + target.name + suffix,
            .size = pointer_size_,
            .alignment = pointer_size_,
            .target = {target}};
  }

  // One to a function also holds an adjustment for `this`.
  Type member_pointer(Dwarf_Die die) {
    const bool to_function = type_of(die, false).name == "function";
    return {to_function ? Kind::aggregate : Kind::integer, "pointer to member",
            pointer_size_ * (to_function ? 2 : 1), pointer_size_, !to_function};
  }

  Type qualified(Dwarf_Die die, bool members) {
    Type type = type_of(die, members);
    if (dwarf_tag(&die) == DW_TAG_typedef) type.name = text_of(die, DW_AT_name);
    if (dwarf_tag(&die) == DW_TAG_const_type) type.is_const = true;
    return type;
  }

  static unsigned floats_in(const Type& type) { return type.kind == Kind::floating ? 1 : type.float_members; }

  Type array(Dwarf_Die die, bool members) {
    const Type element = type_of(die, members);
    Type type = sized(die, Kind::aggregate);
    type.name = element.name + "[]";
    type.alignment = element.alignment;
    type.is_const = element.is_const;
    type.nontrivial = element.nontrivial;
    type.may_be_packed = element.may_be_packed;
    type.obstacle =
        flag_of(die, DW_AT_GNU_vector) && type.size > 4 ? "is or holds a vector" : element.obstacle;
    if (element.size != 0) type.float_members = floats_in(element) * (type.size / element.size);
    return type;
  }

  // A destructor, or a copy or move constructor, that the user wrote.
  bool is_special_member(Dwarf_Die function, const std::string& class_name) {
    if (flag_of(function, DW_AT_artificial) || flag_of(function, DW_AT_deleted)) return false;
    if (number_of(function, DW_AT_defaulted) == DW_DEFAULTED_in_class) return false;
    const std::string name = text_of(function, DW_AT_name);
    if (name != class_name.substr(0, class_name.find('<'))) return name.starts_with('~');
    std::vector<Type> parameters;
    for_children(function, [&](Dwarf_Die child) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) parameters.push_back(type_of(child, false));
    });
    return parameters.size() == 2 && parameters[1].kind == Kind::reference &&
           parameters[1].target[0].name == class_name;
  }

  Type outline(Dwarf_Die die) const {
    Type type = sized(die, Kind::aggregate);
    type.class_name = type.name;
    return type;
  }

  // A struct's own `aligned` does not change how it is passed, but that of a member or its type does.
  static unsigned requested_alignment(Dwarf_Die member) {
    const auto type = entry_of(member, DW_AT_type);
    const auto of_type = type ? number_of(bare_type(*type), DW_AT_alignment) : std::nullopt;
    return number_of(member, DW_AT_alignment).value_or(of_type.value_or(1));
  }

  Type record(Dwarf_Die declared) {
    const auto die = definition_of(declared);
    Type type = outline(die.value_or(declared));
    if (!die) {
      type.obstacle =
          "is only declared in the debug information; build with -fstandalone-debug (clang) or "
          "-femit-class-debug-always (GCC)";
      return type;
    }
    type.nontrivial = number_of(*die, DW_AT_calling_convention) == DW_CC_pass_by_reference;
    Members members;
    for_children(*die, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      if (number_of(child, DW_AT_virtuality).value_or(0) != 0) type.nontrivial = true;
      if (tag == DW_TAG_subprogram && is_special_member(child, type.name)) type.nontrivial = true;
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || flag_of(child, DW_AT_declaration)) return;
      const Type member = type_of(child);
      type.alignment = std::max({type.alignment, member.alignment, requested_alignment(child)});
      type.nontrivial |= member.nontrivial;
      if (!member.obstacle.empty()) type.obstacle = member.obstacle;
      const bool empty_base = tag == DW_TAG_inheritance && member.size == 1 && is_empty(child);
      if (!empty_base) members.add(child, member);
    });
    type.float_members = members.floats_filling(type.size);
    if (members.float_size == 2 && type.float_members != 0) type.obstacle = "holds half-precision floats";
    type.takes_no_place = is_clang_ && pointer_size_ == 4 && !type.nontrivial && members.all_empty;
    while (type.size % type.alignment != 0 || members.wide_offsets % type.alignment != 0) type.alignment /= 2;
    const bool padded =
        members.has_gap || (type.size >= members.end + 4 && !number_of(*die, DW_AT_alignment));
    type.may_be_packed = type.alignment >= 8 && !padded;
    return type;
  }

  // Whether a member's or a base's class holds no data.
  static bool is_empty(Dwarf_Die owner, unsigned depth = 0) {
    const auto type = entry_of(owner, DW_AT_type);
    if (!type || depth > max_depth) return false;
    Dwarf_Die die = bare_type(*type);
    bool empty = dwarf_tag(&die) == DW_TAG_structure_type || dwarf_tag(&die) == DW_TAG_class_type;
    for_children(die, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_member && !flag_of(child, DW_AT_declaration)) empty = false;
      if (tag == DW_TAG_inheritance && empty) empty = is_empty(child, depth + 1);
    });
    return empty;
  }

  // How the members of a struct or union fill it.
  struct Members {
    unsigned end = 0, float_size = 0;
    unsigned wide_offsets = 0;  // Of those that need 8-byte alignment, ORed together.
    bool only_floats = true, all_empty = true;
    bool has_gap = false;  // Of a word or more, which packing would have closed.

    void add(Dwarf_Die die, const Type& member) {
      const bool is_bit_field = number_of(die, DW_AT_bit_size).has_value();
      const auto offset =
          static_cast<unsigned>(number_of(die, DW_AT_data_member_location)
                                    .value_or(number_of(die, DW_AT_data_bit_offset).value_or(0) / 8));
      const unsigned size = floats_in(member) != 0 ? member.size / floats_in(member) : 0;
      only_floats &= size != 0 && (float_size == 0 || float_size == size) && offset <= end;
      float_size = size;
      all_empty &= dwarf_tag(&die) == DW_TAG_member && is_empty(die);
      if (member.alignment >= 8 && !is_bit_field) {
        wide_offsets |= offset & 7;
        has_gap |= offset >= end + 4 && !number_of(die, DW_AT_alignment);
      }
      end = std::max(end, offset + member.size);
    }

    unsigned floats_filling(unsigned size) const {
      return only_floats && float_size != 0 && end == size ? size / float_size : 0;
    }
  };

  unsigned pointer_size_, depth_ = 0;
  bool is_clang_;
};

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

void read_parameters(Dwarf_Die function, TypeReader& types, const ArrivalReader* arrivals,
                     Signature& signature) {
  for_children(function, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_formal_parameter) {
      signature.parameters.push_back(
          {text_of(child, DW_AT_name), types.type_of(child), arrivals ? arrivals->of(child) : Arrival{}});
    }
    if (tag == DW_TAG_GNU_formal_parameter_pack) read_parameters(child, types, arrivals, signature);
    if (tag == DW_TAG_unspecified_parameters) signature.variadic = true;
  });
}

// Only clang records a `pcs` attribute, with these codes of its own.
std::optional<bool> declared_use_of_fpu(Dwarf_Die function) {
  constexpr Dwarf_Word aapcs = 0xC3, aapcs_vfp = 0xC4;
  const auto convention = number_of(function, DW_AT_calling_convention);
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
  TypeReader types(pointer_size(), is_clang);
  Signature signature{.result = types.type_of(*die),
                      .is_compiled = compiled.has_value(),
                      .uses_fpu = declared_use_of_fpu(*die)};
  const ArrivalReader arrivals(*die, function.address, !debug_->narrow.holds(*die), is_clang);
  read_parameters(original, types, compiled ? &arrivals : nullptr, signature);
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

#include "program/type_reader.hpp"

#include <dwarf.h>

#include <algorithm>

namespace tickmark::program {
namespace {

using Kind = Type::Kind;

constexpr unsigned max_depth = 64;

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

  // Of a constructor whose first parameter refers to its own class, how many it has. Otherwise 0.
  std::size_t copying_parameters(Dwarf_Die function, const std::string& class_name) {
    if (text_of(function, DW_AT_name) != class_name.substr(0, class_name.find('<'))) return 0;
    std::vector<Type> parameters;
    for_children(function, [&](Dwarf_Die child) {
      if (dwarf_tag(&child) == DW_TAG_formal_parameter) parameters.push_back(type_of(child, false));
    });
    const bool copies = parameters.size() >= 2 && parameters[1].kind == Kind::reference &&
                        parameters[1].target[0].class_name == class_name;
    return copies ? parameters.size() - 1 : 0;
  }

  // The C++ ABI's rule, leaving members aside: the class has something virtual, the user wrote its destructor
  // or a copy or move constructor, or all the latter are deleted. Default arguments do not show, which can
  // leave it open.
  std::optional<bool> travels_by_address(Dwarf_Die die, const std::string& name) {
    bool doubtful = false, special = false, deleted = false, copyable = false;
    for_children(die, [&](Dwarf_Die child) {
      special |= number_of(child, DW_AT_virtuality).value_or(0) != 0;
      if (dwarf_tag(&child) != DW_TAG_subprogram) return;
      const std::size_t parameters = copying_parameters(child, name);
      doubtful |= parameters > 1;
      const bool copies = parameters == 1, is_deleted = flag_of(child, DW_AT_deleted);
      const bool is_written = !flag_of(child, DW_AT_artificial) && !is_deleted &&
                              number_of(child, DW_AT_defaulted) != DW_DEFAULTED_in_class;
      special |= is_written && (copies || text_of(child, DW_AT_name).starts_with('~'));
      if (copies) (is_deleted ? deleted : copyable) = true;
    });
    if (special || (deleted && !copyable)) return true;
    return doubtful && !copyable ? std::nullopt : std::optional(false);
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
    Members members;
    for_children(*die, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || flag_of(child, DW_AT_declaration)) return;
      const Type member = type_of(child);
      type.alignment = std::max({type.alignment, member.alignment, requested_alignment(child)});
      type.nontrivial |= member.nontrivial;
      if (!member.obstacle.empty()) type.obstacle = member.obstacle;
      const bool empty_base = tag == DW_TAG_inheritance && member.size == 1 && is_empty(child);
      if (!empty_base) members.add(child, member);
    });
    // clang says how a class is passed, and does not mark the constructors that are defaulted.
    const auto convention = number_of(*die, DW_AT_calling_convention);
    const auto by_address = convention        ? convention == DW_CC_pass_by_reference
                            : type.nontrivial ? true
                                              : travels_by_address(*die, type.name);
    if (!by_address) type.obstacle = "has a constructor that may or may not be its copy constructor";
    type.nontrivial = by_address.value_or(false);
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

}  // namespace

Type read_type(Dwarf_Die owner, unsigned pointer_size, bool is_clang) {
  return TypeReader(pointer_size, is_clang).type_of(owner);
}

}  // namespace tickmark::program

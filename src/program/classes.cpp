// C++ classes: where their definitions are, and where their bases lie.

#include <dwarf.h>

#include <set>

#include "base/error.hpp"
#include "program/debug.hpp"

namespace tickmark::program {
namespace {

constexpr unsigned max_depth = 64, max_bases = 10'000;

bool is_class(Dwarf_Die die) {
  const int tag = dwarf_tag(&die);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

using Visit = std::function<void(Dwarf_Die, const std::string& scope)>;

// Anonymous namespaces add nothing to a scope's name, as in Symbol::name.
void for_members(Dwarf_Die parent, const std::string& scope, const Visit& visit, unsigned depth = 0) {
  for_children(parent, [&](Dwarf_Die child) {
    visit(child, scope);
    if (depth > max_depth || (dwarf_tag(&child) != DW_TAG_namespace && !is_class(child))) return;
    const std::string name = text_of(child, DW_AT_name);
    for_members(child, name.empty() ? scope : scope + name + "::", visit, depth + 1);
  });
}

// Visits all that C++ units declare outside functions.
void for_declarations(Dwarf* dwarf, const Visit& visit) {
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    const int language = dwarf_srclang(&die);
    if (language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11)
      for_members(die, "", visit);
  }
}

// The offsets of a class's bases of one name. A virtual base's is known only at run time.
class BaseFinder {
 public:
  explicit BaseFinder(const Type& wanted) : wanted_(wanted) {}

  void search(Dwarf_Die owner, std::optional<Address> offset, unsigned depth = 0) {
    const auto type = entry_of(owner, DW_AT_type);
    if (!type || depth > max_depth || ++searched_ > max_bases) return;
    const Dwarf_Die declared = bare_type(*type);
    if (!is_class(declared)) return;
    const auto die = definition_of(declared);
    const bool same_size = !die || wanted_.size == 0 || number_of(*die, DW_AT_byte_size) == wanted_.size;
    if (text_of(declared, DW_AT_name) == wanted_.class_name && same_size) {
      offsets.insert(offset);
    } else if (!die) {
      incomplete = true;
    } else {
      for_children(*die, [&](Dwarf_Die child) {
        if (dwarf_tag(&child) != DW_TAG_inheritance) return;
        const auto step = number_of(child, DW_AT_data_member_location);
        const bool fixed = offset && step && number_of(child, DW_AT_virtuality).value_or(0) == 0;
        search(child, fixed ? std::optional<Address>(*offset + *step) : std::nullopt, depth + 1);
      });
    }
  }

  std::set<std::optional<Address>> offsets;
  bool incomplete = false;

 private:
  const Type& wanted_;
  unsigned searched_ = 0;
};

bool is_reference(Dwarf_Die variable) {
  const auto type = entry_of(variable, DW_AT_type);
  Dwarf_Die bare = type ? bare_type(*type) : variable;
  return dwarf_tag(&bare) == DW_TAG_reference_type;
}

}  // namespace

Dwarf_Die bare_type(Dwarf_Die type) {
  for (unsigned depth = 0; depth < max_depth; ++depth) {
    dwarf_peel_type(&type, &type);
    const auto element = dwarf_tag(&type) == DW_TAG_array_type ? entry_of(type, DW_AT_type) : std::nullopt;
    if (!element) break;
    type = *element;
  }
  return type;
}

std::optional<Dwarf_Die> definition_of(Dwarf_Die type) {
  if (!dwarf_hasattr(&type, DW_AT_declaration)) return type;
  const std::string name = text_of(type, DW_AT_name);
  std::string own_scope;
  std::map<std::string, Dwarf_Die> definitions;  // By scope.
  for_declarations(dwarf_cu_getdwarf(type.cu), [&](Dwarf_Die other, const std::string& scope) {
    if (!is_class(other) || text_of(other, DW_AT_name) != name) return;
    if (other.addr == type.addr) own_scope = scope;
    if (!dwarf_hasattr(&other, DW_AT_declaration)) definitions.emplace(scope, other);
  });
  const auto found = definitions.find(own_scope);
  return found == definitions.end() ? std::nullopt : std::optional(found->second);
}

Address Program::offset_of_base(const Symbol& variable, const Type& base) const {
  const std::lock_guard lock(debug_->mutex);
  BaseFinder finder(base);
  for_declarations(debug_->dwarf, [&](Dwarf_Die die, const std::string& scope) {
    const int tag = dwarf_tag(&die);
    const bool is_variable =
        tag == DW_TAG_variable || (tag == DW_TAG_member && flag_of(die, DW_AT_declaration));
    if (!is_variable || scope + text_of(die, DW_AT_name) != variable.name) return;
    if (is_reference(die))
      throw InputError("{} is a reference; name the variable that it refers to", variable.name);
    if (!base.class_name.empty()) finder.search(die, 0);
  });
  if (finder.offsets.empty() && !finder.incomplete) return 0;
  if (finder.offsets.size() == 1 && *finder.offsets.begin()) return **finder.offsets.begin();
  throw InputError(
      "where {0} lies within {1} is unknown: it is a virtual or repeated base, or the debug information "
      "lacks "
      "the class. Call a function of your own that passes {1}",
      base.class_name, variable.name);
}

}  // namespace tickmark::program

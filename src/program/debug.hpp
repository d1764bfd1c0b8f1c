#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <mutex>

#include "program/line_table.hpp"
#include "program/narrow_dwarf.hpp"
#include "program/program.hpp"

namespace tickmark::program {

// libelf's and libdw's view of a program. They cache as they go, so each use holds the mutex.
struct Program::Debug {
  // The code of a unit or a function, or one stretch of it.
  struct Extent {
    AddressRange range;
    Dwarf_Die die;
  };

  struct Unit {
    LineTable lines;
    std::vector<Extent> functions;
  };

  explicit Debug(std::string bytes);
  ~Debug();

  void open_dwarf();
  Elf_Data* section(std::string_view name) const;
  std::string_view contents(std::string_view section) const;

  std::optional<Dwarf_Die> unit_at(Address address);
  const Unit& unit(Dwarf_Die& die);
  std::optional<Dwarf_Die> function_at(Address address);
  std::optional<Dwarf_Die> declaration_of(const Symbol& function);

  std::mutex mutex;
  std::string file;
  Elf* elf = nullptr;
  Dwarf* dwarf = nullptr;
  NarrowDwarf narrow;
  std::string line_programs;    // .debug_line, from before `narrow` altered it.
  std::vector<Extent> extents;  // Of units.
  std::map<Dwarf_Off, Unit> units;
};

// Calls `visit` with each child of the entry.
template <class Visit>
void for_children(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) visit(child);
}

// These follow the links to a declaration or an inlined function's original.
std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute);
std::string text_of(Dwarf_Die die, unsigned attribute);
std::optional<Dwarf_Die> entry_of(Dwarf_Die die, unsigned attribute);
bool flag_of(Dwarf_Die die, unsigned attribute);

// The entry with a class's members. Compilers leave them out of the units that do not hold its code.
std::optional<Dwarf_Die> definition_of(Dwarf_Die type);

Dwarf_Die bare_type(Dwarf_Die type);  // Under its typedefs, qualifiers and array bounds.

Symbol symbol_named(const std::string& linkage);  // With only its names filled in.

}  // namespace tickmark::program

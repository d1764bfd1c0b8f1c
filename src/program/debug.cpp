#include "program/debug.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <cstring>

#include "program/reader.hpp"

namespace tickmark::program {
namespace {

constexpr unsigned max_nesting = 200;

std::vector<AddressRange> ranges_of(Dwarf_Die die, const NarrowDwarf& narrow) {
  if (narrow.holds(die)) return narrow.ranges_of(die);
  std::vector<AddressRange> ranges;
  Dwarf_Addr base = 0, begin = 0, end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
    if (begin < end) ranges.push_back({static_cast<Address>(begin), end - begin});
  }
  return ranges;
}

template <class Extent>
void add_extents(Dwarf_Die die, const NarrowDwarf& narrow, std::vector<Extent>& extents) {
  for (const auto [begin, size] : ranges_of(die, narrow)) {
    // Linkers move discarded code to address 0 or 1. An assembler's range may have the Thumb bit.
    if (begin > 1) extents.push_back({{begin & ~1U, size}, die});
  }
}

// In order of address. Where some overlap, the one that begins first keeps the addresses.
template <class Extent>
void put_in_order(std::vector<Extent>& extents) {
  std::ranges::stable_sort(extents, {}, [](const Extent& extent) { return extent.range.begin; });
  std::vector<Extent> ordered;
  for (const Extent& extent : extents) {
    if (ordered.empty() || extent.range.end() > ordered.back().range.end()) ordered.push_back(extent);
  }
  extents = std::move(ordered);
}

template <class Extent>
std::optional<Dwarf_Die> find_extent(const std::vector<Extent>& ordered, Address address) {
  const auto found =
      std::ranges::upper_bound(ordered, address, {}, [](const Extent& extent) { return extent.range.end(); });
  return found != ordered.end() && found->range.contains(address) ? std::optional(found->die) : std::nullopt;
}

// With -gsplit-dwarf, a unit's entries are in a .dwo file, which libdw finds.
Dwarf_Die entries_of(Dwarf_Die unit, const NarrowDwarf& narrow) {
  std::uint8_t type = 0;
  Dwarf_Die split{};
  const bool found = !narrow.holds(unit) &&
                     dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr) == 0;
  return found && type == DW_UT_skeleton && split.addr ? split : unit;
}

// With -g1, a function's entry has no types, and would pass for one without parameters. GCC records that
// option, and clang then leaves out the line of the declaration.
bool lacks_types(Dwarf_Die function) {
  bool has_types = flag_of(function, DW_AT_prototyped) || entry_of(function, DW_AT_type);
  for_children(function, [&](Dwarf_Die child) { has_types |= dwarf_tag(&child) == DW_TAG_formal_parameter; });
  Dwarf_Die unit;
  if (has_types || !dwarf_diecu(&function, &unit, nullptr, nullptr)) return false;
  return !number_of(function, DW_AT_decl_line) ||
         text_of(unit, DW_AT_producer).find(" -g1") != std::string::npos;
}

// Returns the last entry's offset. Damaged links can lead to an entry by many ways, and only the first
// counts.
Dwarf_Off for_functions(Dwarf_Die scope, const std::function<void(Dwarf_Die)>& visit, unsigned depth = 0) {
  Dwarf_Off last = dwarf_dieoffset(&scope);
  // An assembler's entries name no types, and would pass for functions without parameters.
  if (depth > max_nesting || (depth == 0 && dwarf_srclang(&scope) == DW_LANG_Mips_Assembler)) return last;
  for_children(scope, [&](Dwarf_Die child) {
    if (dwarf_dieoffset(&child) <= last) return;
    if (dwarf_tag(&child) == DW_TAG_subprogram) visit(child);
    last = for_functions(child, visit, depth + 1);
  });
  return last;
}

template <class Visit>
void for_units(Dwarf* dwarf, Visit visit) {
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    visit(die);
  }
}

// Moves the frame descriptions of discarded functions from address 0 to where there is no code.
void retire_discarded_frames(Elf* elf, Elf_Data* frames) {
  const auto* identity = reinterpret_cast<const unsigned char*>(elf_getident(elf, nullptr));
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off at = 0; frames && dwarf_next_cfi(identity, frames, false, at, &at, &entry) == 0;) {
    if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 4) continue;
    auto* address = const_cast<std::uint8_t*>(entry.fde.start);
    if (std::memcmp(address, "\0\0\0\0", 4) == 0) address[3] = 0xF0;
  }
}

std::string file_name(Dwarf_Die die, Dwarf_Word index) {
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (!dwarf_diecu(&die, &unit, nullptr, nullptr) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return {};
  const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
  if (!name) return {};
  return (std::filesystem::path(text_of(unit, DW_AT_comp_dir)) / name).lexically_normal();
}

// Adds the inlined calls that hold the address, outermost first. Returns as for_functions does.
Dwarf_Off find_inlined(Dwarf_Die scope, Address address, const NarrowDwarf& narrow,
                       std::vector<Dwarf_Die>& calls, unsigned depth = 0) {
  Dwarf_Off last = dwarf_dieoffset(&scope);
  for_children(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) || dwarf_dieoffset(&child) <= last)
      return;
    const auto has_address = [&](const AddressRange& range) { return range.contains(address); };
    if (depth > max_nesting || std::ranges::none_of(ranges_of(child, narrow), has_address)) return;
    if (tag == DW_TAG_inlined_subroutine) calls.push_back(child);
    last = find_inlined(child, address, narrow, calls, depth + 1);
  });
  return last;
}

std::string linkage_name(Dwarf_Die function) {
  const std::string linkage = text_of(function, DW_AT_linkage_name);
  return linkage.empty() ? text_of(function, DW_AT_name) : linkage;
}

}  // namespace

std::optional<Dwarf_Word> number_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &number) != 0) return {};
  return number;
}

std::string text_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, attribute, &found));
  return text ? text : "";
}

std::optional<Dwarf_Die> entry_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Die entry;
  if (!dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), &entry)) return {};
  return entry;
}

bool flag_of(Dwarf_Die die, unsigned attribute) {
  Dwarf_Attribute found;
  bool flag = false;
  return dwarf_formflag(dwarf_attr_integrate(&die, attribute, &found), &flag) == 0 && flag;
}

Program::Debug::Debug(std::string bytes) : file(std::move(bytes)) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf = elf_memory(file.data(), file.size());
}

Program::Debug::~Debug() {
  dwarf_end(dwarf);
  elf_end(elf);
}

void Program::Debug::open_dwarf() {
  line_programs = contents(".debug_line");
  narrow = NarrowDwarf([&](std::string_view name) {
    const Elf_Data* data = section(name);
    return data ? std::span(static_cast<char*>(data->d_buf), data->d_size) : std::span<char>();
  });
  dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
  if (!dwarf) return;
  retire_discarded_frames(elf, section(".debug_frame"));
  for_units(dwarf, [&](Dwarf_Die die) { add_extents(die, narrow, extents); });
  put_in_order(extents);
}

Elf_Data* Program::Debug::section(std::string_view name) const {
  const std::string zipped_name = ".z" + std::string(name.substr(1));  // GNU's older way to compress.
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char* found = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (!found || (found != name && found != zipped_name)) continue;
    if (found == zipped_name) elf_compress_gnu(section, 0, 0);  // It fails harmlessly the second time.
    if ((header.sh_flags & SHF_COMPRESSED) && elf_compress(section, 0, 0) < 0) return nullptr;
    Elf_Data* data = elf_getdata(section, nullptr);
    return data && data->d_buf ? data : nullptr;
  }
  return nullptr;
}

std::string_view Program::Debug::contents(std::string_view name) const {
  const Elf_Data* data = section(name);
  return data ? std::string_view(static_cast<const char*>(data->d_buf), data->d_size) : "";
}

std::optional<Dwarf_Die> Program::Debug::unit_at(Address address) { return find_extent(extents, address); }

const Program::Debug::Unit& Program::Debug::unit(Dwarf_Die& die) {
  if (const auto known = units.find(dwarf_dieoffset(&die)); known != units.end()) return known->second;
  const std::string_view lines = line_programs;
  const auto offset = std::min<std::size_t>(number_of(die, DW_AT_stmt_list).value_or(SIZE_MAX), lines.size());
  Unit read{LineTable(lines.substr(offset)), {}};
  for_functions(entries_of(die, narrow),
                [&](Dwarf_Die function) { add_extents(function, narrow, read.functions); });
  put_in_order(read.functions);
  return units.emplace(dwarf_dieoffset(&die), std::move(read)).first->second;
}

std::optional<Dwarf_Die> Program::Debug::function_at(Address address) {
  auto die = unit_at(address);
  const auto function = die ? find_extent(unit(*die).functions, address) : std::nullopt;
  return function && !lacks_types(*function) ? function : std::nullopt;
}

std::optional<Dwarf_Die> Program::Debug::declaration_of(const Symbol& function) {
  std::optional<Dwarf_Die> found;
  for_units(dwarf, [&](Dwarf_Die unit) {
    if (found) return;
    unit = entries_of(unit, narrow);
    const int language = dwarf_srclang(&unit);
    const bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    for_functions(unit, [&](Dwarf_Die die) {
      if (found || linkage_name(die) != function.linkage || flag_of(die, DW_AT_artificial) ||
          lacks_types(die))
        return;
      if (flag_of(die, DW_AT_external) == function.global && (!is_c || flag_of(die, DW_AT_prototyped)))
        found = die;
    });
  });
  return found;
}

std::vector<SourceLine> Program::lines_at(Address address) const {
  const std::lock_guard lock(debug_->mutex);
  std::vector<SourceLine> lines(1);
  std::vector<Dwarf_Die> calls;
  if (auto die = debug_->unit_at(address)) {
    const Debug::Unit& unit = debug_->unit(*die);
    if (const auto* row = unit.lines.at(address))
      lines[0] = {"", file_name(*die, row->file), row->line, row->column};
    if (const auto function = find_extent(unit.functions, address))
      find_inlined(*function, address, debug_->narrow, calls);
  }
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    lines.back().function = symbol_named(linkage_name(*call)).name;
    lines.push_back({"", file_name(*call, number_of(*call, DW_AT_call_file).value_or(0)),
                     static_cast<unsigned>(number_of(*call, DW_AT_call_line).value_or(0)),
                     static_cast<unsigned>(number_of(*call, DW_AT_call_column).value_or(0))});
  }
  if (const Symbol* function = function_at(address)) lines.back().function = function->name;
  return lines;
}

}  // namespace tickmark::program

#include "program/program.hpp"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <boost/crc.hpp>
#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "program/debug.hpp"
#include "program/reader.hpp"

namespace tickmark::program {
namespace {

// From Arm's "Addenda to the ABI" and TI's MSP430 EABI, which share one format for build attributes.
enum Tag : unsigned {
  msp430_isa = 4,
  cpu_arch = 6,
  cpu_profile = 7,
  fp_arch = 10,
  vfp_args = 28,
  compatibility = 32
};
enum Arch : unsigned { v7 = 10, v6m = 11, v6sm = 12, v7em = 13 };
constexpr unsigned msp430x_isa = 2, msp430x_machine = 45;

std::map<unsigned, unsigned> read_attributes(std::string_view contents, bool arm) {
  Reader section(contents);
  section.take(5);  // Version and length.
  section.text();   // Vendor.
  section.take(1);  // The tag for the whole file.
  Reader fields(section.take(section.fixed(4) - 5));
  std::map<unsigned, unsigned> values;
  while (!fields.empty()) {
    const unsigned tag = fields.leb128();
    const bool is_text = (arm && (tag == 4 || tag == 5)) || (tag > compatibility && tag % 2 == 1);
    if (!is_text) values[tag] = fields.leb128();
    if (is_text || tag == compatibility) fields.text();
  }
  return values;
}

std::string machine_name(unsigned machine) {
  switch (machine) {
    case EM_386: return "x86";
    case EM_X86_64: return "x86-64";
    case EM_AARCH64: return "AArch64";
    case EM_RISCV: return "RISC-V";
    case EM_AVR: return "AVR";
    case EM_XTENSA: return "Xtensa";
    case EM_ARM: return "big-endian Arm";
    default: return fmt::format("machine {}", machine);
  }
}

[[noreturn]] void refuse_damaged(const std::string& name) {
  throw InputError("{} is a truncated or damaged ELF file; build or copy it again", name);
}

[[noreturn]] void refuse_foreign(const std::string& name, const std::string& machine) {
  throw InputError("{} is an ELF file for {}; Tickmark runs Cortex-M0, M0+, M3, M4 and MSP430 code", name,
                   machine);
}

bool fits(std::uint64_t offset, std::uint64_t size, std::uint64_t limit) {
  return offset <= limit && size <= limit - offset;
}

std::vector<Symbol> read_table(Elf* elf, Elf_Scn* table, std::size_t names, bool arm) {
  std::vector<Symbol> symbols;
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym entry;
  for (int index = 0; gelf_getsym(data, index, &entry); ++index) {
    const char* name = elf_strptr(elf, names, entry.st_name);
    const unsigned type = GELF_ST_TYPE(entry.st_info);
    if (!name || !*name || *name == '$' || entry.st_shndx == SHN_UNDEF || type > STT_FUNC) continue;
    Symbol& symbol = symbols.emplace_back(symbol_named(name));
    symbol.address = arm && type == STT_FUNC ? entry.st_value & ~1 : entry.st_value;
    symbol.size = entry.st_size;
    symbol.kind = type == STT_FUNC     ? Symbol::Kind::function
                  : type == STT_OBJECT ? Symbol::Kind::object
                                       : Symbol::Kind::label;
    symbol.global = GELF_ST_BIND(entry.st_info) != STB_LOCAL;
  }
  // Of several at one address, the best name comes last.
  std::ranges::stable_sort(symbols, {}, [](const Symbol& one) {
    return std::tuple(one.address, one.size != 0, one.global, one.name.starts_with("__aeabi_"));
  });
  return symbols;
}

std::vector<Symbol> read_symbols(Elf* elf, bool arm) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
      return read_table(elf, section, header.sh_link, arm);
  }
  return {};
}

// The file that `objcopy --add-gnu-debuglink` named, if it is where GDB looks and is of this build.
std::optional<std::string> read_debug_file(Elf* elf, const std::filesystem::path& program) {
  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(elf, &checksum);
  if (!name) return {};
  const auto folder = std::filesystem::weakly_canonical(program).parent_path();
  for (const auto& file : {folder / name, folder / ".debug" / name}) {
    if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) continue;
    std::string bytes = read_file(file);
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    if (crc.checksum() == checksum) return bytes;
  }
  return {};
}

}  // namespace

Program::Program(const std::filesystem::path& path) : Program(read_file(path), path) {
  auto separate = debug_->section(".debug_info") ? std::nullopt : read_debug_file(debug_->elf, path);
  if (!separate) return;
  debug_ = std::make_unique<Debug>(std::move(*separate));
  symbols_ = read_symbols(debug_->elf, isa_ != Isa::msp430);
  debug_->open_dwarf();
}

Program::Program(std::string elf, std::string name)
    : name_(std::move(name)), elf_(std::move(elf)), debug_(std::make_unique<Debug>(elf_)) {
  read_header();
  read_sections();
  symbols_ = read_symbols(debug_->elf, isa_ != Isa::msp430);
  read_segments();
  debug_->open_dwarf();
}

Program::~Program() = default;

void Program::read_header() {
  if (!elf_.starts_with(ELFMAG)) throw InputError("{} is not an ELF file", name_);
  GElf_Ehdr header;
  if (!gelf_getehdr(debug_->elf, &header)) refuse_damaged(name_);
  const bool arm = header.e_machine == EM_ARM;
  if ((!arm && header.e_machine != EM_MSP430) || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    refuse_foreign(name_, machine_name(header.e_machine));
  }
  if (header.e_type != ET_EXEC) throw InputError("{} is not a statically linked program", name_);
  if (header.e_ident[EI_CLASS] != ELFCLASS32 ||
      !fits(header.e_shoff, header.e_shnum * sizeof(Elf32_Shdr), elf_.size()) ||
      !fits(header.e_phoff, header.e_phnum * sizeof(Elf32_Phdr), elf_.size())) {
    refuse_damaged(name_);
  }
  entry_ = header.e_entry & ~1U;

  auto attributes = read_attributes(debug_->contents(arm ? ".ARM.attributes" : ".MSP430.attributes"), arm);
  if (!arm) {
    if ((header.e_flags & 0xFF) == msp430x_machine || attributes[msp430_isa] == msp430x_isa) {
      throw InputError("{} is built for the MSP430X, which has no model; build it with -mcpu=msp430", name_);
    }
    isa_ = Isa::msp430;
    return;
  }
  const unsigned arch = attributes[cpu_arch], profile = attributes[cpu_profile];
  if (profile == 'A' || profile == 'R') refuse_foreign(name_, fmt::format("a Cortex-{:c} core", profile));
  if (arch > v7em) refuse_foreign(name_, "ARMv8");
  if (arch != 0 && arch < v7) refuse_foreign(name_, "an Arm core older than Cortex-M");
  isa_ = arch == v7em ? Isa::armv7em
         : arch == v7 ? Isa::armv7m
         : arch == 0  ? Isa::arm_unspecified
                      : Isa::armv6m;
  uses_fpu_ = attributes[fp_arch] != 0;
  hard_float_ = attributes[vfp_args] == 1 || (header.e_flags & EF_ARM_ABI_FLOAT_HARD);
}

void Program::read_sections() {
  Elf* elf = debug_->elf;
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header)) refuse_damaged(name_);
    if (header.sh_type != SHT_NOBITS && !fits(header.sh_offset, header.sh_size, elf_.size()))
      refuse_damaged(name_);
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (!(header.sh_flags & SHF_ALLOC) || header.sh_size == 0) continue;
    sections_.push_back({name ? name : "",
                         {static_cast<Address>(header.sh_addr), header.sh_size},
                         (header.sh_flags & SHF_EXECINSTR) != 0,
                         (header.sh_flags & SHF_WRITE) != 0});
  }
}

void Program::read_segments() {
  GElf_Phdr header;
  std::size_t copied = 0;
  for (int index = 0; gelf_getphdr(debug_->elf, index, &header); ++index) {
    if (header.p_type != PT_LOAD || header.p_memsz == 0) continue;
    if (header.p_filesz > header.p_memsz ||
        (header.p_filesz != 0 && !fits(header.p_offset, header.p_filesz, elf_.size()))) {
      refuse_damaged(name_);
    }
    // A linker may stretch a segment back to a page boundary, over the ELF headers.
    const AddressRange range{static_cast<Address>(header.p_vaddr), header.p_memsz};
    std::uint64_t skip = sections_.empty() ? 0 : range.size;
    for (const auto& section : sections_) {
      if (range.contains(section.range.begin))
        skip = std::min<std::uint64_t>(skip, section.range.begin - range.begin);
    }
    if (skip == range.size) continue;
    const auto bytes = skip < header.p_filesz
                           ? std::string_view(elf_).substr(header.p_offset + skip, header.p_filesz - skip)
                           : "";
    if ((copied += bytes.size()) > elf_.size())
      refuse_damaged(name_);  // Or thousands could each copy it all.
    segments_.push_back({static_cast<Address>(header.p_paddr + skip),
                         {bytes.begin(), bytes.end()},
                         {static_cast<Address>(range.begin + skip), range.size - skip},
                         (header.p_flags & PF_X) != 0,
                         (header.p_flags & PF_W) != 0});
  }
  if (copied == 0)
    throw InputError("{} holds nothing to load; give the program, not just its debug information", name_);
}

std::string Program::sha256() const { return program::sha256(elf_); }

std::string Program::compiler() const {
  const std::lock_guard lock(debug_->mutex);
  std::string found;
  // Libraries built by GCC leave their mark in a program that clang built, but seldom the other way round.
  for (Reader comments(debug_->contents(".comment")); !comments.empty();) {
    const auto comment = comments.text();
    if ((found.empty() && !comment.starts_with("Linker")) || comment.find("clang") != comment.npos)
      found = comment;
  }
  return found;
}

std::span<const std::uint8_t> Program::bytes_at(Address address) const {
  for (const auto& segment : segments_) {
    const Address offset = address - segment.range.begin;
    if (offset < segment.bytes.size()) return std::span(segment.bytes).subspan(offset);
  }
  return {};
}

std::optional<Address> Program::pointer_at(Address address) const {
  const auto bytes = bytes_at(address);
  if (bytes.size() < pointer_size()) return {};
  return Reader({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).fixed(pointer_size());
}

bool is_linked_elf(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  Elf32_Ehdr header{};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return std::equal(header.e_ident, header.e_ident + SELFMAG, ELFMAG) && header.e_type != ET_REL;
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string text;
  for (const unsigned byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace tickmark::program

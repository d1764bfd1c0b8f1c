// A user's own ELF file, with its DWARF.

#include <elf.h>

#include <cstring>
#include <set>

#include "fuzz/targets/programs.hpp"
#include "fuzz/targets/target.hpp"
#include "measure/abi/frame.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  return {build_types("stm32f407", "-gdwarf-5").program().elf(),
          build_types("cortex-m0", "-gdwarf-4 -gz").program().elf(),
          build_types("msp430f1611", "-gdwarf-5").program().elf(),
          build_types("msp430f1611", "-gdwarf-4").program().elf()};
}

template <class Header>
Header header_at(const std::string& file, std::size_t offset) {
  Header header{};
  if (offset + sizeof header <= file.size()) std::memcpy(&header, &file[offset], sizeof header);
  return header;
}

// Moving bytes spoils every offset, so this changes a few in place. Each section is as likely as any other.
void mutate(std::string& file, Random& random, Scramble scramble) {
  const auto elf = header_at<Elf32_Ehdr>(file, 0);
  std::vector<AddressRange> parts{{0, sizeof elf + elf.e_phnum * sizeof(Elf32_Phdr)},
                                  {elf.e_shoff, elf.e_shnum * sizeof(Elf32_Shdr)}};
  for (unsigned i = 0; i < elf.e_shnum; ++i) {
    const auto section = header_at<Elf32_Shdr>(file, elf.e_shoff + i * sizeof(Elf32_Shdr));
    if (section.sh_size != 0) parts.push_back({section.sh_offset, section.sh_size});
  }
  const AddressRange part = one_of(parts, random);
  const std::size_t at = part.begin + random() % (part.size + 1);
  if (at < file.size()) scramble(std::span(file).subspan(at, std::min<std::size_t>(4, file.size() - at)));
}

void inspect(const measure::Variant& variant, const program::Symbol& function) {
  const program::Program& program = variant.program();
  for (const Address offset : {0U, function.size / 2}) program.lines_at(function.address + offset);
  const std::vector<std::uint32_t> registers(16, program.entry());
  const auto read_pointer = [&](Address) { return std::optional(function.address + 4); };
  program.backtrace({function.address + function.size / 2, registers, read_pointer}, 3);
  if (program.signature(function)) accepts([&] { prepare_call(variant, function.linkage); });
}

bool run(std::string_view input) {
  static const measure::Request request{.allow_host_files = false};
  static const target::Chip arm = target::load_chip("stm32f407"), msp430 = target::load_chip("msp430f1611");
  measure::Variant variant{.job = {&request}, .users_elf = true};
  auto& program = variant.built.program;
  if (!accepts([&] { program = std::make_shared<program::Program>(std::string(input), "input"); }))
    return false;
  variant.chip = program->isa() == program::Isa::msp430 ? msp430 : arm;
  program->compiler();
  program->suggest("mian");
  for (const auto* format : {"bin", "hex"}) accepts([&] { toolchain::image(*program, format); });
  std::set<Address> seen;  // The default handler has a hundred names.
  for (const auto& symbol : program->symbols()) {
    if (symbol.kind == program::Symbol::Kind::function && seen.insert(symbol.address).second)
      inspect(variant, symbol);
  }
  return true;
}

}  // namespace

const Target elf_target{.name = "elf", .seeds = seeds, .run = run, .mutate = mutate};

}  // namespace tickmark::fuzz

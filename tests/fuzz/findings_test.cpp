// One input for each kind of fault that lay beyond the parsers' own tests.

#include <elf.h>
#include <gmock/gmock.h>

#include <cstring>

#include "fuzz/targets/programs.hpp"
#include "fuzz/targets/target.hpp"

namespace tickmark::fuzz {
namespace {

TEST(BadChip, WithNoResetVectorIsRefused) {
  EXPECT_FALSE(chip_target.run("extends = 'msp430g2553'\nmemory.flash.size = '8K'"));
  EXPECT_FALSE(chip_target.run("extends = 'stm32f407'\nvector_table = 0x080FFFFC"));
}

TEST(BadChip, WithADeviceOffAWordBoundaryIsRefused) {
  EXPECT_TRUE(chip_target.run("extends = 'mps2-an386'\ndevice.uart0.address = 0x40004004"));
  EXPECT_FALSE(chip_target.run("extends = 'mps2-an386'\ndevice.uart0.address = 0x40004002"));
}

TEST(Elf, CompressedDebugInformationGivesTheSameLines) {
  const auto first_line = [](const std::string& flags) {
    const measure::Variant variant = build_types("stm32f407", flags);
    return variant.program().lines_at(variant.program().symbol("sum")->address).front().line;
  };
  const unsigned line = first_line("-gz");
  EXPECT_NE(line, 0U);
  EXPECT_EQ(line, first_line(""));
}

TEST(BadElf, WhoseSegmentsEachCopyTheFileIsRefused) {
  std::string file = build_types("stm32f407", "").program().elf();
  Elf32_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);
  const auto size = static_cast<Elf32_Word>(file.size());
  const Elf32_Phdr whole{.p_type = PT_LOAD, .p_vaddr = 0x08000000, .p_filesz = size, .p_memsz = size};
  header.e_phoff = size;
  header.e_phnum = 100;
  std::memcpy(file.data(), &header, sizeof header);
  for (unsigned i = 0; i < header.e_phnum; ++i)
    file.append(reinterpret_cast<const char*>(&whole), sizeof whole);
  EXPECT_FALSE(elf_target.run(file));
}

}  // namespace
}  // namespace tickmark::fuzz

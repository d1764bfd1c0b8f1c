#include "measure/machine/raw_image.hpp"

#include <elf.h>

#include <numeric>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "remote/encoding.hpp"

namespace tickmark::measure {
namespace {

struct Chunk {
  Address address = 0;
  std::string bytes;
};

constexpr std::size_t most_chunks = 4096, msp430_space = 0x10000;

void append(std::vector<Chunk>& chunks, Address address, std::span<const std::uint8_t> bytes) {
  if (chunks.empty() || chunks.back().address + chunks.back().bytes.size() != address)
    chunks.push_back({address});
  chunks.back().bytes += remote::text_of(bytes);
}

std::vector<Chunk> read_intel_hex(const std::string& text, const std::string& name) {
  enum Type : std::uint8_t { data = 0, end_of_file = 1, segment_address = 2, upper_address = 4 };
  std::vector<Chunk> chunks;
  std::istringstream lines(text);
  Address base = 0;
  unsigned number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) continue;
    const auto record = line.front() == ':' ? remote::from_hex(line.substr(1)).value_or(Bytes{}) : Bytes{};
    if (record.size() < 5 || record.size() != record[0] + 5U ||
        std::accumulate(record.begin(), record.end(), 0) % 256) {
      throw InputError("{}:{}: this is not an intact Intel HEX record; build or copy the file again", name,
                       number);
    }
    const auto payload = std::span(record).subspan(4, record[0]);
    const Address value = payload.size() == 2 ? payload[0] << 8 | payload[1] : 0;
    if (record[3] == end_of_file) return chunks;
    if (record[3] == segment_address) base = value << 4;
    if (record[3] == upper_address) base = value << 16;
    if (record[3] == data) append(chunks, base + (record[1] << 8 | record[2]), payload);
    if (chunks.size() > most_chunks)
      throw InputError("{} has more than {} separate pieces", name, most_chunks);
  }
  throw InputError("{} is cut short: it has no end record", name);
}

template <class Header>
std::string bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

// Wrapped in the least ELF that holds them, the bytes go the way of any other program.
std::string elf_of(const std::vector<Chunk>& chunks, bool is_msp430) {
  const Elf32_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_machine = static_cast<Elf32_Half>(is_msp430 ? EM_MSP430 : EM_ARM),
      .e_version = EV_CURRENT,
      .e_phoff = sizeof(Elf32_Ehdr),
      .e_ehsize = sizeof(Elf32_Ehdr),
      .e_phentsize = sizeof(Elf32_Phdr),
      .e_phnum = static_cast<Elf32_Half>(chunks.size())};
  std::string headers = bytes_of(header), contents;
  for (const auto& [address, bytes] : chunks) {
    const Elf32_Word offset = sizeof header + chunks.size() * sizeof(Elf32_Phdr) + contents.size();
    const Elf32_Word size = bytes.size();
    headers += bytes_of(Elf32_Phdr{PT_LOAD, offset, address, address, size, size, PF_R | PF_X, 1});
    contents += bytes;
  }
  return headers + contents;
}

}  // namespace

bool is_raw_image(const std::filesystem::path& file) {
  return (has_extension(file, ".bin") || has_extension(file, ".hex")) && !program::is_linked_elf(file);
}

std::shared_ptr<const program::Program> read_raw_image(const std::filesystem::path& file,
                                                       const target::Chip& chip) {
  const bool is_msp430 = target::is_msp430(chip.core);
  const auto contents = has_extension(file, ".hex") ? read_text(file) : read_file(file);
  const auto& code = chip.memory(chip.code_memory);
  if (has_extension(file, ".bin") && contents.size() > code.range.size) {
    throw InputError("{} has {} bytes, but the {} of {} holds {}; check --target", file.string(),
                     contents.size(), code.name, chip.name, code.range.size);
  }
  const Address start = is_msp430 ? msp430_space - contents.size() : code.range.begin;
  const auto chunks =
      has_extension(file, ".hex") ? read_intel_hex(contents, file) : std::vector<Chunk>{{start, contents}};
  return std::make_shared<program::Program>(elf_of(chunks, is_msp430), file);
}

}  // namespace tickmark::measure

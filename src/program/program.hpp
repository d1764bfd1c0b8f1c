#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.hpp"
#include "program/type.hpp"

namespace tickmark::program {

enum class Isa : std::uint8_t { armv6m, armv7m, armv7em, arm_unspecified, msp430 };

// The bytes that a loader writes at `load`. Start-up code copies them to `range`, if that lies elsewhere,
// and clears the rest of it.
struct Segment {
  Address load = 0;
  Bytes bytes;
  AddressRange range;
  bool executable = false, writable = false;
};

// One that takes up memory.
struct Section {
  std::string name;
  AddressRange range;
  bool executable = false, writable = false;
};

struct Symbol {
  enum class Kind : std::uint8_t { function, object, label };

  std::string name;     // Demangled, without return type or parameters: "dsp::fir<16>".
  std::string linkage;  // As the linker spells it.
  Address address = 0;  // Without the Thumb bit.
  std::uint32_t size = 0;
  Kind kind{};
  bool global = false;
  std::string parameters;  // Of a C++ function: "(int, float) const".
};

// What the program does not say stays empty or 0.
struct SourceLine {
  std::string function, file;  // The path is absolute.
  unsigned line = 0, column = 0;
};

// The core's sixteen registers, as DWARF numbers them, and a way to read a pointer from its memory.
struct Thread {
  Address pc = 0;
  std::span<const std::uint32_t> registers;
  std::function<std::optional<Address>(Address)> read_pointer;
};

// A linked ELF file for Cortex-M or MSP430. It is safe to share between threads.
class Program {
 public:
  // These throw InputError for a file that is cut short, damaged, not linked or for another architecture.
  explicit Program(const std::filesystem::path& path);
  Program(std::string elf, std::string name);
  ~Program();

  const std::string& name() const { return name_; }
  const std::string& elf() const { return elf_; }  // The file's bytes.
  std::string sha256() const;
  std::string compiler() const;  // As the file records it.

  Isa isa() const { return isa_; }
  bool uses_fpu() const { return uses_fpu_; }
  bool hard_float() const { return hard_float_; }  // Floats are passed in the FPU's registers.
  Address entry() const { return entry_; }         // Without the Thumb bit.

  const std::vector<Segment>& segments() const { return segments_; }
  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Symbol>& symbols() const { return symbols_; }  // By address.

  // The initial contents from a run-time address to the end of its segment; empty if there are none.
  std::span<const std::uint8_t> bytes_at(Address address) const;
  std::optional<Address> pointer_at(Address address) const;
  unsigned pointer_size() const { return isa_ == Isa::msp430 ? 2 : 4; }

  const Symbol* symbol(std::string_view name) const;              // By either name; a global one first.
  std::vector<const Symbol*> named(std::string_view name) const;  // Overloads and statics too.
  const Symbol* function_at(Address address) const;               // In assembly, the label before it.

  // A sentence that lists the names that resemble this one, or else some functions.
  std::string suggest(std::string_view name) const;

  std::optional<Signature> signature(const Symbol& function) const;  // Nothing without debug information.

  // How far into a C++ variable its base class of this type lies; 0 if it has none. Throws InputError.
  Address offset_of_base(const Symbol& variable, const Type& base) const;

  std::string producer_at(Address address) const;  // The compiler of that code, and for GCC its options.

  // Where the instruction comes from, then each call that it was inlined through. Never empty.
  std::vector<SourceLine> lines_at(Address address) const;

  // The pc, then an address inside each call instruction that led to it, as far as CFI tells.
  std::vector<Address> backtrace(const Thread& thread, std::size_t limit) const;

 private:
  struct Debug;

  void read_header();
  void read_segments();
  void read_sections();

  std::string name_, elf_;
  Isa isa_{};
  bool uses_fpu_ = false, hard_float_ = false;
  Address entry_ = 0;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
  std::unique_ptr<Debug> debug_;
};

// Whether the file is an ELF executable of any architecture, rather than a source, object or archive.
bool is_linked_elf(const std::filesystem::path& path);

std::string sha256(std::string_view bytes);  // In hexadecimal.

}  // namespace tickmark::program

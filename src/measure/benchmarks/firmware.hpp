#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "measure/benchmarks/timers.hpp"
#include "measure/variant.hpp"
#include "program/reader.hpp"

// What tickmark.h leaves in a program for the host to find.
namespace tickmark::measure::benchmarks {

constexpr unsigned marker_bytes = 2;

// A start marker is followed by padding, and a stop marker comes after one padding instruction. Each of these
// takes two bytes and, where nothing stalls, one cycle.
unsigned pads_after_start(const program::Program& program);

// The markers or, in a program that times on the target, the calls in their place.
class Sites {
 public:
  enum class Kind : std::uint8_t { start, stop, waiting };

  explicit Sites(const program::Program& program);

  const std::map<Address, Kind>& all() const { return sites_; }
  Kind at(Address pc) const;  // Throws RunError if there is none.
  std::vector<Address> halting() const;
  bool has_runner() const;  // One that waits for the host.
  bool timed() const { return timed_; }

  // Whether a value that is kept between the two addresses was a constant to the compiler.
  bool keeps_a_constant(Address start, Address stop) const;

 private:
  std::map<Address, Kind> sites_;
  std::set<Address> constants_;
  bool timed_;
};

struct Benchmark {
  enum class InputKind : std::uint8_t { none, with_sign, without_sign };

  std::string name;
  Address run = 0;  // As a function pointer holds it.
  std::uint32_t inputs = 0;
  InputKind input_kind{};
  result::Location defined;

  result::Arguments arguments(std::uint32_t input) const;
};

// The code of the regions that start at any of these addresses, with all that it calls and without markers.
std::uint64_t region_bytes(const Variant& variant, const std::set<Address>& starts);
std::uint64_t region_bytes(const Variant& variant, const Benchmark& benchmark);

bool has_benchmarks(const program::Program& program);

// Throws InputError unless the program has something to measure, and the edges that the timer needs.
void require_regions(const Variant& variant, const Timer& timer);

// In the order of the sources. Throws InputError if the request's filter leaves none.
std::vector<Benchmark> benchmarks_of(const Variant& variant);

// For our own code on the simulator, which needs more than the DE1-SoC's kilobyte. Returns whether it
// enlarged the program memory, whose size has no bearing on its timing.
bool make_room_for_library(target::Chip& chip);

Address address_of(const program::Program& program, std::string_view symbol);  // Throws InputError.
std::filesystem::path runtime_file(const char* name);
std::string place_of(const result::Location& location);  // "file.c:12"

// For the little-endian fields of the firmware's structs. The bytes outlive the reader.
program::Reader fields_of(std::span<const std::uint8_t> bytes);
void append_field(Bytes& bytes, std::uint64_t value, std::size_t size);

}  // namespace tickmark::measure::benchmarks

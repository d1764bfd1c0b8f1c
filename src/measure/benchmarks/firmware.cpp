#include "measure/benchmarks/firmware.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/files.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/call/code_size.hpp"
#include "toolchain/sources.hpp"

namespace tickmark::measure::benchmarks {
namespace {

using program::Program;
using program::Symbol;

bool describes_benchmark(const Symbol& symbol) {
  return symbol.kind == Symbol::Kind::object && symbol.name.find("tickmark_benchmark_") != std::string::npos;
}

std::string text_at(const Program& program, Address address) {
  return std::string(fields_of(program.bytes_at(address)).text());
}

Benchmark read_benchmark(const Program& program, Address address) {
  auto fields = fields_of(program.bytes_at(address));
  Benchmark benchmark;
  benchmark.inputs = fields.fixed(4);
  benchmark.input_kind = static_cast<Benchmark::InputKind>(fields.fixed(2));
  const auto line = fields.fixed(2);
  benchmark.name = text_at(program, fields.fixed(program.pointer_size()));
  benchmark.run = fields.fixed(program.pointer_size());
  benchmark.defined = locate(program, benchmark.run & ~1U);
  benchmark.defined.function = benchmark.name;
  benchmark.defined.line = line;
  return benchmark;
}

// An eighth of the stack's memory, at most.
std::uint64_t batch_size(const toolchain::Build& build) {
  constexpr std::uint64_t slot_bytes = 20;
  return std::clamp<std::uint64_t>(stack_memory(build.chip, build.placement).range.size / 8 / slot_bytes, 2,
                                   128);
}

}  // namespace

toolchain::Build plan(const Job& job, const Timer& timer, bool batches) {
  toolchain::Build build = plan_build(job);
  const bool timed = !timer.name.empty();
  if (timed) build.flags += timer_flags(build.chip, timer);
  if (build.files.size() == 1 && program::is_linked_elf(build.files.front())) return build;

  build.flags += {fmt::format("-DTICKMARK_HOSTED={:d}", timed),
                  fmt::format("-DTICKMARK_BATCH={}", timed && batches ? batch_size(build) : 1)};
  const bool has_cpp = std::ranges::count(build.files, toolchain::Language::cpp, toolchain::language_of) != 0;
  build.files.push_back(runtime_file(has_cpp ? "serve.cpp" : "serve.c"));
  if (!is_msp430(build.chip.core)) {
    build.files.push_back(runtime_file("align.s"));
    build.keep.emplace_back("tickmark_libraries");
  }
  build.entry = "main";
  return build;
}

unsigned pads_after_start(const Program& program) { return program.isa() == program::Isa::msp430 ? 1 : 5; }

std::uint64_t region_bytes(const Variant& variant, const std::set<Address>& starts) {
  const Sites sites(variant.program());
  std::set<Address> firsts, ends;
  for (const auto& [address, kind] : sites.all()) {
    if (kind == Sites::Kind::start && starts.contains(address))
      firsts.insert(address + marker_bytes * (1 + pads_after_start(variant.program())));
    if (kind == Sites::Kind::stop) ends.insert(address - marker_bytes);
  }
  return code_bytes_between(variant, firsts, ends);
}

std::uint64_t region_bytes(const Variant& variant, const Benchmark& benchmark) {
  return region_bytes(variant, reach_of(variant, benchmark.run & ~1U));
}

Sites::Sites(const Program& program) : timed_(program.symbol("tickmark_enter_") != nullptr) {
  for (const auto& symbol : program.symbols()) {
    if (symbol.linkage.starts_with("tickmark_start.")) sites_[symbol.address] = Kind::start;
    if (symbol.linkage.starts_with("tickmark_stop.")) sites_[symbol.address] = Kind::stop;
    if (symbol.linkage.starts_with("tickmark_waiting.")) sites_[symbol.address] = Kind::waiting;
    if (symbol.linkage.starts_with("tickmark_constant.")) constants_.insert(symbol.address);
  }
}

bool Sites::keeps_a_constant(Address start, Address stop) const {
  const auto constant = constants_.upper_bound(start);
  return constant != constants_.end() && *constant < stop;
}

Sites::Kind Sites::at(Address pc) const {
  const auto site = sites_.find(pc);
  if (site == sites_.end()) throw RunError("the core halted at {:#x}, which is not one of our markers", pc);
  return site->second;
}

bool Sites::has_runner() const {
  return std::ranges::any_of(sites_, [](const auto& site) { return site.second == Kind::waiting; });
}

std::vector<Address> Sites::halting() const {
  std::vector<Address> addresses;
  for (const auto& [address, kind] : sites_) {
    if (!timed_ || kind == Kind::waiting) addresses.push_back(address);
  }
  return addresses;
}

result::Arguments Benchmark::arguments(std::uint32_t input) const {
  if (input_kind == InputKind::none) return {};
  return {input_kind == InputKind::with_sign ? std::int64_t{static_cast<std::int32_t>(input)} : input};
}

bool has_benchmarks(const Program& program) {
  return std::ranges::any_of(program.symbols(), describes_benchmark);
}

bool has_regions(const Program& program) {
  const Sites sites(program);
  // Our runner has an empty region of its own.
  return has_benchmarks(program) || (!sites.has_runner() && !sites.all().empty());
}

void require_regions(const Variant& variant, const Timer& timer) {
  const Program& program = variant.program();
  if (!has_regions(program)) {
    throw InputError(
        "there is nothing to measure. Name a function, as in --call 'f(0..100)', or write benchmarks with "
        "tickmark.h. To run whole firmware, use `tickmark sim`");
  }
  const bool timed = Sites(program).timed();
  if (!has_benchmarks(program) && (timed || !timer.name.empty())) {
    throw InputError(
        "a timer counts benchmarks or a --call. The regions of a program's own main need halt markers, so "
        "leave "
        "out --timer and TICKMARK_COUNTER");
  }
  if (!timer.name.empty() && !program.symbol("tickmark_counts_with_" + timer.name)) {
    throw InputError("{} was not built with --timer {}; give its sources", program.name(), timer.name);
  }
}

std::vector<Benchmark> benchmarks_of(const Variant& variant) {
  std::vector<Benchmark> benchmarks;
  std::string names;
  for (const auto& symbol : variant.program().symbols()) {
    if (!describes_benchmark(symbol)) continue;
    Benchmark benchmark = read_benchmark(variant.program(), symbol.address);
    names += "\n  " + benchmark.name;
    if (benchmark.name.find(variant.request().filter) != std::string::npos) benchmarks.push_back(benchmark);
  }
  if (benchmarks.empty()) {
    throw InputError("no benchmark has '{}' in its name. There are:{}", variant.request().filter, names);
  }
  std::ranges::sort(benchmarks, {}, [](const Benchmark& benchmark) {
    return std::tie(benchmark.defined.file, benchmark.defined.line, benchmark.name);
  });
  return benchmarks;
}

std::uint64_t count_inputs(const Variant& variant) {
  std::uint64_t count = 0;
  if (!has_benchmarks(variant.program())) return count;
  for (const auto& benchmark : benchmarks_of(variant)) count += benchmark.inputs;
  return count;
}

bool make_room_for_library(target::Chip& chip) {
  constexpr std::uint64_t enough = 4096;
  AddressRange& code = std::ranges::find(chip.memories, chip.code_memory, &target::Memory::name)->range;
  if (!is_msp430(chip.core) || code.size >= enough) return false;
  code = {static_cast<Address>(code.end() - enough), enough};
  return true;
}

Address address_of(const Program& program, std::string_view symbol) {
  if (const Symbol* found = program.symbol(symbol)) return found->address;
  throw InputError("{} has no symbol {}; if it was stripped, give the unstripped file", program.name(),
                   symbol);
}

std::filesystem::path runtime_file(const char* name) {
  return data_directory() / "runtime/benchmarks" / name;
}

std::string place_of(const result::Location& location) {
  if (location.line == 0) return fmt::format("{:#x}", location.address);
  return fmt::format("{}:{}", location.file, location.line);
}

program::Reader fields_of(std::span<const std::uint8_t> bytes) {
  return program::Reader({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

void append_field(Bytes& bytes, std::uint64_t value, std::size_t size) {
  for (; size != 0; --size, value >>= 8) bytes.push_back(value);
}

}  // namespace tickmark::measure::benchmarks

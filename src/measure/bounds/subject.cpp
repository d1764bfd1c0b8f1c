// What the analysis may know about a call: its arguments' domains, the program's constants, and the few
// things about an architecture that its IR does not say.

#include <algorithm>

#include "bound/arithmetic.hpp"
#include "isa/msp430/msp430.hpp"
#include "isa/thumb/thumb.hpp"
#include "measure/bounds/bound.hpp"
#include "measure/call/scalar.hpp"
#include "toolchain/sources.hpp"

namespace tickmark::measure {
namespace {

using bound::Given;
using bound::Range;
using bound::Span;

// Bit patterns in steps. `last` goes on counting where they wrap round.
struct Patterns {
  Wide first = 0, last = 0;
  Bits step = 1;
};

std::vector<Patterns> patterns_between(const Argument& argument, const Run& run, Span span) {
  const Bits a = argument.value_at(span.first), b = argument.value_at(span.last);
  if (run.kind == Run::Kind::integers) {
    const bool descends = static_cast<std::int64_t>(run.step) < 0;
    const Bits first = descends ? b : a, step = descends ? -run.step : run.step;
    return {{first, first + Wide{step} * (span.last - span.first), step}};
  }
  const Bits sign = Bits{1} << (8 * argument.type.size - 1), low = std::min(a, b), high = std::max(a, b);
  if ((a ^ b) & sign) return {{0, low}, {sign, high}};
  return {{low, high}};
}

std::vector<Patterns> patterns_in(const Argument& argument, Span span) {
  std::vector<Patterns> all;
  std::uint64_t first = 0;
  for (const Run& run : argument.runs) {
    const Span part{std::max(span.first, first), std::min(span.last, first + run.steps)};
    if (part.first <= part.last)
      std::ranges::copy(patterns_between(argument, run, part), std::back_inserter(all));
    first += run.steps + 1;
  }
  return all;
}

Range bytes_of(const std::vector<Patterns>& all, unsigned offset, unsigned bytes) {
  constexpr Wide longest = Wide{1} << 62;
  const bound::Word mask = bound::low_mask(8 * bytes);
  Range range;
  for (const Patterns& patterns : all) {
    const Wide first = patterns.first >> 8 * offset, length = (patterns.last >> 8 * offset) - first;
    const auto start = static_cast<std::int64_t>(first & mask);
    range = range | (length >= longest ? Range::up_to(mask)
                                       : bound::wrapped(start, start + static_cast<std::int64_t>(length),
                                                        offset == 0 ? patterns.step : 1, mask));
  }
  return range;
}

bool is_string(const Buffer& buffer) {
  const Bytes& bytes = buffer.contents;
  return !buffer.varies && !buffer.length_from && !bytes.empty() &&
         std::ranges::find(bytes, 0) == bytes.end() - 1;
}

// Turns spans of the arguments' domains into what the slots and the stack hold.
class Placer {
 public:
  Placer(const Call& call, const Frame& frame, std::vector<Given> fixed)
      : call_(call), frame_(frame), fixed_(std::move(fixed)) {
    if (call.layout.result_in_memory)
      fixed_.push_back(at(call.layout.result.front(), Range::of(frame.result.begin)));
  }

  // A pointer is not worth splitting, so the analysis does not see its domain.
  static bool has_domain(const Argument& argument) {
    return argument.passed && !(argument.any && argument.type.kind == program::Type::Kind::pointer);
  }

  std::vector<Given> operator()(std::span<const Span> spans) const {
    std::vector<Given> given = fixed_;
    auto next = spans.begin();
    for (std::size_t i = 0; i < call_.layout.arguments.size(); ++i) {
      const Argument& argument = call_.arguments[i];
      add(given, i, has_domain(argument) ? *next++ : Span{0, argument.last_position()});
    }
    return given;
  }

 private:
  Given at(Place place, const Range& range) const {
    return {place.on_stack, place.on_stack ? frame_.stack_pointer + place.index : place.index,
            call_.word_bytes, range};
  }

  // Of a buffer only the address is known, and of a string where it ends at the latest.
  void add(std::vector<Given>& given, std::size_t index, Span span) const {
    const Argument& argument = call_.arguments[index];
    const Places& places = call_.layout.arguments[index];
    const AddressRange memory = frame_.buffers[index];
    const auto patterns = patterns_in(argument, span);
    if (argument.in_memory() && !places.empty()) given.push_back(at(places.front(), Range::of(memory.begin)));
    if (argument.is_buffer()) {
      const Buffer& buffer = argument.buffers[span.first];
      if (!argument.in_memory() || span.first != span.last || !is_string(buffer)) return;
      given.push_back(
          {true, static_cast<Address>(memory.begin + buffer.contents.size() - 1), 1, Range::of(0)});
    } else if (argument.in_memory()) {
      const unsigned bytes = std::min(argument.type.size, call_.word_bytes);
      for (unsigned offset = 0; offset < argument.type.size; offset += bytes) {
        given.push_back({true, memory.begin + offset, bytes, bytes_of(patterns, offset, bytes)});
      }
    } else {
      for (unsigned word = 0; word < places.size(); ++word) {
        given.push_back(at(places[word], bytes_of(patterns, word * call_.word_bytes, call_.word_bytes)));
      }
    }
  }

  const Call& call_;
  const Frame& frame_;
  std::vector<Given> fixed_;
};

// Flash that the program does not fill stays unknown, as it is on a board.
void add_memory(bound::Subject& subject, PreparedMachine& prepared) {
  const auto add_constant = [&](AddressRange range) {
    Bytes bytes(range.size);
    if (prepared.machine().peek(range.begin, bytes))
      subject.constants.push_back({range.begin, std::move(bytes)});
  };
  const auto is_read_only = [&](Address address) {
    const target::Memory* memory = subject.chip.memory_at(address);
    return memory && !subject.chip.backing(*memory).writable;
  };
  for (const program::Section& section : subject.program.sections()) {
    subject.objects.push_back(section.range);
    if (!section.writable || is_read_only(section.range.begin)) add_constant(section.range);
  }
  for (const program::Segment& segment : subject.program.segments()) {
    if (subject.program.sections().empty() && !segment.writable) add_constant(segment.range);
  }
  // Functions in RAM often share a writable section with variables.
  for (const program::Symbol& symbol : subject.program.symbols()) {
    const auto holds = [&](const program::Section& section) {
      return section.writable && section.range.contains(symbol.address);
    };
    if (symbol.kind == program::Symbol::Kind::function &&
        std::ranges::any_of(subject.program.sections(), holds)) {
      add_constant({symbol.address, symbol.size});
    }
  }
  subject.constants.push_back({prepared.call().site.call, prepared.call().site.code});
  std::ranges::copy(prepared.frame().buffers, std::back_inserter(subject.objects));
}

void add_library(bound::Subject& subject) {
  constexpr std::array fatal{
      "abort", "__assert_func", "__assert", "__stack_chk_fail", "__cxa_pure_virtual", "std::terminate"};
  for (const program::Symbol& symbol : subject.program.symbols()) {
    const std::string& name = symbol.name;
    if (symbol.kind != program::Symbol::Kind::function) continue;
    if (std::ranges::count(fatal, name) > 0) subject.fatal_functions.insert(symbol.address);
    const bool is_helper = name.starts_with("__aeabi_") || name.starts_with("__mspabi_");
    if (is_helper && name.find("mem") == name.npos) subject.arithmetic_routines.insert(symbol.address);
  }
}

// Among sources and objects, a header is taken to belong to the sources.
bool is_stale(const Variant& variant, const std::filesystem::path& source) {
  const auto& files = variant.request().files;
  std::error_code error;
  const auto is_source = [&](const auto& file) { return std::filesystem::equivalent(file, source, error); };
  const auto is_older = [&](const std::filesystem::path& file) {
    return (variant.users_elf || toolchain::language_of(file) == toolchain::Language::binary) &&
           std::filesystem::last_write_time(file, error) < std::filesystem::last_write_time(source, error);
  };
  const bool is_header = source.extension().string().starts_with(".h");
  if (!variant.users_elf && (is_header || std::ranges::any_of(files, is_source))) return false;
  return std::ranges::any_of(files, is_older);
}

Given as_it_is(ir::Slot slot, const sim::Cpu& cpu) {
  return {.place = slot, .range = Range::of(cpu.slots[slot])};
}

// Each of these returns what is known of the slots that control the core.
std::vector<Given> add_msp430(bound::Subject& subject, const sim::Cpu& cpu) {
  namespace msp430 = isa::msp430;
  subject.is_harmless = [](std::uint32_t request, const Range&) { return request == msp430::change_mode; };
  subject.sleep_slot = msp430::mode_bits;
  subject.sleep_bits = msp430::cpu_off;
  constexpr bound::Word awake = msp430::gie | msp430::osc_off | msp430::scg0 | msp430::scg1;
  return {as_it_is(msp430::debugger, cpu),
          {.place = msp430::mode_bits, .range = Range::with({.zeros = ~awake})}};
}

std::vector<Given> add_cortex_m(bound::Subject& subject, const sim::Cpu& cpu) {
  namespace thumb = isa::thumb;
  constexpr unsigned primask = 16, faultmask = 19;
  constexpr Address actlr = 0xE000E008, bit_band_bytes = 0x2000000;
  subject.is_harmless = [](std::uint32_t request, const Range& argument) {
    if (request == thumb::write_special) return argument.within(Range::between(primask, faultmask));
    return request == thumb::read_special || request == thumb::change_masks || request == thumb::use_float ||
           request == thumb::send_event;
  };
  subject.timing_settings.push_back({actlr, 4});
  for (const target::Device& device : subject.chip.devices) {
    if (device.kind.ends_with("-flash") || device.kind.ends_with("-cache") ||
        device.kind.ends_with("-syscfg")) {
      subject.timing_settings.push_back({device.address, 4});
    }
    if (device.kind == "bit-band")
      subject.bit_bands.push_back({{device.address, bit_band_bytes}, device.address - bit_band_bytes});
  }
  return {as_it_is(ir::float_control, cpu), as_it_is(thumb::float_gate, cpu),
          as_it_is(thumb::divide_trap, cpu)};
}

}  // namespace

bound::Subject subject_of(PreparedMachine& prepared) {
  const Call& call = prepared.call();
  const Frame& frame = prepared.frame();
  sim::Machine& machine = prepared.machine();
  bound::Subject subject{.program = prepared.variant().program(),
                         .chip = machine.chip(),
                         .model = machine.model(),
                         .call = call.site.call,
                         .function = call.function.address,
                         .stack_pointer = frame.stack_pointer,
                         .stack_limit = prepared.stack_limit(),
                         .stack_top = frame.stack_pointer + call.layout.stack_bytes};
  subject.is_stale = [&variant = prepared.variant()](const auto& source) {
    return is_stale(variant, source);
  };
  add_memory(subject, prepared);
  add_library(subject);
  std::vector<Given> fixed =
      (is_msp430(subject.chip.core) ? add_msp430 : add_cortex_m)(subject, machine.cpu());
  for (const Argument& argument : call.arguments) {
    if (Placer::has_domain(argument))
      subject.domains.push_back({{0, argument.last_position()}, !argument.any});
  }
  subject.given = Placer(call, frame, std::move(fixed));
  return subject;
}

}  // namespace tickmark::measure

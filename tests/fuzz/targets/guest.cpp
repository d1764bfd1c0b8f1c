// Any bytes as guest code, on both engines, which must agree to the cycle. An input is a Setup, then the
// handler of every interrupt, then the body of an endless loop.

#include <algorithm>
#include <cstring>

#include "fuzz/targets/target.hpp"
#include "isa/msp430/msp430.hpp"
#include "isa/thumb/thumb.hpp"
#include "sim/machine.hpp"

namespace tickmark::fuzz {
namespace {

using Kind = sim::Stop::Kind;

constexpr unsigned handler_bytes = 12, longest_code = 256, compared_bytes = 0x2000, most_stops = 40;
constexpr Cycles run_cycles = 2000;

struct Setup {
  std::uint8_t board;
  std::uint8_t is_eager : 1, delivers_faults : 1, is_in_ram : 1;
  std::uint8_t slice;  // The engines are compared this often, or at the end for 0.
  std::uint8_t tick;   // A timer interrupts about this often, or never for 0.
  std::array<std::uint32_t, 12> registers;
};

const std::vector<target::Chip>& boards() {
  using target::at_clock, target::load_chip;
  static const std::vector<target::Chip> chips{load_chip("stm32f407"),
                                               at_clock(load_chip("stm32f407"), 168'000'000),
                                               at_clock(load_chip("stm32f103"), 72'000'000),
                                               at_clock(load_chip("stm32f051"), 48'000'000),
                                               load_chip("rp2040"),
                                               load_chip("nrf52840"),
                                               load_chip("msp432p401"),
                                               load_chip("openmsp430-de1soc"),
                                               load_chip("msp430f1611")};
  return chips;
}

// It has no semihosting folder, so the guest can open no file.
class Guest {
 public:
  Guest(const Setup& setup, std::string_view code, sim::Engine engine)
      : machine_(boards()[setup.board % boards().size()],
                 {.engine = engine,
                  .deliver_faults = setup.delivers_faults != 0,
                  .console = [this](std::string_view text) { console_ += text; }}) {
    const target::Chip& chip = machine_.chip();
    ram_ = chip.memory(chip.data_memory).range;
    ram_.size = std::min<std::uint64_t>(ram_.size, compared_bytes);
    code_ = {(setup.is_in_ram ? ram_.begin : chip.memory(chip.code_memory).range.begin) + 0x140, code.size()};
    put(code_.begin, code.data(), code.size());
    is_arm() ? start_cortex_m(setup) : start_msp430(setup);
  }

  sim::Stop run(Cycles limit) { return machine_.run(limit); }
  sim::Cpu& cpu() { return machine_.cpu(); }
  const std::string& console() const { return console_; }
  bool is_in_fault_handler() { return cpu().pc == fault_handler(); }

  Bytes ram() const {
    Bytes bytes(ram_.size);
    return machine_.peek(ram_.begin, bytes) ? bytes : Bytes{};
  }

  // Goes on after whatever stopped it, since most random code would not get far otherwise.
  void skip() {
    const Address next = (cpu().pc + 2) & ~1U;
    cpu().asleep = false;
    machine_.jump_to(code_.contains(next) ? next : loop());
  }

 private:
  bool is_arm() const { return !target::is_msp430(machine_.chip().core); }
  Address loop() const { return code_.begin + handler_bytes; }
  Address fault_handler() const { return code_.begin - 2; }
  int halfwords_back() const { return (static_cast<int>(handler_bytes) - static_cast<int>(code_.size)) / 2; }

  void put(Address address, const void* bytes, std::size_t size) {
    if (!machine_.poke(address, {static_cast<const std::uint8_t*>(bytes), size}))
      throw std::out_of_range(fmt::format("no memory at {:#x}", address));
  }
  void put(Address address, std::uint32_t value, unsigned size) { put(address, &value, size); }

  void start_cortex_m(const Setup& setup) {
    constexpr Address cpacr = 0xE000ED88, systick_control = 0xE000E010, systick_reload = 0xE000E014;
    put(code_.end(), 0xE000 | ((halfwords_back() - 2) & 0x7FF), 2);
    put(fault_handler(), 0xBE00, 2);
    for (unsigned vector = 0; vector < 64; ++vector) {
      const Address handler = vector == 1 ? loop() : vector < 7 ? fault_handler() : code_.begin;
      put(machine_.chip().vector_table + 4 * vector, vector == 0 ? ram_.end() - 64 : handler | 1, 4);
    }
    machine_.reset();
    std::ranges::copy(setup.registers, cpu().slots.begin());
    std::ranges::copy(setup.registers, cpu().slots.begin() + isa::thumb::s0);
    if (machine_.chip().fpu) machine_.write(cpacr, 4, 0xF << 20);
    if (setup.tick == 0) return;
    machine_.write(systick_reload, 4, 30 + setup.tick);
    machine_.write(systick_control, 4, 7);
  }

  void start_msp430(const Setup& setup) {
    constexpr Address tactl = 0x160, tacctl0 = 0x162, taccr0 = 0x172;
    put(code_.end(), 0x3C00 | ((halfwords_back() - 1) & 0x3FF), 2);
    for (Address vector = 0xFFE0; vector <= 0xFFFE; vector += 2)
      put(vector, vector == 0xFFFE ? loop() : code_.begin, 2);
    machine_.reset();
    for (unsigned i = 0; i < setup.registers.size(); ++i) cpu().slots[4 + i] = setup.registers[i] & 0xFFFF;
    cpu().slots[isa::msp430::sp] = ram_.end() - 64;
    if (setup.tick == 0) return;
    isa::msp430::write_sr(cpu().slots, isa::msp430::gie);
    machine_.write(taccr0, 2, 30 + setup.tick);
    machine_.write(tacctl0, 2, 0x10);
    machine_.write(tactl, 2, 0x210);
  }

  std::string console_;
  sim::Machine machine_;
  AddressRange ram_, code_;
};

void agree(std::string_view what, std::uint64_t interpreted, std::uint64_t translated) {
  if (interpreted == translated) return;
  throw std::logic_error(
      fmt::format("{} is {:#x} on the interpreter and {:#x} on the JIT", what, interpreted, translated));
}

sim::Stop run_both(Guest& interpreter, Guest& jit, Cycles limit) {
  const sim::Stop stop = interpreter.run(limit), other = jit.run(limit);
  agree("the pc", interpreter.cpu().pc, jit.cpu().pc);
  agree("the cycle", interpreter.cpu().now, jit.cpu().now);
  agree("the kind of stop", static_cast<unsigned>(stop.kind), static_cast<unsigned>(other.kind));
  agree("the kind of fault", static_cast<unsigned>(stop.fault.kind), static_cast<unsigned>(other.fault.kind));
  agree("the fault's address", stop.fault.address, other.fault.address);
  agree("the pipeline", interpreter.cpu().pipeline.hash(), jit.cpu().pipeline.hash());
  return stop;
}

void race(Guest& interpreter, Guest& jit, Cycles slice) {
  const Cycles end = interpreter.cpu().now + run_cycles;
  for (unsigned stops = 0; stops < most_stops && interpreter.cpu().now < end;) {
    const Kind kind = run_both(interpreter, jit, slice ? interpreter.cpu().now + slice : end).kind;
    // At a fault the JIT need not have values that were about to be overwritten, and a handler's frame
    // keeps the flags among them.
    if (interpreter.is_in_fault_handler()) return;
    if (kind == Kind::fault) jit.cpu().slots = interpreter.cpu().slots;
    if (interpreter.cpu().slots != jit.cpu().slots) {
      for (unsigned slot = 0; slot < ir::slot_count; ++slot)
        agree(fmt::format("slot {}", slot), interpreter.cpu().slots[slot], jit.cpu().slots[slot]);
    }
    if (kind == Kind::limit) continue;
    for (Guest* guest : {&interpreter, &jit}) guest->skip();
    ++stops;
  }
  if (interpreter.ram() != jit.ram() || interpreter.console() != jit.console())
    throw std::logic_error("the engines differ in RAM or in what they printed");
}

bool run(std::string_view input) {
  Setup setup;
  if (input.size() < sizeof setup + handler_bytes) return false;
  std::memcpy(&setup, input.data(), sizeof setup);
  const auto code =
      input.substr(sizeof setup, std::min<std::size_t>((input.size() - sizeof setup) & ~1, longest_code));
  Guest interpreter(setup, code, sim::Engine::interpreter);
  Guest jit(setup, code, setup.is_eager ? sim::Engine::eager_jit : sim::Engine::jit);
  race(interpreter, jit, setup.slice);
  return true;
}

// One that does not simply fault, and leaves the pc and the stack pointer alone.
std::string random_instruction(const timing::Model& model, Random& random) {
  while (true) {
    Bytes bytes(6);
    std::ranges::generate(bytes, std::ref(random));
    if (random() % 2) bytes[1] |= 0xE8;  // Most of Thumb's encodings are long ones.
    const isa::Instruction instruction = model.decode(0x400, 0, bytes);
    const bool moves_stack =
        std::ranges::count(instruction.code.writes, model.architecture().stack_pointer(), &ir::Write::slot);
    if (!instruction.code.writes.empty() && instruction.flow == isa::Flow::next && !moves_stack)
      return {bytes.begin(), bytes.begin() + instruction.size};
  }
}

Setup random_setup(std::uint8_t board, Random& random) {
  const target::Chip& chip = boards()[board];
  const Address ram = chip.memory(chip.data_memory).range.begin;
  std::vector<Address> devices{0xE000E010, 0xE000E100, 0xE000E200, 0xE000ED00, 0xE0001000};
  for (const auto& device : chip.devices) devices.push_back(device.address);
  Setup setup{.board = board};
  setup.is_eager = random() % 4 != 0;
  setup.delivers_faults = random() % 4 == 0;
  setup.is_in_ram = random() % 4 == 0;
  setup.slice = random() % 2 ? random() : 0;
  setup.tick = random() % 2 ? random() : 0;
  for (auto& value : setup.registers) {
    const std::array<std::uint64_t, 4> choices{ram + random() % 64 * 4, one_of(devices, random),
                                               random() % 16, random()};
    value = one_of(choices, random);
  }
  return setup;
}

Seeds seeds() {
  Random random;
  Seeds seeds;
  for (unsigned i = 0; i < 4 * boards().size(); ++i) {
    const Setup setup = random_setup(i % boards().size(), random);
    const auto model = timing::make_model(boards()[setup.board]);
    std::string seed(reinterpret_cast<const char*>(&setup), sizeof setup);
    seed.append(handler_bytes - 2, '\0')
        .append(target::is_msp430(boards()[setup.board].core) ? "\x00\x13" : "\x70\x47", 2);
    for (auto count = 2 + random() % 8; count > 0; --count) seed += random_instruction(*model, random);
    seeds.push_back(seed);
  }
  return seeds;
}

// Adds a whole instruction, or draws a new setup for the same code.
void mutate(std::string& input, Random& random, Scramble) {
  if (input.size() < sizeof(Setup)) return;
  const Setup setup = random_setup(static_cast<std::uint8_t>(input[0]) % boards().size(), random);
  if (random() % 4 == 0) return void(std::memcpy(input.data(), &setup, sizeof setup));
  input.insert(sizeof setup + (random() % (input.size() - sizeof setup + 1) & ~1U),
               random_instruction(*timing::make_model(boards()[setup.board]), random));
}

}  // namespace

const Target guest_target{.name = "guest", .seeds = seeds, .run = run, .mutate = mutate};

}  // namespace tickmark::fuzz

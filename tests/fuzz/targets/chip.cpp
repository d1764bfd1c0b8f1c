// Chip files, as far as a machine that runs. The same reader serves tickmark.toml.

#include "base/files.hpp"
#include "fuzz/targets/target.hpp"
#include "sim/machine.hpp"
#include "target/section.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  Seeds seeds{
      "extends = 'stm32f407'\n[settings]\nclock = '168MHz'\nmemory_at_zero = 'sram1'\nprefetch = false\n",
      "extends = 'samd20'\ncore = 'cortex-m0plus'\n[bridge.io]\naddress = 0x50000000\nsize = '4K'\n",
      "extends = 'msp430g2553'\ncore = 'openmsp430'\nmemory.ram.size = 64\ndevice.leds.remove = true\n"};
  for (const auto& name : target::chip_names())
    seeds.push_back(read_file(data_directory() / "targets" / (name + ".toml")));
  return seeds;
}

void read_as_options(const target::Section& section) {
  for (const auto& key : section.keys()) {
    accepts([&] { section.texts(key); });
  }
}

// A short loop with a load and a store, and then a read of each device.
void exercise(const target::Chip& chip) {
  const Bytes thumb{0x01, 0x68, 0x41, 0x60, 0x51, 0x43, 0xFB, 0xE7},
      msp430{0x21, 0x44, 0x05, 0x12, 0xFD, 0x3F};
  sim::Machine machine(chip, {.engine = sim::Engine::eager_jit});
  machine.reset();
  const Address code = chip.memory(chip.code_memory).range.begin;
  if (!machine.poke(code, target::is_msp430(chip.core) ? msp430 : thumb)) return;
  machine.cpu().slots[0] = machine.cpu().slots[4] = chip.memory(chip.data_memory).range.begin;
  machine.jump_to(code);
  machine.run(machine.cpu().now + 60);
  for (const auto& device : chip.devices) accepts<Fault>([&] { machine.read(device.address & ~1U, 2); });
}

bool run(std::string_view input) {
  const std::string file = as_file(input, "chip.toml");
  return accepts([&] {
    read_as_options(target::Section::parse(file));
    const target::Chip chip = target::load_chip(file);
    target::evidence_of(chip);
    exercise(chip);
    if (!chip.flash.clock_limits.empty()) exercise(target::at_clock(chip, chip.max_clock_hz));
  });
}

// Takes a line from one of the seeds, or puts a value from one in place of another.
void mutate(std::string& input, Random& random, Scramble) {
  static const Seeds donors = seeds();
  const std::string_view ends = random() % 2 ? "\n" : "=,}\n";
  const auto part_of = [&](const std::string& text) {
    const auto begin = text.find_last_of(ends.front(), random() % (text.size() + 1)) + 1;
    return std::pair(begin, std::min(text.find_first_of(ends, begin), text.size()) - begin);
  };
  const std::string& donor = one_of(donors, random);
  const auto [from, length] = part_of(donor);
  const auto [to, replaced] = part_of(input);
  if (ends == "\n") return void(input.insert(to, donor.substr(from, length) + '\n'));
  input.replace(to, replaced, donor, from, length);
}

}  // namespace

const Target chip_target{
    .name = "chip",
    .seeds = seeds,
    .run = run,
    .mutate = mutate,
    .words = "0 1 3 4096 0xFFFFFFFF 0xDFFFFFFE \"256M\" \"1Hz\" 'boot' 'chip.toml' true false"};

}  // namespace tickmark::fuzz

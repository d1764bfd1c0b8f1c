// Register layouts are from ST's RM0090 (STM32F4) and RM0008 (STM32F1).
#include "measure/probe/clocks.hpp"

#include <array>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "measure/probe/placement.hpp"

namespace tickmark::measure::probe {
namespace {

constexpr std::uint64_t megahertz = 1'000'000;
constexpr std::uint32_t latency = 7, prefetch = 1 << 8, instruction_cache = 1 << 9, data_cache = 1 << 10;
constexpr std::uint32_t cache_resets = 3 << 11;

enum Rcc : Address { cr = 0, pllcfgr = 4, cfgr = 8, apb1enr = 0x40, apb2enr = 0x44 };

void set_bits(remote::Client& client, Address address, std::uint32_t bits) {
  client.write_word(address, client.read_word(address) | bits);
}

void await_bits(remote::Client& client, Address address, std::uint32_t bits) {
  for (const auto deadline = remote::after(std::chrono::seconds(1));
       (client.read_word(address) & bits) != bits;) {
    if (remote::Clock::now() > deadline)
      throw RunError("the board's PLL did not start, so --clock cannot be met");
  }
}

Address address_of(const target::Chip& chip, std::string_view kind) {
  if (const auto* device = find_device(chip, kind)) return device->address;
  throw InputError("setting up a board needs a {} among the devices of {}", kind, chip.name);
}

}  // namespace

Clocks::Clocks(const Variant& variant) : chip_(variant.chip), asked_for_(variant.request().clock_hz) {
  for (const auto* kind : {"stm32f4-flash", "stm32l4-flash", "stm32f1-flash"}) {
    if (const auto* device = find_device(chip_, kind)) acr_ = device->address;
  }
  const auto hz = chip_.settings.clock_hz;
  const auto after_reset = chip_after_reset(variant).settings.clock_hz;
  if (hz == after_reset) return;
  if (chip_.clock_setup != "stm32f4") {
    throw InputError("Tickmark cannot set the clock of a board with {}; drop --clock to measure at its {}",
                     chip_.name, format_clock(after_reset));
  }
  pll_ = find_pll(hz);
  if (!pll_) {
    throw InputError("the PLL of {} cannot make exactly {}; try a whole number of MHz", chip_.name,
                     format_clock(hz));
  }
}

// The PLL runs from the internal oscillator divided to 1 MHz, since we cannot know a board's crystal.
std::optional<Clocks::Pll> Clocks::find_pll(std::uint64_t hz) {
  constexpr unsigned lowest_n = 192, highest_n = 432;
  constexpr std::array<unsigned, 7> ahb_dividers{1, 2, 4, 8, 16, 64, 128};
  for (unsigned i = 0; i < ahb_dividers.size(); ++i) {
    for (const unsigned p : {2, 4, 6, 8}) {
      const auto vco = hz * ahb_dividers[i] * p;
      if (vco % megahertz != 0 || vco < lowest_n * megahertz || vco > highest_n * megahertz) continue;
      if (i == 0 || p > 2) return Pll{static_cast<unsigned>(vco / megahertz), p, i == 0 ? 0 : 7 + i};
    }
  }
  return {};
}

std::uint32_t Clocks::access_control() const {
  const auto& settings = chip_.settings;
  return settings.wait_states | (settings.prefetch ? prefetch : 0) |
         (settings.instruction_cache ? instruction_cache : 0) | (settings.data_cache ? data_cache : 0);
}

void Clocks::start_pll(remote::Client& client) const {
  constexpr std::uint32_t pwr_clock = 1 << 28, highest_voltage = 3 << 14, pll_on = 1 << 24,
                          pll_ready = 1 << 25;
  constexpr std::uint32_t reserved = 1 << 29, m = 16, q = 9 << 24, slow_buses = 5 << 10 | 4 << 13,
                          from_pll = 2;
  const Address rcc = address_of(chip_, "stm32f4-rcc");
  set_bits(client, rcc + apb1enr, pwr_clock);
  set_bits(client, address_of(chip_, "stm32f4-pwr"), highest_voltage);
  client.write_word(rcc + pllcfgr, reserved | q | (pll_->p / 2 - 1) << 16 | pll_->n << 6 | m);
  set_bits(client, rcc + cr, pll_on);
  await_bits(client, rcc + cr, pll_ready);
  client.write_word(rcc + cfgr, slow_buses | pll_->ahb_code << 4);
  set_bits(client, rcc + cfgr, from_pll);
  await_bits(client, rcc + cfgr, from_pll << 2);
}

void Clocks::set_up(remote::Client& client) {
  firmwares_acr_.reset();
  if (acr_ && chip_.clock_setup == "stm32f4") client.write_word(*acr_, access_control());
  if (const auto found = acr_ ? client.read_word(*acr_) & latency : 0;
      acr_ && found != chip_.settings.wait_states) {
    throw RunError(
        "the board's flash has {} wait states where {} should have {}; check --target and the server's reset",
        found, chip_.name, chip_.settings.wait_states);
  }
  if (pll_) start_pll(client);
  if (!chip_.settings.memory_at_zero.empty()) {
    constexpr std::uint32_t syscfg_clock = 1 << 14, sram_at_zero = 3;
    set_bits(client, address_of(chip_, "stm32f4-rcc") + apb2enr, syscfg_clock);
    client.write_word(address_of(chip_, "stm32f4-syscfg"), sram_at_zero);
  }
  settings_ = read_settings(client);
}

std::vector<std::uint32_t> Clocks::read_settings(remote::Client& client) const {
  constexpr std::uint32_t source_and_divider = 0xFC, f1_cfgr = 4;
  if (!acr_) return {};
  std::vector settings{client.read_word(*acr_)};
  for (const auto& device : chip_.devices) {
    if (!device.kind.ends_with("-rcc")) continue;
    const bool is_f4 = device.kind == "stm32f4-rcc";
    settings.push_back(client.read_word(device.address + (is_f4 ? Address{cfgr} : f1_cfgr)) &
                       source_and_divider);
    if (is_f4 && pll_) settings.push_back(client.read_word(device.address + pllcfgr));
  }
  return settings;
}

std::optional<unsigned> Clocks::changed_by_firmware(remote::Client& client) {
  const auto settings = read_settings(client);
  if (settings == settings_) return {};
  if (asked_for_) throw InputError("the program sets the clock or the wait states itself, so drop --clock");
  firmwares_acr_ = settings.front() & ~cache_resets;
  return settings.front() & latency;
}

// The caches can be reset only while they are off.
std::vector<Poke> Clocks::cache_flush() const {
  const auto on = firmwares_acr_.value_or(access_control()), off = on & ~(instruction_cache | data_cache);
  if (!acr_ || on == off || (on & latency) == 0) return {};
  return {{*acr_, off}, {*acr_, off | cache_resets}, {*acr_, on}};
}

}  // namespace tickmark::measure::probe

#include "sim/devices/cortex_m/peripheral.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace tickmark::sim::cortex_m {
namespace {

// Each word of the alias is one bit of the megabyte that lies 32 MB below it.
class BitBand final : public Registers<NoState> {
 public:
  explicit BitBand(const Site& site) : Registers(site.device.address), machine_(site.machine) {}

 private:
  static constexpr Address alias_distance = 0x2000000;

  std::uint32_t read_word(Address offset, Cycles) override {
    return machine_.read(word(offset), 4) >> position(offset) & 1;
  }

  void write_word(Address offset, Store store, Cycles) override {
    const auto others = machine_.read(word(offset), 4) & ~bit(position(offset));
    machine_.write(word(offset), 4, others | (store.bits & 1) << position(offset));
  }

  Address word(Address offset) const { return base() - alias_distance + offset / 128 * 4; }
  static unsigned position(Address offset) { return offset / 4 % 32; }

  Machine& machine_;
};

std::unique_ptr<Peripheral> make_bit_band(const Site& site) { return std::make_unique<BitBand>(site); }

struct Kind {
  std::string_view name;
  std::uint32_t size;
  Factory* make;
};

constexpr std::array kinds{
    Kind{"bit-band", 0x2000000, make_bit_band},          Kind{"cmsdk-uart", 0x14, make_cmsdk_uart},
    Kind{msp432_watchdog_kind, 4, make_msp432_watchdog}, Kind{"nrf52-cache", 4, make_nrf52_cache},
    Kind{"stm32-usart", 0x1C, make_stm32_usart},         Kind{"stm32f1-flash", 4, make_stm32f1_flash},
    Kind{"stm32f1-gpio", 0x2400, make_stm32f1_gpio},     Kind{"stm32f1-rcc", 0x30, make_stm32f1_rcc},
    Kind{"stm32f100-rcc", 0x30, make_stm32f100_rcc},     Kind{"stm32f4-flash", 4, make_stm32f4_flash},
    Kind{"stm32f4-gpio", 0x2400, make_stm32f4_gpio},     Kind{"stm32f4-pwr", 8, make_stm32f4_pwr},
    Kind{"stm32f4-rcc", 0x90, make_stm32f4_rcc},         Kind{"stm32f4-syscfg", 0x24, make_stm32f4_syscfg},
    Kind{"stm32l4-flash", 4, make_stm32l4_flash},        Kind{"timer32", 0x40, make_timer32},
};

const Kind& kind_of(const target::Device& device, const target::Chip& chip) {
  const auto* kind = std::ranges::find(kinds, device.kind, &Kind::name);
  if (kind != kinds.end()) return *kind;
  std::string names;
  for (const auto& known : kinds) names += fmt::format("{}{}", names.empty() ? "" : ", ", known.name);
  throw InputError("{} lists a device of kind '{}', which has no model on Cortex-M. The kinds are: {}",
                   chip.name, device.kind, names);
}

}  // namespace

std::vector<Peripheral*> attach_peripherals(Machine& machine, Wiring& wiring) {
  std::vector<Peripheral*> attached;
  const BusClocks* clocks = nullptr;
  for (const auto& device : machine.chip().devices) {
    const auto& kind = kind_of(device, machine.chip());
    if (device.address % 4 != 0) {
      throw InputError("{}: the device '{}' at {:#x} must start at a multiple of 4", machine.chip().name,
                       device.kind, device.address);
    }
    auto peripheral = kind.make({machine, wiring, device, clocks});
    attached.push_back(peripheral.get());
    machine.attach({device.address, kind.size}, std::move(peripheral));
  }
  return attached;
}

}  // namespace tickmark::sim::cortex_m

#pragma once

#include <optional>
#include <vector>

#include "measure/variant.hpp"
#include "remote/client.hpp"

namespace tickmark::measure::probe {

struct Poke {
  Address address = 0;
  std::uint32_t value = 0;
};

// Makes a board's clock, wait states and memory map those of the variant's chip.
class Clocks {
 public:
  explicit Clocks(const Variant& variant);  // Throws InputError if no recipe gives that clock.

  void set_up(remote::Client& client);  // After a reset. Throws RunError if the board does not follow.

  // Once the program's start-up has run: its wait states, if it has changed the clock or the flash's
  // settings. Throws InputError if that makes --clock untrue.
  std::optional<unsigned> changed_by_firmware(remote::Client& client);

  std::vector<Poke> cache_flush() const;  // Empty unless flash caches matter.

 private:
  struct Pll {
    unsigned n = 0, p = 0, ahb_code = 0;
  };

  static std::optional<Pll> find_pll(std::uint64_t hz);
  void start_pll(remote::Client& client) const;
  std::uint32_t access_control() const;
  std::vector<std::uint32_t> read_settings(remote::Client& client) const;

  const target::Chip& chip_;
  bool asked_for_;
  std::optional<Address> acr_;
  std::optional<Pll> pll_;
  std::vector<std::uint32_t> settings_;  // FLASH_ACR first.
  std::optional<std::uint32_t> firmwares_acr_;
};

}  // namespace tickmark::measure::probe

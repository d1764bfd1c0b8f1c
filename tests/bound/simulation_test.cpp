// The bounds against the simulator: safe on generated programs, and tight on realistic ones.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "bound/bound.hpp"
#include "generator.hpp"
#include "measure/backend.hpp"
#include "measure/bounds/bound.hpp"
#include "measure/call/inputs.hpp"
#include "support/command.hpp"
#include "support/shared.hpp"

namespace tickmark::measure {
namespace {

struct Setting {
  std::string target;
  std::uint64_t megahertz = 0;
  std::string flags;
};

// One build, for any number of calls.
class Firmware {
 public:
  Firmware(const std::string& file, const Setting& setting, const std::vector<std::string>& calls) {
    request_.files = {file};
    if (setting.megahertz != 0) request_.clock_hz = setting.megahertz * 1'000'000;
    const Job job{&request_, calls.front(), setting.target, "", setting.flags};
    toolchain::Build plan = plan_build(job);
    for (const std::string& call : calls) {
      const std::string name = names_in(call).front();
      if (!std::ranges::count(plan.keep, name)) plan.keep.push_back(name);
    }
    variant_ = build_variant(job, plan);
  }

  const Variant& variant() const { return variant_; }

 private:
  Request request_;
  Variant variant_;
};

void expect_within(const bound::Bounds& bounds, PreparedMachine& prepared, std::uint64_t seed) {
  constexpr std::uint64_t samples = 150;
  const Inputs inputs(prepared.call(), seed, Inputs::Coverage::sample_contents);
  std::mt19937_64 random(seed);
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const Input input = inputs.at(sample < 2 ? sample * (inputs.size() - 1) : random() % inputs.size());
    const bool warm = bounds.with_any_caches && sample % 3 == 2;
    const auto [best, worst] = warm ? *bounds.with_any_caches : std::pair(bounds.best, bounds.worst);
    const Outcome outcome =
        prepared.run(input, warm ? PreparedMachine::Caches::warm : PreparedMachine::Caches::cold);
    ASSERT_FALSE(outcome.failure);
    ASSERT_TRUE(outcome.cycles >= best && outcome.cycles <= worst)
        << outcome.cycles << (warm ? " warm" : "") << " is outside " << best << ".." << worst << " for "
        << prepared.call().expression(input);
  }
  EXPECT_LE(prepared.stack_bytes(), bounds.stack_bytes);
  Cycles listed = 0;
  for (const auto& [address, cost] : bounds.worst_path) {
    listed = std::accumulate(cost.by_reason.begin(), cost.by_reason.end(), listed);
  }
  EXPECT_EQ(listed, bounds.worst);
}

// Each round is one build with 16 functions and 3 domains for each.
TEST(Simulation, EveryCountLiesWithinTheBounds) {
  const std::vector<Setting> settings{{"stm32f407", 168},
                                      {"openmsp430"},
                                      {"stm32f103", 72},
                                      {"cortex-m0plus"},
                                      {"stm32f407", 0, "-mfloat-abi=soft"},
                                      {"nrf52840", 64},
                                      {"stm32f051", 48},
                                      {"msp430f1611"},
                                      {"cortex-m3"},
                                      {"stm32l476", 80},
                                      {"rp2040"}};
  const std::vector<std::string> levels{"-O2", "-Os", "-O0", "-O3", "-O1"};
  constexpr std::array efforts{0.0, 0.002, 0.02};  // The least summarises every loop that it can.
  constexpr unsigned functions = 16;
  const std::uint64_t first = test::setting("TICKMARK_TEST_SEED", 0);
  unsigned bounded = 0, refused = 0;
  for (std::uint64_t seed = first; seed < first + test::setting("TICKMARK_TEST_ROUNDS", 3); ++seed) {
    Setting setting = settings[seed % settings.size()];
    setting.flags += " -w " + levels[seed % levels.size()];
    test::Generator generator(seed);
    // It stays beside the built programs, for a look after a failure.
    const std::string file = fmt::format("{}_generated_{}.c", test::tickmark_path(), seed);
    write_file(file, generator.program(functions));
    std::vector<std::string> calls;
    for (unsigned i = 0; i < functions * efforts.size(); ++i) calls.push_back(generator.call(i % functions));
    const Firmware firmware(file, setting, calls);
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const std::string name =
          fmt::format("seed {}: {} on {} {}", seed, calls[i], setting.target, setting.flags);
      SCOPED_TRACE(name);
      const Call call = resolve_call(firmware.variant(), calls[i]);
      PreparedMachine prepared(firmware.variant(), call, true);
      const auto outcome =
          bound::analyse(subject_of(prepared),
                         {.time_limit = std::chrono::seconds(5), .effort = efforts[i / functions]}, true);
      const auto* bounds = std::get_if<bound::Bounds>(&outcome);
      ++(bounds ? bounded : refused);
      if (bounds) expect_within(*bounds, prepared, seed);
      if (const auto* obstacle = std::get_if<bound::Obstacle>(&outcome)) {
        fmt::print("{}, line {}: {}\n", name, locate(firmware.variant().program(), obstacle->at).line,
                   obstacle->problem);
      }
    }
  }
  fmt::print("{} calls were bounded and checked, and {} refused\n", bounded, refused);
  EXPECT_LE(refused, bounded / 10);
}

const std::vector<std::string> realistic_calls{"fut(-30000..30000)",
                                               "float_add(-100..100, -100..100)",
                                               "float_divide(-100..100, 1..100)",
                                               "double_scale(0..4095)",
                                               "popcount(any)",
                                               "clear_lowest_bits(any)",
                                               "gcd(1..200, 1..200)",
                                               "isqrt(any)",
                                               "log2_floor(any)",
                                               "power_mod(0..60, 0..255)",
                                               "is_prime(0..5000)",
                                               "binary_search(any)",
                                               "interpolate(0..4095)",
                                               "to_decimal(any, zeros(8))",
                                               "to_bcd(0..9999)",
                                               "crc8(bytes(2), 2)",
                                               "crc16_update(0..255, any)",
                                               "utf8_encode(0..70000, zeros(4))",
                                               "parse_hex(bytes(2))",
                                               "classify(any)",
                                               "days_before(1990..2110, 1..12)",
                                               "saturating_add(any, any)",
                                               "mu_law(any)",
                                               "sine(any)",
                                               "atan2_degrees(any, any)",
                                               "cordic(-20000..20000)",
                                               "hue_to_rgb(0..359, 0..100)",
                                               "debounce(any, any)",
                                               "next_state(0..5, any)",
                                               "pid_step(-200..200, -100..100)",
                                               "varint_encode(0..100000, zeros(5))",
                                               "cobs_encode(bytes(2), 2, zeros(4))",
                                               "sort_nibbles(any)",
                                               "divide_64(0..255, 1..200)",
                                               "fibonacci(0..12)",
                                               "copy_bytes(zeros(80), zeros(80), 0..3, 0..64)"};

std::vector<double> tightness(const Setting& setting, double effort) {
  const Firmware firmware("tests/bound/firmware/realistic.c", setting, realistic_calls);
  std::vector<double> ratios;
  for (const std::string& text : realistic_calls) {
    SCOPED_TRACE(text);
    const Call call = resolve_call(firmware.variant(), text);
    PreparedMachine prepared(firmware.variant(), call, true);
    const auto outcome = bound::analyse(subject_of(prepared), {.effort = effort}, false);
    const auto* bounds = std::get_if<bound::Bounds>(&outcome);
    const Inputs inputs(call, 1, Inputs::Coverage::everything);
    Cycles best = never, worst = 0;
    Input input;
    for (std::uint64_t index = 0; index < inputs.size(); ++index) {
      inputs.assign(index, input);
      const auto [cycles, failure] = prepared.run(input);
      if (failure) throw std::runtime_error("a fault in " + call.expression(input));
      best = std::min(best, cycles);
      worst = std::max(worst, cycles);
    }
    EXPECT_TRUE(!bounds || (bounds->best <= best && bounds->worst >= worst));
    ratios.push_back(bounds ? 1.0 * bounds->worst / worst : INFINITY);
    fmt::print("{:48} true {:5}..{:<5} bound {:5}..{:<5} {:.3f}\n", text, best, worst,
               bounds ? bounds->best : 0, bounds ? bounds->worst : 0, ratios.back());
  }
  std::ranges::sort(ratios);
  return ratios;
}

// The command's own effort is 100 percent.
TEST(Simulation, RealisticFunctionsAreBoundedTightly) {
  const double effort = test::setting("TICKMARK_TEST_EFFORT_PERCENT", 10) / 100.0;
  for (const std::uint64_t megahertz : {16, 168}) {
    const auto ratios = tightness({"stm32f407", megahertz, "-mfloat-abi=soft"}, effort);
    const double median = ratios[ratios.size() / 2], ninth = ratios[ratios.size() * 9 / 10];
    fmt::print("{} MHz: median {:.3f}, nine in ten {:.3f}, highest {:.3f}\n", megahertz, median, ninth,
               ratios.back());
    EXPECT_LE(median, megahertz == 16 ? 1.10 : 1.25);
    EXPECT_LT(ninth, 1.5);
  }
}

}  // namespace
}  // namespace tickmark::measure

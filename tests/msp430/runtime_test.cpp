// Our helpers against the host's arithmetic, called from compiled code through the ABI that `run` uses.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "isa/msp430/msp430.hpp"
#include "measure/abi/abi.hpp"
#include "rig.hpp"
#include "support/shared.hpp"

namespace tickmark::test {
namespace {

template <class T>
std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_bits(std::uint64_t bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
std::string tag() {
  return fmt::format("{}{}",
                     std::is_floating_point_v<T> ? 'f'
                     : std::is_signed_v<T>       ? 'i'
                                                 : 'u',
                     8 * sizeof(T));
}

class Caller {
 public:
  explicit Caller(const Words& flags)
      : rig_({.chip = target::load_chip("openmsp430"),
              .files = {"tests/msp430/firmware/arithmetic.c"},
              .flags = flags}),
        abi_(measure::make_msp430_abi(rig_.program())),
        site_(rig_.address_of("tickmark_call_site")) {
    EXPECT_EQ(rig_.run().kind, sim::Stop::Kind::exited);
    rig_.machine().set_breakpoint(site_ + 4);
  }

  // Also checks that the function keeps the stack pointer and r4 to r10.
  std::uint64_t call(const std::string& name, const std::vector<std::uint64_t>& arguments) {
    if (name != name_) aim_at(name);
    sim::Machine& machine = rig_.machine();
    auto& slots = machine.cpu().slots;
    const Address stack = slots[isa::msp430::sp] = 0x2000;
    for (ir::Slot kept = 4; kept <= 10; ++kept) slots[kept] = 0x1111 * kept;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      std::uint64_t rest = arguments[i];
      for (const auto [on_stack, index] : layout_.arguments[i]) {
        const std::uint16_t word = std::exchange(rest, rest >> 16);
        on_stack ? machine.write(stack + index, 2, word) : void(slots[index] = word);
      }
    }
    machine.jump_to(site_);
    EXPECT_EQ(rig_.run().kind, sim::Stop::Kind::breakpoint);
    EXPECT_EQ(slots[isa::msp430::sp], stack);
    for (ir::Slot kept = 4; kept <= 10; ++kept) EXPECT_EQ(slots[kept], 0x1111 * kept) << name;
    std::uint64_t result = 0;
    for (std::size_t i = 0; i < layout_.result.size(); ++i)
      result |= std::uint64_t{slots[layout_.result[i].index]} << 16 * i;
    return result;
  }

 private:
  void aim_at(const std::string& name) {
    const program::Symbol& function = *rig_.program().symbol(name_ = name);
    const program::Signature signature = rig_.program().signature(function).value();
    std::vector<program::Type> types;
    for (const auto& parameter : signature.parameters) types.push_back(parameter.type);
    layout_ = abi_->lay_out({types, signature.result});
    ASSERT_TRUE(rig_.machine().poke(site_, abi_->call_code(site_, function.address)));
  }

  Rig rig_;
  std::unique_ptr<measure::Abi> abi_;
  Address site_;
  std::string name_;
  measure::CallLayout layout_;
};

class Msp430Runtime : public testing::Test {
 protected:
  static void SetUpTestSuite() { software = std::make_unique<Caller>(Words{"-Wl,--no-gc-sections"}); }
  static void TearDownTestSuite() { software.reset(); }

  // Runs of ones and zeros find the carries and ties that uniform bits miss.
  std::uint64_t patterned_bits() {
    if (random_() % 3 == 0) return random_();
    std::uint64_t bits = 0;
    for (auto edges = random_() % 5; edges > 0; --edges) bits ^= ~std::uint64_t{0} >> random_() % 64;
    return bits;
  }

  template <class T>
  T draw() {
    if constexpr (std::is_integral_v<T>) {
      const auto magnitude = static_cast<std::make_unsigned_t<T>>(patterned_bits()) >>
                             (random_() % 2 ? 0 : random_() % (8 * sizeof(T)));
      return static_cast<T>(random_() % 2 ? magnitude : 0 - magnitude);
    } else {
      constexpr unsigned fraction_bits = std::numeric_limits<T>::digits - 1,
                         bias = std::numeric_limits<T>::max_exponent - 1;
      const std::array<std::uint64_t, 8> exponents{0,
                                                   random_() % 4,
                                                   2 * bias + 1 - random_() % 3,
                                                   random_() % (2 * bias),
                                                   bias - 150 + 24 + random_() % 30,
                                                   bias + random_() % 66,
                                                   bias + random_() % 3,
                                                   bias - random_() % 30};
      const std::uint64_t fraction = patterned_bits() >> (64 - fraction_bits);
      const T magnitude = from_bits<T>(exponents[random_() % 8] << fraction_bits | fraction);
      return random_() % 2 ? magnitude : -magnitude;
    }
  }

  // `expect` gives nothing where C leaves the result undefined.
  template <class Result, class... Arguments>
  void check(const std::string& name, std::function<std::optional<Result>(Arguments...)> expect,
             Caller& caller = *software) {
    for (auto rounds = setting("TICKMARK_TEST_ROUNDS", 3000); rounds > 0 && !HasFailure(); --rounds) {
      const std::tuple<Arguments...> arguments{draw<Arguments>()...};
      const std::optional<Result> expected = std::apply(expect, arguments);
      if (!expected) continue;
      const auto bits = std::apply([](auto... each) { return std::vector{bits_of(each)...}; }, arguments);
      const std::uint64_t got = caller.call(name, bits);
      if (std::isnan(*expected) && std::isnan(from_bits<Result>(got))) continue;
      EXPECT_EQ(got, bits_of(*expected))
          << fmt::format("{}({:#x}, {:#x}), seed {}", name, bits.front(), bits.back(), seed_);
    }
  }

  template <class T, class Result = T, class Expect>
  void check_binary(const char* name, Expect expect, Caller& caller = *software) {
    check(name + ("_" + tag<T>()), std::function<std::optional<Result>(T, T)>(expect), caller);
  }

  template <class From, class To>
  void check_conversion() {
    check(tag<From>() + "_to_" + tag<To>(), std::function([](From value) -> std::optional<To> {
            if constexpr (std::is_integral_v<To>) {
              const long double whole = std::trunc(value);
              if (!(whole >= std::numeric_limits<To>::min() && whole <= std::numeric_limits<To>::max()))
                return {};
            }
            return static_cast<To>(value);
          }));
  }

  template <class T>
  void check_product(Caller& caller) {
    check_binary<T>(
        "multiply", [](T a, T b) { return static_cast<T>(bits_of(a) * bits_of(b)); }, caller);
  }

  template <class T>
  void check_integer() {
    const auto divides = [](T a, T b) {
      return b != 0 && !(std::is_signed_v<T> && a == std::numeric_limits<T>::min() && b == T(-1));
    };
    check_product<T>(*software);
    check_binary<T>("divide",
                    [&](T a, T b) { return divides(a, b) ? std::optional<T>(a / b) : std::nullopt; });
    check_binary<T>("remainder",
                    [&](T a, T b) { return divides(a, b) ? std::optional<T>(a % b) : std::nullopt; });
    check_binary<T, std::int16_t>("overflows", [](T a, T b) { return __builtin_mul_overflow(a, b, &a); });
    for (const bool left : {true, false}) {
      check((left ? "left_" : "right_") + tag<T>(),
            std::function([&](T a, std::uint16_t count) -> std::optional<T> {
              if (count >= 8 * sizeof(T)) return {};
              return left ? a << count : a >> count;
            }));
    }
    check_conversion<T, float>();
    check_conversion<T, double>();
    check_conversion<float, T>();
    check_conversion<double, T>();
  }

  template <class T>
  void check_float() {
    check_binary<T>("add", std::plus<T>());
    check_binary<T>("subtract", std::minus<T>());
    check_binary<T>("multiply", std::multiplies<T>());
    check_binary<T>("divide", std::divides<T>());
    check_binary<T, std::int16_t>("less", std::less<T>());
    check_binary<T, std::int16_t>("equal", std::equal_to<T>());
    check_binary<T, std::int16_t>("unordered", [](T a, T b) { return std::isunordered(a, b); });
    // The ABI has one helper for every comparison, which cannot make both < and > false for a NaN.
    check_binary<T, std::int16_t>("greater", [](T a, T b) { return a > b || std::isunordered(a, b); });
  }

  static inline std::unique_ptr<Caller> software;

 private:
  std::uint64_t seed_ = setting("TICKMARK_TEST_SEED", 1);
  std::mt19937_64 random_{seed_};
};

TEST_F(Msp430Runtime, ComputesWithSignedIntegers) {
  check_integer<std::int16_t>();
  check_integer<std::int32_t>();
  check_integer<std::int64_t>();
}

TEST_F(Msp430Runtime, ComputesWithUnsignedIntegers) {
  check_integer<std::uint16_t>();
  check_integer<std::uint32_t>();
  check_integer<std::uint64_t>();
}

TEST_F(Msp430Runtime, MultipliesInHardware) {
  Caller hardware({"-Wl,--no-gc-sections", "-mhwmult=16bit"});
  check_product<std::uint16_t>(hardware);
  check_product<std::uint32_t>(hardware);
  check_product<std::uint64_t>(hardware);
}

TEST_F(Msp430Runtime, ComputesWithFloats) {
  check_float<float>();
  check_conversion<float, double>();
}

TEST_F(Msp430Runtime, ComputesWithDoubles) {
  check_float<double>();
  check_conversion<double, float>();
}

TEST(Msp430Library, ServesAWholeProgram) {
  Rig rig({.chip = target::load_chip("openmsp430"),
           .files = {"tests/msp430/firmware/library.c"},
           .flags = {"-fno-builtin"},
           .entry = "main"});
  const sim::Stop stop = rig.run();
  EXPECT_EQ(stop.kind, sim::Stop::Kind::exited);
  EXPECT_EQ(stop.code, 0) << "That is the line of the failed check.";
  EXPECT_EQ(rig.console(), "-1|65535|a  |-012|ABCDEF012345|ab%\nend\n");
}

}  // namespace
}  // namespace tickmark::test

// Call expressions, and the small values of other options.

#include <algorithm>

#include "base/clock.hpp"
#include "fuzz/targets/programs.hpp"
#include "fuzz/targets/target.hpp"
#include "measure/option_text.hpp"
#include "result/comparison.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  return {"whole(-128..127:5, 0x7fff'ffff'ffff, {1, 0b10, 'a', '\\x7f'}, true)",
          "whole",
          "real(-1.5f..2e3:0.25, {nan(0x1), -inf, 0x1p-3})",
          "real(a=0..1, b=any);",
          "pick({Mode::slow, fast}, 1..3)",
          "swap(hex(\"0000803f 00000040\"), bytes(4))",
          "swap(any, zeros(2 * 2))",
          "first(2, (double)1, (uint8_t)3, \"text\\n\\0\")",
          "either((float)1)",
          "sum(bytes(n * 2), n=1..8)",
          "sum({\"a\", hex(00ff), zeros(size)}, 1, size={3, 4})",
          "sum(&origin, 2)",
          "::dsp::scale<2, char>(1, 'x')"};
}

void read_as_options(std::string_view text) {
  accepts([&] { measure::parse_count(text); });
  accepts([&] { measure::parse_stub(text); });
  accepts([&] { measure::parse_duration(text); });
  accepts([&] { parse_clock(text); });
  accepts([&] { result::parse_tolerance(text); });
  accepts([&] { split_words(text); });
}

bool run(std::string_view input) {
  static const std::array variants{build_types("stm32f407", ""), build_types("msp430f1611", "")};
  read_as_options(input);
  if (!accepts([&] { measure::names_in(input), measure::constants_in(input); })) return false;
  return std::ranges::count_if(variants,
                               [&](auto& one) { return accepts([&] { prepare_call(one, input); }); });
}

}  // namespace

const Target call_target{
    .name = "call",
    .seeds = seeds,
    .run = run,
    .words =
        "own( operator NULL nullptr false file( table (int64_t) (bool) 1e308 18446744073709551615 "
        "-9223372036854775808 4294967296 16777216 .. MHz ms"};

}  // namespace tickmark::fuzz

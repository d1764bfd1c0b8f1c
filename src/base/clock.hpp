#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tickmark {

// "168MHz", "32.768 kHz" or "8000000". Throws InputError.
std::uint64_t parse_clock(std::string_view text);

// "168 MHz". Empty for 0, which stands for a clock that is not known.
std::string format_clock(std::uint64_t clock_hz);

}  // namespace tickmark

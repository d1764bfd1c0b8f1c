#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "measure/request.hpp"

namespace tickmark::measure {

// These throw InputError.
std::uint64_t parse_count(std::string_view text);                     // "1000", "0x3e8", "1_000" or "1e3".
Stub parse_stub(std::string_view text);                               // ADDRESS[:LENGTH]=VALUE
std::chrono::duration<double> parse_duration(std::string_view text);  // "10s", "2m"

std::string duration_text(double seconds);  // Rounded: "40 s", "3 days".

}  // namespace tickmark::measure

#pragma once

#include <filesystem>
#include <memory>

#include "program/program.hpp"
#include "target/chip.hpp"

namespace tickmark::measure {

bool is_raw_image(const std::filesystem::path& file);

// A .bin or Intel .hex file, as a program with no symbols. A .bin starts where the chip's code does, or on
// MSP430 ends with the vectors. Throws InputError.
std::shared_ptr<const program::Program> read_raw_image(const std::filesystem::path& file,
                                                       const target::Chip& chip);

}  // namespace tickmark::measure

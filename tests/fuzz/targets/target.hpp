#pragma once

#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace tickmark::fuzz {

using Random = std::mt19937;
using Seeds = std::vector<std::string>;

// Makes one change to an input. `scramble` is the fuzzer's own way to change some bytes in place.
using Scramble = void (*)(std::span<char> bytes);
using Mutator = void (*)(std::string& input, Random& random, Scramble scramble);

// One kind of outside input, and all that the product does with it.
struct Target {
  std::string_view name;
  Seeds (*seeds)();

  // False if the input was refused, which no seed is. Any exception that escapes is a fault of ours.
  bool (*run)(std::string_view input);

  Mutator mutate = nullptr;  // For a format in which most changes of raw bytes get nowhere.
  std::string_view words;    // Worth trying besides those of the seeds, with spaces between.
};

extern const Target call_target, case_target, chip_target, elf_target, gdb_target, guest_target, log_target,
    result_target;

inline const std::vector<const Target*> targets{&call_target, &case_target,  &chip_target, &elf_target,
                                                &gdb_target,  &guest_target, &log_target,  &result_target};

// Whether the action got by without the error that is the proper answer to bad input.
template <class Refusal = InputError>
bool accepts(const auto& action) {
  try {
    action();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

template <class Items>
auto& one_of(Items& items, Random& random) {
  return items[random() % std::size(items)];
}

// The path of a scratch file that now holds these bytes.
std::string as_file(std::string_view contents, const std::string& name);

// Replaces, removes or repeats one value of a JSON document.
void mutate_json(std::string& input, Random& random, Scramble scramble);

}  // namespace tickmark::fuzz

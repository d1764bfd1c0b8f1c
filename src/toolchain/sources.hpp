#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tickmark::toolchain {

enum class Language : std::uint8_t { c, cpp, assembly, binary };

// By the file's extension. Throws InputError if it is unknown.
Language language_of(const std::filesystem::path& file);

inline bool may_hold_cpp(const std::filesystem::path& file) {
  return language_of(file) == Language::cpp || language_of(file) == Language::binary;
}

// Whether the text has the last identifier of a name such as "dsp::fir<16>", as a whole word.
bool mentions(std::string_view text, std::string_view name);

// Something that a program must hold, and the constant expression that keeps it there. Once its address is
// taken, a function keeps its ordinary interface, and its code is that of an external function.
struct Kept {
  std::string name, expression;
  std::string parameters;  // Chooses among overloads: "(int, float) const".
};

// Source text that defines `symbol` as that expression's value.
std::string definition_of(const Kept& kept, const std::string& symbol, Language language);

}  // namespace tickmark::toolchain

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "toolchain/toolchain.hpp"

// What the messages of GCC, clang, GNU ld and lld mean, and the errors that they become.
namespace tickmark::toolchain {

// A compiler's text, without the lines about the file that includes the user's.
std::string without_wrapper(const std::string& diagnostics);

bool says_undefined(std::string_view diagnostics, const std::string& name);
bool says_too_large(std::string_view diagnostics);

// Of a tool that has reported success. Throws InputError if it wrote nothing.
std::string read_product(const std::filesystem::path& file);

// Each throws InputError, with a remedy where the cause is known.
[[noreturn]] void refuse_failure(const std::string& what, const std::string& diagnostics);
[[noreturn]] void refuse_source(const std::filesystem::path& source, const std::string& diagnostics);
[[noreturn]] void refuse_link(const Build& build, const std::string& diagnostics);

// `program` was linked in spite of the overflow.
[[noreturn]] void refuse_too_large(const Build& build, const program::Program& program,
                                   const std::string& diagnostics);

}  // namespace tickmark::toolchain

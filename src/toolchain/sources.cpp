#include "toolchain/sources.hpp"

#include <map>

#include "base/error.hpp"

namespace tickmark::toolchain {

Language language_of(const std::filesystem::path& file) {
  using enum Language;
  static const std::map<std::string, Language> languages{
      {".c", c},        {".h", c},         {".cpp", cpp},  {".cc", cpp},     {".cxx", cpp},
      {".c++", cpp},    {".C", cpp},       {".CPP", cpp},  {".hpp", cpp},    {".s", assembly},
      {".S", assembly}, {".sx", assembly}, {".o", binary}, {".obj", binary}, {".a", binary}};
  const auto found = languages.find(file.extension());
  if (found != languages.end()) return found->second;
  throw InputError(
      "{} is not a linked ELF file, nor named as a source (.c, .cpp, .s, .S), object (.o) or archive (.a)",
      file.string());
}

bool mentions(std::string_view text, std::string_view name) {
  name = name.substr(0, name.find('<'));
  name.remove_prefix(name.rfind(':') + 1);
  const auto in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  for (auto at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + name.size())) return true;
  }
  return false;
}

std::string definition_of(const Kept& kept, const std::string& symbol, Language language) {
  // A section of its own keeps it apart from the user's constants, which are addressed from one anchor.
  const std::string attributes = fmt::format("__attribute__((used, section(\".rodata.{}\")))", symbol);
  if (language == Language::c) {
    return fmt::format("{} __auto_type const {} = {};\n", attributes, symbol, kept.expression);
  }
  std::string chooser, value = kept.expression;
  if (!kept.parameters.empty()) {
    const auto choose = [&](const char* types, const char* pointer) {
      chooser += fmt::format("template <{}> constexpr auto {}_of(R ({}f){}) -> decltype(f) {{ return f; }}\n",
                             types, symbol, pointer, kept.parameters);
    };
    choose("class R, class C", "C::*");
    if (kept.parameters.ends_with(')')) choose("class R", "*");  // Only a member can have qualifiers.
    value = fmt::format("{}_of({})", symbol, value);
  }
  return fmt::format(
      "{0}#if __cplusplus >= 201103L\nextern \"C\" {1} constexpr auto {2} = {3};\n"
      "#else\nextern \"C\" {1} __typeof__({3}) const {2} = {3};\n#endif\n",
      chooser, attributes, symbol, value);
}

}  // namespace tickmark::toolchain

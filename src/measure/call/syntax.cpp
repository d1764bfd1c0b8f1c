#include "measure/call/syntax.hpp"

#include <charconv>
#include <cstring>

#include "base/error.hpp"

namespace tickmark::measure::syntax {
namespace {

using Kind = Term::Kind;

constexpr std::size_t max_arguments = 64;

bool is_digit(unsigned char c) { return std::isdigit(c); }
bool in_word(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression expression() {
    Expression call{.function = name("a function's name")};
    // A compiler's copy of a function, such as f.constprop.0.
    while (peek() == '.' || in_word(peek())) call.function += text_[at_++];
    call.bare = !accept("(");
    if (!call.bare && !accept(")")) {
      do call.arguments.push_back(argument());
      while (call.arguments.size() < max_arguments && accept(","));
      if (accept(",")) throw InputError("a call has at most {} arguments", max_arguments);
      expect(")");
    }
    accept(";");
    if (next() != '\0') refuse("the end");
    return call;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  char next() {
    while (std::isspace(static_cast<unsigned char>(peek()))) ++at_;
    return peek();
  }

  bool accept(std::string_view token) {
    next();
    const bool found = text_.substr(at_).starts_with(token);
    if (found) at_ += token.size();
    return found;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("'{}'", token));
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw InputError("expected {} in the call expression\n  {}\n  {:>{}}", wanted, text_, '^', at_ + 1);
  }

  std::string since(std::size_t begin) const { return std::string(text_.substr(begin, at_ - begin)); }

  // It goes into source text, so it holds only what a type or a constant can.
  void template_arguments() {
    int depth = 0;
    do {
      if (peek() == '\0' || (!in_word(peek()) && !std::strchr("<>,:*&+-. ()[]'", peek()))) refuse("'>'");
      depth += (peek() == '<') - (peek() == '>');
      ++at_;
    } while (depth > 0);
  }

  std::string name(std::string_view what) {
    accept("::");
    const std::size_t begin = at_;
    while (true) {
      if (!in_word(peek()) || is_digit(peek())) refuse(what);
      while (in_word(peek())) ++at_;
      if (since(begin).ends_with("::operator") || since(begin) == "operator") return operator_name(begin);
      if (peek() == '<') template_arguments();
      if (peek() != ':' || peek(1) != ':') return since(begin);
      at_ += 2;
    }
  }

  std::string operator_name(std::size_t begin) {
    if (peek() == '(' && peek(1) == ')' && peek(2) == '(') at_ += 2;
    while (peek() != '\0' && std::strchr("+-*/%^&|~!=<>[]", peek())) ++at_;
    return since(begin);
  }

  Argument argument() {
    Argument argument;
    const std::size_t begin = at_;
    if (in_word(next()) && !is_digit(peek())) argument.name = name("a name");
    if (!accept("=")) {
      argument.name.clear();
      at_ = begin;
    }
    if (accept("(")) {
      next();
      const std::size_t first = at_;
      while (in_word(peek()) || peek() == ' ') ++at_;
      argument.cast = since(first);
      expect(")");
    }
    argument.term = accept("{") ? set() : range();
    return argument;
  }

  Term set() {
    Term set{Kind::set};
    do set.parts.push_back(range());
    while (accept(","));
    expect("}");
    return set;
  }

  Term range() {
    Term first = value();
    if (!accept("..")) return first;
    Term range{Kind::range, "", {first, atom()}};
    if (accept(":")) range.parts.push_back(atom());
    return range;
  }

  Term value() {
    if (accept("&")) return {Kind::address, name("a variable's name")};
    Term term = atom();
    if (term.kind != Kind::name || !accept("(")) return term;
    Term inner = next() == ')' ? Term{Kind::string} : term.text == "hex" && peek() != '"' ? digits() : atom();
    if (accept("*")) inner = {Kind::product, "", {inner, atom()}};
    expect(")");
    return {Kind::buffer, term.text, {inner}};
  }

  Term digits() {
    const std::size_t begin = at_;
    while (in_word(peek())) ++at_;
    return {Kind::string, since(begin)};
  }

  Term atom() {
    const char c = next();
    if (c == '"') return {Kind::string, quoted()};
    if (c == '\'') return character();
    if (is_digit(c) || c == '-' || c == '+' || (c == '.' && is_digit(peek(1))) || is_special_float())
      return number();
    return {Kind::name, name("an argument")};
  }

  bool is_special_float() const {
    const auto rest = text_.substr(at_, 3);
    return (rest == "inf" || rest == "nan") && !in_word(peek(3));
  }

  Term number() {
    const std::size_t begin = at_;
    if (peek() == '-' || peek() == '+') ++at_;
    const char* exponent = peek(1) == 'x' || peek(1) == 'X' ? "pP" : "eE";
    while (in_word(peek()) || peek() == '\'' || (peek() == '.' && peek(1) != '.')) {
      at_ += std::strchr(exponent, peek()) && (peek(1) == '-' || peek(1) == '+') ? 2 : 1;
    }
    if (since(begin).ends_with("nan") && accept("(")) {
      digits();
      expect(")");
    }
    return {Kind::number, since(begin)};
  }

  Term character() {
    const std::string text = quoted();
    if (text.size() != 1) refuse("one character between the quotes");
    return {Kind::number, std::to_string(static_cast<unsigned char>(text[0]))};
  }

  std::string quoted() {
    const char quote = text_[at_++];
    std::string text;
    while (peek() != quote) {
      if (at_ >= text_.size()) refuse("a closing quote");
      const char c = text_[at_++];
      text += c == '\\' ? escape() : c;
    }
    ++at_;
    return text;
  }

  char escape() {
    constexpr std::string_view letters = "abfnrtv\\\"'?", meanings = "\a\b\f\n\r\t\v\\\"'?";
    if (const auto known = letters.find(peek()); known != letters.npos) return ++at_, meanings[known];
    const bool hex = peek() == 'x';
    const auto code = text_.substr(at_ + hex, hex ? 2 : 3);
    std::uint8_t byte = 0;
    const auto [end, error] = std::from_chars(code.data(), code.data() + code.size(), byte, hex ? 16 : 8);
    if (error != std::errc()) refuse("an escape such as \\n or \\x7f");
    at_ = end - text_.data();
    return static_cast<char>(byte);
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

Expression parse(std::string_view text) { return Parser(text).expression(); }

}  // namespace tickmark::measure::syntax

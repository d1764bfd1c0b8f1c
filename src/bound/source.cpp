#include "bound/source.hpp"

#include <algorithm>
#include <cctype>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <utility>

namespace tickmark::bound {
namespace {

constexpr unsigned deepest_nesting = 500;

struct Token {
  std::string_view text;
  Position at;
  std::optional<std::uint64_t> bound;  // Of the pragmas just before it.
  std::size_t partner = 0;             // Of a bracket.
};

bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }
bool is_name(const Token& token) {
  return !token.text.empty() && is_word(token.text[0]) && token.text[0] > '9';
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool is_keyword(const Token& token) {
  return is_one_of(token.text, {"for", "while", "do", "if", "else", "switch", "return", "goto", "break",
                                "continue", "default", "sizeof", "try", "catch"});
}

// TACLeBench's form. The minimum is of no use: an unrolled loop goes round less often.
std::optional<std::uint64_t> bound_in(const std::string& text, const char* before) {
  std::uint64_t least = 0, most = 0;
  int end = 0;
  const std::string form = before + std::string(" loopbound min %18" SCNu64 " max %18" SCNu64 "%n");
  if (std::sscanf(text.c_str(), form.c_str(), &least, &most, &end) != 2 || least > most) return std::nullopt;
  const auto rest = text.find_first_not_of(" \t\r", end);
  const bool ends =
      rest == text.npos || text[rest] == '"' || text.substr(rest, 2) == "//" || text.substr(rest, 2) == "/*";
  return ends && most <= INT64_MAX ? std::optional(most) : std::nullopt;
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text) {}

  std::vector<Token> tokens() {
    while (next_ < text_.size()) {
      if (skip_comment()) continue;
      if (std::isspace(static_cast<unsigned char>(text_[next_])) || text_[next_] == '\\') {
        advance();
      } else if (text_[next_] == '#') {
        read_directive();
      } else {
        read_token();
      }
    }
    return renumbers_ ? std::vector<Token>() : std::move(tokens_);
  }

 private:
  bool sees(std::string_view what) const { return text_.substr(next_).starts_with(what); }
  bool at_line_end() const { return next_ == text_.size() || sees("\n") || sees("\r"); }

  void advance(std::size_t count = 1) {
    for (; count > 0 && next_ < text_.size(); --count) {
      const bool breaks = sees("\n") || (sees("\r") && !sees("\r\n"));
      at_ = breaks ? Position{at_.line + 1, 1} : Position{at_.line, at_.column + 1};
      ++next_;
    }
  }
  void advance_escaped() { advance(sees("\\\r\n") ? 3 : sees("\\") ? 2 : 1); }
  void advance_past(std::string_view end) {
    while (next_ < text_.size() && !sees(end)) advance();
    advance(end.size());
  }

  bool skip_comment() {
    if (sees("/*")) {
      advance(2);
      advance_past("*/");
      return true;
    }
    if (!sees("//")) return false;
    while (!at_line_end()) advance_escaped();
    return true;
  }

  void skip_literal() {
    const char quote = text_[next_];
    for (advance(); !at_line_end() && text_[next_] != quote;) advance_escaped();
    if (!at_line_end()) advance();
  }

  void note(std::optional<std::uint64_t> bound) { bound_ = std::max(bound_, bound); }

  // A pragma that a conditional directive parts from its loop may be inactive, so it does not count.
  void read_directive() {
    const std::size_t first = next_;
    while (!at_line_end()) {
      if (sees("\"")) {
        skip_literal();
      } else if (!skip_comment()) {
        advance_escaped();
      }
    }
    const std::string directive(text_.substr(first, next_ - first));
    note(bound_in(directive, "# pragma"));
    const std::size_t name = std::min(directive.find_first_not_of("# \t"), directive.size());
    if (directive.compare(name, 6, "pragma") != 0) bound_.reset();
    renumbers_ |=
        directive.compare(name, 4, "line") == 0 || std::isdigit(static_cast<unsigned char>(directive[name]));
  }

  void read_token() {
    const std::size_t first = next_;
    const Position at = at_;
    if (sees("R\"")) {
      advance_past("(");
      advance_past(")" + std::string(text_.substr(first + 2, next_ - first - 3)) + "\"");
    } else if (sees("\"") || sees("'")) {
      skip_literal();
    } else if (is_word(text_[next_])) {
      const bool is_number = text_[next_] <= '9';
      while (next_ < text_.size() && (is_word(text_[next_]) || (is_number && sees("'")))) advance();
    } else {
      advance(sees("&&") || sees("||") || sees("::") || sees("<<") || sees(">>") || sees("==") || sees("!=")
                  ? 2
                  : 1);
    }
    tokens_.push_back({text_.substr(first, next_ - first), at, std::exchange(bound_, std::nullopt)});
    if (tokens_.size() < 4 || tokens_.end()[-4].text != "_Pragma") return;
    note(tokens_.end()[-4].bound);
    note(bound_in(std::string(tokens_.end()[-2].text), "\""));
    tokens_.resize(tokens_.size() - 4);
  }

  std::string_view text_;
  std::size_t next_ = 0;
  Position at_{1, 1};
  std::optional<std::uint64_t> bound_;
  std::vector<Token> tokens_;
  bool renumbers_ = false;
};

bool pair_brackets(std::vector<Token>& tokens) {
  constexpr std::string_view opening = "([{", closing = ")]}";
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const char c = tokens[i].text[0];
    if (opening.find(c) != opening.npos) open.push_back(i);
    if (open.size() > deepest_nesting) return false;
    if (closing.find(c) == closing.npos) continue;
    if (open.empty() || tokens[open.back()].text[0] != opening[closing.find(c)]) return false;
    tokens[open.back()].partner = i;
    open.pop_back();
  }
  return open.empty();
}

class Parser {
 public:
  Parser(std::vector<Token> tokens, Source& source) : tokens_(std::move(tokens)), source_(source) {}

  void parse() {
    for (std::size_t i = 0; i + 1 < tokens_.size(); ++i) {
      if (is(i, "goto")) goto_targets_.insert(tokens_[i + 1].text);
    }
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (is_name(tokens_[i]) && !is_keyword(tokens_[i])) note_name(i);
      if (is_one_of(tokens_[i].text, {"for", "while", "goto"})) note_on_line(i);
      if (is(i, "do")) add_do(i);
      if (has_head(i) && !ends_do_.contains(i)) add_headed(i);
      if (is_label(i)) labels_[tokens_[i].text] = i;
      if (is(i, "goto") && i + 1 < tokens_.size() && labels_.contains(tokens_[i + 1].text)) add_goto(i);
      if (is(i, "{") && i > function_end_ && follows_parameters(i)) function_end_ = tokens_[i].partner;
      if (i == function_end_) labels_.clear();
    }
  }

 private:
  bool is(std::size_t i, std::string_view text) const {
    return i < tokens_.size() && tokens_[i].text == text;
  }
  bool has_head(std::size_t i) const {
    return (is(i, "for") || is(i, "while") || is(i, "if") || is(i, "switch")) && is(i + 1, "(");
  }
  bool starts_statement(std::size_t i) const {
    return i > 0 && is_one_of(tokens_[i - 1].text, {";", "{", "}", ")", ":", "else", "do"});
  }
  bool is_label(std::size_t i) const {
    return is_name(tokens_[i]) && !is_keyword(tokens_[i]) && is(i + 1, ":") && starts_statement(i);
  }
  bool follows_parameters(std::size_t i) const {
    while (i > 0 &&
           is_one_of(tokens_[i - 1].text, {"const", "volatile", "noexcept", "override", "final", "&"}))
      --i;
    return i > 0 && is(i - 1, ")");
  }
  Passage passage(std::size_t first, std::size_t last) const {
    return {tokens_[first].at, tokens_[std::min(last, tokens_.size() - 1)].at};
  }

  // The next token with this text outside brackets, or else the one that closes the enclosing bracket.
  std::size_t find(std::size_t i, std::string_view text) const {
    for (; i < tokens_.size() && !is(i, text) && !is(i, "}") && !is(i, ")"); ++i)
      i = std::max(i, tokens_[i].partner);
    return i;
  }

  // The last token of the statement that begins here.
  std::size_t end_of(std::size_t i, unsigned depth = 0) const {
    if (depth > deepest_nesting) return find(i, "}");
    while (has_head(i)) {
      const std::size_t end = end_of(tokens_[i + 1].partner + 1, depth + 1);
      if (!is(i, "if") || !is(end + 1, "else")) return end;
      i = end + 2;
    }
    if (is(i, "{")) return tokens_[i].partner;
    if (is(i + 1, ":")) return end_of(i + 2, depth + 1);
    return find(is(i, "do") ? end_of(i + 1, depth + 1) + 1 : i, ";");
  }

  SourceLoop& add_loop(std::size_t first, std::size_t last, SourceLoop::Kind kind) {
    SourceLoop& loop = source_.loops.emplace_back(SourceLoop{.kind = kind, .whole = passage(first, last)});
    loop.bound = tokens_[first].bound;
    loop.function_end = passage(first, std::max(last, function_end_)).end.line;
    return loop;
  }

  void note_on_line(std::size_t i) {
    const unsigned line = tokens_[i].at.line;
    if (std::exchange(busy_line_, line) == line) source_.crowded_lines.insert(line);
  }

  void note_name(std::size_t i) {
    const bool is_call = is(i + 1, "(");
    if (is_call) source_.calls.emplace(tokens_[i].text, tokens_[i].at);
    if (i > function_end_ || !starts_statement(i)) return;
    const std::size_t next = is_call ? tokens_[i + 1].partner + 1 : i + 1;
    if (is_label(i) && !goto_targets_.contains(tokens_[i].text))
      source_.repeatable.push_back(passage(i, function_end_));
    const bool heads = is(next, "{") || (next < tokens_.size() && is_keyword(tokens_[next])) ||
                       (is_call && next < tokens_.size() && is_name(tokens_[next]));
    if (heads) source_.repeatable.push_back(passage(i, end_of(next)));
    if (!heads && !is(next, ";")) return;
    source_.macro_statements.insert(tokens_[i].at);
    note_on_line(i);
  }

  // As in `for (int i = 0; i < SIZE; ++i)`. Names in capitals are taken for constants.
  bool has_fixed_count(std::size_t keyword) const {
    const std::size_t equals = find(keyword + 2, "="), end = tokens_[keyword + 1].partner;
    if (!is(keyword, "for") || equals >= find(keyword + 2, ";")) return false;
    return std::all_of(&tokens_[equals], &tokens_[end], [&](const Token& token) {
      const auto is_small = [](unsigned char c) { return std::islower(c); };
      return !is_name(token) || token.text == tokens_[equals - 1].text ||
             std::ranges::none_of(token.text, is_small);
    });
  }

  void describe_test(SourceLoop& loop, std::size_t keyword) const {
    std::size_t first = keyword + 2, end = tokens_[keyword + 1].partner;
    loop.head = passage(keyword, end);
    loop.has_fixed_count = has_fixed_count(keyword);
    if (is(keyword, "for") && find(first, ";") < end) {
      first = find(first, ";") + 1;
      end = find(first, ";");
    }
    if (first == end || (end == first + 1 && (is(first, "1") || is(first, "true"))))
      loop.kind = SourceLoop::Kind::endless;
    loop.single_test = true;
    loop.tests_variable = end - first <= 3;
    for (std::size_t i = keyword + 2; i < end; ++i) {
      if (is(i, "&&") || is(i, "||") || is(i, "?") || (is_name(tokens_[i]) && is(i + 1, "(")))
        loop.single_test = false;
      if (i >= first && !is_word(tokens_[i].text[0]) && !is(i, "!") && !is(i, "=="))
        loop.tests_variable = false;
    }
  }

  // Whether a shift's amount, which begins here, is one number.
  bool is_literal_amount(std::size_t i) const {
    return is_word(tokens_[i].text[0]) && !is_name(tokens_[i]) &&
           !is_one_of(tokens_[i + 1].text, {"+", "-", "*", "/", "%"});
  }

  // A macro or an inlined function may hold a shift too, or a whole loop.
  void note_opaque_head(std::size_t keyword) {
    const std::size_t end = tokens_[keyword + 1].partner;
    for (std::size_t i = keyword + 2; i < end; ++i) {
      const bool shifts = (is(i, "<<") || is(i, ">>")) && !is_literal_amount(i + 1 + is(i + 1, "="));
      if (shifts || is(i, "{") || (is_name(tokens_[i]) && !is(i, "sizeof") && is(i + 1, "(")))
        return source_.opaque_heads.push_back(passage(keyword, end));
    }
  }

  void add_headed(std::size_t i) {
    note_opaque_head(i);
    if (is(i, "if") || is(i, "switch")) return source_.tests.push_back(passage(i, tokens_[i + 1].partner));
    describe_test(add_loop(i, end_of(i), SourceLoop::Kind::tests_first), i);
  }

  void add_do(std::size_t i) {
    const std::size_t test = end_of(i + 1) + 1;
    if (!is(test, "while") || !has_head(test)) return;
    ends_do_.insert(test);
    if ((is(test + 2, "0") || is(test + 2, "false")) && is(test + 3, ")")) return;
    note_opaque_head(test);
    describe_test(add_loop(i, tokens_[test + 1].partner + 1, SourceLoop::Kind::tests_last), test);
  }

  // All the jumps back to one label make one loop.
  void add_goto(std::size_t i) {
    const std::size_t label = labels_.at(tokens_[i + 1].text);
    std::erase_if(source_.loops,
                  [&](const SourceLoop& loop) { return loop.whole.begin == tokens_[label].at; });
    add_loop(label, i + 2, SourceLoop::Kind::endless);
  }

  std::vector<Token> tokens_;
  Source& source_;
  std::set<std::size_t> ends_do_;
  std::map<std::string_view, std::size_t> labels_;  // Of this function, so far.
  std::set<std::string_view> goto_targets_;
  std::size_t function_end_ = 0;
  unsigned busy_line_ = 0;  // The last with a loop or a macro on it.
};

// The loops are in the order of their beginnings.
void mark_tangles(std::vector<SourceLoop>& loops) {
  std::vector<SourceLoop*> open;
  for (SourceLoop& loop : loops) {
    std::erase_if(open, [&](const SourceLoop* outer) { return outer->whole.end < loop.whole.begin; });
    for (SourceLoop* outer : open) {
      if (outer->whole.end < loop.whole.end) outer->is_tangled = loop.is_tangled = true;
    }
    if (open.size() < deepest_nesting) open.push_back(&loop);
  }
}

}  // namespace

bool Passage::holds(Position position) const {
  if (position.column == 0) return position.line >= begin.line && position.line <= end.line;
  return position >= begin && position <= end;
}

Source::Source(std::string_view text) {
  std::vector<Token> tokens = Lexer(text).tokens();
  if (!pair_brackets(tokens)) return;
  Parser(std::move(tokens), *this).parse();
  std::ranges::sort(loops, {}, [](const SourceLoop& loop) { return loop.whole.begin; });
  mark_tangles(loops);
}

}  // namespace tickmark::bound

#include "server/job.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "measure/call/syntax.hpp"

namespace tickmark::server {
namespace {

constexpr std::size_t most_files = 8, most_variants = 16, longest_setting = 256, longest_call = 64 << 10;

// None of these names a file or a program, or passes options on to another tool.
constexpr std::array allowed_flags{
    "-O?([0-3gsz]|fast)",
    "-std=+([a-z0-9+])",
    "-[DU][A-Za-z_]*",
    "-@(w|pedantic|pedantic-errors|W+([a-z0-9=+-]))",
    "-m@(cpu|arch|tune|fpu|float-abi|hwmult)=+([a-z0-9.+-])",
    "-m?(no-)@(thumb|unaligned-access|slow-flash-data|pure-code|execute-only|long-calls)",
    "-f?(no-)@(fast-math|math-errno|finite-math-only|unsafe-math-optimizations|associative-math)",
    "-f?(no-)@(reciprocal-math|signed-zeros|trapping-math|single-precision-constant)",
    "-f?(no-)@(unroll-loops|unroll-all-loops|peel-loops|unswitch-loops|tree-vectorize|vectorize|ivopts)",
    "-f?(no-)@(inline|inline-functions|inline-small-functions|optimize-sibling-calls|lto|builtin)",
    "-f?(no-)@(if-conversion|if-conversion2|jump-tables|schedule-insns|schedule-insns2|reorder-blocks)",
    "-f?(no-)@(omit-frame-pointer|strict-aliasing|wrapv|short-enums|signed-char|unsigned-char)",
    "-f?(no-)@(exceptions|rtti|threadsafe-statics|freestanding|data-sections|tree-loop-distribute-patterns)",
    "-f@(align-functions|align-loops|align-jumps|template-depth|constexpr-depth)=+([0-9])",
    "-ffp-contract=@(on|off|fast)",
};

bool matches(const std::string& text, const char* pattern) {
  return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
}

bool is_header(const Source& file) { return matches(file.name, "*.@(h|hpp)"); }

void check_text(const std::string& text, std::string_view what, std::size_t longest = longest_setting) {
  if (text.size() > longest) throw InputError("{} is longer than the limit of {} characters", what, longest);
  if (text.find('\0') != text.npos) throw InputError("{} holds a null character", what);
}

void check_choice(const std::string& text, std::string_view what, const Words& choices) {
  if (std::ranges::count(choices, text) != 0) return;
  throw InputError("the playground has no {} '{:.80}'; choose from: {}", what, text, join_words(choices));
}

void check_files(const std::vector<Source>& files) {
  if (files.size() > most_files) throw InputError("a job has at most {} files", most_files);
  for (const auto& [name, text] : files) {
    check_text(name, "a file's name", 64);
    if (!matches(name, "[A-Za-z0-9_]*([A-Za-z0-9_.-]).@(c|cc|cpp|h|hpp|s|S)")) {
      throw InputError("'{}' cannot name a file; use letters, digits, _ and -, then .c, .cpp, .h or .S",
                       name);
    }
    if (std::ranges::count(files, name, &Source::name) > 1) throw InputError("two files are named {}", name);
  }
  if (std::ranges::all_of(files, is_header))
    throw InputError("there is no source; add a .c, .cpp or .S file");
}

void check_flags(const std::string& flags) {
  check_text(flags, "a line of flags");
  const Words words = split_words(flags);
  if (words.empty()) throw InputError("a line of flags is empty; write -O2 for the default");
  for (const auto& flag : words) {
    if (std::ranges::none_of(allowed_flags, [&](const char* pattern) { return matches(flag, pattern); }))
      throw InputError("the playground does not allow the flag {}; the command line takes any flag", flag);
  }
}

bool reads_a_file(const measure::syntax::Term& term) {
  return (term.kind == measure::syntax::Term::Kind::buffer && term.text == "file") ||
         std::ranges::any_of(term.parts, reads_a_file);
}

void check_call(const std::string& call) {
  check_text(call, "a call", longest_call);
  for (const auto& argument : measure::syntax::parse(call).arguments) {
    if (reads_a_file(argument.term)) throw InputError("the playground does not allow file(); use hex()");
  }
}

void check_targets(const Job& job, const Offer& offer) {
  Words targets = offer.chips;
  if (offer.board) targets.emplace_back(board_target);
  for (const auto& target : job.targets) check_choice(target, "target", targets);
  if (!job.uses_board()) return;
  if (job.targets.size() > 1) throw InputError("the board must be the only target");
  if (job.command != "run" && job.command != "calibrate")
    throw InputError("`{}` needs the simulator; choose {} as the target", job.command, offer.board->chip);
}

}  // namespace

bool Job::uses_board() const { return std::ranges::count(targets, board_target) != 0; }

void check(const Job& job, const Offer& offer) {
  check_choice(job.command, "command", {"run", "explain", "worst", "bound", "calibrate"});
  check_choice(job.format, "format", {"json", "csv", "html"});
  std::size_t variants = 1;
  for (const Words* list : {&job.calls, &job.targets, &job.compilers, &job.flags}) {
    variants *= std::max<std::size_t>(list->size(), 1);
    if (variants > most_variants)
      throw InputError("calls, targets, compilers and flags make more than {} combinations", most_variants);
  }
  check_targets(job, offer);
  for (const auto& compiler : job.compilers) check_choice(compiler, "compiler", offer.compilers);
  for (const auto& flags : job.flags) check_flags(flags);
  for (const auto& call : job.calls) check_call(call);
  check_text(job.clock, "the clock");
  check_text(job.filter, "the filter");
  check_text(job.input, "the input");
  if (job.command != "calibrate" || !job.files.empty()) check_files(job.files);
}

Words arguments_of(const Job& job, const std::optional<Board>& board) {
  Words words{job.command};
  if (job.command != "calibrate") {
    for (const auto& file : job.files) {
      if (!is_header(file)) words.push_back(file.name);
    }
    for (const auto& call : job.calls) words += {"--call", call};
    for (const auto& flags : job.flags) words.push_back("--flags=" + flags);
    if (!job.filter.empty()) words.push_back("--filter=" + job.filter);
    if (!job.input.empty()) words.push_back("--input=" + job.input);
    // An endless loop is a common state of code that is being typed, and should be reported at once.
    if (job.command != "bound") words.emplace_back("--max-cycles=100000000");
  }
  if (board && job.uses_board()) {
    words += {"--target", board->chip, "--probe", board->probe};
    if (board->flash) words.emplace_back("--flash");
  } else {
    for (const auto& target : job.targets) words += {"--target", target};
  }
  for (const auto& compiler : job.compilers) words += {"--cc", compiler};
  if (!job.clock.empty()) words.push_back("--clock=" + job.clock);
  return words;
}

}  // namespace tickmark::server

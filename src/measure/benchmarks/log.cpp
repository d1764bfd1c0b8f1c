#include "measure/benchmarks/log.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <charconv>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/parts.hpp"
#include "measure/benchmarks/count.hpp"

namespace tickmark::measure::benchmarks {
namespace {

constexpr std::string_view prefix = "tickmark: ";
constexpr std::size_t longest_line = 1 << 18;
constexpr std::uint64_t most_repeats = 10'000, most_counts = 32'000'000;

template <class Number>
std::optional<Number> number_at(std::string_view text) {
  Number number{};
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

// The text before the checksum, if that is right.
std::optional<std::string_view> checked(std::string_view line) {
  const auto star = line.find(" *");
  if (star == line.npos) return std::nullopt;
  boost::crc_optimal<16, 0x8005, 0xFFFF, 0, true, true> crc;
  crc.process_bytes(line.data(), star);
  if (number_at<unsigned>(line.substr(star + 2)) != crc.checksum()) return std::nullopt;
  return line.substr(0, star);
}

// A line such as "scale(3) min=14 median=14 max=14 !slept".
class Record {
 public:
  explicit Record(std::string_view text) : words_(split(text, ' ')) {}

  std::string_view word(std::size_t index) const { return index < words_.size() ? words_[index] : ""; }

  std::string_view text(const std::string& key) const {
    const auto found = std::ranges::find_if(words_, [&](auto word) { return word.starts_with(key + '='); });
    return found == words_.end() ? "" : found->substr(key.size() + 1);
  }

  std::uint64_t number(const std::string& key) const {
    return number_at<std::uint64_t>(text(key)).value_or(0);
  }

  unsigned problems() const {
    unsigned problems = 0;
    for (const auto word : words_) problems |= word.starts_with('!') ? problem_named(word.substr(1)) : 0;
    return problems;
  }

 private:
  std::vector<std::string_view> words_;
};

class Run {
 public:
  void take(const Record& record) {
    const std::string_view first = record.word(0);
    if (first == "begin") {
      counter_ = record.text("counter");
      repeats_ = std::clamp<std::uint64_t>(record.number("repeats"), 1, most_repeats);
      require_working(counter_, record.problems());
    } else if (first == "benchmark") {
      open(record.word(1), record.number("inputs"), record.number("line"));
    } else if (first == "killed" && collector_) {
      take_signal(record.number("signal"));
    } else if (first == "end") {
      benchmarks_ = record.number("benchmarks");
    } else if (const auto bracket = first.find('('); bracket != first.npos) {
      if (!collector_ || collector_->result().name != first.substr(0, bracket))
        open(first.substr(0, bracket), 0, 0);
      take_input(record, number_at<std::int64_t>(first.substr(bracket + 1)));
    }
  }

  result::Results finish() {
    close();
    if (results_.empty() && benchmarks_ == 0) throw RunError("the firmware has no benchmarks");
    if (results_.empty())
      throw RunError("no count came from tickmark_print_all(); check the port and its baud rate");
    if (counter_.empty()) results_.front().faults.push_back(damage("The first line is missing."));
    if (benchmarks_ != results_.size()) {
      results_.back().faults.push_back(
          damage(benchmarks_ ? "A whole benchmark is missing." : "The output ends early."));
    }
    return std::move(results_);
  }

 private:
  static result::Fault damage(const std::string& what) {
    return {.kind = "damaged output",
            .message = what + " Check the connection, or give a RAM buffer more room."};
  }

  void open(std::string_view name, std::uint64_t inputs, unsigned line) {
    close();
    collector_.emplace(result::Result{.name = std::string(name), .timer = counter_});
    inputs_ = inputs;
    line_ = line;
    arrived_ = 0;
    killed_ = false;
  }

  void close() {
    if (!collector_) return;
    if (arrived_ != inputs_ && !killed_) {
      collector_->result().faults.push_back(
          damage(inputs_ == 0 ? "The benchmark's first line is missing."
                              : fmt::format("{} inputs arrived whole, of {}.", arrived_, inputs_)));
    }
    results_.push_back(collector_->finish(inputs_));
    results_.back().fault_count =
        std::max<std::uint64_t>(results_.back().fault_count, results_.back().faults.size());
    collector_.reset();
  }

  void take_signal(int signal) {
    const bool late = signal == SIGALRM;
    collector_->add(result::Fault{
        .kind = late ? "time limit" : "crash",
        .message = fmt::format("Input number {} {}.", arrived_ + 1,
                               late ? "had not finished. If it is no endless loop, raise --max-cycles"
                                    : std::string("ended the process: ") + strsignal(signal)),
        .index = arrived_});
    killed_ = true;
  }

  void take_input(const Record& record, std::optional<std::int64_t> input) {
    std::vector<Count> repeats;
    for (const auto count : split(record.text("all"), ','))
      repeats.push_back({.cycles = number_at<Cycles>(count).value_or(0)});
    if (repeats.empty()) repeats.assign(repeats_, {.cycles = record.number("median")});
    if ((counts_ += repeats.size()) > most_counts)
      throw InputError("the run has more than the limit of {} counts; use fewer inputs or repeats",
                       most_counts);

    // The first count stands for the input, and the firmware has sorted them.
    std::swap(repeats.front(), repeats[(repeats.size() - 1) / 2]);
    repeats.front().problems = record.problems();
    if (record.problems() & unbalanced) {
      repeats.front().fault = fault_for(unbalanced);
      repeats.front().fault->message += fmt::format(" The one at line {} does not.", line_);
    }
    result::Sample sample{.index = arrived_++};
    if (input) sample.args = {*input};
    collector_->add(std::move(sample), repeats);
  }

  std::string counter_;
  std::uint64_t repeats_ = 1, counts_ = 0;
  std::optional<std::uint64_t> benchmarks_;
  result::Results results_;

  // Of the benchmark whose inputs are arriving.
  std::optional<Collector> collector_;
  std::uint64_t inputs_ = 0, arrived_ = 0;
  unsigned line_ = 0;
  bool killed_ = false;
};

}  // namespace

void LogReader::feed(std::string_view bytes) {
  for (const char byte : bytes) {
    if (byte == '\n' || byte == '\r') {
      take_line(std::exchange(partial_, {}));
    } else if (byte != '\0' && partial_.size() < longest_line) {  // Without its nulls, UTF-16 reads as ASCII.
      partial_ += byte;
    }
  }
}

void LogReader::take_line(std::string_view line) {
  const auto start = line.rfind(prefix);
  const auto text =
      start == line.npos || finished_ ? std::nullopt : checked(line.substr(start + prefix.size()));
  if (!text) return;
  if (text->starts_with("begin ")) records_.clear();
  records_.emplace_back(*text);
  const bool began = records_.front().starts_with("begin ");
  finished_ = began && (text->starts_with("end ") || Record(records_.front()).problems() != 0);
}

result::Results LogReader::results() const {
  LogReader whole = *this;
  whole.feed("\n");
  Run run;
  for (const auto& text : whole.records_) run.take(Record(text));
  return run.finish();
}

}  // namespace tickmark::measure::benchmarks

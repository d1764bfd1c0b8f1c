// What a board prints on its serial port.

#include "measure/benchmarks/log.hpp"

#include <boost/crc.hpp>

#include "base/parts.hpp"
#include "fuzz/targets/target.hpp"
#include "report/report.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  return {
      "begin counter=systick repeats=5 overhead=52\nbenchmark bits line=7 inputs=2\n"
      "bits(0) min=6 median=6 max=6\nbits(-85) min=5 median=6 max=9 all=5,5,6,7,9 !slept\nend benchmarks=1",
      "begin counter=tsc repeats=1\nbenchmark a line=1 inputs=3\na() median=0 !empty\na(1) !unbalanced\n"
      "killed signal=14\nb(2) median=70000 !past-range\n`noise\r\ntickmark: end *1"};
}

// A line becomes a record with the right checksum, unless it starts with '`'.
std::string as_printed(std::string_view input) {
  std::string printed;
  for (const auto line : split(input, '\n')) {
    boost::crc_optimal<16, 0x8005, 0xFFFF, 0, true, true> crc;
    crc.process_bytes(line.data(), line.size());
    printed +=
        line.starts_with('`') ? std::string(line) : fmt::format("tickmark: {} *{}\r\n", line, crc.checksum());
  }
  return printed;
}

bool run(std::string_view input) {
  measure::benchmarks::LogReader reader;
  reader.feed(as_printed(input));
  return accepts<RunError>([&] {
    const result::Results results = reader.results();
    for (const auto* format : {"table", "json"}) report::render(results, format);
  });
}

}  // namespace

const Target log_target{
    .name = "log",
    .seeds = seeds,
    .run = run,
    .words = "!absent !dead !slow !no-interrupt !held-off !interrupted 18446744073709551615 2147483648"};

}  // namespace tickmark::fuzz

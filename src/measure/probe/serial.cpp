#include "base/error.hpp"
#include "base/files.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/log.hpp"
#include "remote/link.hpp"

namespace tickmark::measure {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds longest_silence = 30s, longest_run = 30min;

// Until a whole run has come, the other end has closed or gone quiet, or Ctrl-C.
void listen(remote::Link& link, benchmarks::LogReader& reader, const Request& request) {
  const auto end = remote::after(longest_run);
  bool hinted = false;
  std::size_t received = 0;
  try {
    for (auto heard = remote::Clock::now();
         !reader.finished() && !interrupted() && remote::Clock::now() < end;) {
      const auto bytes = link.receive(remote::after(100ms));
      if ((received += bytes.size()) > largest_file) {
        throw InputError(
            "{} gave more than the limit of {} MiB and no whole run; check that it is the board's output",
            link.name(), largest_file >> 20);
      }
      reader.feed(bytes);
      if (!bytes.empty()) heard = remote::Clock::now();
      if (remote::Clock::now() > heard + longest_silence) return;
      if (remote::Clock::now() > heard + 1s && !std::exchange(hinted, true)) {
        log(request, fmt::format("Listening on {}. Reset the board to start its benchmarks.\n", link.name()));
      }
    }
  } catch (const remote::Disconnected&) {
    // The reader knows whether the run was whole.
  }
}

// The firmware is already on the board, so nothing is built.
class SerialBackend final : public Backend {
 public:
  Variant build(const Job& job) const override { return {job, plan_build(job).chip}; }

  result::Results measure(const Variant& variant) override {
    const auto& request = variant.request();
    auto link = remote::Link::open(request.board.serial, remote::Link::Use::listen, request.board.baud);
    benchmarks::LogReader reader;
    listen(link, reader, request);
    auto results = reader.results();
    std::erase_if(results,
                  [&](const auto& result) { return result.name.find(request.filter) == std::string::npos; });
    if (results.empty())
      throw InputError("no benchmark on {} has '{}' in its name", link.name(), request.filter);
    for (auto& result : results) {
      result.target = variant.job.target.empty() ? "board" : variant.chip.name;
      result.backend = "serial";
      result.budget = request.budget;
      result.interrupted |= interrupted();
      result.provenance.clock_hz = request.clock_hz.value_or(0);  // Only the user can know it.
    }
    return results;
  }
};

}  // namespace

std::unique_ptr<Backend> make_serial_backend(const Job& job) {
  if (!job.call.empty() || !job.request->board.probe.empty() || jobs_of(*job.request).size() != 1) {
    throw InputError(
        "--serial reads what one firmware prints, so it takes no --call or --probe, and one --target");
  }
  return std::make_unique<SerialBackend>();
}

}  // namespace tickmark::measure

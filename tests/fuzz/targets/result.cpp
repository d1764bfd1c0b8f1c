// Result files: read, shown in each format, compared and merged.

#include "fuzz/targets/target.hpp"
#include "measure/backend.hpp"
#include "report/report.hpp"
#include "report/samples.hpp"
#include "result/json.hpp"

namespace tickmark::fuzz {
namespace {

using result::to_json;

result::Result slope(const std::string& backend) {
  auto result = test::sweep("f", 12, [](std::int64_t input) { return 10 + input * input; });
  result.backend = backend;
  return result;
}

result::Result shard(unsigned index, unsigned count) {
  auto result = slope("simulator");
  result.shard = {index, count, "sweep"};
  result.search = {false, 12, "tickmark run"};
  result.constant_time = {false, false, {*result.best, *result.worst}};
  return result;
}

Seeds seeds() {
  auto everything = test::everything("f"), explained = test::constant("g", 10);
  everything.interrupted = false;
  everything.shard = {1, 1, "sweep"};
  explained.explanations = {test::nested_call("g", "h")};
  return {to_json({everything}), to_json({explained}), to_json({shard(1, 2)}),
          to_json({slope("host"), slope("probe")})};
}

void show(const auto& subject) {
  for (const auto& format : report::format_names()) accepts([&] { report::render(subject, format); });
  report::failures(subject);
}

bool run(std::string_view input) {
  static const result::Results baseline{slope("probe")};
  static const std::string other_shard = as_file(to_json({shard(2, 2)}), "other.json");
  result::Results results;
  if (!accepts([&] { results = result::parse_results(input, "input"); })) return false;
  show(results);
  show(result::compare(baseline, results, result::Tolerance{2}));
  result::compare(results, baseline, {});
  if (results.empty() || !results.front().shard) return true;
  std::vector<std::filesystem::path> shards{as_file(input, "shard.json")};
  if (results.front().shard->count > 1) shards.emplace_back(other_shard);
  return accepts([&] { report::render(measure::merge(shards), "table"); });
}

}  // namespace

const Target result_target{.name = "result", .seeds = seeds, .run = run, .mutate = mutate_json};

}  // namespace tickmark::fuzz

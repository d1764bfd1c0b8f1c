#include "server/protocol.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "report/document.hpp"
#include "result/json.hpp"
#include "result/labels.hpp"

namespace tickmark::server {
namespace {

using Json = nlohmann::json;

std::string line_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json gallery() {
  const auto folder = data_directory() / "examples";
  Json examples = Json::parse(read_file(folder / "gallery.json"));
  for (Json& example : examples) {
    for (Json& file : example.at("files")) {
      const auto path = folder / file.get<std::string>();
      file = {{"name", path.filename().string()}, {"text", read_file(path)}};
    }
  }
  return examples;
}

const char* name_of(report::Tone tone) {
  constexpr std::array names{"", "strong", "faint", "good", "warning", "bad"};
  return names[static_cast<std::size_t>(tone)];
}

Json describe(const report::Heading& heading) {
  return {{"kind", "heading"}, {"text", heading.text}, {"detail", heading.detail}};
}

Json describe(const report::Remark& remark) {
  return {{"kind", "remark"},
          {"tone", name_of(remark.tone)},
          {"text", remark.text},
          {"details", remark.details},
          {"command", remark.command}};
}

Json describe(const report::Table& table) {
  Json columns = Json::array(), rows = Json::array();
  for (const auto& [title, numeric] : table.columns)
    columns.push_back({{"title", title}, {"numeric", numeric}});
  for (const auto& [cells, tone] : table.rows) rows.push_back({{"cells", cells}, {"tone", name_of(tone)}});
  return {{"kind", "table"}, {"columns", columns}, {"rows", rows}};
}

Json describe(const report::Summary& summary) { return describe(summary.table); }

// The table and verdicts are those of every other report.
Json blocks_of(const result::Results& results) {
  report::Document document;
  report::add_summary(document, results);
  report::add_remarks(document, results);
  Json blocks = Json::array();
  for (const auto& block : document)
    blocks.push_back(std::visit([](const auto& held) { return describe(held); }, block));
  return blocks;
}

}  // namespace

Job parse_job(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    Job job{.command = json.value("command", "run"),
            .format = json.value("format", "json"),
            .calls = json.value("calls", Words{}),
            .targets = json.value("targets", Words{}),
            .compilers = json.value("compilers", Words{}),
            .flags = json.value("flags", Words{}),
            .clock = json.value("clock", ""),
            .filter = json.value("filter", ""),
            .input = json.value("input", "")};
    for (const Json& file : json.at("files"))
      job.files.push_back({file.at("name").get<std::string>(), file.at("text").get<std::string>()});
    return job;
  } catch (const Json::exception& error) {
    throw InputError("the request is not a job: {:.200}", error.what());
  }
}

std::string setup_message(const Offer& offer) {
  Json setup{{"chips", offer.chips}, {"compilers", offer.compilers}, {"examples", gallery()}};
  if (offer.board) setup["board"] = offer.board->chip;
  return line_of(setup);
}

std::string text_message(const char* kind, std::string_view text) {
  return line_of(Json::object({{kind, text}}));
}

std::string outcome_message(const Job& job, const Finished& finished) {
  Json outcome{{"status", finished.status}, {"log", finished.err}, {"output", finished.out}};
  if (job.format == "json" && job.command != "calibrate" && !finished.out.empty()) {
    const auto results = result::parse_results(finished.out, "the job's output");
    outcome["labels"] = result::short_labels(results);
    outcome["blocks"] = blocks_of(results);
  }
  return line_of(Json::object({{"outcome", std::move(outcome)}}));
}

}  // namespace tickmark::server

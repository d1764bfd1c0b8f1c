#include "base/clock.hpp"
#include "cli/output.hpp"
#include "report/document.hpp"
#include "result/json_writer.hpp"
#include "target/chip.hpp"

namespace tickmark::cli {
namespace {

using report::Table;
using target::Chip;

std::string core_text(const Chip& chip) {
  return fmt::format("{}{}", name_of(chip.core), chip.fpu ? "f" : "");
}

std::string size_text(std::uint64_t bytes) {
  if (bytes % 1024 != 0) return fmt::format("{}", bytes);
  return bytes % (1 << 20) != 0 ? fmt::format("{}K", bytes >> 10) : fmt::format("{}M", bytes >> 20);
}

report::Document overview(const std::vector<Chip>& chips) {
  Table table{.columns = {{"target", false}, {"core", false}, {"clock"}, {"timing", false}}};
  for (const auto& chip : chips) {
    table.rows.push_back({{chip.name, core_text(chip), format_clock(chip.settings.clock_hz), chip.evidence}});
  }
  return {table, report::Remark{.text = "For memories, wait states and measured error:",
                                .command = "tickmark targets NAME"}};
}

std::string role_of(const Chip& chip, const target::Memory& memory) {
  if (!memory.alias_of.empty()) return "shows " + memory.alias_of;
  std::string roles;
  if (memory.name == chip.code_memory) roles += "code ";
  if (memory.name == chip.data_memory) roles += "data ";
  if (memory.name == chip.stack_memory) roles += "stack ";
  return roles.substr(0, roles.size() - 1);
}

void add_details(report::Document& document, const Chip& chip) {
  report::Remark facts{
      .text = fmt::format("{} at {}, up to {}", core_text(chip), format_clock(chip.settings.clock_hz),
                          format_clock(chip.max_clock_hz)),
      .details = {"Timing: " + chip.evidence}};
  if (!chip.error.empty()) facts.details.push_back("Error: " + chip.error);
  if (!chip.flash.clock_limits.empty()) {
    const auto waits = at_clock(chip, chip.max_clock_hz).settings.wait_states;
    facts.details.push_back(fmt::format("Flash: up to {} wait states, {}", waits, chip.flash.evidence));
  }
  Table memories{.columns = {{"memory", false}, {"address"}, {"size"}, {"holds", false}}};
  for (const auto& memory : chip.memories) {
    memories.rows.push_back({{memory.name, fmt::format("{:#x}", memory.range.begin),
                              size_text(memory.range.size), role_of(chip, memory)}});
  }
  document.insert(document.end(), {report::Heading{chip.name, chip.description}, facts, memories});
}

void write_chip(result::JsonWriter& json, const Chip& chip) {
  json.required("name", chip.name);
  json.required("description", chip.description);
  json.required("core", std::string(name_of(chip.core)));
  json.required("fpu", chip.fpu);
  json.required("clock_hz", chip.settings.clock_hz);
  json.required("max_clock_hz", chip.max_clock_hz);
  json.required("evidence", chip.evidence);
  json.optional("flash_evidence", chip.flash.evidence);
  json.optional("measured_error", chip.error);
  json.key("memories");
  json.array(chip.memories, [&](const target::Memory& memory) {
    const auto write_memory = [&] {
      json.required("name", memory.name);
      json.required("address", memory.range.begin);
      json.required("bytes", memory.range.size);
      json.required("writable", memory.writable);
      json.optional("alias_of", memory.alias_of);
    };
    json.object(write_memory, true);
  });
}

std::string to_json(const std::vector<Chip>& chips) {
  result::JsonWriter json;
  json.object([&] {
    json.required("schema", 1);
    json.key("targets");
    json.array(chips, [&](const Chip& chip) { json.object([&] { write_chip(json, chip); }); });
  });
  return json.finish();
}

int list_targets(const Arguments& arguments) {
  const bool named = arguments.has("CHIP");
  std::vector<Chip> chips;
  for (const auto& name : named ? arguments.all("CHIP") : target::chip_names()) {
    chips.push_back(target::load_chip(name));
  }
  report::Document document;
  if (named) {
    for (const auto& chip : chips) add_details(document, chip);
  } else {
    document = overview(chips);
  }
  write_output(arguments,
               wants_json(arguments) ? to_json(chips) : report::to_terminal(document, style_of(arguments)));
  return done;
}

Command describe() {
  const Options chips{{"CHIP", "CHIP", "Describe this chip, or checks this chip file", true}};
  return {"targets", "List the chips, with the evidence behind each", chips + table_or_json_options(),
          list_targets, "tickmark targets stm32f407"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli

#include <algorithm>

#include "base/error.hpp"
#include "measure/backend.hpp"
#include "measure/sweep/checkpoint.hpp"
#include "measure/sweep/constant_time.hpp"
#include "measure/sweep/tally.hpp"
#include "result/json.hpp"

namespace tickmark::measure {
namespace {

struct ShardFile {
  std::string name;
  result::Results results;

  const result::Shard& shard() const { return *results.front().shard; }
};

ShardFile read_shard(const std::filesystem::path& path) {
  ShardFile file{path, result::read_results(path)};
  const auto is_shard = [](const result::Result& result) { return result.shard.has_value(); };
  if (file.results.empty() || !std::ranges::all_of(file.results, is_shard)) {
    throw InputError("{} is not a shard; make each with --shard I/N --format json", file.name);
  }
  if (std::ranges::any_of(file.results, &result::Result::interrupted)) {
    throw InputError("{} is an unfinished shard or a checkpoint; run that shard to its end", file.name);
  }
  return file;
}

bool same_sweeps(const ShardFile& one, const ShardFile& other) {
  return std::ranges::equal(one.results, other.results, [](const result::Result& a, const result::Result& b) {
    return a.shard->sweep == b.shard->sweep && a.shard->count == b.shard->count;
  });
}

// The files are in the order of their shards.
void check_complete(const std::vector<ShardFile>& files) {
  const unsigned count = files.front().shard().count;
  for (std::size_t i = 1; i < files.size(); ++i) {
    const ShardFile &before = files[i - 1], &file = files[i];
    if (!same_sweeps(before, file)) {
      throw InputError("{} and {} are unrelated: their program, call, options or number of shards differ",
                       before.name, file.name);
    }
    if (before.shard().index == file.shard().index) {
      throw InputError("{} and {} overlap: both are shard {}/{}", before.name, file.name, file.shard().index,
                       count);
    }
  }
  std::size_t present = 0;
  while (present < files.size() && files[present].shard().index == present + 1) ++present;
  if (present != count || files.size() != count) {
    throw InputError("shard {}/{} is missing; {} of the {} were given", present + 1, count, files.size(),
                     count);
  }
}

// Only a shard that holds both of the sweep's extremes knows where they part.
result::ConstantTime join_verdicts(const result::Result& whole,
                                   const std::vector<result::ConstantTime>& verdicts) {
  const result::ConstantTime joined = judge_constant_time(whole);
  const auto same = std::ranges::find(verdicts, joined.differing, &result::ConstantTime::differing);
  return joined.constant || same == verdicts.end() ? joined : *same;
}

result::Result join(std::vector<ShardFile>& files, std::size_t position) {
  result::Result whole = std::move(files.front().results[position]);
  bool complete = whole.shard->next == 0;
  std::vector<result::ConstantTime> verdicts;
  if (whole.constant_time) verdicts.push_back(*whole.constant_time);
  for (auto& file : std::span(files).subspan(1)) {
    result::Result& part = file.results[position];
    complete &= part.shard->next == 0;
    if (part.constant_time) verdicts.push_back(*part.constant_time);
    if (part.worst && (!whole.worst || part.worst->cycles > whole.worst->cycles)) whole.search = part.search;
    for (const auto& note : part.notes) {
      if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(note);
    }
    append(whole, std::move(part));
  }
  summarise(whole);
  whole.exhaustive = complete && covers_every_input(whole.shard->sweep);
  whole.shard.reset();
  if (whole.search)
    whole.search = {*whole.exhaustive && result::faulted_inputs(whole) == 0, *whole.inputs,
                    whole.search->reproduce};
  if (!verdicts.empty()) whole.constant_time = join_verdicts(whole, verdicts);
  return whole;
}

}  // namespace

result::Results merge(const std::vector<std::filesystem::path>& shards) {
  if (shards.empty()) throw InputError("merge needs the JSON file of each shard");
  std::vector<ShardFile> files;
  for (const auto& path : shards) files.push_back(read_shard(path));
  std::ranges::stable_sort(files, {}, [](const ShardFile& file) { return file.shard().index; });
  check_complete(files);
  result::Results results;
  for (std::size_t position = 0; position < files.front().results.size(); ++position)
    results.push_back(join(files, position));
  return results;
}

}  // namespace tickmark::measure

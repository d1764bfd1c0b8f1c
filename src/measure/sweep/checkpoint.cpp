#include "measure/sweep/checkpoint.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "result/json.hpp"

namespace tickmark::measure {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::array<std::string_view, 3> method_names{"all", "sample", "search"};
constexpr std::size_t digest_length = 24;

// It takes the loaded bytes rather than the ELF, whose debug information names the folder of the build.
std::string digest_of(const Variant& variant, const Call& call) {
  const Request& request = variant.request();
  const target::Settings& settings = variant.chip.settings;
  std::string text = fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}\n", TICKMARK_VERSION, variant.chip.name,
                                 settings.clock_hz, settings.wait_states, settings.write_buffer, request.seed,
                                 request.max_cycles, request.repeat.value_or(1), request.skip_startup,
                                 request.cold, request.constant_time, variant.placement.data);
  text += join_words({variant.job.call, variant.job.flags, variant.built.compiler, join_words(request.setup),
                      timing_model_of(variant.chip)});
  for (const auto& [range, value] : request.stubs)
    text += fmt::format("\n{} {} {}", range.begin, range.size, value);
  const auto add = [&](std::uint64_t label, const Bytes& bytes) {
    text += fmt::format("\n{} {}\n", label, bytes.size());
    text.append(bytes.begin(), bytes.end());
  };
  for (const auto& segment : variant.program().segments()) add(segment.load, segment.bytes);
  for (const auto& argument : call.arguments) {
    for (const auto& buffer : argument.buffers) add(buffer.length_factor, buffer.contents);
  }
  return program::sha256(text).substr(0, digest_length);
}

result::Results read_entries(const std::filesystem::path& path) {
  if (path.empty() || !std::filesystem::exists(path)) return {};
  if (!std::filesystem::is_regular_file(path))
    throw InputError("the checkpoint {} is not an ordinary file, so it could not be read back",
                     path.string());
  return std::filesystem::is_empty(path) ? result::Results{} : result::read_results(path);
}

bool has_digest(const result::Result& entry, std::string_view identity) {
  return entry.shard && entry.shard->sweep.starts_with(identity.substr(0, digest_length));
}

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view what) {
  throw InputError("the checkpoint {} is of {}; name another file, or remove it to start afresh",
                   path.string(), what);
}

}  // namespace

bool covers_every_input(const std::string& identity) { return identity.ends_with(method_names[0]); }

Checkpoint::Checkpoint(const Variant& variant, const Call& call, Method method)
    : path_(variant.request().search.checkpoint), due_(Clock::now()) {
  const SearchRequest& search = variant.request().search;
  if (path_.empty() && search.shards == 0) return;
  shard_ = {search.shard, std::max(search.shards, 1U),
            fmt::format("{}-{}", digest_of(variant, call), method_names[static_cast<std::size_t>(method)])};
}

std::optional<result::Result> Checkpoint::load() const {
  for (auto& entry : read_entries(path_)) {
    if (!has_digest(entry, identity())) continue;
    if (entry.shard != shard_) refuse(path_, "another shard, or another kind of sweep or search");
    return std::move(entry);
  }
  return {};
}

bool Checkpoint::is_due() const { return !path_.empty() && Clock::now() >= due_; }

void Checkpoint::save(const result::Result& partial) {
  if (path_.empty()) return;
  const auto started = Clock::now();
  result::Results entries = read_entries(path_);
  std::erase_if(entries, [&](const result::Result& entry) { return has_digest(entry, identity()); });
  result::Result& entry = entries.emplace_back(partial);
  entry.shard = shard_;
  entry.interrupted = true;
  entry.cycles = result::statistics_of(entry.histogram);
  write_file(path_, result::to_json(entries));
  due_ = Clock::now() + std::max<Clock::duration>(500ms, 30 * (Clock::now() - started));
}

void check_checkpoint(const std::vector<Variant>& variants) {
  const std::filesystem::path& path = variants.front().request().search.checkpoint;
  const result::Results entries = read_entries(path);
  if (entries.empty()) return;
  Words digests;
  for (const auto& variant : variants)
    digests.push_back(digest_of(variant, resolve_call(variant, variant.job.call)));
  for (const auto& entry : entries) {
    if (std::ranges::none_of(digests, [&](const std::string& digest) { return has_digest(entry, digest); }))
      refuse(path, "another binary, call, target or set of options");
  }
}

}  // namespace tickmark::measure

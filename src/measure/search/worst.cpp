#include <algorithm>

#include "base/error.hpp"
#include "measure/backend.hpp"
#include "measure/search/search.hpp"
#include "measure/sweep/constant_time.hpp"
#include "measure/sweep/sweep.hpp"

namespace tickmark::measure {
namespace {

constexpr auto everything = Inputs::Coverage::everything;
constexpr double cycles_a_second = 1e9, usual_seconds = 8;  // For a sweep that nobody asked for.

// Then a sweep of all contents would count the shorter buffers many times over.
bool has_contents_of_several_lengths(const Call& call) {
  return std::ranges::any_of(call.arguments, [&](const Argument& argument) {
    return std::ranges::any_of(argument.buffers, [&](const Buffer& buffer) {
      return buffer.varies &&
             (argument.buffers.size() > 1 ||
              (buffer.length_from && call.arguments[*buffer.length_from].last_position() != 0));
    });
  });
}

// It counts simulated cycles rather than time, so that every host chooses alike.
bool should_try_all(PreparedMachine& prepared, double inputs) {
  const SearchRequest& search = prepared.variant().request().search;
  if (search.exhaustive || search.shards != 0 || inputs == 1) return true;
  if (has_contents_of_several_lengths(prepared.call())) return false;
  if (search.tries && inputs > static_cast<double>(*search.tries)) return false;
  if (search.tries && !search.time) return true;
  const double seconds = search.time ? search.time->count() : usual_seconds;
  return inputs * cost_per_input(prepared) <= seconds * cycles_a_second ||
         (inputs <= Inputs::draws && !search.time);
}

Found try_all(PreparedMachine& prepared, double count) {
  refuse_if_endless(prepared, count);
  if (has_contents_of_several_lengths(prepared.call()))
    throw InputError("a sweep of all the contents of bytes(n) needs one length n");
  const Inputs inputs(prepared.call(), prepared.variant().request().seed, everything);
  Found found{sweep(prepared, inputs, false)};
  if (!found.result.worst) return found;
  found.slowest = inputs.at(found.result.worst->index);
  found.fastest = inputs.at(found.result.best->index);
  return found;
}

std::string run_command(const Job& job, const std::string& call) {
  const Request& request = *job.request;
  Words words{"tickmark", "run"};
  words.insert(words.end(), request.files.begin(), request.files.end());
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words += {option, value};
  };
  add("--call", call);
  for (const auto& setup : request.setup) add("--setup", setup);
  add("--target", job.target);
  if (request.clock_hz) add("--clock", fmt::format("{}MHz", static_cast<double>(*request.clock_hz) / 1e6));
  add("--cc", job.compiler);
  words += request.common_flags;
  add("--compile-commands", request.compile_commands);
  if (!job.flags.empty()) words.push_back("--flags=" + job.flags);
  add("--code-in", request.placement.code);
  add("--data-in", request.placement.data);
  add("--stack-in", request.placement.stack);
  for (const auto& [range, value] : request.stubs)
    add("--stub", fmt::format("{:#x}:{}={:#x}", range.begin, range.size, value));
  if (request.skip_startup) words.push_back("--skip-startup");
  add("--semihosting-folder", request.semihosting_folder);
  if (request.repeat) add("--repeat", std::to_string(*request.repeat));
  if (request.seed != Request{}.seed) add("--seed", std::to_string(request.seed));
  if (request.max_cycles > Request{}.max_cycles) add("--max-cycles", std::to_string(request.max_cycles));
  return join_words(words);
}

result::Result worst_of(const Variant& variant) {
  const Call call = resolve_call(variant, variant.job.call);
  require_pointees(call);
  PreparedMachine prepared(variant, call, true);
  const double inputs = Inputs::estimate(call, everything);
  auto [result, slowest, fastest] =
      should_try_all(prepared, inputs) ? try_all(prepared, inputs) : search(prepared);
  result.search = {.proven = result.exhaustive == true && result::faulted_inputs(result) == 0,
                   .tries = *result.inputs};
  if (result.worst) {
    result.search->reproduce = run_command(variant.job, call.expression(slowest));
    examine_extremes(prepared, slowest, fastest, result);
  }
  if (variant.request().search.bound && !interrupted()) add_bound(variant, call, result);
  return std::move(result);
}

}  // namespace

result::Results worst(const Request& request) {
  const SearchRequest& search = request.search;
  if (request.calls.empty()) throw InputError("worst needs a call, as in: --call 'f(any)'");
  if ((search.exhaustive || search.shards != 0) && (search.tries || search.time)) {
    throw InputError("--exhaustive and --shard try every input, so they take neither --tries nor --time");
  }
  const std::vector<Variant> variants = build_variants(request);
  return measure_each(variants, [&](std::size_t i) { return result::Results{worst_of(variants[i])}; });
}

}  // namespace tickmark::measure

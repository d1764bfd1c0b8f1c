#include "result/labels.hpp"
#include "base/clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace tickmark::result {
namespace {

enum Facet : std::size_t { subject, target, flags, clock, compiler, timer, backend, facet_count };
using Facets = std::array<std::string, facet_count>;

std::string call_or_name(const Result& result) { return result.call.empty() ? result.name : result.call; }

// For the others, the bare name will do.
std::set<std::string> called_in_several_ways(const Results& results) {
  std::map<std::string, std::string> calls;
  std::set<std::string> names;
  for (const auto& result : results) {
    if (calls.emplace(result.name, result.call).first->second != result.call) names.insert(result.name);
  }
  return names;
}

Facets facets_of(const Result& result, bool whole_call) {
  return {whole_call ? call_or_name(result) : result.name,
          result.target,
          result.flags,
          format_clock(result.provenance.clock_hz),
          result.provenance.compiler,
          result.timer,
          result.backend};
}

// Whether the facet differs between two results that agree on `given`.
bool varies(const std::vector<Facets>& all, std::size_t facet, std::optional<Facet> given) {
  std::map<std::string, std::string> seen;
  return std::ranges::any_of(all, [&](const Facets& facets) {
    return seen.emplace(given ? facets[*given] : "", facets[facet]).first->second != facets[facet];
  });
}

std::vector<std::string> numbered_if_equal(std::vector<std::string> labels) {
  std::map<std::string, unsigned> times;
  for (auto& label : labels) {
    if (const auto time = ++times[label]; time > 1) label += fmt::format(" #{}", time);
  }
  return labels;
}

// The first `fixed` facets are shown even where they do not vary.
std::vector<std::string> labels(const Results& results, std::size_t fixed, bool whole_calls = false) {
  const auto ambiguous = called_in_several_ways(results);
  std::vector<Facets> all;
  for (const auto& result : results)
    all.push_back(facets_of(result, whole_calls || ambiguous.contains(result.name)));
  std::vector<std::string> texts(results.size());
  for (std::size_t facet = 0; facet < facet_count; ++facet) {
    // A target brings its own clock and compiler, so these say something new only within one target.
    const auto given = facet >= clock ? std::optional(target) : std::nullopt;
    if (facet >= fixed && !varies(all, facet, given)) continue;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all[i][facet].empty()) texts[i] += (texts[i].empty() ? "" : " ") + all[i][facet];
    }
  }
  const bool flags_vary = varies(all, flags, {});
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (texts[i].empty()) texts[i] = flags_vary ? "default flags" : results[i].name;
  }
  return numbered_if_equal(std::move(texts));
}

}  // namespace

std::vector<std::string> short_labels(const Results& results) { return labels(results, 0); }

std::vector<std::string> named_labels(const Results& results) { return labels(results, subject + 1); }

std::vector<std::string> stable_labels(const Results& results) { return labels(results, flags + 1, true); }

std::string describe(const Result& result, const Results& among) {
  const auto found = std::ranges::find(among, facets_of(result, true),
                                       [](const Result& other) { return facets_of(other, true); });
  return found == among.end() ? result.name : named_labels(among)[found - among.begin()];
}

}  // namespace tickmark::result

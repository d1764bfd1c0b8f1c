#include "bound/refinement.hpp"

#include <algorithm>

namespace tickmark::bound {
namespace {

// Work, not time, so that a result does not depend on the machine.
constexpr std::uint64_t work_to_tighten = 4'000'000, work_to_rescue = 12'000'000, work_of_pass = 500;
constexpr unsigned widest = 4096, width_in_parts = 4;
// Where there is no bound yet, most tries fail, and must do so quickly.
constexpr unsigned doubts_in_retries = 1100, depth_in_retries = 40;

// Some of the inputs, and the best that is known about them.
struct Part {
  std::vector<Span> spans;
  std::shared_ptr<const Pass> pass;  // The one that gave the upper bound, if there is one.
  Cycles best = 0;
  Address lowest_stack_pointer = 0;
  bool is_final = false;

  Cycles worst() const { return pass ? pass->worst : never; }
  double size() const {
    double inputs = 1;
    for (const Span& span : spans) inputs *= static_cast<double>(span.last - span.first) + 1;
    return inputs;
  }
  bool can_split() const { return !is_final && best < worst() && size() > 1; }
};

class Refiner {
 public:
  Refiner(Context& context, bool cold_caches, double effort)
      : context_(context),
        domains_(context.subject.domains),
        plan_{.cold_caches = cold_caches, .effort = effort} {}

  Pass run() {
    Part whole;
    for (const Domain& domain : domains_) whole.spans.push_back(domain.whole);
    make_first_pass(whole);
    work_left_ = static_cast<std::uint64_t>((whole.pass ? work_to_tighten : work_to_rescue) * plan_.effort);
    if (!whole.pass) {
      plan_.most_doubts = doubts_in_retries;
      plan_.deepest_call = depth_in_retries;
    }
    widen_search(whole);
    plan_.width = width_in_parts;
    parts_.push_back(whole);
    while (work_left_ > 0 && split_extreme_part()) ++splits_;
    return combine();
  }

 private:
  // Summaries lose values that later loops may need, so a failure is tried again without any.
  void make_first_pass(Part& whole) {
    for (const bool patient : {false, true}) {
      plan_.patient = patient;
      Explorer explorer(context_, plan_);
      try {
        adopt(whole, explorer.run(context_.subject.given(whole.spans)), false);
      } catch (const Obstacle& obstacle) {
        if (!obstacle_ || !obstacle.is_timeout) obstacle_ = obstacle;
      }
      last_work_ = explorer.work();
      merged_ = explorer.merged_paths();
      if (whole.pass) return;
      if (!explorer.summarised_loops() || obstacle_->is_timeout) break;
    }
    if (obstacle_->is_final) throw *obstacle_;
  }

  static void adopt(Part& part, Pass pass, bool replaces) {
    part.best = replaces ? pass.best : std::max(part.best, pass.best);
    part.lowest_stack_pointer = std::max(replaces ? 0 : part.lowest_stack_pointer, pass.lowest_stack_pointer);
    if (replaces || pass.worst <= part.worst()) part.pass = std::make_shared<Pass>(std::move(pass));
  }

  // Returns false if the pass gave no bound.
  bool improve(Part& part, Plan plan, std::uint64_t most_work) {
    plan.most_work = most_work;
    Explorer explorer(context_, plan);
    bool succeeded = false;
    try {
      Pass pass = explorer.run(context_.subject.given(part.spans));
      // The user's own domain outweighs an annotation that it contradicts.
      const bool overrules =
          part.pass && pass.best > part.worst() && std::ranges::all_of(domains_, &Domain::stated);
      if (overrules) pass.findings.add(part.pass->findings);
      pass.findings.overruled |= overrules;
      if (overrules || pass.best <= part.worst()) adopt(part, std::move(pass), overrules);
      succeeded = true;
    } catch (const Obstacle& obstacle) {
      if (obstacle.is_timeout) work_left_ = 0;
    } catch (const OutOfWork&) {
      // What is known already stands.
    }
    last_work_ = explorer.work() + work_of_pass;
    merged_ = explorer.merged_paths();
    work_left_ -= std::min(work_left_, last_work_);
    return succeeded;
  }

  // Where the domain can be split, most of the work is left for that.
  void widen_search(Part& whole) {
    const std::uint64_t reserve = whole.size() > 1 ? work_left_ / 3 * 2 : 0;
    const auto available = [&] { return work_left_ - std::min(work_left_, reserve); };
    const bool has_caches = !context_.subject.model.caches().empty();
    for (Plan plan = plan_; plan.width <= widest && whole.best < whole.worst(); plan.width *= 8) {
      if (plan.width > 1 && (!merged_ || 2 * last_work_ > available())) break;
      if (plan.width > 1) improve(whole, plan, available());
      if (!has_caches || !whole.pass || last_work_ > available()) continue;
      Plan without_prepaying = plan;
      without_prepaying.prepay = false;
      improve(whole, without_prepaying, available());
    }
  }

  // Splits the part with the highest upper bound, and every third time the one with the least lower bound.
  // Among equals the smallest goes first, which soon shows if a single input reaches the bound.
  bool split_extreme_part() {
    const auto slowest = std::ranges::max_element(parts_, {}, [](const Part& part) {
      return std::tuple(part.worst(), !part.can_split(), -part.size());
    });
    const auto fastest = std::ranges::min_element(
        parts_, {}, [](const Part& part) { return std::tuple(part.best, part.can_split(), part.size()); });
    work_left_ -= std::min<std::uint64_t>(work_left_, parts_.size());
    const bool lowers = slowest->pass && fastest->can_split() && (splits_ % 3 == 2 || !slowest->can_split());
    if (!lowers && !slowest->can_split()) return false;
    Part& part = lowers ? *fastest : *slowest;
    const auto halves = best_halves(part, lowers);
    part = halves[0];
    parts_.push_back(halves[1]);
    return true;
  }

  std::array<Part, 2> best_halves(const Part& part, bool for_lower_bound) {
    std::optional<std::array<Part, 2>> chosen;
    std::tuple<double, double, std::uint64_t> chosen_cost;
    for (std::size_t index = 0; index < part.spans.size() && !(chosen && work_left_ == 0); ++index) {
      const auto [first, last] = part.spans[index];
      if (first == last) continue;
      std::array halves{part, part};
      halves[0].spans[index].last = first + (last - first) / 2;
      halves[1].spans[index].first = first + (last - first) / 2 + 1;
      for (Part& half : halves) half.is_final = !improve(half, plan_, work_left_) && half.pass;
      const auto badness = [&](const Part& half) {
        return for_lower_bound ? -1.0 * half.best : 1.0 * half.worst();
      };
      const std::tuple cost(std::max(badness(halves[0]), badness(halves[1])),
                            badness(halves[0]) + badness(halves[1]), last - first);
      if (!chosen || cost < chosen_cost) std::tie(chosen, chosen_cost) = std::pair(halves, cost);
    }
    return *chosen;
  }

  Pass combine() const {
    const Part& slowest = *std::ranges::max_element(parts_, {}, &Part::worst);
    if (!slowest.pass) throw *obstacle_;
    Pass all = *slowest.pass;
    all.best = slowest.best;
    all.lowest_stack_pointer = slowest.lowest_stack_pointer;
    for (const Part& part : parts_) {
      all.best = std::min(all.best, part.best);
      all.lowest_stack_pointer = std::min(all.lowest_stack_pointer, part.lowest_stack_pointer);
      all.findings.add(part.pass->findings);
    }
    return all;
  }

  Context& context_;
  const std::vector<Domain>& domains_;
  Plan plan_;

  std::optional<Obstacle> obstacle_;
  std::vector<Part> parts_;
  std::uint64_t work_left_ = 0, last_work_ = 0, splits_ = 0;
  bool merged_ = false;
};

}  // namespace

Pass refine(Context& context, bool cold_caches, double effort) {
  return Refiner(context, cold_caches, effort).run();
}

}  // namespace tickmark::bound

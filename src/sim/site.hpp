#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sim/memory.hpp"
#include "timing/model.hpp"

namespace tickmark::sim {

namespace jit {
struct Notes;
}

// How much running something in the interpreter has cost. Visits in quick succession count for more,
// since they promise many more; rare ones, such as those after each interrupt, only pay their way.
struct Heat {
  static constexpr int quick_visit = 6;

  int add(Cycles now, int weight) {
    constexpr Cycles soon = 4096;
    return level += now - std::exchange(last_visit, now) + soon < 2 * soon ? weight * quick_visit : weight;
  }

  int level = 0;
  Cycles last_visit = 0;
};

// One decoded instruction, with what running it has taught.
struct Site {
  isa::Instruction instruction;
  std::uint64_t runs = 0, skips = 0;
  Address lowest_access = ~0U, highest_access = 0;
  Heat heat;
  bool breakpoint = false, touches_device = false;
  jit::Notes* notes = nullptr;
};

// Decodes each instruction once. Sites stay in place until `clear`.
class Sites {
 public:
  Sites(Memory& memory, std::size_t memory_size) : memory_(memory), seen_(memory_size / 2) {}

  // Null where nothing can be fetched.
  Site* at(const timing::Model& model, Address pc, isa::Mode mode) { return find(model, pc, mode, true); }

  // The same, but code that has never been seen gets a site that lasts only until the next call, since
  // much code runs once and keeping it would cost more than running it.
  Site* for_one_run(const timing::Model& model, Address pc, isa::Mode mode) {
    return find(model, pc, mode, false);
  }

  // Whether that changes a site that is already decoded.
  bool set_breakpoint(Address address, bool armed);
  void clear();
  std::size_t size() const { return sites_.size(); }

  auto begin() { return sites_.begin(); }
  auto end() { return sites_.end(); }

 private:
  Site*& recent_at(Address pc) { return recent_[pc / 2 % recent_.size()]; }
  Site* find(const timing::Model& model, Address pc, isa::Mode mode, bool must_keep) {
    Site* recent = recent_at(pc);
    if (recent && recent->instruction.address == pc && recent->instruction.mode == mode) return recent;
    const Region* region = memory_.region_at(pc);
    return region && region->executable && pc % 2 == 0 ? find_or_decode(model, *region, pc, mode, must_keep)
                                                       : nullptr;
  }
  Site* find_or_decode(const timing::Model& model, const Region& region, Address pc, isa::Mode mode,
                       bool must_keep);

  Memory& memory_;
  std::vector<bool> seen_;  // By halfword.
  Site passing_;
  std::deque<Site> sites_;
  std::unordered_multimap<Address, Site*> by_address_;
  std::array<Site*, 4096> recent_{};
  std::unordered_set<Address> breakpoints_;
};

}  // namespace tickmark::sim

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bound/routine.hpp"
#include "bound/source.hpp"

namespace tickmark::bound {

// One copy of a loop of the source. Each inlined call makes another.
struct Instance {
  const SourceLoop* loop = nullptr;
  const Source* source = nullptr;
  std::string file, function;
  std::string context;    // The calls that it was inlined through.
  std::size_t level = 0;  // How many those are.

  bool operator==(const Instance& other) const { return loop == other.loop && context == other.context; }
};

// What a loop of the machine code is made of.
struct Attribution {
  // Its header runs at most the product of their rounds. The first is the loop that it stands for.
  // There are none if that cannot be shown.
  std::vector<Instance> loops;
  bool starts_in_body = false;    // The first loop's last, failing test is no round of its own.
  std::vector<Instance> swapped;  // The compiler may have given it the rounds of any of these instead.
};

// Ties loops of the machine code to loops of the source, through the line table.
class Attributor {
 public:
  explicit Attributor(const Subject& subject) : subject_(subject) {}

  Attribution attribute(const Routine& routine, LoopIndex index);
  const Source* source(const std::string& file);  // Nothing unless it is readable C or C++.

  bool is_stale(const std::string& file) const { return subject_.is_stale(file); }

  ir::Slot stack_pointer() const { return subject_.model.architecture().stack_pointer(); }

  struct Origin {
    std::vector<Position> positions;  // From the outermost function inwards. Empty if they are unknown.
    std::vector<Instance> loops;      // Likewise.
    bool fully_read = true;           // Otherwise it may lie in loops that we cannot see.

    bool is_in(const Instance& instance) const;
  };
  const Origin& origin_of(Address address);

 private:
  const Subject& subject_;
  std::map<std::string, std::unique_ptr<Source>> sources_;
  std::map<Address, Origin> origins_;
};

}  // namespace tickmark::bound

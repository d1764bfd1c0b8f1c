#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bound/attribution.hpp"
#include "bound/findings.hpp"
#include "bound/options.hpp"

namespace tickmark::bound {

// What the user has said where the analysis cannot know, and how to ask for more.
class Annotations {
 public:
  struct Limit {
    std::uint64_t count = 0;
    std::string claim;  // For the list of assumptions.
  };

  // Throws InputError.
  Annotations(const Subject& subject, const Options& options);

  // How often the loop's header runs at most, each time the loop is entered.
  const std::optional<Limit>& limit_of(const Routine& routine, LoopIndex index);

  // Stops using each annotation that was relied on, although its loop was also seen to run longer. Returns
  // whether there was any.
  bool drop_outrun(const Findings& findings);

  std::optional<Instance> source_of(const Routine& routine, LoopIndex index);

  std::size_t nesting_at(Address address) { return attributor_.origin_of(address).loops.size(); }

  // How many calls of the function are in progress at most.
  const Limit* depth_of(Address function) const;

  // Throws Obstacle if the user has named none.
  std::vector<Address> targets_of(const isa::Instruction& jump, Findings& findings) const;

  // `why` continues a sentence about the loop. `calls` are those in progress, from the outermost on.
  Obstacle unbounded_loop(const Routine& routine, LoopIndex index, const std::string& why,
                          std::span<const Address> calls);
  Obstacle endless_loop(const Routine& routine, LoopIndex index, bool could_end,
                        std::span<const Address> calls);
  Obstacle unbounded_recursion(Address call, Address function, const std::string& why) const;

  std::string name_of(Address address) const;   // "function+0x1a"
  std::string place_of(Address address) const;  // "file.c:12", or else its name.

 private:
  struct Place {
    std::string text;
    std::optional<Address> address;
    std::string file;
    unsigned line = 0, column = 0;
    mutable std::string found_in;  // The file that it was first taken to name.

    // Throws InputError if it has already named another file.
    bool is(const std::string& other_file, unsigned other_line) const;
    bool names(const Instance& instance) const;  // Throws InputError if it could name another loop.
  };

  Address function_named(const std::string& name, const char* option) const;
  Place parse_place(const std::string& text, const char* option) const;
  std::optional<std::uint64_t> bound_of(const Instance& instance) const;
  std::optional<Instance> first_unbounded(const Attribution& attribution) const;
  std::optional<Limit> find_limit(const Routine& routine, LoopIndex index);
  std::optional<program::SourceLine> assembly_line(const Routine& routine, LoopIndex index) const;

  const program::Program& program_;
  Attributor attributor_;
  std::vector<std::pair<Place, std::uint64_t>> loop_bounds_;
  std::vector<std::pair<Place, std::vector<Address>>> call_targets_;
  std::map<Address, Limit> depths_;
  std::set<Address> outrun_;                                                     // Headers of loops.
  std::map<std::pair<const Routine*, LoopIndex>, std::optional<Limit>> limits_;  // Routines are never freed.
};

}  // namespace tickmark::bound

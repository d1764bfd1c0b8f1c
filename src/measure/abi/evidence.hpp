#pragma once

#include "measure/abi/usage.hpp"

namespace tickmark::measure {

// A function's code and debug information, as witnesses of how it is called.
class Evidence {
 public:
  Evidence(const program::Program& program, const target::Chip& chip, const program::Symbol& function);

  bool allows(const CallLayout& layout) const;  // Nothing speaks against it.
  bool reads(const Places& places) const;       // Some path reads one of them.
  bool ignores(const Places& places) const;     // None does, and all paths are known.

 private:
  bool is_float_register(Place place) const;
  bool returns_in(const CallLayout& layout, const std::set<Place>& given) const;
  bool arrives_at(const program::Arrival& arrival, const Places& places) const;

  std::unique_ptr<Abi> abi_;
  program::Signature signature_;
  Usage usage_;
};

}  // namespace tickmark::measure

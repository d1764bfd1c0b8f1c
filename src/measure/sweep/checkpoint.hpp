#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "measure/call/call.hpp"
#include "result/result.hpp"

namespace tickmark::measure {

enum class Method : std::uint8_t { every_input, sample, search };

// Whether the shards that share this identity cover every input between them.
bool covers_every_input(const std::string& identity);

// One call's entry in the request's checkpoint, which is a file of partial results. Without --checkpoint
// it does nothing.
class Checkpoint {
 public:
  Checkpoint(const Variant& variant, const Call& call, Method method);

  // Of all that decides the counts, so that it tells this sweep from any other, on any machine.
  const std::string& identity() const { return shard_.sweep; }

  std::optional<result::Result> load() const;  // Throws InputError if it is of another method or shard.
  void save(const result::Result& partial);
  bool is_due() const;

 private:
  std::filesystem::path path_;
  result::Shard shard_;
  std::chrono::steady_clock::time_point due_;
};

// Throws InputError if the checkpoint holds anything that is not of these variants.
void check_checkpoint(const std::vector<Variant>& variants);

}  // namespace tickmark::measure

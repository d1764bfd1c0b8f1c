#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "server/server.hpp"

namespace tickmark::server {

constexpr const char* board_target = "board";

struct Source {
  std::string name, text;
};

// What a browser asks for. Members follow the command line's options.
struct Job {
  std::string command, format;
  std::vector<Source> files;
  Words calls, targets, compilers, flags;
  std::string clock, filter, input;

  bool uses_board() const;
};

// All that a job may name.
struct Offer {
  Words chips, compilers;
  std::optional<Board> board;
};

// Throws InputError unless everything in the job is on an allow-list and within the limits.
void check(const Job& job, const Offer& offer);

// The arguments of `tickmark` for a checked job, in a folder that holds its files.
Words arguments_of(const Job& job, const std::optional<Board>& board);

}  // namespace tickmark::server

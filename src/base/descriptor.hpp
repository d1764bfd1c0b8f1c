#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace tickmark {

// Owns an open file, pipe or socket. Its number is negative if opening failed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  int number() const { return number_; }

  // Waits for poll()'s `events`. False once the deadline has passed.
  bool await(short events, std::chrono::steady_clock::time_point deadline) const;

  // Appends what one read gives. Returns how many bytes: 0 at the end, or -1 with errno set.
  long read_into(std::string& bytes) const;

  bool close();  // False, with errno set, if earlier writes turn out to have failed.

 private:
  int number_;
};

// False, with errno set, unless all of the bytes were written.
bool write_all(int descriptor, std::string_view bytes);

struct Pipe {
  Descriptor reader, writer;
};

Pipe open_pipe();  // Throws InputError.

}  // namespace tickmark

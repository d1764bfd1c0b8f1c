#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/descriptor.hpp"
#include "base/error.hpp"

namespace tickmark::remote {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline Deadline after(std::chrono::duration<double> delay) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(delay);
}

// The other end has gone, or a file has ended.
class Disconnected : public RunError {
 public:
  using RunError::RunError;
};

// A stream of bytes: a TCP connection, a serial port or a file.
class Link {
 public:
  enum class Use : std::uint8_t { converse, listen };  // Only a listener can open a plain file.

  // `name` is a path, HOST:PORT, or a port of this machine. Throws InputError if it is none of those, and
  // RunError if nothing is there.
  static Link open(const std::string& name, Use use, unsigned baud);

  Link(Descriptor descriptor, std::string name, bool is_socket)
      : descriptor_(std::move(descriptor)), name_(std::move(name)), is_socket_(is_socket) {}

  const std::string& name() const { return name_; }

  // Both throw Disconnected.
  void send(std::string_view bytes);
  std::string receive(Deadline deadline);  // Empty if nothing has come by then.

 private:
  Descriptor descriptor_;
  std::string name_;
  bool is_socket_;
};

// A TCP port on 127.0.0.1.
class Listener {
 public:
  explicit Listener(std::uint16_t port);  // 0 picks a free one. Throws InputError.

  std::uint16_t port() const { return port_; }
  std::optional<Link> accept(Deadline deadline);

 private:
  Descriptor descriptor_;
  std::uint16_t port_;
};

}  // namespace tickmark::remote

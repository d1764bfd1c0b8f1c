#include "base/descriptor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"

namespace tickmark {

bool Descriptor::await(short events, std::chrono::steady_clock::time_point deadline) const {
  using Clock = std::chrono::steady_clock;
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd wanted{number_, events, 0};
    const int ready = poll(&wanted, 1, static_cast<int>(std::clamp<decltype(+left)>(left, 0, 60'000)));
    if (ready > 0) return true;
    if (Clock::now() >= deadline) return false;
  }
}

long Descriptor::read_into(std::string& bytes) const {
  std::array<char, 1 << 16> chunk;
  const long count = read(number_, chunk.data(), chunk.size());
  if (count > 0) bytes.append(chunk.data(), count);
  return count;
}

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const long count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {  // Whoever started us may have left a pipe non-blocking.
      pollfd wanted{descriptor, POLLOUT, 0};
      poll(&wanted, 1, -1);
    } else {
      return false;
    }
  }
  return true;
}

Pipe open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw InputError("cannot open a pipe: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace tickmark

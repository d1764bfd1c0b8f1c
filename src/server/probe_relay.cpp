#include "server/probe_relay.hpp"

#include <fcntl.h>

#include <array>
#include <cstdlib>
#include <cstring>

namespace tickmark::server {
namespace {

using remote::Link;

constexpr unsigned baud = 115'200;

Link open_terminal() {
  Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 64> name{};
  if (unlockpt(terminal.number()) != 0 || ptsname_r(terminal.number(), name.data(), name.size()) != 0)
    throw RunError("cannot open a pseudo-terminal for the probe: {}", std::strerror(errno));
  return {std::move(terminal), name.data(), false};
}

std::jthread copy(Link& from, Link& to) {
  return std::jthread([&](const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) to.send(from.receive(remote::after(std::chrono::milliseconds(50))));
    } catch (const remote::Disconnected&) {
      return;  // The job reports that its probe has stopped answering.
    }
  });
}

}  // namespace

ProbeRelay::ProbeRelay(const std::string& probe)
    : probe_(Link::open(probe, Link::Use::converse, baud)),
      terminal_(open_terminal()),
      far_end_(Link::open(device(), Link::Use::converse, baud)),
      to_probe_(copy(terminal_, probe_)),
      from_probe_(copy(probe_, terminal_)) {}

}  // namespace tickmark::server

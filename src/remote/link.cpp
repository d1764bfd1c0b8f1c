#include "remote/link.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <memory>

namespace tickmark::remote {
namespace {

using namespace std::chrono_literals;

constexpr auto connect_time = 5s, send_time = 10s;
constexpr int stream_socket = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

struct Speed {
  unsigned baud;
  speed_t code;
};
constexpr std::array<Speed, 14> speeds{{{1200, B1200},
                                        {2400, B2400},
                                        {4800, B4800},
                                        {9600, B9600},
                                        {19200, B19200},
                                        {38400, B38400},
                                        {57600, B57600},
                                        {115200, B115200},
                                        {230400, B230400},
                                        {460800, B460800},
                                        {921600, B921600},
                                        {1000000, B1000000},
                                        {2000000, B2000000},
                                        {3000000, B3000000}}};

void enable(const Descriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.number(), level, option, &on, sizeof on);
}

// Every packet waits for an answer, so gathering small writes would only add delay.
Link tcp_link(Descriptor socket, std::string name) {
  enable(socket, IPPROTO_TCP, TCP_NODELAY);
  return {std::move(socket), std::move(name), true};
}

int connect_to(const Descriptor& socket, const addrinfo& address) {
  if (connect(socket.number(), address.ai_addr, address.ai_addrlen) == 0) return 0;
  if (errno != EINPROGRESS) return errno;
  if (!socket.await(POLLOUT, after(connect_time))) return ETIMEDOUT;
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket.number(), SOL_SOCKET, SO_ERROR, &error, &size);
  return error;
}

Link open_tcp(std::string host, const std::string& port) {
  if (host.empty()) host = "127.0.0.1";
  const std::string name = host + ":" + port;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &hints, &found)) {
    throw RunError("cannot find the host of {}: {}", name, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(found, freeaddrinfo);
  int error = 0;
  for (const auto* address = found; address; address = address->ai_next) {
    Descriptor descriptor(socket(address->ai_family, stream_socket, 0));
    error = connect_to(descriptor, *address);
    if (error == 0) return tcp_link(std::move(descriptor), name);
  }
  throw RunError("cannot connect to {}: {}. Start the server first, and check its port", name,
                 std::strerror(error));
}

void make_raw(const Descriptor& port, const std::string& name, unsigned baud) {
  const auto* speed = std::ranges::find(speeds, baud, &Speed::baud);
  if (speed == speeds.end())
    throw InputError("{} baud is not a standard speed, as 9600 and 115200 are", baud);
  termios settings{};
  tcgetattr(port.number(), &settings);
  cfmakeraw(&settings);
  settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(CRTSCTS | CSTOPB);
  cfsetspeed(&settings, speed->code);
  if (tcsetattr(port.number(), TCSANOW, &settings) != 0) {
    throw RunError("cannot set {} to {} baud: {}", name, baud, std::strerror(errno));
  }
}

Link open_path(const std::string& name, Link::Use use, unsigned baud) {
  const bool converses = use == Link::Use::converse;
  Descriptor file(::open(name.c_str(), (converses ? O_RDWR : O_RDONLY) | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (file.number() < 0) {
    const auto problem = fmt::format("cannot open {}: {}", name, std::strerror(errno));
    if (!name.starts_with("/dev/")) throw InputError("{}. Give a device, a file or HOST:PORT", problem);
    throw RunError("{}. Check the cable, and that you are in the device's group, often dialout", problem);
  }
  if (isatty(file.number())) {
    make_raw(file, name, baud);
  } else if (converses || std::filesystem::is_directory(name)) {
    throw InputError("{} is not a serial device", name);
  }
  return {std::move(file), name, false};
}

bool is_port(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return error == std::errc{} && end == text.end() && port != 0;
}

}  // namespace

Link Link::open(const std::string& name, Use use, unsigned baud) {
  std::error_code ignored;
  const auto colon = name.rfind(':');
  const auto port = name.substr(colon + 1);
  if (name.find('/') != std::string::npos || std::filesystem::exists(name, ignored)) {
    return open_path(name, use, baud);
  }
  if (is_port(port)) return open_tcp(colon == std::string::npos ? "" : name.substr(0, colon), port);
  throw InputError("'{}' is neither HOST:PORT, such as localhost:3333, nor an existing {}", name,
                   use == Use::listen ? "device or file" : "serial device");
}

void Link::send(std::string_view bytes) {
  const int number = descriptor_.number();
  while (!bytes.empty()) {
    const auto sent = is_socket_ ? ::send(number, bytes.data(), bytes.size(), MSG_NOSIGNAL)
                                 : write(number, bytes.data(), bytes.size());
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if ((errno != EAGAIN && errno != EINTR) || !descriptor_.await(POLLOUT, after(send_time))) {
      throw Disconnected("lost the connection to {}: {}", name_, std::strerror(errno));
    }
  }
}

std::string Link::receive(Deadline deadline) {
  std::array<char, 1 << 16> buffer;
  while (descriptor_.await(POLLIN, deadline)) {
    const auto count = read(descriptor_.number(), buffer.data(), buffer.size());
    if (count > 0) return {buffer.data(), static_cast<std::size_t>(count)};
    if (count == 0) throw Disconnected("lost the connection to {}: the other end closed it", name_);
    if (errno != EAGAIN && errno != EINTR) {
      throw Disconnected("lost the connection to {}: {}", name_, std::strerror(errno));
    }
  }
  return {};
}

Listener::Listener(std::uint16_t port) : descriptor_(socket(AF_INET, stream_socket, 0)) {
  enable(descriptor_, SOL_SOCKET, SO_REUSEADDR);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(descriptor_.number(), generic, size) != 0 || listen(descriptor_.number(), 1) != 0 ||
      getsockname(descriptor_.number(), generic, &size) != 0) {
    throw InputError("cannot listen on port {}: {}. Port 0 picks a free one", port, std::strerror(errno));
  }
  port_ = ntohs(address.sin_port);
}

std::optional<Link> Listener::accept(Deadline deadline) {
  if (!descriptor_.await(POLLIN, deadline)) return {};
  Descriptor client(accept4(descriptor_.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (client.number() < 0) return {};
  return tcp_link(std::move(client), "the client");
}

}  // namespace tickmark::remote

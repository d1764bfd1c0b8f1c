#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <thread>
#include <vector>

#include "remote/channel.hpp"
#include "result/result.hpp"
#include "support/command.hpp"

namespace tickmark::result {
inline void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.cycles << " cycles"; }
}  // namespace tickmark::result

namespace tickmark::test {

// A program that runs beside a test, and ends with it.
class Background {
 public:
  explicit Background(const Words& command);
  ~Background();

  std::string output() const;
  std::string port_after(std::string_view words) const;  // Waits for it to print these, then a number.

 private:
  Scratch scratch_;
  Descriptor output_;
  Child child_;
};

// `tickmark sim --gdb`, holding a firmware that does nothing.
class SimServer {
 public:
  explicit SimServer(const std::string& chip = "stm32f407",
                     const std::string& source = "int main(void) { return 0; }");
  std::string address() const { return "127.0.0.1:" + server_.port_after("127.0.0.1:"); }

 private:
  Scratch scratch_;
  Background server_;
};

// Stands between the client and a real server, to give that another server's habits or a cable's faults.
class ScriptedServer {
 public:
  struct Exchange {
    remote::Channel& client;
    std::string request;                                 // The script may change it.
    std::function<std::string(const std::string&)> ask;  // Of the real server.
    bool hang_up = false;
  };

  // Returns the reply, or nothing if it has sent what there is to send.
  using Script = std::function<std::optional<std::string>(Exchange&)>;

  ScriptedServer(const std::string& real_server, Script script);

  std::string address() const { return "127.0.0.1:" + std::to_string(listener_.port()); }
  std::vector<std::string> finish();  // Gives every request that came.

 private:
  void relay(const std::stop_token& stop, remote::Channel& client, remote::Channel& server);

  remote::Listener listener_{0};
  Script script_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

struct Measured {
  int status = 0;
  result::Results results;
  std::string err;

  std::vector<std::vector<result::Sample>> samples() const;
};

// `tickmark run`, on the board at `probe` if there is one.
Measured measure(Words arguments, const std::string& probe = {}, const Words& board_options = {});

}  // namespace tickmark::test

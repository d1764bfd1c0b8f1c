#include "board/servers.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>

#include "result/json.hpp"

namespace tickmark::test {

using namespace std::chrono_literals;

Background::Background(const Words& command)
    : output_(open(scratch_.write("output", "").c_str(), O_WRONLY | O_CLOEXEC)),
      child_(command, input_of(""), output_, output_) {}

Background::~Background() {
  if (testing::Test::HasFailure()) std::cerr << output();
}

std::string Background::output() const { return read_file(scratch_.path("output")); }

std::string Background::port_after(std::string_view words) const {
  for (const auto deadline = remote::after(60s); remote::Clock::now() < deadline;
       std::this_thread::sleep_for(10ms)) {
    const auto text = output();
    const auto at = text.find(words);
    if (at != text.npos && text.find('\n', at) != text.npos)
      return std::to_string(std::stoi(text.substr(at + words.size())));
  }
  throw RunError("the server did not start:\n{}", output());
}

SimServer::SimServer(const std::string& chip, const std::string& source)
    : server_({tickmark_path(), "sim", scratch_.write("owner.c", source), "--target", chip, "--gdb", "0"}) {}

ScriptedServer::ScriptedServer(const std::string& real_server, Script script)
    : script_(std::move(script)), thread_([this, real_server](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          auto link = listener_.accept(remote::after(10ms));
          if (!link) continue;
          remote::Channel client(std::move(*link)),
              server(remote::Link::open(real_server, remote::Link::Use::converse, 0));
          relay(stop, client, server);
        }
      }) {}

void ScriptedServer::relay(const std::stop_token& stop, remote::Channel& client,
                           remote::Channel& server) try {
  // While the target runs, all that a client may send is an interrupt.
  const auto ask = [&](const std::string& request) {
    server.send(request);
    while (!stop.stop_requested()) {
      const auto reply = server.receive(remote::after(10ms));
      if (reply && (!reply->starts_with('O') || reply == "OK")) return *reply;
      if (!reply && client.receive(remote::after(0ms))) server.link().send(remote::Channel::interrupt);
    }
    return std::string();
  };
  while (!stop.stop_requested()) {
    const auto request = client.receive(remote::after(10ms));
    if (!request) continue;
    requests_.push_back(*request);
    const bool stops_acknowledging = *request == "QStartNoAckMode";
    Exchange exchange{client, *request, ask};
    if (const auto reply = stops_acknowledging ? "OK" : script_(exchange)) client.send(*reply);
    if (stops_acknowledging) client.stop_acknowledging();
    if (exchange.hang_up) return;
  }
} catch (const remote::Disconnected&) {
  // The client is done.
}

std::vector<std::string> ScriptedServer::finish() {
  thread_ = {};
  return requests_;
}

std::vector<std::vector<result::Sample>> Measured::samples() const {
  std::vector<std::vector<result::Sample>> all;
  for (const auto& result : results) all.push_back(result.samples);
  return all;
}

Measured measure(Words arguments, const std::string& probe, const Words& board_options) {
  arguments.insert(arguments.begin(), {"run", "--format", "json"});
  if (!probe.empty()) arguments += {"--probe", probe};
  const auto run = run_tickmark(arguments += board_options);
  return {run.status, run.out.empty() ? result::Results{} : result::parse_results(run.out, "the output"),
          run.err};
}

}  // namespace tickmark::test

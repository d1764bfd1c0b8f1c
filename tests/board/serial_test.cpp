#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "board/servers.hpp"

namespace tickmark::test {
namespace {

using namespace std::chrono_literals;

class Serial : public testing::Test {
 protected:
  // What firmware with the library prints, among its other output.
  static const std::string& output() {
    static const auto printed = run_tickmark({"sim", "tests/board/firmware/printing.c"}).out;
    return printed;
  }

  static void expect_whole_run(const std::string& source) {
    const auto board = measure({"--serial", source, "--clock", "16MHz"});
    ASSERT_EQ(board.status, 0) << board.err;
    EXPECT_EQ(board.results.at(0).backend, "serial");
    EXPECT_EQ(board.results.at(0).provenance.clock_hz, 16'000'000U);
    static const auto expected = measure({"tests/board/firmware/benchmarks.c"}).results;
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_EQ(board.results.at(i).histogram, expected[i].histogram);
  }

  Scratch scratch_;
};

TEST_F(Serial, ReadsASavedLog) { expect_whole_run(scratch_.write("boot log.txt", output())); }

TEST_F(Serial, ReadsATcpPortThatStaysOpen) {
  remote::Listener listener(0);
  std::optional<remote::Link> link;
  const std::jthread board([&, text = output()] {
    if (auto accepted = listener.accept(remote::after(30s))) link.emplace(std::move(*accepted)).send(text);
  });
  expect_whole_run("127.0.0.1:" + std::to_string(listener.port()));
}

TEST_F(Serial, ReadsATerminalFromTheMiddleOfARun) {
  Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  ASSERT_EQ(unlockpt(terminal.number()), 0);
  const std::jthread board([&, text = output()](const std::stop_token& stop) {
    for (std::size_t at = text.size() / 2; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      at = (at + std::max<long>(write(terminal.number(), &text[at], text.size() - at), 0)) % text.size();
    }
  });
  expect_whole_run(ptsname(terminal.number()));
}

TEST_F(Serial, KeepsTheSamplesOfALogThatIsCutShort) {
  const auto board = measure({"--serial", scratch_.write("log", output().substr(0, output().size() / 2))});
  EXPECT_EQ(board.status, 3);
  EXPECT_EQ(board.results.at(0).samples.size(), 3U);
}

TEST_F(Serial, SaysWhatIsMissing) {
  EXPECT_EQ(measure({"--serial", scratch_.path("none")}).status, 2);
  EXPECT_EQ(measure({"--serial", scratch_.write("other", "hello\n")}).status, 3);
}

}  // namespace
}  // namespace tickmark::test

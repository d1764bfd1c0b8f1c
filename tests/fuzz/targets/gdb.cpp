// GDB's packets. The first line names a chip for our server to simulate, or is "client"; each of the other
// lines is a packet from the far end.

#include <linux/filter.h>
#include <sys/socket.h>

#include <numeric>

#include "base/parts.hpp"
#include "fuzz/targets/target.hpp"
#include "gdbserver/server.hpp"
#include "remote/client.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  const std::string registers(2 * 4 * 16, '1'), shared = "!\n?\ng\np1\nP0=00010000\nG0002000000020000\n";
  return {
      "stm32f407\nqSupported\nqXfer:features:read:target.xml:0,100\n" + shared +
          "M20000000,4:00bf00be\nPf=00000020\nZ0,20000002,2\nZ2,20000010,4\ns\nvCont;s\nc\n`\x03\n"
          "z0,20000002,2\nP17=0000000000000000\nQStartNoAckMode\nD",
      ("stm32f407\nX20000000,2:}]a\nme000ed00,10\nMe000e010,4:07000000\nM40023c00,4:05070000\nm40023800,8\n"
       "qRcmd,6379636c6573\nqRcmd,7265736574\n`-$?#00\nvCont?\nvRun;\nR\nk"),
      "cortex-m0\n" + shared + "M0,2:30bf\nPf=00000000\ns\nMe000e100,4:01000000\nvKill",
      "msp430g2553\n" + shared + "Mc000,4:03435343\nP0=00c00000\nP2=18000000\ns\nm120,2\nM160,2:2402\nc\n?",
      "client\nPacketSize=400;qXfer:features:read+;qXfer:memory-map:read+;QStartNoAckMode+\nOK\nOK\nS05\n"
      "l<target><reg name='r0' bitsize='32'/><xi:include href='a'/></target>\n"
      "m<!-- &amp; --><reg name='PC' regnum='15'\nl bitsize='32'/>\n0*,\nOK\n01020304\nOK\nOK\nOK\n"
      "l<memory-map><memory type='flash' start='0' "
      "length='0x400'><property>64</property></memory></memory-map>\n"
      "OK\nOK\nOK\nO6869\nFwrite,1,0,2\n6869\nT05\nOK",
      "client\n\n\nW00\nOK\nT05\n" + registers + "\n\nOK\n0102\n0304\n\nOK\nOK\nOK\n\nS02\nOK\nOK",
  };
}

// A line is framed as a packet, unless it starts with '`'.
std::string as_sent(std::span<const std::string_view> lines) {
  std::string sent;
  for (const auto line : lines) {
    sent += line.starts_with('`')
                ? std::string(line)
                : fmt::format("${}#{:02x}", line, std::accumulate(line.begin(), line.end(), 0) & 0xFF);
  }
  return sent;
}

// A far end that has said all this and drops whatever it is told, so that nobody ever waits.
class Peer {
 public:
  explicit Peer(std::string_view said) {
    sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
    const sock_fprog filter{1, &drop};
    if (setsockopt(far_.number(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) != 0 ||
        send(far_.number(), said.data(), said.size(), 0) < 0 || shutdown(far_.number(), SHUT_WR) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
  }

  remote::Link link() { return {std::move(near_), "the peer", true}; }

 private:
  static std::array<int, 2> open_pair() {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data());
    return ends;
  }

  std::array<int, 2> ends_ = open_pair();
  Descriptor near_{ends_[0]}, far_{ends_[1]};
};

void probe(remote::Link link) {
  remote::Client client(std::move(link), [](std::string_view) {});
  client.write_register("r0", client.read_register("r15"));
  client.write_word(0x200, client.read_word(0x200));
  client.set_breakpoint(0x100, remote::Client::Breakpoint::hardware);
  client.program_flash({{0x100, Bytes(8, '#')}});
  client.resume();
  client.interrupt();
}

bool run(std::string_view input) {
  static const std::map<std::string_view, target::Chip> chips{
      {"stm32f407", target::load_chip("stm32f407")},
      {"cortex-m0", target::load_chip("cortex-m0")},
      {"msp430g2553", target::load_chip("msp430g2553")}};
  const auto lines = split(input, '\n');
  if (lines.empty()) return false;
  Peer peer(as_sent(std::span(lines).subspan(1)));
  if (!chips.contains(lines.front())) return accepts<RunError>([&] { probe(peer.link()); });
  sim::Machine machine(chips.at(lines.front()), {.deliver_faults = true});
  machine.reset();
  gdbserver::serve(machine, peer.link(), [](const sim::Stop&) { return "fault"; });
  return true;
}

}  // namespace

const Target gdb_target{
    .name = "gdb",
    .seeds = seeds,
    .run = run,
    .words = "ffffffff fffffffe e000ed0c e000edf0 e0001000 05fa0004 E01 X09 <![CDATA[ <!DOCTYPE &#x"};

}  // namespace tickmark::fuzz

#include "gdbserver/server.hpp"

#include <algorithm>

#include "base/process.hpp"
#include "gdbserver/debuggee.hpp"
#include "gdbserver/runner.hpp"
#include "remote/channel.hpp"
#include "remote/encoding.hpp"

namespace tickmark::gdbserver {
namespace {

using namespace std::chrono_literals;
using namespace remote;
using Kind = sim::Stop::Kind;

constexpr auto idle_time = 100ms;  // Between looks at Ctrl-C.
constexpr std::size_t packet_size = 0x4000;
constexpr const char *ok = "OK", *refused = "E01", *unsupported = "";

enum Signal : unsigned { sigint = 2, sigill = 4, sigtrap = 5, sigfpe = 8, sigbus = 10, sigsegv = 11 };

Signal signal_of(FaultKind kind) {
  switch (kind) {
    case FaultKind::undefined_instruction:
    case FaultKind::unsupported_instruction:
    case FaultKind::invalid_state:
    case FaultKind::fpu_disabled: return sigill;
    case FaultKind::divide_by_zero: return sigfpe;
    case FaultKind::unaligned_access: return sigbus;
    default: return sigsegv;
  }
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

class Server {
 public:
  Server(sim::Machine& machine, const FaultDescriber& describe) : machine_(machine), describe_(describe) {}

  std::optional<int> serve(Listener& listener) {
    while (!finished_ && !interrupted()) {
      if (auto link = listener.accept(after(running_ ? 0ms : idle_time))) {
        converse(std::move(*link));
      } else if (const auto halt = running_ ? runner_.run_slice() : std::nullopt) {
        stop_reply(*halt);
      }
    }
    return status_;
  }

  std::optional<int> converse(Link link) {
    channel_.emplace(std::move(link));
    running_ = detached_ = extended_ = false;
    try {
      while (!finished_ && !detached_ && !interrupted()) attend_to_debugger();
    } catch (const RunError&) {
      running_ = false;  // The debugger has gone without a word; the next one finds the core where it is.
    }
    runner_.clear();
    channel_.reset();
    return status_;
  }

 private:
  void attend_to_debugger() {
    const auto packet = channel_->receive(after(running_ && !asleep_ ? 0ms : idle_time));
    if (running_ && packet) {
      running_ = false;
      channel_->send(fmt::format("T{:02x}", unsigned{sigint}));
    } else if (running_) {
      report(runner_.run_slice());
    } else if (packet && *packet != Channel::interrupt) {
      if (const auto reply = answer(*packet)) channel_->send(*reply);
      if (*packet == "QStartNoAckMode") channel_->stop_acknowledging();
    }
  }

  // A core that sleeps for good still counts as running, until the debugger interrupts it.
  void report(const std::optional<Halt>& halt) {
    asleep_ = halt && halt->stop.kind == Kind::asleep;
    if (halt && !asleep_) channel_->send(stop_reply(*halt));
  }

  std::string stop_reply(const Halt& halt) {
    running_ = false;
    if (halt.stop.kind == Kind::exited) {
      finished_ = !extended_;
      if (finished_) status_ = halt.stop.code & 0xFF;
      return fmt::format("W{:02x}", halt.stop.code & 0xFF);
    }
    if (halt.stop.kind == Kind::fault) {
      say(describe_(halt.stop) + "\n");
      return fmt::format("T{:02x}", unsigned{signal_of(halt.stop.fault.kind)});
    }
    return fmt::format("T{:02x}{}", unsigned{sigtrap},
                       halt.watched ? fmt::format("watch:{:x};", *halt.watched) : "");
  }

  void say(std::string_view text) {
    if (channel_) channel_->send("O" + to_hex(bytes_of(text)));
  }

  // Nothing if the answer comes later, or never.
  std::optional<std::string> answer(std::string_view packet) {
    const auto rest = packet.substr(packet.empty() ? 0 : 1);
    switch (packet.empty() ? ' ' : packet.front()) {
      case '?': return stop_reply({});
      case '!': extended_ = true; return ok;
      case 'H':
      case 'T': return ok;
      case 'g': return read_registers();
      case 'G': return write_registers(rest);
      case 'p': return read_register(rest);
      case 'P': return write_register(rest);
      case 'm': return read_memory(rest);
      case 'M':
      case 'X': return write_memory(rest, packet.front() == 'X');
      case 'Z':
      case 'z': return set_trap(rest, packet.front() == 'Z');
      case 's':
      case 'S': return stop_reply(runner_.step());
      case 'c':
      case 'C': resume(); return {};
      case 'D': detach(); return ok;
      case 'R': reset(); return {};
      case 'k': finished_ = !extended_; return {};
      default: return answer_named(packet);
    }
  }

  std::optional<std::string> answer_named(std::string_view packet) {
    if (take_prefix(packet, "qSupported")) {
      return fmt::format("PacketSize={:x};QStartNoAckMode+;vContSupported+{}", packet_size,
                         debuggee_.description().empty() ? "" : ";qXfer:features:read+");
    }
    if (take_prefix(packet, "qXfer:features:read:target.xml:")) return read_description(packet);
    if (take_prefix(packet, "qRcmd,")) return monitor(text_of(from_hex(packet).value_or(Bytes{})));
    if (take_prefix(packet, "vCont;") && packet.find_first_of("cCsS") == 0) return answer(packet);
    if (packet == "vCont?") return "vCont;c;C;s;S";
    if (packet == "QStartNoAckMode") return ok;
    if (packet.starts_with("vKill")) return finished_ = !extended_, ok;
    if (packet.starts_with("vRun")) return reset(), stop_reply({});
    return unsupported;
  }

  void resume() {
    running_ = true;
    report(runner_.start());
  }

  void detach() {
    runner_.clear();
    runner_.start();
    running_ = detached_ = true;
  }

  void reset() {
    machine_.reset();
    origin_ = machine_.cpu().now;
  }

  std::string monitor(const std::string& command) {
    if (command == "cycles") {
      say(fmt::format("{} cycles\n", machine_.cpu().now - origin_));
    } else if (command == "cycles reset") {
      origin_ = machine_.cpu().now;
    } else if (command == "reset" || command == "reset halt" || command == "reset init") {
      reset();
    } else {
      say("cycles        Cycles since the last reset of the chip or of this count\n"
          "cycles reset  Starts that count afresh\n"
          "reset         Resets the chip and halts it\n");
      if (command != "help") return refused;
    }
    return ok;
  }

  static std::string text_of_register(const Debuggee::Register& one) {
    const auto value = one.get();
    return to_hex(to_bytes(value)) + to_hex(to_bytes(value >> 32, one.bytes - 4));
  }

  // Registers overlap, as sp and msp do, so one that the debugger left alone must not be written back.
  static bool set_register(const Debuggee::Register& one, std::string_view text, std::string_view before) {
    const auto bytes = from_hex(text);
    if (!bytes || bytes->size() != one.bytes) return false;
    if (text != before)
      one.set(from_bytes(*bytes) | std::uint64_t{from_bytes(std::span(*bytes).subspan(4))} << 32);
    return true;
  }

  std::string read_registers() const {
    std::string text;
    for (const auto& one : debuggee_.registers()) text += text_of_register(one);
    return text;
  }

  std::string write_registers(std::string_view text) const {
    const auto before = read_registers();
    std::size_t at = 0;
    for (const auto& one : debuggee_.registers()) {
      if (at == text.size()) break;
      if (!set_register(one, text.substr(at, 2 * one.bytes), before.substr(at, 2 * one.bytes)))
        return refused;
      at += 2 * one.bytes;
    }
    return ok;
  }

  const Debuggee::Register* take_register(std::string_view& text) const {
    const auto number = take_number(text);
    return number && *number < debuggee_.registers().size() ? &debuggee_.registers()[*number] : nullptr;
  }

  std::string read_register(std::string_view text) const {
    const auto* one = take_register(text);
    return one ? text_of_register(*one) : refused;
  }

  std::string write_register(std::string_view text) const {
    const auto* one = take_register(text);
    return one && set_register(*one, text, "") ? ok : refused;
  }

  static std::optional<AddressRange> take_range(std::string_view& text) {
    const auto address = take_number(text), size = take_number(text);
    return size ? std::optional(AddressRange{*address, *size}) : std::nullopt;
  }

  std::string read_memory(std::string_view text) {
    const auto range = take_range(text);
    const auto bytes = range ? debuggee_.read(range->begin, std::min(range->size, packet_size / 2)) : Bytes{};
    return bytes.empty() ? refused : to_hex(bytes);
  }

  std::string write_memory(std::string_view text, bool binary) {
    const auto range = take_range(text);
    const auto bytes = binary ? unescape(text) : from_hex(text);
    return range && bytes && bytes->size() == range->size && debuggee_.write(range->begin, *bytes) ? ok
                                                                                                   : refused;
  }

  std::string set_trap(std::string_view text, bool armed) {
    constexpr unsigned write_watchpoint = 2;
    const auto kind = take_number(text);
    const auto range = take_range(text);
    if (!range || *kind > write_watchpoint) return unsupported;
    if (*kind == write_watchpoint) return runner_.set_watchpoint(*range, armed) ? ok : refused;
    runner_.set_breakpoint(range->begin, armed);
    return ok;
  }

  std::string read_description(std::string_view text) const {
    const auto range = take_range(text);
    const auto xml = debuggee_.description();
    if (!range || range->begin > xml.size()) return refused;
    return (range->end() < xml.size() ? "m" : "l") + xml.substr(range->begin, range->size);
  }

  sim::Machine& machine_;
  const FaultDescriber& describe_;
  Debuggee debuggee_{machine_};
  Runner runner_{machine_};
  std::optional<Channel> channel_;
  Cycles origin_ = machine_.cpu().now;
  bool running_ = false, asleep_ = false, extended_ = false, detached_ = false, finished_ = false;
  std::optional<int> status_;
};

}  // namespace

std::optional<int> serve(sim::Machine& machine, Listener& listener, const FaultDescriber& describe) {
  return Server(machine, describe).serve(listener);
}

std::optional<int> serve(sim::Machine& machine, Link debugger, const FaultDescriber& describe) {
  return Server(machine, describe).converse(std::move(debugger));
}

}  // namespace tickmark::gdbserver

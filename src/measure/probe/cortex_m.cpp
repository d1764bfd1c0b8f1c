#include <algorithm>

#include "base/error.hpp"
#include "base/fault.hpp"
#include "measure/abi/frame.hpp"
#include "measure/probe/core.hpp"
#include "measure/probe/placement.hpp"
#include "remote/encoding.hpp"

namespace tickmark::measure::probe {
namespace {

enum Register : Address {
  dwt_ctrl = 0xE0001000,
  dwt_lar = 0xE0001FB0,
  dwt_lsr = 0xE0001FB4,
  cpuid = 0xE000ED00,
  icsr = 0xE000ED04,
  vtor = 0xE000ED08,
  cfsr = 0xE000ED28,
  bfar = 0xE000ED38,
  dhcsr = 0xE000EDF0,
  demcr = 0xE000EDFC,
  mvfr0 = 0xE000EF40,
};

constexpr std::uint32_t part_number = 0xFFF0, thumb_state = 1 << 24;
constexpr std::uint32_t trcena = 1 << 24, catch_reset = 1, catch_hard_fault = 1 << 10;
constexpr unsigned hard_fault = 3;
constexpr std::array<const char*, 4> fault_names{"HardFault", "MemManage fault", "BusFault", "UsageFault"};

struct Cause {
  std::uint32_t bits;  // In CFSR.
  FaultKind kind;
};
constexpr std::array<Cause, 7> causes{{{1 << 16, FaultKind::undefined_instruction},
                                       {3 << 17, FaultKind::invalid_state},
                                       {1 << 19, FaultKind::fpu_disabled},
                                       {1 << 24, FaultKind::unaligned_access},
                                       {1 << 25, FaultKind::divide_by_zero},
                                       {1 << 0, FaultKind::not_executable},
                                       {0x1F << 8, FaultKind::unmapped_access}}};

std::string core_name(std::uint32_t id) {
  switch ((id & part_number) >> 4) {
    case 0xC20: return "a Cortex-M0";
    case 0xC60: return "a Cortex-M0+";
    case 0xC23: return "a Cortex-M3";
    case 0xC24: return "a Cortex-M4";
    case 0xC27: return "a Cortex-M7";
    default: return fmt::format("a core with CPUID {:#010x}", id);
  }
}

class CortexMCore final : public Core {
 public:
  CortexMCore(remote::Client& client, const Variant& variant)
      : client_(client), variant_(variant), chip_(variant.chip) {}

  void identify() override {
    const auto id = try_word(cpuid);
    if (!id && client_.has_register("xpsr")) client_.read_word(cpuid);  // It says why the board is mute.
    if ((id.value_or(0) ^ chip_.cpuid) & part_number) {
      refuse(fmt::format("it has {}, not {}", id ? core_name(*id) : "no Cortex-M", core_name(chip_.cpuid)));
    }
    if (chip_.fpu && try_word(mvfr0) == 0) refuse("it has no FPU");
    if (const auto& wanted = chip_.identity) {
      const auto found = try_word(wanted->address).value_or(0) & wanted->mask;
      if (found != wanted->value)
        refuse(fmt::format("its device ID is {:#x}, not {:#x}", found, wanted->value));
    }
    halting_debug_ = try_word(dhcsr).value_or(0) & 1;
  }

  void enter() override {
    if (!demcr_before_) demcr_before_ = client_.read_word(demcr) & ~(catch_reset | catch_hard_fault);
    client_.write_word(demcr, *demcr_before_ | trcena | catch_reset | catch_hard_fault);
    if (!is_armv6m()) start_cycle_counter();

    // A reset knows nothing of a program in RAM or behind a boot loader that is not there.
    const Address table = first_address(variant_.program());
    if (variant_.request().board.attach && !is_ram(chip_, table)) return;
    if (chip_.core != target::Core::cortex_m0) client_.write_word(vtor, table);
    client_.write_register(sp(), initial_stack(variant_));
    client_.write_register(pc(),
                           vector(1) & 1 && variant_.users_elf ? vector(1) - 1 : variant_.program().entry());
    if (client_.has_register("xpsr") && !(xpsr() & thumb_state)) client_.write_register("xpsr", thumb_state);
  }

  void release() override {
    if (demcr_before_) client_.write_word(demcr, *demcr_before_);
  }

  const char* pc() const override { return "r15"; }
  const char* sp() const override { return "r13"; }

  // Without halting debug, as on QEMU, a BKPT is a fault.
  bool halts_by_itself() const override { return halting_debug_; }
  std::vector<Address> failure_traps() const override { return {vector(hard_fault) & ~1U}; }

  bool start_profile_counters() override {
    constexpr std::uint32_t noprfcnt = 1 << 24, enables = 0x1F << 17;
    if (is_armv6m()) return false;
    const auto control = client_.read_word(dwt_ctrl);
    if (control & noprfcnt) return false;
    client_.write_word(dwt_ctrl, control | enables);
    return (client_.read_word(dwt_ctrl) & enables) == enables;
  }

  std::optional<Counts> counts() override {
    if (is_armv6m()) return {};
    return words_at<6>(first_counter);
  }

  HostCall serve_host(Address at) override {
    enum Operation : std::uint32_t {
      open = 1,
      writec = 3,
      write0 = 4,
      write = 5,
      exit = 0x18,
      exit_with = 0x20
    };
    if (client_.try_read(at, 2) != Bytes{0xAB, 0xBE}) return HostCall::none;
    const auto operation = client_.read_register("r0"), block = client_.read_register("r1");
    if (operation == exit || operation == exit_with) return HostCall::exit;
    std::uint32_t answer = 0;
    if (operation == writec || operation == write0) {
      print_text(block, operation == writec ? 1 : longest_text, true);
    } else if (operation == write) {
      print_text(client_.read_word(block + 4), client_.read_word(block + 8), false);
    } else {
      const bool opens_console =
          operation == open && client_.try_read(client_.read_word(block), 4) == console_name_;
      answer = opens_console ? 1 : ~0U;
    }
    client_.write_register("r0", answer);
    client_.write_register(pc(), at + 2);
    return HostCall::served;
  }

  result::Fault examine(Address at) override {
    auto registers = read_registers(client_);
    result::Fault fault{.address = at};
    const auto exception = client_.has_register("xpsr") ? xpsr() & 0x1FF : client_.read_word(icsr) & 0x1FF;
    if (exception - hard_fault < fault_names.size()) {
      fault.kind = fault_names[exception - hard_fault];
      fault.address = at = unstack(registers).value_or(at);
      if (!is_armv6m()) add_cause(fault);
    }
    fault.backtrace = backtrace(client_, variant_.program(), at, registers);
    return fault;
  }

 private:
  static constexpr std::size_t longest_text = 1 << 16;

  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError("the board is not {}: {}. Give its chip with --target", chip_.name, reason);
  }

  void start_cycle_counter() {
    constexpr std::uint32_t locked = 3, key = 0xC5ACCE55;
    if ((try_word(dwt_lsr).value_or(0) & locked) == locked) client_.write_word(dwt_lar, key);
    client_.write_word(dwt_ctrl, client_.read_word(dwt_ctrl) | 1);
  }

  std::uint32_t vector(unsigned number) const {
    return variant_.program().pointer_at(first_address(variant_.program()) + 4 * number).value_or(0);
  }

  void print_text(Address address, std::size_t size, bool until_zero) {
    constexpr std::size_t piece = 32;  // Aligned, so that it never reaches past the text's memory.
    std::string text;
    while (text.size() < std::min(size, longest_text) && (!until_zero || text.find('\0') == text.npos)) {
      const Address next = address + text.size();
      text += remote::text_of(
          client_.read(next, until_zero ? piece - next % piece : std::min(size, longest_text)));
    }
    text.resize(std::min({text.size(), size, until_zero ? text.find('\0') : size}));
    log(variant_.request(), text);
  }

  // At a handler's first instruction, gives the registers as they were and the pc of the fault.
  std::optional<Address> unstack(std::array<std::uint32_t, 16>& registers) {
    const auto exc_return = registers[14];
    if (exc_return >> 8 != 0xFFFFFF || (exc_return & 4 && !client_.has_register("psp"))) return {};
    const Address stack = exc_return & 4 ? client_.read_register("psp") : registers[13];
    if (!is_ram(chip_, stack) || !is_ram(chip_, stack + 31)) return {};
    const auto frame = words_at<8>(stack);
    std::copy_n(frame.begin(), 4, registers.begin());
    registers[12] = frame[4];
    registers[13] = stack + (exc_return & 0x10 ? 0x20 : 0x68) + (frame[7] >> 9 & 1) * 4;
    registers[14] = frame[5];
    return registers[15] = frame[6];
  }

  void add_cause(result::Fault& fault) {
    constexpr std::uint32_t bfarvalid = 1 << 15;
    const auto status = client_.read_word(cfsr);
    const auto* cause = std::ranges::find_if(causes, [&](Cause one) { return status & one.bits; });
    if (status & bfarvalid) fault.address = client_.read_word(bfar);
    fault.message = fmt::format("The board's CFSR is {:#010x}: {}.", status,
                                cause == causes.end() ? "no cause that it records" : name_of(cause->kind));
  }

  template <std::size_t count>
  std::array<std::uint32_t, count> words_at(Address address) {
    const auto bytes = client_.read(address, 4 * count);
    std::array<std::uint32_t, count> words{};
    for (std::size_t i = 0; i < count; ++i) words[i] = remote::from_bytes(std::span(bytes).subspan(4 * i));
    return words;
  }

  std::optional<std::uint32_t> try_word(Address address) {
    const auto bytes = client_.try_read(address, 4);
    return bytes ? std::optional(remote::from_bytes(*bytes)) : std::nullopt;
  }

  std::uint32_t xpsr() { return client_.read_register("xpsr"); }
  bool is_armv6m() const { return target::is_armv6m(chip_.core); }

  const Bytes console_name_{':', 't', 't', 0};
  remote::Client& client_;
  const Variant& variant_;
  const target::Chip& chip_;
  std::optional<std::uint32_t> demcr_before_;
  bool halting_debug_ = false;
};

}  // namespace

std::unique_ptr<Core> make_cortex_m_core(remote::Client& client, const Variant& variant) {
  return std::make_unique<CortexMCore>(client, variant);
}

}  // namespace tickmark::measure::probe

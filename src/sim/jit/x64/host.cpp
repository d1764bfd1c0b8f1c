#include "sim/jit/host.hpp"

#if defined(__x86_64__)

#include <xmmintrin.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "sim/jit/context.hpp"
#include "sim/jit/x64/conventions.hpp"

namespace tickmark::sim::jit {
namespace x64 {
namespace {

constexpr std::size_t stub_space = 8 << 20, piece_space = 32 << 20, stub_size = 10;

// MXCSR's invalid, divide, overflow, underflow and inexact flags are FPSCR's, but for a gap at bit 1.
constexpr unsigned quiet_status = 0x1F80;
constexpr std::uint32_t as_fpscr(unsigned status) { return (status & 1) | (status >> 1 & 0x1E); }

class X64Host final : public Host {
 public:
  X64Host(Context& context, FirstTaken first_taken, void* owner)
      : context_(context), first_taken_(first_taken), owner_(owner) {
    enter_ = reinterpret_cast<Enter>(assemble([&](Assembler& a) { emit_enter(a); }));
    leave_standard_ = assemble([&](Assembler& a) {
      for_standard_slots([&](const x86::Gp& held, const x86::Mem& home) { a.mov(home, held); });
    });  // It falls through.
    routines_.leave = assemble([&](Assembler& a) { emit_leave(a); });
    for (Cache& cache : context.board.caches.all()) {
      routines_.fill.push_back(call_to_host(fill, &cache, 0));
      routines_.fill_keeping_floats.push_back(call_to_host(fill, &cache, float_registers));
    }
    const Code resolve = call_to_host(resolve_exit, this, float_registers);
    first_exit_ = assemble([&](Assembler& a) {
      a.call_to(resolve);
      a.jmp(x86::rax);
    });
  }

  Code stub_for(std::uint32_t exit) override { return write_stub(exit, first_exit_); }
  Code leaving_stub_for(std::uint32_t exit) override { return write_stub(exit, leave_standard_); }

  Emitted emit(Piece& piece) override {
    if (!piece.is_rare) next_ += -reinterpret_cast<std::uintptr_t>(next_) % 16;
    Code& next = piece.is_rare ? next_rare_ : next_;
    const Code entry = assemble([&](Assembler& a) { emit_piece(a, piece, context_, routines_); }, next);
    return {entry, next};
  }

  Code emit_table_jump(Place key, const Code* table) override {
    return assemble([&](Assembler& a) {
      if (key.kind == Place::floating) a.vmovd(x86::eax, floating(key.index));
      if (key.kind == Place::integer) a.mov(x86::eax, integer(key.index));
      if (key.kind == Place::memory) a.mov(x86::eax, at(key.index));
      a.and_(x86::eax, 2 * (table_size - 1));
      a.jmp(x86::qword_ptr(base, x86::rax, 2, context_.pool.distance_to(table) - base_bias));
    });
  }

  void redirect(Code end_of_jump, Code destination) override {
    const auto distance = static_cast<std::int32_t>(destination - end_of_jump);
    std::memcpy(end_of_jump - sizeof distance, &distance, sizeof distance);
  }

  bool is_full() const override {
    return stubs_end_ > space_.data() + stub_space / 2 || next_ > pieces_ + piece_space / 2 ||
           next_rare_ > rare_pieces_ + piece_space / 2;
  }

  Left run(Code entry, std::int64_t cycles) override {
    if (!context_.uses_floats) return enter_(entry, cycles);
    std::uint32_t& exceptions = context_.board.cpu.slots[ir::float_exceptions];
    if (as_fpscr(_mm_getcsr()) & ~exceptions) _mm_setcsr(quiet_status);
    const Left left = enter_(entry, cycles);
    exceptions |= as_fpscr(_mm_getcsr());
    return left;
  }

 private:
  using Enter = Left (*)(Code entry, std::int64_t budget);
  using Callback = Code (*)(void* object, std::uint32_t argument, Cache::Stamp now);
  static constexpr std::array callee_saved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
  static constexpr std::array caller_saved{x86::rcx, x86::rdx, x86::rsi, x86::rdi,
                                           x86::r8,  x86::r9,  x86::r10, x86::r11};

  Code write_stub(std::uint32_t exit, Code destination) {
    const Code stub = space_.data() + exit * stub_size;
    stub[0] = 0xB8;  // mov eax, exit
    std::memcpy(stub + 1, &exit, sizeof exit);
    stub[5] = 0xE9;  // jmp
    redirect(stub + stub_size, destination);
    stubs_end_ = std::max(stubs_end_, stub + stub_size);
    return stub;
  }

  template <class Emit>
  Code assemble(Emit emit) {
    return assemble(emit, next_);
  }

  template <class Emit>
  Code assemble(Emit emit, Code& next) {
    holder_.reset();
    holder_.init(asmjit::Environment::host());
    Assembler assembler(holder_, next);
    assembler.setErrorHandler(&refusal_);
    emit(assembler);
    std::memcpy(next, assembler.bufferData(), assembler.offset());
    return std::exchange(next, next + assembler.offset());
  }

  x86::Mem clock() const { return at(context_.pool.distance_to(context_.board.caches.clock()), 8); }

  template <class Visit>
  void for_standard_slots(Visit visit) const {
    for (ir::Slot slot = 0; slot < ir::slot_count; ++slot) {
      if (context_.standard[slot].is_register())
        visit(integer(context_.standard[slot].index), at(home_of(slot)));
    }
  }

  void emit_enter(Assembler& a) const {
    for (const x86::Gp& saved : callee_saved) a.push(saved);
    a.mov(x86::rax, x86::rdi);
    a.mov(budget, x86::rsi);
    a.mov(base, reinterpret_cast<std::uintptr_t>(&context_.board.registers) + base_bias);
    if (!context_.board.model->caches().empty()) a.vmovq(cache_clock, clock());
    for_standard_slots([&](const x86::Gp& held, const x86::Mem& home) { a.mov(held, home); });
    a.jmp(x86::rax);
  }

  void emit_leave(Assembler& a) const {
    if (!context_.board.model->caches().empty()) a.vmovq(clock(), cache_clock);
    a.mov(x86::edx, x86::eax);
    a.mov(x86::rax, budget);
    for (auto saved = callee_saved.rbegin(); saved != callee_saved.rend(); ++saved) a.pop(*saved);
    a.ret();
  }

  Code call_to_host(Callback callback, void* object, int kept_floats) {
    return assemble([&](Assembler& a) { emit_call_to_host(a, callback, object, kept_floats); });
  }

  // Pieces run with the stack one word off alignment, which the call to this routine makes up.
  void emit_call_to_host(Assembler& a, Callback callback, void* object, int kept_floats) {
    const bool has_caches = !context_.board.model->caches().empty();
    constexpr int float_space = 64;
    const auto float_slot = [](int index) { return x86::dword_ptr(x86::rsp, 4 * index); };
    for (const x86::Gp& saved : caller_saved) a.push(saved);
    a.sub(x86::rsp, float_space);
    for (int i = 0; i < kept_floats; ++i) a.vmovss(float_slot(i), floating(i));
    if (has_caches) {
      a.vpaddq(cache_clock, cache_clock, at(context_.pool.constant(1), 16));
      a.vmovq(clock(), cache_clock);
      a.vmovq(x86::rdx, cache_clock);
    }
    a.mov(x86::rdi, reinterpret_cast<std::uintptr_t>(object));
    a.mov(x86::esi, x86::eax);
    a.mov(x86::rax, reinterpret_cast<std::uintptr_t>(callback));
    a.call(x86::rax);
    if (has_caches) a.vmovq(cache_clock, clock());
    for (int i = 0; i < kept_floats; ++i) a.vmovss(floating(i), float_slot(i));
    a.add(x86::rsp, float_space);
    for (auto saved = caller_saved.rbegin(); saved != caller_saved.rend(); ++saved) a.pop(*saved);
    a.ret();
  }

  static Code fill(void* cache, std::uint32_t line, Cache::Stamp now) noexcept {
    static_cast<Cache*>(cache)->use(line, now);
    return nullptr;
  }

  static Code resolve_exit(void* self, std::uint32_t exit, Cache::Stamp) noexcept {
    const auto* host = static_cast<X64Host*>(self);
    const unsigned status = _mm_getcsr();
    const Code destination = host->first_taken_(host->owner_, exit);
    _mm_setcsr(status);
    return destination;
  }

  // An instruction that cannot be encoded is our mistake, and leaving it out would give a wrong count.
  struct Refusal : asmjit::ErrorHandler {
    void handleError(asmjit::Error, const char* message, asmjit::BaseEmitter*) override {
      throw std::logic_error(message);
    }
  };

  Context& context_;
  FirstTaken first_taken_;
  void* owner_;
  Arena space_{stub_space + 2 * piece_space, true};
  Code pieces_ = space_.data() + stub_space, rare_pieces_ = pieces_ + piece_space;
  Code stubs_end_ = space_.data(), next_ = pieces_, next_rare_ = rare_pieces_;
  asmjit::CodeHolder holder_;
  Refusal refusal_;
  Enter enter_;
  Routines routines_{};
  Code first_exit_, leave_standard_;
};

}  // namespace
}  // namespace x64

// Every x86-64 processor with these three has LZCNT too.
bool Host::is_supported() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

std::unique_ptr<Host> Host::make(Context& context, FirstTaken first_taken, void* owner) {
  return std::make_unique<x64::X64Host>(context, first_taken, owner);
}

}  // namespace tickmark::sim::jit

#else

bool tickmark::sim::jit::Host::is_supported() { return false; }

std::unique_ptr<tickmark::sim::jit::Host> tickmark::sim::jit::Host::make(Context&, FirstTaken, void*) {
  return nullptr;
}

#endif

#include "sim/jit/x64/emitter.hpp"

#include <bit>

namespace tickmark::sim::jit::x64 {

using namespace x86;

void emit_piece(Assembler& assembler, Piece& piece, Context& context, const Routines& routines) {
  Emitter(assembler, piece, context, routines).emit();
}

Emitter::Emitter(Assembler& assembler, Piece& piece, Context& context, const Routines& routines)
    : a_(assembler), piece_(piece), context_(context), routines_(routines) {}

void Emitter::emit() {
  if (piece_.when_due) {
    a_.test(budget, budget);
    a_.jump_if(Condition::kLE, piece_.when_due);
  }
  emit_key_check();
  const asmjit::Label loop = a_.newLabel();
  for (std::size_t position = 0;; ++position) {
    if (position == schedule_.loop_start && piece_.end == Piece::End::loop) {
      a_.align(asmjit::AlignMode::kCode, 16);
      a_.bind(loop);
      compared_ = {};
    }
    registers_.start(static_cast<int>(position));
    if (position == schedule_.operations.size()) break;
    emit_operation(schedule_.operations[position]);
  }
  emit_end(loop);
}

void Emitter::emit_key_check() {
  if (!piece_.other_keys) return;
  const bool is_float = piece_.key_place.kind == Place::floating;
  if (is_float) move(Allocator::scratch(Place::integer), piece_.key_place);
  a_.emit(Inst::kIdCmp, is_float ? Operand(eax) : operand(piece_.key_place),
          asmjit::Imm(static_cast<std::int32_t>(piece_.key)));
  a_.jump_if(Condition::kNE, piece_.other_keys);
}

void Emitter::emit_end(asmjit::Label loop) {
  registers_.finish(piece_.moves);
  const auto& [cycles, counts] = piece_.elapsed;
  if (counts.cpi) a_.add(at(offsetof(Registers, cpu.counts.cpi), 1), static_cast<std::int8_t>(counts.cpi));
  if (counts.lsu) a_.add(at(offsetof(Registers, cpu.counts.lsu), 1), static_cast<std::int8_t>(counts.lsu));
  if (counts.fold) a_.add(at(offsetof(Registers, cpu.counts.fold), 1), static_cast<std::int8_t>(counts.fold));
  if (cycles) a_.sub(budget, cycles);
  switch (piece_.end) {
    case Piece::End::next_piece: return;
    case Piece::End::link: return a_.jump_to(piece_.link);
    case Piece::End::leave: a_.mov(eax, piece_.leaving_exit); return a_.jump_to(routines_.leave);
    case Piece::End::loop:
      if (!piece_.before_loop.empty()) {
        a_.cmp(budget, piece_.longest);
        a_.jg(loop);
      }
      return a_.jump_to(a_.here() - a_.offset());
  }
}

void Emitter::emit_operation(const Operation& operation) {
  const Ref ref = operation.ref;
  const Node& node = graph_[ref];
  switch (node.kind) {
    case Kind::pure: return emit_pure(operation);
    case Kind::load: return emit_load(ref);
    case Kind::store: return emit_store(address_of(node, node.bytes, node.scale), node.b);
    case Kind::write_home: return emit_write_home(operation);
    case Kind::guard: return exit_if(negateCond(compare(prepare(operation.test))), node);
    case Kind::float_op: return emit_float(ref);
    case Kind::window: emit_window(node); break;
    case Kind::stack_floor: emit_stack_floor(node); break;
    case Kind::deadline:
      a_.cmp(budget, static_cast<std::int32_t>(node.imm));
      exit_if(Condition::kLE, node);
      break;
    case Kind::cached:
      a_.cmp(address_of(node, 8, 3), 0);
      exit_if(node.bytes ? Condition::kE : Condition::kNE, node);
      break;
    case Kind::stamp: emit_stamp(address_of(node, 8, 3)); break;
    case Kind::fill: emit_fill(node); break;
    case Kind::spend: a_.sub(budget, in_register(node.a).r64()); break;
    case Kind::count:
      a_.mov(rax, reinterpret_cast<std::uintptr_t>(piece_.counter));
      a_.inc(qword_ptr(rax));
      break;
    case Kind::log_call: emit_log_call(node); break;
    case Kind::input:
    case Kind::dropped: break;
  }
  compared_ = {};
}

void Emitter::exit_if(Condition condition, const Node& node) {
  Exit& exit = piece_.exits[node.exit];
  a_.jump_if(condition, exit.destination);
  exit.jumps.push_back(a_.here());
  registers_.freeze(exit);
}

Mem Emitter::address_of(const Node& node, unsigned bytes, unsigned scale) {
  const auto distance = static_cast<std::int32_t>(node.imm);
  if (node.a == no_ref) return at(distance, bytes);
  return ptr(base, in_register(node.a).r64(), scale, distance - base_bias, bytes);
}

void Emitter::emit_load(Ref ref) {
  const Node& node = graph_[ref];
  const Mem from = address_of(node, node.bytes, node.scale);
  if (node.bytes < 4) {
    a_.emit(node.op == ir::Op::constant ? Inst::kIdMovzx : Inst::kIdMovsx, define(ref), from);
  } else if (node.place.kind == Place::floating) {
    a_.vmovss(define_float(ref), from);
  } else {
    a_.mov(define(ref), from);
  }
}

void Emitter::emit_store(const Mem& to, Ref value) {
  if (const auto number = graph_.number(value)) {
    const unsigned unused = 32 - 8 * to.size();
    a_.mov(to, static_cast<std::int32_t>(*number << unused) >> unused);
  } else if (const Place place = registers_.where(value); place.kind == Place::floating && to.size() == 4) {
    a_.vmovss(to, floating(place.index));
  } else {
    const Gp from = without_allocating(value);
    a_.mov(to, to.size() == 1 ? Gp(from.r8()) : to.size() == 2 ? Gp(from.r16()) : Gp(from.r32()));
  }
}

void Emitter::emit_write_home(const Operation& operation) {
  const Node& node = graph_[operation.ref];
  const std::int32_t home = home_of(node.imm);
  if (operation.test.form != Test::Form::none) {
    const Condition condition = compare(prepare(operation.test));
    registers_.vacate(home, no_ref);
    a_.set(condition, at(home, 1));
    return;
  }
  registers_.vacate(home, node.a);
  if (!graph_.number(node.a) && registers_.where(node.a) == Place{Place::memory, home}) return;
  emit_store(at(home), node.a);
  registers_.note_copy(home, node.a);
}

Gp Emitter::without_allocating(Ref ref) {
  const Place place = registers_.where(ref);
  if (place.kind == Place::integer) return integer(place.index);
  move(Allocator::scratch(Place::integer), place);
  return eax;
}

// The arithmetic is 64 bits wide, so that a base below the window cannot wrap round into it.
void Emitter::emit_window(const Node& node) {
  Gp distance = without_allocating(node.a).r64();
  if (node.imm != 0) a_.lea(rax, ptr(std::exchange(distance, rax), -static_cast<std::int32_t>(node.imm)));
  if (node.bytes > 1 && std::has_single_bit(node.span + node.bytes)) {
    a_.test(distance, static_cast<std::int32_t>(~node.span));
    return exit_if(Condition::kNE, node);
  }
  const unsigned shift = std::countr_zero(node.bytes);
  if (shift) a_.rorx(rax, std::exchange(distance, rax), shift);
  a_.cmp(distance, node.span >> shift);
  exit_if(Condition::kA, node);
}

void Emitter::emit_stack_floor(const Node& node) {
  if (node.a == no_ref) {
    a_.mov(eax, node.imm);
  } else {
    a_.lea(eax, ptr(without_allocating(node.a).r64(), static_cast<std::int32_t>(node.imm)));
  }
  a_.cmp(eax, at(offsetof(Registers, stack_floor)));
  exit_if(Condition::kB, node);
}

void Emitter::emit_stamp(const Mem& stamp) {
  a_.vpaddq(cache_clock, cache_clock, pooled(1, 16));
  a_.vmovq(stamp, cache_clock);
}

// A short call from empty caches misses on every line, but always finds room.
void Emitter::emit_fill(const Node& node) {
  const asmjit::Label full = a_.newLabel(), done = a_.newLabel();
  if (const auto line = graph_.number(node.a); line && node.imm) {
    const Cache& cache = context_.board.caches.all()[node.bytes];
    const std::int32_t list = context_.pool.distance_to(cache.list_of(*line));
    a_.mov(eax, at(list));
    a_.cmp(eax, cache.shape.ways);
    a_.short_().jae(full);
    a_.inc(eax);
    a_.mov(at(list), eax);
    a_.mov(dword_ptr(base, rax, 2, list - base_bias), *line);
    emit_stamp(at(node.imm, 8));
    a_.short_().jmp(done);
  }
  a_.bind(full);
  copy(eax, operand(node.a));
  a_.call_to((registers_.holds_floats() ? routines_.fill_keeping_floats : routines_.fill)[node.bytes]);
  a_.bind(done);
}

void Emitter::emit_log_call(const Node& node) {
  const Mem log = at(offsetof(Registers, call_log), 8);
  a_.mov(rax, log);
  a_.mov(qword_ptr(rax), node.imm);
  a_.mov(qword_ptr(rax, 8), budget);
  a_.add(rax, 16);
  a_.mov(log, rax);
}

// Flags go home as single bytes, and a wider read of a fresh byte would stall the host.
bool Emitter::is_flag_home(Place place) const {
  return place.kind == Place::memory && place.index < home_of(ir::slot_count) &&
         (context_.flags & ir::only(place.index / 4));
}

Emitter::Operand Emitter::operand(Place place) const {
  if (place.kind == Place::memory) return at(place.index);
  return place.kind == Place::integer ? Operand(integer(place.index)) : Operand(floating(place.index));
}

Emitter::Operand Emitter::operand(Ref ref) {
  if (const auto number = graph_.number(ref)) return asmjit::Imm(static_cast<std::int32_t>(*number));
  return is_flag_home(registers_.where(ref)) ? in_register(ref) : register_or_memory(ref);
}

void Emitter::copy(const Gp& to, const Operand& from) {
  if (from != to) a_.emit(Inst::kIdMov, to, from);
}

void Emitter::move(Place to, Place from) {
  if (to.kind == Place::memory && from.kind == Place::memory) {
    move(Allocator::scratch(Place::integer), from);
    from = Allocator::scratch(Place::integer);
  }
  if (to.kind == Place::integer && is_flag_home(from)) {
    a_.movzx(integer(to.index), at(from.index, 1));
    return;
  }
  const int floats = (to.kind == Place::floating) + (from.kind == Place::floating);
  a_.emit(floats == 2   ? Inst::kIdVmovaps
          : floats == 1 ? Inst::kIdVmovd
                        : Inst::kIdMov,
          operand(to), operand(from));
}

void Emitter::move(Place to, std::uint32_t number) {
  if (to.kind == Place::floating) {
    a_.vmovss(floating(to.index), pooled(number));
  } else {
    a_.mov(integer(to.index), number);
  }
}

}  // namespace tickmark::sim::jit::x64

#pragma once

#include <memory>

#include "sim/jit/piece.hpp"

// All that the JIT needs from the machine that it runs on.
namespace tickmark::sim::jit {

constexpr int integer_registers = 12, float_registers = 14;

struct Context;

class Host {
 public:
  // Called from generated code the first time an exit is taken. Returns where to go on.
  using FirstTaken = Code (*)(void* owner, std::uint32_t exit);

  struct Emitted {
    Code entry;
    Code end;  // Of the final jump.
  };
  struct Left {
    std::int64_t budget;
    std::uint32_t exit;
  };

  // False if only the interpreter can run here.
  static bool is_supported();
  static std::unique_ptr<Host> make(Context& context, FirstTaken first_taken, void* owner);

  virtual ~Host() = default;

  // Where an exit goes until it is first taken.
  virtual Code stub_for(std::uint32_t exit) = 0;
  // The same stub, made to return to the host from the standard convention.
  virtual Code leaving_stub_for(std::uint32_t exit) = 0;

  // Also fills in the values and jumps of the piece's exits.
  virtual Emitted emit(Piece& piece) = 0;

  static constexpr unsigned table_size = 128;
  static constexpr unsigned table_index(std::uint32_t key) { return key / 2 % table_size; }
  virtual Code emit_table_jump(Place key, const Code* table) = 0;

  virtual void redirect(Code end_of_jump, Code destination) = 0;
  virtual bool is_full() const = 0;

  // Enters by the standard convention, with `budget` cycles left before the deadline.
  virtual Left run(Code entry, std::int64_t budget) = 0;
};

}  // namespace tickmark::sim::jit

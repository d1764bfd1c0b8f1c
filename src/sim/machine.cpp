#include "sim/machine.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "sim/core.hpp"

namespace tickmark::sim {
namespace {

class Stub : public Stateful<Device, bool> {
 public:
  explicit Stub(std::uint32_t value, Address begin) : value_(value), begin_(begin) {}
  std::uint32_t read(Address address, unsigned, Cycles) override {
    return value_ >> 8 * ((address - begin_) % 4);
  }
  void write(Address, unsigned, std::uint32_t, Cycles) override {}

 private:
  std::uint32_t value_;
  Address begin_;
};

// Calls `visit(offset, done, size)` for each stretch, but only if every byte is in a memory.
template <class Visit>
[[gnu::noinline]] bool for_stretches(const Memory& memory, Address address, std::size_t size, Visit visit) {
  if (address + size > std::uint64_t{1} << 32) return false;
  for (const bool checked : {false, true}) {
    for (std::size_t done = 0; done < size;) {
      const Address at = address + done;
      const Region* region = memory.region_at(at);
      if (!region) return false;
      const std::size_t stretch = std::min<std::size_t>(size - done, region->range.end() - at);
      if (checked) visit(region->offset_of(at), done, stretch);
      done += stretch;
    }
  }
  return true;
}

}  // namespace

Machine::Machine(const target::Chip& chip, Options options)
    : core_(std::make_unique<Core>(chip, std::move(options))), cpu_(&core_->board.cpu) {
  core_->board.system =
      target::is_msp430(chip.core) ? make_msp430_system(*this) : make_cortex_m_system(*this);
}

Machine::~Machine() = default;

const target::Chip& Machine::chip() const { return core_->board.chip; }
const Options& Machine::options() const { return core_->board.options; }
const timing::Model& Machine::model() const { return *core_->board.model; }

System& Machine::system() {
  core_->board.need_attention();
  return *core_->board.system;
}

bool Machine::poke(Address address, std::span<const std::uint8_t> bytes) {
  Memory& memory = core_->board.memory;
  return for_stretches(memory, address, bytes.size(), [&](Offset offset, std::size_t done, std::size_t size) {
    memory.load(offset, bytes.subspan(done, size));
  });
}

bool Machine::peek(Address address, std::span<std::uint8_t> bytes) const {
  const Memory& memory = core_->board.memory;
  if (const Region* region = memory.region_at(address);
      region && region->range.contains(address, bytes.size())) {
    std::copy_n(memory.bytes() + region->offset_of(address), bytes.size(), bytes.data());
    return true;
  }
  return for_stretches(memory, address, bytes.size(), [&](Offset offset, std::size_t done, std::size_t size) {
    std::copy_n(memory.bytes() + offset, size, bytes.data() + done);
  });
}

std::uint32_t Machine::read(Address address, unsigned bytes) {
  return core_->board.read(address, bytes, [&] { return cpu_->now; });
}

void Machine::write(Address address, unsigned bytes, std::uint32_t value) {
  core_->board.write(address, bytes, value, [&] { return cpu_->now; });
}

// An exception's frame moves in one piece where it can, because a timer does this all the time.
void Machine::write_words(Address address, std::span<const std::uint32_t> words) {
  Memory& memory = core_->board.memory;
  const Region* region = memory.region_at(address);
  if (region && region->writable && region->range.contains(address, words.size_bytes()))
    return memory.write(region->offset_of(address),
                        {reinterpret_cast<const std::uint8_t*>(words.data()), words.size_bytes()});
  for (unsigned i = 0; i < words.size(); ++i) write(address + 4 * i, 4, words[i]);
}

void Machine::stub(AddressRange range, std::uint32_t value) {
  for (const auto& memory : chip().memories) {
    if (!memory.range.overlaps(range)) continue;
    throw InputError("the stub at {:#x} lies in {}; --stub stands in for peripheral registers only",
                     range.begin, memory.name);
  }
  attach(range, std::make_unique<Stub>(value, range.begin));
}

Device& Machine::attach(AddressRange range, std::unique_ptr<Device> device) {
  return *core_->board.devices.emplace_back(Board::Attached{range, std::move(device)}).device;
}

void Machine::reset() {
  try {
    system().reset();
  } catch (const Fault& fault) {
    throw InputError("{} has no memory at {:#x} for its reset vector; correct its chip file", chip().name,
                     fault.address);
  }
  apply_settings();
}

void Machine::apply_settings() { core_->apply_next_settings(); }

void Machine::jump_to(Address pc) {
  auto& settled = core_->last_settled;
  if (!settled || settled->first != pc) settled = {pc, model().settled(pc)};
  cpu_->pc = pc;
  cpu_->mode = 0;
  cpu_->pipeline = settled->second;
}

Stop Machine::run(Cycles limit) { return core_->run(limit); }
Stop Machine::step() { return core_->step(); }

void Machine::set_breakpoint(Address address, bool armed) {
  if (core_->board.sites.set_breakpoint(address, armed)) core_->forget_translations();
}

void Machine::save() {
  Board& board = core_->board;
  // Settle the system first, or every restored run would have to.
  if (cpu_->now >= board.deadline) run(0);
  board.memory.save();
  core_->snapshot = {*cpu_,
                     board.deadline,
                     {chip().settings, board.counts_events, board.traps_unaligned,
                      core_->suspended_floor.has_value(), core_->cycles_asleep},
                     {board.system->save()}};
  for (const auto& attached : board.devices) core_->snapshot.parts.push_back(attached.device->save());
  board.parts_touched = false;
}

void Machine::restore() {
  Board& board = core_->board;
  if (board.parts_touched) restore_parts();
  if (core_->jit) core_->jit->note_restore(cpu_->now - core_->snapshot.cpu.now);
  board.memory.restore();
  *cpu_ = core_->snapshot.cpu;
}

void Machine::restore_parts() {
  Board& board = core_->board;
  const auto& [cpu, deadline, modes, parts] = core_->snapshot;
  core_->next_settings.reset();
  core_->apply(modes.settings);
  count_events(modes.counts_events);
  trap_unaligned(modes.traps_unaligned);
  suspend_stack_watch(modes.stack_watch_suspended);
  core_->cycles_asleep = modes.cycles_asleep;
  board.system->restore(parts.at(0));
  for (std::size_t i = 1; i < parts.size(); ++i) board.devices[i - 1].device->restore(parts[i]);
  board.deadline = deadline;
  board.parts_touched = false;
}

void Machine::empty_caches() { core_->board.caches.empty(); }

std::size_t Machine::run_batch(const Batch& batch) {
  const Cycles start = core_->snapshot.cpu.now;
  for (std::size_t done = 0; done < batch.cycles.size(); ++done) {
    restore();
    if (batch.starts_cold(done)) empty_caches();
    batch.set_slots(done, cpu_->slots);
    done = core_->run_ahead(batch, done);
    if (run(start + batch.limit).kind != Stop::Kind::breakpoint) return done;
    batch.cycles[done] = cpu_->now - start;
  }
  return batch.cycles.size();
}

void Machine::watch_stack(Address limit) {
  Board& board = core_->board;
  board.stack_limit = limit;
  (core_->suspended_floor ? *core_->suspended_floor : board.registers.stack_floor) =
      cpu_->slots[board.stack_pointer];
}

Address Machine::lowest_stack_pointer() const {
  return core_->suspended_floor.value_or(core_->board.registers.stack_floor);
}

void Machine::suspend_stack_watch(bool suspended) {
  Address& floor = core_->board.registers.stack_floor;
  if (suspended == core_->suspended_floor.has_value()) return;
  if (suspended) {
    core_->suspended_floor = std::exchange(floor, 0);
  } else {
    floor = *std::exchange(core_->suspended_floor, std::nullopt);
  }
}

Cycles Machine::cycles_in_generated_code() const { return core_->jit ? core_->jit->cycles_generated() : 0; }

void Machine::observe(Observer* observer) { core_->board.observer = observer; }

void Machine::start_profile(std::vector<AddressRange> functions) {
  core_->forget_translations();
  core_->board.profiler.emplace(cpu_->pc, cpu_->now, std::move(functions));
}

Profile Machine::finish_profile() {
  core_->forget_translations();
  Profile profile = core_->board.profiler.value().finish(cpu_->now);
  core_->board.profiler.reset();
  return profile;
}

void Machine::charge(timing::Event event, Address resume) { core_->charge(event, resume); }

void Machine::stop(Stop stop) { core_->board.stop = stop; }

void Machine::configure(const target::Settings& settings) {
  core_->next_settings = settings;
  core_->board.need_attention();
}

void Machine::count_events(bool enabled) {
  core_->board.translations_stale |= std::exchange(core_->board.counts_events, enabled) != enabled;
}

void Machine::trap_unaligned(bool enabled) {
  core_->board.translations_stale |= std::exchange(core_->board.traps_unaligned, enabled) != enabled;
}

std::uint64_t Machine::exceptions_taken() const { return core_->exceptions_taken; }

Cycles Machine::cycles_asleep() const { return core_->cycles_asleep; }

}  // namespace tickmark::sim

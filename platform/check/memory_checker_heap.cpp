// Calls of the allocator, and of the functions that copy and fill.
#include "check/memory_checker.hpp"

namespace weir::check {

void MemoryChecker::enter(Thread& thread, const Thread::Call& call) {
  if (call.function == Function::portals_put) return calls_portals(thread, call);
  if (call.function == Function::main) {
    if (thread.main_returns_to == 0) thread.main_returns_to = call.return_address;
    return;
  }
  const bool is_inner = !thread.calls.empty();
  if (is_inner && (call.function != Function::sbrk || thread.calls.back().function == Function::sbrk)) return;
  const auto [first, second, third] = call.arguments;
  if (call.function == Function::copy) check_range(thread, call.pc, second, third, "read");
  if (call.function == Function::copy || call.function == Function::fill)
    check_range(thread, call.pc, first, third, "wrote");
  if ((call.function == Function::free || call.function == Function::realloc) && first != 0) {
    if (Heap::Block* block = block_to_free(thread, call))
      call.function == Function::free ? free(thread, call, *block) : void(moving_[&thread] = *block);
  }
  thread.calls.push_back(call);
}

void MemoryChecker::finish(Thread& thread, const Thread::Call& call, std::uint64_t result) {
  const auto [first, second, third] = call.arguments;
  Heap& heap = thread.space->heap;
  switch (call.function) {
    case Function::malloc:
      return allocate(thread, call, result, first, Shadow::kUnwritten);
    case Function::calloc:
      return allocate(thread, call, result, first * second, 0);
    case Function::memalign:
      return allocate(thread, call, result, second, Shadow::kUnwritten);
    case Function::realloc:
      return finish_realloc(thread, call, result);
    case Function::usable_size:
      // The program may now use all of it.
      if (Heap::Block* block = heap.at(first + thread.space->memory.to_offset); block != nullptr && !block->freed)
        heap.resize(*block, std::max(result, block->bytes));
      return;
    case Function::sbrk:
      return move_break(thread, result, first);
    case Function::copy:
    case Function::fill:
      return finish_copy(thread, call);
    default:
      return;
  }
}

// ---- Blocks

void MemoryChecker::allocate(Thread& thread, const Thread::Call& call, std::uint64_t address, std::uint64_t bytes,
                             Shadow::Flags flags) {
  if (!thread.space->memory.contains(address)) return;
  const std::uint64_t offset = address + thread.space->memory.to_offset;
  // A block that is on the move has left its old place if another is put there.
  std::erase_if(moving_, [&](const auto& mover) {
    const Heap::Block& old = mover.second;
    if (offset > old.end() || old.offset > offset + bytes) return false;
    thread.space->heap.free(*thread.space->heap.at(old.offset), old.allocated);
    return true;
  });
  races_.forget(offset, bytes);
  thread.space->heap.add(offset, bytes, flags, deed_of(thread, call.pc));
}

Heap::Block* MemoryChecker::block_to_free(Thread& thread, const Thread::Call& call) {
  Heap::Block* block = thread.space->heap.at(call.arguments[0] + thread.space->memory.to_offset);
  if (block != nullptr && !block->freed) return block;
  report_bad_free(thread, call, block);
  return nullptr;
}

void MemoryChecker::free(Thread& thread, const Thread::Call& call, Heap::Block& block) {
  const Deed deed = deed_of(thread, call.pc);
  const std::optional<Races::Conflict> conflict = races_.retire(thread.clock, block.offset, block.bytes);
  if (conflict && !is_opaque(deed.site)) report_race(thread, deed.site, "freed", *conflict);
  thread.space->heap.free(block, deed);
}

void MemoryChecker::finish_realloc(Thread& thread, const Thread::Call& call, std::uint64_t result) {
  const std::uint64_t address = call.arguments[0];
  const std::uint64_t bytes = call.arguments[1];
  if (moving_.erase(&thread) == 0) return allocate(thread, call, result, bytes, address == 0 ? Shadow::kUnwritten : 0);
  const std::uint64_t to_offset = thread.space->memory.to_offset;
  Heap::Block& old = *thread.space->heap.at(address + to_offset);
  if (result == address) {
    if (bytes > old.bytes) races_.forget(old.end(), bytes - old.bytes);
    return thread.space->heap.resize(old, bytes);
  }
  if (result == 0 && bytes != 0) return;
  const std::uint64_t kept = std::min(old.bytes, bytes);
  const std::vector<Shadow::Run> unwritten = shadow_.unwritten_runs(old.offset, kept);
  free(thread, call, old);
  if (result == 0) return;
  allocate(thread, call, result, bytes, Shadow::kUnwritten);
  shadow_.fill(result + to_offset, kept, 0);
  for (const Shadow::Run run : unwritten) shadow_.fill(result + to_offset + run.first, run.bytes, Shadow::kUnwritten);
}

void MemoryChecker::move_break(Thread& thread, std::uint64_t old_break, std::uint64_t bytes) {
  constexpr std::uint64_t kBeyond = 1024;
  const AddressSpace& space = *thread.space;
  const std::uint64_t end = old_break + bytes;
  if (!space.memory.contains(old_break) || end <= old_break || !space.memory.contains(end - 1)) return;
  const bool is_allocators = !thread.calls.empty();
  shadow_.fill(old_break + space.memory.to_offset, bytes, is_allocators ? Shadow::kGap : 0);
  if (is_allocators && end + kBeyond <= space.heap_limit)
    shadow_.fill(end + space.memory.to_offset, kBeyond, Shadow::kGap);
}

// ---- Copies

void MemoryChecker::check_range(Thread& thread, std::uint64_t pc, std::uint64_t address, std::uint64_t bytes,
                                const char* verb) {
  const Window& memory = thread.space->memory;
  if (!memory.contains(address)) return;
  if (const std::optional<std::uint64_t> found = shadow_.find(address + memory.to_offset, bytes, Shadow::kForbidden))
    report_forbidden(thread, pc, *found, describe_access(verb, bytes));
}

// At the return, since a copy from a stream comes after whatever the data that it has waited for does.
void MemoryChecker::finish_copy(Thread& thread, const Thread::Call& call) {
  const auto [to, from, bytes] = call.arguments;
  const auto note = [&, bytes = bytes](std::uint64_t offset, Races::Use use) {
    if (thread.space->is_shared(offset)) note_range(thread, site_of(thread, call.pc), offset, bytes, use);
  };
  std::vector<Shadow::Run> unwritten;
  if (const Window* source = call.function == Function::copy ? thread.window_at(from) : nullptr) {
    const std::uint64_t offset = from + source->to_offset;
    if (shadow_.find(offset, bytes, Shadow::kUnwritten | Shadow::kFromDevice)) {
      unwritten = shadow_.unwritten_runs(offset, bytes);
      if (const auto fresh = shadow_.find(offset, bytes, Shadow::kFromDevice)) read_from_device(thread, *fresh);
    }
    note(offset, Races::read);
  }
  const Window* target = thread.window_at(to);
  if (target == nullptr) return;
  const std::uint64_t offset = to + target->to_offset;
  shadow_.change(offset, bytes, Shadow::kUnwritten | Shadow::kFromDevice, 0);
  for (const Shadow::Run run : unwritten) shadow_.change(offset + run.first, run.bytes, 0, Shadow::kUnwritten);
  note(offset, Races::write);
}

// ---- Leaks

void MemoryChecker::bury_frames(const Thread& thread, std::uint64_t stack_pointer) {
  stack_pointer = thread.top_after_main.value_or(stack_pointer);
  if (!thread.space->memory.contains(stack_pointer)) return;
  const std::uint64_t top = stack_pointer + thread.space->memory.to_offset;
  std::uint64_t bottom = top;
  while ((shadow_.at(bottom - 1) & Shadow::kStack) != 0) --bottom;
  shadow_.fill(bottom, top - bottom, Shadow::kStack | Shadow::kUnwritten);
}

std::vector<std::uint64_t> MemoryChecker::registers_of(std::size_t core, const Thread* exiting) const {
  if (exiting != nullptr && exiting->has_left_main) return {};
  constexpr std::uint32_t kKeptByCalls = 0x0ffc'0318;  // gp, tp and s0 to s11
  std::vector<std::uint64_t> values;
  for (unsigned index = 0; index < iss::kFirstFloatRegister; ++index) {
    if (exiting == nullptr || (kKeptByCalls >> index & 1) != 0) values.push_back(cpu(core).reg(index));
  }
  return values;
}

void MemoryChecker::look_for_leaks(const AddressSpace& space, std::uint64_t first_offset,
                                   std::vector<std::uint64_t> pointers) {
  const Window& memory = space.memory;
  const auto peek = [this](std::uint64_t offset, std::uint64_t bytes) { return ram().peek(offset, bytes); };
  std::vector<const Heap::Block*> lost =
      space.heap.leaks({first_offset, memory.offset() + memory.bytes, memory.to_offset, peek, std::move(pointers)});
  std::erase_if(lost, [this](const Heap::Block* block) { return may_be_left(*block); });
  if (!lost.empty()) report_leaks(lost);
}

}  // namespace weir::check

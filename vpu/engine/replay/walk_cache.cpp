#include "vpu/engine/replay/walk_cache.hpp"

#include <algorithm>
#include <utility>

namespace vpusim::vpu {
namespace {

constexpr size_t kMostWalkBytes = 48 << 20, kMostKeys = 4096, kMostVariants = 8;
/// A loop whose states have hardly come again after this many entries is not worth its look-ups.
constexpr uint64_t kFairTrial = 512;
/// In packets. A shorter walk does not repay its look-up.
constexpr uint64_t kShortestWalk = 40;
/// Rehearsing takes several times as long as running, so it is kept to this many packets and a share of those
/// that have been replayed.
constexpr uint64_t kFreeRehearsal = 500'000, kReplayedPerRehearsed = 2;

}  // namespace

void WalkCache::activate() {
  const LoweredProgram& program = *program_;
  std::set<isa::PacketIndex> heads;
  std::vector<bool> isInNest(program.size());
  for (isa::PacketIndex head = 0; head < program.size(); ++head) {
    if (!program[head].loopEnd || isInNest[head]) continue;
    const auto [place, isNew] = loops_.try_emplace(head);
    Loop& loop = place->second;
    if (isNew) loop.nest = analyseNest(program, head);
    if (!loop.nest) continue;
    if (isNew) loop.keyRegisters = namesIn(loop.nest->key);
    heads.insert(head);
    for (const isa::PacketIndex member : loop.nest->members) isInNest[member] = true;
  }
  graph_.interceptLoops(Interceptor::Replay, std::move(heads));
}

WalkCache::Found WalkCache::find(TimedRun& run, const isa::Datapath& datapath) {
  Loop& loop = loops_.at(run.first);
  if (loop.entries.size() >= kMostKeys) {
    std::erase_if(loop.entries, [](const auto& each) { return !each.second.walk; });
    if (loop.repeats < loop.sightings / 2) {
      giveUp(loop);
      return {};
    }
    if (loop.entries.size() >= kMostKeys / 2) forgetWalks(loop);
  }
  if (loop.sightings == 0) loop.packetsBefore = packetsRunOf(loop);
  const bool isTooLong = loop.sightings == 1 && packetsRunOf(loop) > loop.packetsBefore + kLongestWalk;
  if (isTooLong || (loop.sightings >= kFairTrial && loop.repeats < loop.sightings / 8)) {
    giveUp(loop);
    return {};
  }
  Entry* entry = &loop.entries[keyOf(loop, run, datapath)];
  if (entry->walk && !entry->walk->holdsFor(datapath.vmem)) bytes_ -= std::exchange(*entry, {}).walk->bytes();
  ++loop.sightings;
  const bool isRepeat = entry->sightings++ > 0;
  loop.repeats += isRepeat ? 1 : 0;

  if (!entry->walk && isWorthRehearsing(loop, *entry)) entry = rehearse(loop, run, datapath);
  if (entry == nullptr || loop.variants.empty()) return {};
  // A state that has no walk yet will most likely want the first variant.
  const ReplayFunction function =
      functionOf(loop, loop.variants[entry->variant], isRepeat ? loop.usualOperations : 0);
  if (!entry->walk || function == nullptr) return {};
  loop.packetsReplayed += entry->walk->packets;
  Found found{entry->walk, function};
  for (size_t index = 0; index < rings_.size(); ++index) {
    const Ring& ring = rings_[index];
    const uint32_t turn = ring.distance(found.walk->rings[index].origin, ring.origin);
    for (size_t agen = 0; agen < found.turns.size(); ++agen) {
      if (ring.hasAgen(agen)) found.turns[agen] = turn;
    }
  }
  return found;
}

const std::string& WalkCache::keyOf(const Loop& loop, const TimedRun& entry, const isa::Datapath& datapath) {
  const auto append = [&](const void* data, size_t bytes) {
    key_.append(static_cast<const char*>(data), bytes);
  };
  const isa::LoopStack& loops = datapath.cpu.loops;
  const std::array<uint64_t, 3> start{reinterpret_cast<uintptr_t>(&entry), static_cast<uint64_t>(loops.depth),
                                      closesHardwareLoop(*program_, *loop.nest) ? loops.passesLeft : 0};
  key_.clear();
  append(start.data(), sizeof start);
  rings_.clear();
  for (const RegisterName name : loop.keyRegisters) {
    const void* const value = datapath.cpu.registers.at(name.file, name.number);
    if (loop.turnsRings && loop.nest->plainReaders[name.flat()]) {
      const isa::Agen placed = placeInRing(*static_cast<const isa::Agen*>(value), name.number, datapath.vmem);
      append(&placed, sizeof placed);
    } else {
      append(value, isa::Registers::bytesOfOne(name.file));
    }
  }
  for (const VmemRange range : loop.keyRanges) append(&datapath.vmem[range.start], range.end - range.start);
  return key_;
}

isa::Agen WalkCache::placeInRing(isa::Agen agen, int number, const isa::Vmem& vmem) {
  const Ring own{static_cast<uint32_t>(agen.cb_start), static_cast<uint32_t>(agen.cb_size),
                 agen.wrapped(agen.a)};
  // However it turns, no load may then leave VMEM.
  if (own.size < kVmemLineBytes || own.size > vmem.superbankBytes ||
      !vmem.holds(own.start, own.size + kVmemLineBytes))
    return agen;
  auto ring = std::ranges::find_if(
      rings_, [&](const Ring& each) { return each.start == own.start && each.size == own.size; });
  if (ring == rings_.end()) ring = rings_.insert(ring, own);
  ring->agens |= 1U << number;
  agen.a = ring->distance(ring->origin, own.origin);
  return agen;
}

uint64_t WalkCache::packetsRunOf(const Loop& loop) const {
  uint64_t packets = 0;
  for (const auto& [start, passes] : graph_.passesByStart()) {
    if (loop.nest->contains(start)) packets += passes * ((*program_)[start].runEnd - start + 1);
  }
  return packets;
}

bool WalkCache::isWorthRehearsing(const Loop& loop, const Entry& entry) const {
  if (bytes_ >= kMostWalkBytes) return false;
  if (compiler_->patience().isEager()) return true;
  if (entry.sightings < 2) return false;
  // The first walk says what to compile.
  if (loop.variants.empty()) return true;
  return loop.variants.front().function != nullptr &&
         loop.packetsRehearsed <= kFreeRehearsal + loop.packetsReplayed / kReplayedPerRehearsed;
}

WalkCache::Entry* WalkCache::rehearse(Loop& loop, TimedRun& run, const isa::Datapath& datapath) {
  if (!stage_) stage_ = makeOnZeroPages<Stage>();
  if (!loop.script) loop.script = std::make_unique<Script>(*program_, *loop.nest, *stage_);
  std::optional<Walk> walk = loop.script->rehearse(datapath, run, graph_, rings_);
  if (!walk && !rings_.empty()) {
    loop.turnsRings = false;
    forgetWalks(loop);
    return nullptr;
  }
  const bool isShort = walk && (walk->checkpoints.size() < 2 ||
                                (walk->packets < kShortestWalk && !compiler_->patience().isEager()));
  if (!walk || (isShort && ++loop.shortWalks > 2 * loop.walks + 2)) giveUp(loop);
  if (!walk || isShort) return nullptr;

  auto variant = std::ranges::find(loop.variants, walk->constants, &Variant::constants);
  if (variant == loop.variants.end()) {
    if (loop.variants.size() == kMostVariants) {
      giveUp(loop);
      return nullptr;
    }
    variant = loop.variants.insert(
        variant,
        {walk->constants, compiler_->recall({CodeForm::Replay, program_, {}, loop.nest, walk->constants})});
  }
  if (loop.walks++ == 0) loop.keyRanges = walk->inputs;
  loop.packetsRehearsed += walk->packets;
  loop.usualOperations = walk->operations;
  bytes_ += walk->bytes();
  Entry& entry = loop.entries[keyOf(loop, run, datapath)];
  // A copy has no spare capacity.
  entry = {1, std::make_shared<const Walk>(*walk), static_cast<size_t>(variant - loop.variants.begin())};
  return &entry;
}

ReplayFunction WalkCache::functionOf(const Loop& loop, Variant& variant, uint64_t operations) {
  if (variant.function != nullptr) return variant.function;
  const NativeCompiler::Patience patience = compiler_->patience();
  const auto poll = [&] {
    if (variant.pending.valid() && (patience.isEager() || isReady(variant.pending)))
      variant.function = std::exchange(variant.pending, {}).get().replay();
  };
  poll();
  variant.wanted += operations;
  if (variant.function == nullptr && !variant.pending.valid() && variant.wanted >= patience.beforeCompile &&
      !std::exchange(variant.hasCompiled, true)) {
    variant.pending = compiler_->compile({CodeForm::Replay, program_, {}, loop.nest, variant.constants});
    poll();
  }
  return variant.function;
}

void WalkCache::forgetWalks(Loop& loop) {
  for (const auto& [key, entry] : loop.entries) bytes_ -= entry.walk ? entry.walk->bytes() : 0;
  loop.entries.clear();
}

void WalkCache::forgetWalks() {
  for (auto& [head, loop] : loops_) forgetWalks(loop);
}

void WalkCache::giveUp(Loop& loop) {
  forgetWalks(loop);
  loop = {};
  activate();
}

}  // namespace vpusim::vpu

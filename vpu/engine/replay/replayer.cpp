#include "vpu/engine/replay/replayer.hpp"

#include <algorithm>
#include <span>

namespace vpusim::vpu {
namespace {

template <class T>
std::span<const T> partOf(const std::vector<T>& list, size_t first, size_t end) {
  return std::span(list).subspan(first, end - first);
}

}  // namespace

void Replayer::attach(WalkCache::Found found) {
  walk_ = std::move(found.walk);
  function_ = found.function;
  turns_ = found.turns;
  unchargedOrigin_ = timeline_.now() - timeline_.state.charged;
  next_ = 0;
  reviewedAt_.reset();
}

bool Replayer::review() {
  if (reviewedAt_ == timeline_.synchronizations()) return true;
  reviewedAt_ = timeline_.synchronizations();
  isRacing_ = work_.surroundings.dmaMayTouch(
      [this](const Rows& rows, bool writes) { return walk_->racesWith(rows, writes, turns_); });
  overwritesUnread_ = isRacing_ && std::ranges::any_of(work_.surroundings.unread(), [this](VmemRange unread) {
                        return walk_->stored.meets(unread);
                      });
  return walk_->holdsFor(work_.datapath.vmem);
}

bool Replayer::advance() {
  const std::vector<Walk::Checkpoint>& checkpoints = walk_->checkpoints;
  const Cursor& cursor = timeline_.cursor;
  timeline_.reach(timeline_.nextIssue());
  // Each packet takes a cycle, so the clock alone tells how far the core has come.
  const uint64_t elapsed = (cursor.now - origin()).count();
  while (next_ < checkpoints.size() && checkpoints[next_].cycle < elapsed) ++next_;
  if (next_ + 1 >= checkpoints.size() || !review()) {
    detach();
    return false;
  }
  if (checkpoints[next_].cycle != elapsed) return false;

  const size_t first = next_++;
  const Cycles until = isRacing_ ? cursor.until : timeline_.farHorizon();
  if (overwritesUnread_ || cursor.run != checkpoints[first].run || nextCheckpoint() > until ||
      !std::ranges::all_of(walk_->code,
                           [this](Walk::Stretch each) { return fetch_.isFree(each.first, each.last); }))
    return false;
  const auto tooLate =
      std::ranges::upper_bound(checkpoints, (until - origin()).count(), {},
                               [](const Walk::Checkpoint& each) { return uint64_t{each.cycle}; });
  return replay(first, static_cast<size_t>(tooLate - checkpoints.begin()) - 1);
}

bool Replayer::replay(size_t first, size_t last) {
  isa::Datapath& datapath = work_.datapath;
  const Walk::Checkpoint &from = walk_->checkpoints[first], &to = walk_->checkpoints[last];
  const uint32_t* const tape = walk_->tape.data();
  if (!function_(tape + from.tape, &datapath.cpu.registers, &datapath, sites_, tape + to.tape, turns_.data(),
                 from.run->first))
    return false;
  work_.portLog.addReplay(walk_, first, last, origin());
  count(from, to);
  restoreControl(to);
  timeline_.cursor.run = to.run;
  timeline_.cursor.now = origin() + Cycles(to.cycle);
  next_ = last;
  return true;
}

void Replayer::count(const Walk::Checkpoint& from, const Walk::Checkpoint& to) {
  isa::Datapath& datapath = work_.datapath;
  datapath.maskedLanes += to.maskedLanes - from.maskedLanes;
  for (size_t port = 0; port < to.accesses.size(); ++port) {
    for (size_t superbank = 0; superbank < kMaxSuperbanks; ++superbank)
      datapath.ports.accesses[port][superbank] +=
          to.accesses[port][superbank] - from.accesses[port][superbank];
  }
  for (const Walk::EdgeCount& each : partOf(walk_->edges, from.edges, to.edges))
    each.from->find(each.key)->count += each.count;
  for (const Walk::Conflict& each : partOf(walk_->conflicts, from.conflicts, to.conflicts))
    monitor_.chargeConflict(each.packet, Cycles(each.cycles), turned(each.rival), turned(each.address));
  for (const Walk::FirstAccess& each : partOf(walk_->firstAccesses, from.firstAccesses, to.firstAccesses))
    monitor_.noteAddress(each.packet, each.position, turned(each.address));
}

void Replayer::restoreControl(const Walk::Checkpoint& at) {
  isa::CpuState& cpu = work_.datapath.cpu;
  for (const Walk::SavedAgen& each : partOf(walk_->agens, at.firstAgen, at.firstAgen + at.agenCount)) {
    isa::Agen& agen = cpu.registers.agen[each.number] = each.value;
    if (turns_[each.number] != 0) agen.a += turned(each.address) - each.address;
  }
  isa::LoopStack loops = at.loops;
  for (int level = 0; level < walk_->outerLevels; ++level)
    loops.passesLeftAt(level) = cpu.loops.passesLeftAt(level);
  cpu.loops = loops;
}

}  // namespace vpusim::vpu

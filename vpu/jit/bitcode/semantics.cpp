// clang makes bitcode of this and of the table's own sources, for the JIT to inline.
#include "vpu/engine/native_code.hpp"

using vpusim::isa::Datapath;
using vpusim::vpu::Condition;
using vpusim::vpu::Cursor;

/// The core's cursor as host code keeps it, in its registers.
struct Progress {
  vpusim::vpu::TimedRun* run;
  /// The cycles from the run's entry to the cursor's `until`.
  int64_t left;
  const Cursor* cursor;

  [[nodiscard]] vpusim::Cycles now() const {
    return cursor->until - vpusim::Cycles(static_cast<uint64_t>(left));
  }
};
static_assert(sizeof(Progress) == sizeof(Cursor), "the emitter gives it a cursor's room");

extern "C" {

/// The build calls it, to learn which function belongs to which operation.
void vpusim_list_handlers(void (*tell)(const char* name, vpusim::isa::Handler handler)) {
  for (const vpusim::isa::Operation& each : vpusim::isa::allOperations()) {
    if (each.handler != nullptr) tell(each.name.c_str(), each.handler);
  }
}

// The steps of a compiled run. They take and give 32-bit integers, which are the simplest to call.
uint32_t vpusim_step_layout() { return vpusim::vpu::kLayoutDigest; }

uint32_t vpusim_step_start(Progress* progress, const Cursor* cursor) {
  *progress = {cursor->run, static_cast<int64_t>((cursor->until - cursor->now).count()), cursor};
  return cursor->run->first;
}

uint32_t vpusim_step_end(const Progress* progress, Cursor* cursor) {
  cursor->run = progress->run;
  cursor->now = progress->now();
  return 0;
}

uint32_t vpusim_step_enter(const Progress* progress, Datapath* datapath, uint32_t divides, uint32_t logs) {
  if (divides != 0) __builtin_assume(datapath->dividends == 0);
  if (logs != 0) progress->run->announce(datapath->ports, progress->now().count());
  return 0;
}

uint32_t vpusim_step_is_taken(const Datapath* datapath, Condition condition, uint32_t tested) {
  return isTaken(condition, tested, datapath->cpu.loops) ? 1 : 0;
}

/// Gives 0, and leaves the branch to the core, unless that has left this run that way before, and the next
/// may go ahead unseen.
uint32_t vpusim_step_follow(Progress* progress, Datapath* datapath, uint32_t next, uint32_t taken,
                            Condition condition, uint32_t mayFreeze, uint32_t divides) {
  if (mayFreeze != 0 && datapath->ports.frozen != 0) [[unlikely]]
    progress->left -= static_cast<int64_t>(std::exchange(datapath->ports.frozen, 0));
  // Without divides, a run has one edge for each way.
  vpusim::vpu::Edge& edge = progress->run->edges[taken];
  const uint64_t key = vpusim::vpu::Exit{next, taken != 0, datapath->dividends}.key();
  if (divides != 0 && edge.key != key) [[unlikely]] {
    if (!vpusim::vpu::TimedRun::bringToFront(edge, key)) return 0;
  }
  vpusim::vpu::TimedRun* const to = edge.onward;
  const int64_t left = progress->left - static_cast<int64_t>(edge.spanAndLost);
  if (static_cast<int64_t>(to->clearance) > left || (taken == 0 && isIllegal(condition, datapath->cpu.loops)))
      [[unlikely]]
    return 0;
  countPass(condition, taken != 0, datapath->cpu.loops);
  if (divides != 0) datapath->dividends = 0;
  ++edge.count;
  progress->run = to;
  progress->left = left;
  return 1;
}

// The steps of untimed code.
/// Gives 0 if that was the last word that may be filled.
uint32_t vpusim_step_keep_word(vpusim::vpu::History* history, vpusim::vpu::HistoryWord word) {
  *history->next++ = word;
  return history->next != history->end ? 1 : 0;
}

uint32_t vpusim_step_keep_latest(vpusim::vpu::History* history, const vpusim::vpu::HistoryWord* word) {
  history->latest = *word;
  return 0;
}

/// Gives 0 if there is no hardware loop to leave.
uint32_t vpusim_step_leave_loop(Datapath* datapath) {
  if (isIllegal(Condition::WhilePassesAreLeft, datapath->cpu.loops)) return 0;
  countPass(Condition::WhilePassesAreLeft, false, datapath->cpu.loops);
  return 1;
}
}

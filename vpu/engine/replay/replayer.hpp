// Takes the core through a nest whose walk is known, from checkpoint to checkpoint. If no transfer in flight
// touches its bytes, that is one step. Else the core runs the packets round each completion itself.
#pragma once

#include "vpu/engine/access_monitor.hpp"
#include "vpu/engine/fetch.hpp"
#include "vpu/engine/replay/walk_cache.hpp"

namespace vpusim::vpu {

class Replayer {
 public:
  Replayer(const Workplace& workplace, Timeline& timeline, const Fetch& fetch, AccessMonitor& monitor,
           const isa::Site* sites)
      : work_(workplace), timeline_(timeline), fetch_(fetch), monitor_(monitor), sites_(sites) {}

  /// The cursor is at the entry of the walk's nest.
  void attach(WalkCache::Found found);
  void detach() { walk_.reset(); }
  [[nodiscard]] bool isAttached() const { return walk_ != nullptr; }

  /// Before each run while it is attached. Replays as far as it can, and says whether that is any way at all.
  bool advance();
  /// After an `advance` that has gone no way: the cycle at which the core should ask again.
  [[nodiscard]] Cycles nextCheckpoint() const { return origin() + Cycles(walk_->checkpoints[next_].cycle); }

 private:
  /// The walk's cycle 0, which each stall for an instruction puts later.
  [[nodiscard]] Cycles origin() const { return unchargedOrigin_ + timeline_.state.charged; }
  /// Looks at what the rest of the chip may have changed. False if the walk no longer holds.
  bool review();
  [[nodiscard]] uint32_t turned(uint32_t address) const {
    return turnedAddress(walk_->rings, turns_, address);
  }
  bool replay(size_t first, size_t last);
  void count(const Walk::Checkpoint& from, const Walk::Checkpoint& to);
  void restoreControl(const Walk::Checkpoint& at);

  const Workplace& work_;
  Timeline& timeline_;
  const Fetch& fetch_;
  AccessMonitor& monitor_;
  const isa::Site* sites_;

  std::shared_ptr<const Walk> walk_;
  ReplayFunction function_ = nullptr;
  Turns turns_{};
  Cycles unchargedOrigin_;
  size_t next_ = 0;
  std::optional<uint64_t> reviewedAt_;
  /// A transfer in flight touches its bytes.
  bool isRacing_ = false;
  /// And has yet to read bytes that it stores, each of which the engine must hear of.
  bool overwritesUnread_ = false;
};

}  // namespace vpusim::vpu

// The core runs ahead of the DMA engine and the DLUT, whose pace depends on the port cycles that it leaves
// them. So while they are busy it logs its use of the ports, and they read that when their time comes.
#pragma once

#include <memory>
#include <vector>

#include "support/units.hpp"
#include "vpu/isa/semantics/vmem.hpp"

namespace vpusim::vpu {

struct Walk;

class PortLog {
 public:
  /// The log has room for the packets of this many cycles. A replay takes none of that.
  static constexpr Cycles kSpan{16384};

  PortLog(isa::VmemPorts& ports, int memorySlots);

  /// Everything else has caught up with the core. Nothing is logged from here on unless something `isBusy`.
  void restart(bool isBusy);
  /// A walk is replayed between two checkpoints. Its own cycle 0 is `origin`.
  void addReplay(const std::shared_ptr<const Walk>& walk, size_t from, size_t to, Cycles origin);

  /// What the packets that issued before `cycle` have used. The cycle is no earlier than at the last call.
  VmemAccesses accessesBefore(Cycles cycle);

 private:
  /// The uses of one port in one replay: a cycle of its walk for each.
  struct Replayed {
    size_t port, superbank;
    Cycles origin;
    const uint32_t *first, *last;
    /// The last answer, and how far that was from the one before. A loop keeps its pace.
    const uint32_t* found = first;
    ptrdiff_t pace = 0;

    uint64_t usesBefore(Cycles cycle);
  };

  void readUpTo(Cycles cycle);

  isa::VmemPorts& ports_;
  size_t capacity_;
  std::unique_ptr<isa::PortUse[]> uses_;
  std::vector<std::shared_ptr<const Walk>> walks_;
  std::vector<Replayed> replayed_;
  /// The first use that has not been read, and the sum of all before it.
  const isa::PortUse* unread_ = nullptr;
  isa::ByPort<uint64_t> counted_{};
  /// Of the last that has.
  uint64_t lastUnfrozen_ = UINT64_MAX;
};

}  // namespace vpusim::vpu

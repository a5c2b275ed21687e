#include "vpu/engine/port_log.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "vpu/engine/replay/walk.hpp"

namespace vpusim::vpu {

PortLog::PortLog(isa::VmemPorts& ports, int memorySlots)
    : ports_(ports),
      // An operation may both read and write.
      capacity_(2 * static_cast<size_t>(memorySlots) * kSpan.count()),
      uses_(std::make_unique_for_overwrite<isa::PortUse[]>(capacity_)) {}

void PortLog::restart(bool isBusy) {
  assert((ports_.log == nullptr || ports_.log <= uses_.get() + capacity_) && "the horizon bounds the log");
  unread_ = ports_.log = isBusy ? uses_.get() : nullptr;
  counted_ = ports_.accesses;
  lastUnfrozen_ = UINT64_MAX;
  walks_.clear();
  replayed_.clear();
}

void PortLog::addReplay(const std::shared_ptr<const Walk>& walk, size_t from, size_t to, Cycles origin) {
  if (ports_.log == nullptr) return;
  walks_.push_back(walk);
  for (size_t port = 0; port < walk->portUses.size(); ++port) {
    for (size_t superbank = 0; superbank < kMaxSuperbanks; ++superbank) {
      const auto useAt = [&](size_t checkpoint) {
        return walk->portUses[port][superbank].data() +
               walk->checkpoints[checkpoint].accesses[port][superbank];
      };
      if (useAt(from) != useAt(to)) replayed_.push_back({port, superbank, origin, useAt(from), useAt(to)});
    }
  }
}

void PortLog::readUpTo(Cycles cycle) {
  // A packet's later accesses go with its first, as its own conflicts do not delay its issue.
  for (; unread_ != ports_.log &&
         (unread_->unfrozen == lastUnfrozen_ || unread_->unfrozen + unread_->frozen < cycle.count());
       ++unread_) {
    counted_[unread_->port][unread_->superbank] += unread_->cycles;
    lastUnfrozen_ = unread_->unfrozen;
  }
}

uint64_t PortLog::Replayed::usesBefore(Cycles cycle) {
  const uint64_t within = (std::max(cycle, origin) - origin).count();
  if (found == last || *found >= within) return static_cast<uint64_t>(found - first);
  constexpr ptrdiff_t kSlack = 2;
  const uint32_t* next = found + std::clamp<ptrdiff_t>(pace - kSlack, 1, last - found);
  if (next[-1] >= within) next = std::lower_bound(found, next, within);
  for (ptrdiff_t step = 0; step < 2 * kSlack && next != last && *next < within; ++step) ++next;
  if (next != last && *next < within) next = std::lower_bound(next, last, within);
  pace = next - std::exchange(found, next);
  return static_cast<uint64_t>(found - first);
}

VmemAccesses PortLog::accessesBefore(Cycles cycle) {
  if (ports_.log != nullptr) readUpTo(cycle);
  const isa::ByPort<uint64_t>& counted = ports_.log != nullptr ? counted_ : ports_.accesses;
  VmemAccesses sums;
  for (size_t superbank = 0; superbank < sums.size(); ++superbank)
    sums[superbank] = {counted[0][superbank], counted[1][superbank]};
  for (Replayed& each : replayed_)
    (each.port == 0 ? sums[each.superbank].reads : sums[each.superbank].writes) += each.usesBefore(cycle);
  return sums;
}

}  // namespace vpusim::vpu

// The interlocks: which results are pending, and how long they hold a packet back.
#pragma once

#include <vector>

#include "sim/cycle_causes.hpp"
#include "vpu/isa/executable.hpp"

namespace vpusim::vpu {

struct Stall {
  uint32_t cycles = 0;
  Cause cause = Cause::OtherWait;
};

/// The results that are still on their way, counted from the first cycle in which a packet could issue.
class Scoreboard {
 public:
  /// How long the interlocks hold a packet back.
  [[nodiscard]] Stall stallOf(const isa::Packet& packet, const VpuParameters& vpu) const;
  /// Issues a packet that no longer stalls, and moves to the next cycle. `dividends` is as in isa::Datapath.
  void issue(const isa::Packet& packet, uint64_t dividends, const VpuParameters& vpu);
  void advance(uint32_t cycles);
  /// Until its last result is there.
  [[nodiscard]] uint32_t longestWait() const;

  auto operator<=>(const Scoreboard&) const = default;

 private:
  struct Pending {
    int resource = 0;
    int readyIn = 0;
    Cause cause = Cause::OtherWait;
    auto operator<=>(const Pending&) const = default;
  };

  void expect(Pending result);

  /// In order of resource, so that equal states compare equal.
  std::vector<Pending> pending_;
};

}  // namespace vpusim::vpu

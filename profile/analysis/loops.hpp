#pragma once

#include "profile/analysis/attribution.hpp"
#include "profile/analysis/operation_counts.hpp"

namespace vpusim::profile {

/// A loop that ran. Its packets are those of the kernel if it is pipelined.
struct LoopProfile {
  const isa::LoopSchedule* schedule = nullptr;
  SourceLine place;
  bool isInnermost = true;
  /// Iterations are the scheduled ones, each of which covers `schedule->unroll` of the source's.
  uint64_t entries = 0, iterations = 0;
  /// Of its packets, those of inner loops included; and with its calls too.
  Breakdown cycles;
  Cycles total;
  OperationCounts counts;
  /// Cycles an iteration, or 0 for a loop whose passes differ in what they do.
  uint32_t resourceBound = 0, recurrenceBound = 0;
  std::string boundBy;

  [[nodiscard]] double interval() const { return ratio(cycles.total(), iterations); }
  /// That leaves nothing to pipeline.
  [[nodiscard]] bool isUnrolledWholeBy(uint32_t factor) const {
    return iterations * schedule->unroll <= entries * factor;
  }
};

/// The costliest first.
std::vector<LoopProfile> loopsOf(const ProgramResult& program, const Machine& machine);

/// Two accesses that want one port of a superbank in the same cycle, or one whose own lanes collide.
struct Conflict {
  SourceLine place;
  std::array<VmemAddress, 2> addresses;
  /// The compiler knew of it, and made a pipelined loop longer instead of letting it stall.
  bool isScheduledAround = false;
  Cycles cycles;
};

/// The costliest first.
std::vector<Conflict> conflictsOf(const ProgramResult& program, const std::vector<LoopProfile>& loops,
                                  const Machine& machine);

}  // namespace vpusim::profile

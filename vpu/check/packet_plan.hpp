// What the checkers need to know of a packet, worked out when it first runs.
#pragma once

#include <optional>
#include <vector>

#include "vpu/check/memory_checks.hpp"

namespace vpusim::vpu::check {

/// One operation, and its state while its packet executes.
struct Step {
  Step(const LoweredOperation& lowered, const Objects& objects);

  const isa::Instruction& instruction;
  RegisterSet reads;
  std::optional<MemorySite> memory;
  /// The AGEN that it sets up or copies to. One that an access only steps does not count.
  std::optional<int> agenSet;
  /// It needs a look before it runs, whatever differs in the twin.
  bool isInspected = false;
  /// A load whose sources still hold their values when it makes its access.
  bool keepsSources = false;

  /// Of its sources.
  Doubt doubt = 0;
  /// Raised for its result, which is undefined or a NaN, and whether it applies this time.
  Doubt own = 0;
  bool scramblesResult = false;
  /// This time, in lanes that may be doubtful; and once that has been reported.
  bool hasWrapped = false, isKnownToWrap = false;
};

struct PacketPlan {
  PacketPlan(const LoweredPacket& packet, const Objects& objects);

  std::vector<Step> steps;
  RegisterSet reads, writes;
  /// While Twin::differences has this value, none of those differs.
  uint64_t apartAt = 0;
  /// It has a step that needs a look even if nothing differs in the twin.
  bool isWatched = false;
  bool startsLoop = false, restartsWalks = false, movesStack = false;
};

}  // namespace vpusim::vpu::check

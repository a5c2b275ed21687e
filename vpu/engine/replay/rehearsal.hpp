// Runs the control of a loop nest ahead of the core, on a datapath of its own, and records the walk.
#pragma once

#include <optional>

#include "vpu/engine/handler_stream.hpp"
#include "vpu/engine/replay/loop_nest.hpp"
#include "vpu/engine/replay/walk.hpp"

namespace vpusim::vpu {

/// In packets.
inline constexpr uint64_t kLongestWalk = 150'000;

/// What rehearsals work on, apart from the core.
struct Stage {
  isa::Datapath datapath;
  FootprintRecorder loaded, stored;
};

/// A nest's rehearsed operations, bound to a stage.
class Script {
 public:
  struct Line {
    const LoweredOperation& operation;
    const LoopNest::Part& part;
    std::vector<isa::Cell> cells;
    /// The AGEN of its access.
    const isa::Agen* agen = nullptr;
  };
  struct Packet {
    std::vector<isa::Cell> prelude;
    std::vector<Line> lines;
    const uint32_t* tested = nullptr;
  };

  /// All three must outlive it.
  Script(const LoweredProgram& program, const LoopNest& nest, Stage& stage);

  /// From the state in which the core enters the nest, at `entry`. Empty if the nest would fault, meet a
  /// hazard or take very long, or if its control depends on much of VMEM or on what it stores itself, or if
  /// anything but their own AGENs reaches the rings.
  std::optional<Walk> rehearse(const isa::Datapath& real, TimedRun& entry, TimingGraph& graph,
                               std::vector<Ring> rings);

 private:
  class Rehearsal;

  const LoweredProgram& program_;
  const LoopNest& nest_;
  Stage& stage_;
  StreamBinder binder_;
  std::deque<isa::Site> sites_;
  std::vector<Packet> packets_;
};

}  // namespace vpusim::vpu

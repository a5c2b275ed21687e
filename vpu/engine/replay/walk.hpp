// What a rehearsal has learnt of one way through a loop nest: all that the core would have done, but for
// moving the data.
#pragma once

#include <vector>

#include "sim/tile_move.hpp"
#include "vpu/engine/replay/footprint.hpp"
#include "vpu/engine/replay/loop_nest.hpp"
#include "vpu/engine/replay/rings.hpp"
#include "vpu/engine/timing_graph.hpp"

namespace vpusim::vpu {

struct Walk {
  /// At the head of a loop. The first is the entry, and counts run from there.
  struct Checkpoint {
    uint32_t cycle = 0;
    TimedRun* run = nullptr;
    isa::LoopStack loops;
    isa::ByPort<uint32_t> accesses{};
    uint64_t maskedLanes = 0;
    /// How much of each list comes before it.
    uint32_t tape = 0, edges = 0, conflicts = 0, firstAccesses = 0;
    /// Its own part of `agens`.
    uint32_t firstAgen = 0, agenCount = 0;
  };
  /// These two are sums between two checkpoints.
  struct EdgeCount {
    TimedRun* from;
    uint64_t key, count;
  };
  struct Conflict {
    isa::PacketIndex packet;
    uint32_t cycles, rival, address;
  };
  struct FirstAccess {
    isa::PacketIndex packet;
    uint32_t position, address;
  };
  struct Stretch {
    isa::PacketIndex first, last;
  };
  struct SavedAgen {
    size_t number;
    isa::Agen value;
    /// Of its latest access.
    uint32_t address;
  };

  std::vector<Checkpoint> checkpoints;
  /// See LoopNest::Packet.
  std::vector<uint32_t> tape;
  std::vector<EdgeCount> edges;
  std::vector<Conflict> conflicts;
  std::vector<FirstAccess> firstAccesses;
  std::vector<SavedAgen> agens;
  /// For each cycle for which a port is held, the cycle in which that packet issues.
  isa::ByPort<std::vector<uint32_t>> portUses;

  /// The walk holds only while these ranges of VMEM have these bytes.
  std::vector<VmemRange> inputs;
  std::vector<uint8_t> inputBytes;
  Footprint loaded, stored;
  std::vector<Ring> rings;
  ReplayConstants constants;
  /// The levels of the loop stack that belong to loops outside the nest.
  int outerLevels = 0;
  /// The packets that it reaches.
  std::vector<Stretch> code;
  uint64_t packets = 0, operations = 0;

  [[nodiscard]] bool holdsFor(const isa::Vmem& vmem) const;
  /// Whether it matters when, during the walk, a transfer writes or reads these rows of VMEM.
  [[nodiscard]] bool racesWith(Rows rows, bool writes, const Turns& turns) const;
  /// Of the host's memory.
  [[nodiscard]] size_t bytes() const;

  /// The latest answers of `racesWith`. A walk meets the same few tiles each time.
  struct Verdict {
    std::array<int64_t, 6> rows;
    bool writes, races;
  };
  mutable std::vector<Verdict> verdicts;
};

}  // namespace vpusim::vpu

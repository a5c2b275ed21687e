// Splits a loop, with those inside it, into control and data. Control is whatever decides a branch, an
// address, a store's mask or a divide's time. In most kernels it does not depend on the data, and is the same
// for tile after tile. So it is rehearsed once, which leaves its results on a tape, and host code replays the
// rest.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "vpu/engine/lowered_program.hpp"

namespace vpusim::vpu {

struct LoopNest {
  /// The part that one operation plays. An access is rehearsed for its address, and replayed for its data.
  struct Part {
    bool isRehearsed = false, isReplayed = false;
    /// Its results are control. For a load, the bytes that it reads are then an input of the walk.
    bool feedsControl = false;
    /// For an access that is replayed through an AGEN: its index in ReplayConstants::agens.
    std::optional<size_t> settings;
    /// For one that is only rehearsed: the scalar results that the replay needs.
    std::vector<int> tapedResults;
  };

  /// A packet's words on the tape are, for each operation, its AGEN's address or its results; then its
  /// branch.
  struct Packet {
    bool isMember = false;
    std::vector<Part> parts;
    /// A loop starts here, so a replay can start or stop here.
    bool isHead = false;
    bool tapesBranch = false;
    /// The registers that may be read later, before they are written.
    RegisterSet live;
  };

  /// In place of an address on the tape: the store writes nothing, for its mask or as its walk has ended.
  static constexpr uint32_t kDropped = 1U << 31;

  isa::PacketIndex first = 0;
  /// In order: those from the head to the last branch back to it, then any that were put out of line.
  std::vector<isa::PacketIndex> members;
  /// From the first member to the last.
  std::vector<Packet> packets;
  /// The registers on entry that control depends on.
  RegisterSet key;
  /// The AGENs among them that only step through plain loads of data. See Ring.
  RegisterSet plainReaders;
  size_t agenAccesses = 0;

  [[nodiscard]] bool contains(isa::PacketIndex packet) const {
    return packet - first < packets.size() && (*this)[packet].isMember;
  }
  [[nodiscard]] const Packet& operator[](isa::PacketIndex packet) const { return packets[packet - first]; }
};

/// What a replay's host code takes for granted. Walks that agree on it share that code.
struct ReplayConstants {
  /// For each replayed access: its AGEN without the walk, so with the rounding, saturation and pitch, and
  /// with its ring if that may turn.
  std::vector<isa::Agen> agens;
  /// The walk stores to no byte that it loads, so a load may wait until its value is wanted.
  bool loadsAreStable = false;

  [[nodiscard]] std::string_view agenBytes() const {
    return {reinterpret_cast<const char*>(agens.data()), agens.size() * sizeof(isa::Agen)};
  }
  bool operator==(const ReplayConstants& other) const {
    return loadsAreStable == other.loadsAreStable && agenBytes() == other.agenBytes();
  }
};

inline bool closesHardwareLoop(const LoweredProgram& program, const LoopNest& nest) {
  return program[program[nest.first].loopEnd.value()].branch.condition == Condition::WhilePassesAreLeft;
}

/// Of the loop that starts at `head`. Null if it has work for the core, or saves an AGEN.
std::shared_ptr<const LoopNest> analyseNest(const LoweredProgram& program, isa::PacketIndex head);

}  // namespace vpusim::vpu

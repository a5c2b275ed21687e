// The walks of one program, by the state in which their nest was entered. It decides which nests are worth
// rehearsing, and has their replays compiled.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "support/zero_pages.hpp"
#include "vpu/engine/native_code.hpp"
#include "vpu/engine/replay/rehearsal.hpp"

namespace vpusim::vpu {

class WalkCache {
 public:
  struct Found {
    std::shared_ptr<const Walk> walk;
    ReplayFunction function = nullptr;
    Turns turns{};
  };

  WalkCache(std::shared_ptr<const LoweredProgram> program, TimingGraph& graph, NativeCompiler* compiler)
      : program_(std::move(program)), graph_(graph), compiler_(compiler) {}

  /// Has the graph intercept the outermost nests that can be split.
  void activate();
  [[nodiscard]] bool intercepts(isa::PacketIndex head) const {
    const auto known = loops_.find(head);
    return known != loops_.end() && known->second.nest;
  }
  /// For an intercepted nest that the core is about to enter. Without a function, the core runs it as usual.
  Found find(TimedRun& entry, const isa::Datapath& datapath);
  /// Walks point into the graph.
  void forgetWalks();

 private:
  struct Variant {
    ReplayConstants constants;
    NativeCompiler::Future pending;
    ReplayFunction function = nullptr;
    bool hasCompiled = false;
    /// The operations that it could have replayed.
    uint64_t wanted = 0;
  };
  struct Entry {
    uint32_t sightings = 0;
    std::shared_ptr<const Walk> walk;
    size_t variant = 0;
  };
  struct Loop {
    /// Null once it has been given up.
    std::shared_ptr<const LoopNest> nest;
    std::unique_ptr<Script> script;
    /// The key is these registers, and these bytes of VMEM: the inputs of the first walk.
    std::vector<RegisterName> keyRegisters;
    std::vector<VmemRange> keyRanges;
    std::unordered_map<std::string, Entry> entries;
    std::vector<Variant> variants;
    bool turnsRings = true;
    uint64_t sightings = 0, repeats = 0, walks = 0, shortWalks = 0;
    /// What the core had run of it at its first sighting.
    uint64_t packetsBefore = 0;
    uint64_t packetsRehearsed = 0, packetsReplayed = 0, usualOperations = 0;
  };

  /// It also sets `rings_`.
  const std::string& keyOf(const Loop& loop, const TimedRun& entry, const isa::Datapath& datapath);
  /// Adds the AGEN to its ring, and gives it with its place counted from that ring's origin.
  isa::Agen placeInRing(isa::Agen agen, int number, const isa::Vmem& vmem);
  [[nodiscard]] uint64_t packetsRunOf(const Loop& loop) const;
  [[nodiscard]] bool isWorthRehearsing(const Loop& loop, const Entry& entry) const;
  /// Null if that gave no walk to keep.
  Entry* rehearse(Loop& loop, TimedRun& entry, const isa::Datapath& datapath);
  ReplayFunction functionOf(const Loop& loop, Variant& variant, uint64_t operations);
  void forgetWalks(Loop& loop);
  /// The loops inside it then have their turn.
  void giveUp(Loop& loop);

  std::shared_ptr<const LoweredProgram> program_;
  TimingGraph& graph_;
  NativeCompiler* compiler_;
  OnZeroPages<Stage> stage_;
  /// By their first packets.
  std::map<isa::PacketIndex, Loop> loops_;
  size_t bytes_ = 0;
  std::string key_;
  std::vector<Ring> rings_;
};

}  // namespace vpusim::vpu

// One launch of a program: the flow of packets from run to run, through the interpreter or host code.
#pragma once

#include "vpu/engine/access_monitor.hpp"
#include "vpu/engine/call_tree.hpp"
#include "vpu/engine/native_tier.hpp"
#include "vpu/engine/replay/replayer.hpp"
#include "vpu/engine/system_unit.hpp"

namespace vpusim::vpu {

/// All that one core has worked out about an executable, which later launches of it use again.
struct LoadedProgram {
  LoadedProgram(std::shared_ptr<const isa::Executable> executable, isa::Registers& registers,
                const Machine& machine, bool isWatched)
      : lowered(std::make_shared<LoweredProgram>(std::move(executable))),
        isWatched(isWatched),
        decoded(*lowered, registers, isWatched),
        graph(*lowered, decoded, machine) {}

  std::shared_ptr<const LoweredProgram> lowered;
  bool isWatched;
  DecodedProgram decoded;
  TimingGraph graph;
  /// From the first launch, which names the compiler.
  std::optional<NativeTier> native;
};

class Execution {
 public:
  /// It takes the datapath as it finds it, and tells the surroundings nothing yet.
  Execution(LoadedProgram& program, const Launch& launch, Cycles start, const Machine& machine,
            isa::Datapath& datapath, Surroundings& surroundings, PortLog& portLog);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  void start();
  /// Issues at least one packet. Returns whether the program has ended, well or not.
  bool resume(const Stops& stops);
  Outcome finish();

  [[nodiscard]] const std::optional<Fault>& fault() const { return outcome_.fault; }

  /// For a core that has stopped.
  [[nodiscard]] Cycles nextIssue() const { return timeline_.nextIssue() - outcome_.start; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] Cycles launched() const { return outcome_.start; }
  void synchronize(Cycles cycle);
  void watch(WriteWatch watch) { monitor_.watch(std::move(watch)); }

 private:
  bool runUntil(const Stops& stops);
  void prepare(const Stops& stops);
  bool tryNatively(bool isLogged);
  bool runUntimed(ScalarLoops::Loop& loop, size_t words);
  bool runTimed(RunsFunction function);
  Exit leave(const TimedRun& run);
  isa::PacketIndex callOrReturn(const TimedRun& run);
  void follow(const Edge& edge);
  void followNewEdge(TimedRun& run, const Exit& exit);
  void pruneGraph();

  LoadedProgram& program_;
  Outcome outcome_;
  Workplace work_;
  AccessMonitor monitor_;
  Timeline timeline_;
  Fetch fetch_;
  SystemUnit system_;
  Replayer replayer_;
  CoreView view_;
  CallTree calls_;
  Bytes stackInUse_;
  isa::ByPort<uint64_t> accessesAtStart_;
  /// Replays and untimed code leave dead registers stale, which whoever stops the core might look at.
  bool isUnseen_ = true;
};

}  // namespace vpusim::vpu

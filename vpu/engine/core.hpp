// A VPU's processor and VMEM, in plain C++. It can stop before any packet, and go on.
#pragma once

#include <list>
#include <memory>
#include <optional>

#include "support/zero_pages.hpp"
#include "vpu/engine/execution.hpp"

namespace vpusim::vpu {

class Core {
 public:
  Core(Machine machine, Surroundings& surroundings);

  /// Throws InputError if the program does not fit the machine.
  void load(std::shared_ptr<const isa::Executable> executable, bool isWatched);

  /// `start`, `resume` with the stops that the launch asks for, and `finish`.
  Outcome run(const Launch& launch, Cycles start);
  /// Leaves the core before packet 0. The launch must last until `finish`.
  void start(const Launch& launch, Cycles cycle);
  /// Issues at least one packet. Returns whether the program has ended, well or not.
  bool resume(const Stops& stops = {}) { return hasEnded_ = execution_->resume(stops); }
  /// The program counter is then that of the packet that ended it.
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  [[nodiscard]] const std::optional<Fault>& fault() const { return execution_->fault(); }
  /// Once it has ended. The surroundings have then advanced at most that far.
  Outcome finish() { return execution_->finish(); }

  /// For a core that has stopped. It counts from the launch, if no fetch holds the packet up.
  [[nodiscard]] Cycles nextIssue() const { return execution_->nextIssue(); }

  // For a debugger, between `start` and `finish`. These cycles count from the creation of the simulation.
  [[nodiscard]] const Timeline& timeline() const { return execution_->timeline(); }
  [[nodiscard]] Cycles launched() const { return execution_->launched(); }
  /// Lets the rest of the chip catch up with a core that has stopped at that cycle.
  void synchronize(Cycles cycle) { execution_->synchronize(cycle); }
  void watch(WriteWatch watch) { execution_->watch(std::move(watch)); }

  void raise(uint32_t signals) { datapath_->cpu.signals |= signals; }
  /// See PortLog.
  VmemAccesses accessesBefore(Cycles cycle) { return portLog_.accessesBefore(cycle); }
  [[nodiscard]] isa::Datapath& datapath() const { return *datapath_; }

 private:
  Machine machine_;
  Surroundings& surroundings_;
  OnZeroPages<isa::Datapath> datapath_ = makeOnZeroPages<isa::Datapath>();
  PortLog portLog_{datapath_->ports, machine_.vpu.slots.memory};
  /// The latest first. A batch that repeats a program does not decode it again.
  std::list<LoadedProgram> programs_;
  std::optional<Execution> execution_;
  bool hasEnded_ = false;
};

}  // namespace vpusim::vpu

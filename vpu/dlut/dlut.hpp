// The timing of the DLUT.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "sim/machine/vpu_parameters.hpp"
#include "sim/timed/clock.hpp"
#include "support/errors.hpp"
#include "vpu/dlut/sampling.hpp"
#include "vpu/engine/surroundings.hpp"
#include "vpu/isa/semantics/datapath.hpp"

namespace vpusim::vpu {

/// The lookup unit beside a VPU. It reads a task's inputs when the task starts, takes the cycles of the ports
/// that the VPU leaves free, and writes the outputs when it ends.
class Dlut : public sc_core::sc_module {
 public:
  Dlut(const sc_core::sc_module_name& name, Clock& clock, VpuParameters::Dlut parameters,
       isa::Datapath& datapath, Surroundings& surroundings, std::function<void(const Fault&)> onFault);

  /// Only while it is idle.
  void start(uint32_t task);
  void stop();
  /// What the tasks since the last call take when no port is contended.
  Cycles takeWork() { return std::exchange(work_, {}); }
  /// It touches nothing before this cycle. Empty while it is idle.
  [[nodiscard]] std::optional<Cycles> nextCompletion() const;

 private:
  /// How long the whole task would take with the ports to itself.
  [[nodiscard]] double cyclesAlone() const;
  void wake();
  void writeOutputs();
  void sleepFor(uint64_t cycles);

  Clock& clock_;
  VpuParameters::Dlut parameters_;
  isa::Datapath& datapath_;
  Surroundings& surroundings_;
  std::function<void(const Fault&)> onFault_;
  ReadGroups reads_{parameters_.readsPerCycle};
  Sampling task_;
  /// The share of the task that is still to do.
  double left_ = 0;
  Cycles since_, work_;
  VmemAccesses vpuAccesses_{};
  std::optional<Cycles> next_;
  Clock::Alarm wake_;
};

}  // namespace vpusim::vpu

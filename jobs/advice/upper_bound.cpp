#include "jobs/advice/upper_bound.hpp"

namespace vpusim::jobs {
namespace {

constexpr double kFastestClock = 4096;

double speedUpToLight(const profile::Analysis& analysis) {
  const MemoryTraffic& dram = analysis.record.dram;
  const profile::Work& work = analysis.program.work;
  const double least =
      std::max(profile::ratio(std::max(dram.distinctRead, dram.distinctWritten),
                              profile::peakDmaBytesPerCycle(analysis.machine)),
               profile::ratio(work.opsPerPixel, work.opsPerCycle) * static_cast<double>(work.pixels));
  return profile::ratio(analysis.record.cycles, std::max(least, 1.0));
}

/// Work is dropped by running the VPU that much faster, while DMA and the rest of the chip keep their pace.
Variation fasterBy(Cycles saving, const profile::Analysis& analysis) {
  const Breakdown& cycles = analysis.record.breakdown;
  const double work = profile::ratio(cycles.total() - cycles[Cause::DmaSleep] - cycles[Cause::DmaPoll] -
                                         cycles[Cause::SystemCall] - cycles[Cause::InstructionFetch],
                                     1);
  const double left = std::max(work - profile::ratio(saving, 1), work / kFastestClock);
  return {.machineKeys = {{"vpu.clock_mhz", analysis.machine.vpu.clockMhz * work / left}}};
}

}  // namespace

std::optional<UpperBound> upperBoundOf(const profile::Finding& finding, const profile::Analysis& analysis) {
  const double most = speedUpToLight(analysis);
  if (finding.idealSaving == Cycles()) {
    if (finding.idealKeys.empty()) return std::nullopt;
    return UpperBound{Variation{.machineKeys = finding.idealKeys}, most};
  }
  const ProgramRecord& record = analysis.record;
  Cycles transfers;
  for (const DataflowTraffic& dataflow : record.dataflows) transfers += dataflow.busy;
  const Cycles left = record.cycles - std::min(finding.idealSaving, record.cycles);
  // No trial is needed if the speed of light is slower than both what would be left and the transfers.
  if (profile::ratio(record.cycles, std::max(left, transfers)) >= most) return UpperBound{std::nullopt, most};
  return UpperBound{fasterBy(finding.idealSaving, analysis), most};
}

}  // namespace vpusim::jobs

#include "vpu/engine/system_unit.hpp"

#include <algorithm>
#include <cstring>

#include "sim/abi/performance_counters.h"
#include "sim/abi/sampler_layout.h"
#include "vpu/engine/device_text.hpp"
#include "vpu/engine/observer.hpp"
#include "vpu/engine/places.hpp"

namespace vpusim::vpu {

void SystemUnit::act(const CoreOperation& operation) {
  isa::CpuState& cpu = work_.datapath.cpu;
  const Cycles issue = timeline_.lastIssue();
  timeline_.reach(issue);
  switch (operation.action) {
    case isa::Action::EnableTsc: state.tscStart = state.tscStart.value_or(issue); break;
    case isa::Action::ReadTscLow:
      // An operand names another counter than the TSC.
      if (operation.sources[0] != nullptr) {
        *operation.result = static_cast<uint32_t>(performanceCounter(*operation.sources[0]));
        break;
      }
      *operation.result = static_cast<uint32_t>(tsc());
      for (Observer* each : work_.launch.observers)
        each->onCounterRead(static_cast<uint32_t>(tsc()), work_.outcome.missedByTsc);
      break;
    case isa::Action::ReadTscHigh: *operation.result = static_cast<uint32_t>(tsc() >> 32); break;
    case isa::Action::Trigger:
      timeline_.synchronize(issue);
      cpu.triggered |= *operation.sources[0];
      work_.surroundings.trigger(*operation.sources[0]);
      timeline_.synchronize(issue);
      break;
    case isa::Action::TestSignals:
      if (run().lastPacket->polls) skipPolling(operation);
      *operation.result = cpu.signals & *operation.sources[0];
      break;
    case isa::Action::ClearSignals:
      for (Observer* each : work_.launch.observers) each->onSignalsTaken(cpu.signals & *operation.sources[0]);
      cpu.signals &= ~*operation.sources[0];
      break;
    case isa::Action::Sleep: sleep(operation); break;
    case isa::Action::Print: print(operation); break;
    case isa::Action::Prefetch:
      timeline_.synchronize(issue);
      if (*operation.sources[0] < work_.program.size())
        fetch_.prefetch(*operation.sources[0], *operation.sources[1]);
      break;
    case isa::Action::AwaitPrefetch: fetch_.awaitPrefetch(run().last); break;
    case isa::Action::StartDlut:
      awaitDlut();
      noteUnknownTaskBits(operation);
      work_.surroundings.startDlut(*operation.sources[0]);
      timeline_.synchronize(timeline_.lastIssue());
      break;
    case isa::Action::AwaitDlut: awaitDlut(); break;
    case isa::Action::Note:
      noteGuess(operation, readDeviceString(work_.datapath.vmem, {run().last}, *operation.sources[0]));
      break;
    default: break;
  }
}

uint64_t SystemUnit::tsc() const {
  return state.tscStart ? (timeline_.lastIssue() - *state.tscStart - work_.outcome.missedByTsc).count() : 0;
}

/// The counters are sums over the profile so far, so they cost nothing until they are read.
uint64_t SystemUnit::performanceCounter(uint32_t number) {
  work_.graph.moveCountsTo(work_.outcome.packets);
  // No edge has counted the run that ends here yet.
  std::vector<PacketProfile> latest(run().last + 1);
  work_.graph.addPasses(run(), run().last, 1, latest);
  Breakdown cycles;
  for (const PacketProfile& packet : work_.outcome.packets) cycles += packet.cycles;
  for (const PacketProfile& packet : latest) cycles += packet.cycles;

  using enum Cause;
  switch (number) {
    case abi::kNothingToIssue:
      return (cycles[Branch] + cycles[LoopOverhead] + cycles[InstructionFetch]).count();
    case abi::kIssued: return (cycles[Issue] + cycles[DmaPoll]).count();
    case abi::kRegisterStalls: return (cycles[LoadWait] + cycles[DivideWait] + cycles[OtherWait]).count();
    case abi::kConflictStalls: return cycles[SuperbankConflict].count();
    case abi::kAsleep: return (cycles[DmaSleep] + cycles[WakeUp]).count();
    case abi::kCacheMisses: return work_.outcome.instructionMisses;
    case abi::kCacheMissStalls: return cycles[InstructionFetch].count();
    case abi::kDlutStalls: return cycles[DlutWait].count();
    default: return 0;
  }
}

void SystemUnit::noteUnknownTaskBits(const CoreOperation& start) {
  // A list may be a ring.
  constexpr int kMostTasks = 256;
  const isa::Vmem& vmem = work_.datapath.vmem;
  abi::SamplerLayout task{};
  task.next = *start.sources[0];
  for (int count = 0; count < kMostTasks && task.task_info == 0 && vmem.holds(task.next, sizeof task);
       ++count)
    std::memcpy(&task, &vmem[task.next], sizeof task);
  if (task.task_info != 0)
    noteGuess(
        start,
        "a sampler's task_info has no effect, as its bits are not published; results may differ on a board");
}

void SystemUnit::noteGuess(const CoreOperation& operation, const std::string& message) {
  constexpr size_t kMostGuesses = 32;
  std::vector<Diagnosis>& guesses = work_.outcome.guesses;
  if (guesses.size() >= kMostGuesses || std::ranges::count(guesses, message, &Diagnosis::message) > 0) return;
  Diagnosis& guess = guesses.emplace_back(makeDiagnosis(DiagnosisKind::Guess, message));
  guess.setPlace(placeOf(work_.program.executable(), run().last, operation.location));
  guess.cycle = timeline_.lastIssue() - work_.outcome.start;
}

void SystemUnit::failWaiting(const CoreOperation& operation) const {
  timeline_.fail(FaultKind::EndlessWait, operation.location,
                 "this wait can never end: " + work_.surroundings.describe(*operation.sources[0]));
}

void SystemUnit::sleep(const CoreOperation& operation) {
  const auto isRaised = [&] { return (work_.datapath.cpu.signals & *operation.sources[0]) != 0; };
  if (isRaised()) return;
  const Cycles from = timeline_.now();
  timeline_.synchronize(timeline_.lastIssue());
  while (!isRaised()) {
    const std::optional<Cycles> next = work_.surroundings.nextDmaCompletion();
    if (!next) failWaiting(operation);
    const Cycles asleep = std::min(*next, timeline_.limit()) - timeline_.now();
    timeline_.charge(run().last, Cause::DmaSleep, asleep);
    if (state.tscStart) work_.outcome.missedByTsc += asleep;
    timeline_.synchronize(timeline_.now());
  }
  if (work_.launch.onWait) work_.launch.onWait(Cause::DmaSleep, from, timeline_.now());
  timeline_.charge(run().last, Cause::WakeUp, Cycles(static_cast<uint64_t>(work_.machine.vpu.wakeCycles)));
}

void SystemUnit::awaitDlut() {
  timeline_.synchronize(timeline_.lastIssue());
  while (const std::optional<Cycles> next = work_.surroundings.nextDlutCompletion()) {
    timeline_.charge(run().last, Cause::DlutWait, std::min(*next, timeline_.limit()) - timeline_.lastIssue());
    timeline_.synchronize(timeline_.lastIssue());
  }
}

/// Counts, without running them, the passes of a polling loop that must fail like this one.
void SystemUnit::skipPolling(const CoreOperation& test) {
  Cursor& cursor = timeline_.cursor;
  const bool isRaised = (work_.datapath.cpu.signals & *test.sources[0]) != 0;
  const bool failedBefore = state.failedPoll == run().last;
  if (!failedBefore) state.pollingSince = cursor.now;
  if (failedBefore && isRaised && work_.launch.onWait)
    work_.launch.onWait(Cause::DmaPoll, state.pollingSince, cursor.now);
  state.failedPoll = isRaised ? std::nullopt : std::optional(run().last);
  if (isRaised || !failedBefore) return;
  if (!work_.surroundings.nextDmaCompletion()) failWaiting(test);
  if (!skipsPolling || cursor.now >= cursor.until) return;

  std::vector<Edge*> pass;
  Cycles period;
  for (TimedRun* step = cursor.run; pass.empty() || step != cursor.run; step = pass.back()->to) {
    const Branch& branch = step->lastPacket->branch;
    const bool closes = branch.condition != Condition::Never;
    Edge* const edge = step->find(Exit{closes ? branch.target : step->last + 1, closes}.key());
    if (edge == nullptr || pass.size() == 2) return;
    pass.push_back(edge);
    period += Cycles(edge->lost + edge->to->span);
  }
  const uint64_t passes = (cursor.until - cursor.now).count() / period.count();
  for (Edge* const edge : pass) edge->count += passes;
  cursor.now += period * passes;
}

void SystemUnit::print(const CoreOperation& operation) {
  const std::string text =
      formatDeviceText(work_.datapath.vmem, {run().last}, *operation.sources[0], *operation.sources[1]);
  timeline_.synchronize(timeline_.lastIssue());
  const Cycles from = timeline_.now();
  timeline_.charge(run().last, Cause::SystemCall, work_.surroundings.print(text));
  *operation.result = static_cast<uint32_t>(text.size());
  // The control processor may have stopped the program.
  timeline_.dropHorizon();
  if (work_.launch.onWait) work_.launch.onWait(Cause::SystemCall, from, timeline_.now());
}

}  // namespace vpusim::vpu

#include "vpu/engine/execution.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "vpu/engine/device_text.hpp"
#include "vpu/engine/places.hpp"
#include "vpu/engine/trap_message.hpp"

namespace vpusim::vpu {
namespace {

/// Where a program goes when it ends well. It fits in an edge's key, and is past any code.
constexpr isa::PacketIndex kHalted = (1 << 22) - 1;

bool hasStopIn(const Stops& stops, isa::PacketIndex first, isa::PacketIndex last) {
  const auto next = stops.packets.lower_bound(first);
  return next != stops.packets.end() && *next <= last;
}

}  // namespace

Execution::Execution(LoadedProgram& program, const Launch& launch, Cycles start, const Machine& machine,
                     isa::Datapath& datapath, Surroundings& surroundings, PortLog& portLog)
    : program_(program),
      outcome_{.start = start},
      work_{machine, launch, *program.lowered, program.graph, datapath, surroundings, portLog, outcome_},
      monitor_(work_),
      timeline_(work_, monitor_, start),
      fetch_(work_, timeline_),
      system_(work_, timeline_, fetch_),
      replayer_(work_, timeline_, fetch_, monitor_, program.decoded.sites().data()),
      view_{work_.program.executable(), work_.program, datapath.cpu.registers, datapath.vmem,
            [this](isa::PacketIndex packet) { return timeline_.issueOf(packet) - outcome_.start; }},
      calls_(start),
      stackInUse_(work_.program[0].stackBytes),
      accessesAtStart_(datapath.ports.accesses) {
  outcome_.packets.resize(work_.program.size());
  // An execution that was dropped half-way has left counts behind.
  program.graph.moveCountsTo(outcome_.packets);
  std::ranges::fill(outcome_.packets, PacketProfile());
  program.graph.revokeClearances();
  outcome_.stack.most = stackInUse_;
  for (const isa::Site& site : program.decoded.sites()) site.windowBytes = site.windowStart = 0;
  datapath.monitor = &monitor_;
  // Host code tells no observers.
  if (!program.native)
    program.native.emplace(program.lowered, program.graph,
                           program.isWatched ? nullptr : launch.nativeCompiler);
}

void Execution::start() {
  fetch_.start();
  for (Observer* each : monitor_.observers()) each->begin(view_);
}

bool Execution::resume(const Stops& stops) {
  timeline_.stopAt(outcome_.start + std::min(stops.cycle, Cycles::max() - outcome_.start));
  if (!stops.packets.empty()) work_.graph.revokeClearances();
  system_.skipsPolling = stops.packets.empty();
  isUnseen_ = !stops.any() && !work_.launch.onStop;
  replayer_.detach();
  isa::Datapath& datapath = work_.datapath;
  try {
    const bool hasEnded = runUntil(stops);
    datapath.cpu.pc = hasEnded ? timeline_.cursor.run->last : timeline_.cursor.run->first;
    return hasEnded;
  } catch (const Fault& fault) {
    outcome_.fault = fault;
    datapath.cpu.pc = timeline_.hasRun ? timeline_.cursor.run->last : timeline_.cursor.run->first;
  } catch (const isa::Trap& trap) {
    outcome_.fault = faultOf(trap, work_.program.executable(), work_.machine.vpu);
    datapath.cpu.pc = trap.packet;
    if (!timeline_.hasRun) {
      timeline_.cursor.now +=
          Cycles(work_.graph.addPasses(*timeline_.cursor.run, trap.packet, 1, outcome_.packets) +
                 std::exchange(datapath.ports.frozen, 0));
    }
  }
  return true;
}

void Execution::synchronize(Cycles cycle) {
  try {
    timeline_.synchronize(cycle);
  } catch (const Fault&) {
    // The program has ended with it, or else meets it again before its next packet.
    timeline_.dropHorizon();
  }
}

bool Execution::runUntil(const Stops& stops) {
  isa::Datapath& datapath = work_.datapath;
  NativeTier& native = *program_.native;
  Cursor& cursor = timeline_.cursor;
  for (bool isFirst = true;; isFirst = false) {
    if (replayer_.isAttached() && replayer_.advance()) continue;
    if (!cursor.mayGoAhead()) [[unlikely]] {
      if (!isFirst && (nextIssue() >= stops.cycle || stops.packets.contains(cursor.run->first))) {
        // Whoever has stopped the core sees the VMEM that the next packet will.
        timeline_.reach(timeline_.nextIssue());
        return false;
      }
      prepare(stops);
    }
    const bool isLogged = datapath.ports.log != nullptr;
    if (tryNatively(isLogged)) {
      if (!timeline_.hasRun) continue;
    } else {
      native.countInterpreted(*cursor.run, isLogged);
      cursor.run->announce(datapath.ports, cursor.now.count());
      cursor.run->code->handler(cursor.run->code, datapath);
    }
    TimedRun& run = *cursor.run;
    cursor.now += Cycles(run.span + std::exchange(datapath.ports.frozen, 0));
    timeline_.hasRun = true;

    const Exit exit = leave(run);
    if (Edge* const edge = run.find(exit.key())) [[likely]] {
      ++edge->count;
      follow(*edge);
    } else if (exit.next == kHalted) {
      return true;
    } else {
      followNewEdge(run, exit);
    }
  }
}

/// Leaves the cursor at its run if all of that can execute, or else at its first packet alone, once that can.
void Execution::prepare(const Stops& stops) {
  Cursor& cursor = timeline_.cursor;
  TimedRun& run = *cursor.run;
  timeline_.reach(timeline_.nextIssue());
  if (cursor.now + Cycles(run.longest) <= cursor.until && !hasStopIn(stops, run.first + 1, run.last) &&
      fetch_.tryAll(run.first, run.last)) {
    if (!stops.packets.contains(run.first) && fetch_.isFree(run.first, run.last)) work_.graph.clear(run);
    return;
  }
  fetch_.awaitNext();
  timeline_.reach(timeline_.nextIssue());
  cursor.run = &work_.graph.firstStepOf(run);
}

/// Returns whether host code has executed any run.
inline bool Execution::tryNatively(bool isLogged) {
  NativeTier& native = *program_.native;
  const TimedRun& run = *timeline_.cursor.run;
  if (ScalarLoops::Loop* const loop = native.scalarLoops.loopOf(run);
      loop != nullptr && !replayer_.isAttached()) {
    const size_t words = isLogged || !isUnseen_ || !fetch_.isFree(loop->first, loop->last)
                             ? 0
                             : ScalarLoops::wordsThatFit(*loop, timeline_.cursor);
    // Untimed code starts only at the head of a loop, which the interpreter will soon reach.
    if (words != 0) return work_.program[run.first].loopEnd && runUntimed(*loop, words);
    if (run.first == loop->first) native.scalarLoops.passOver(*loop);
  }
  const RunsFunction function = native.functionFor(run, isLogged);
  return function != nullptr && runTimed(function);
}

bool Execution::runUntimed(ScalarLoops::Loop& loop, size_t words) {
  timeline_.hasRun = program_.native->scalarLoops.run(loop, words, timeline_.cursor, work_.datapath,
                                                      program_.decoded.sites().data());
  pruneGraph();
  return true;
}

bool Execution::runTimed(RunsFunction function) {
  Cursor& cursor = timeline_.cursor;
  const Cycles until = cursor.until;
  if (replayer_.isAttached()) cursor.until = std::min(until, replayer_.nextCheckpoint());
  const bool goesAhead = cursor.mayGoAhead();
  if (goesAhead) {
    isa::Registers& registers = work_.datapath.cpu.registers;
    timeline_.hasRun = function(&cursor, registers.scalar.data(), registers.vector.data(),
                                registers.agen.data(), &work_.datapath, program_.decoded.sites().data());
  }
  cursor.until = until;
  return goesAhead;
}

inline Exit Execution::leave(const TimedRun& run) {
  if (run.lastPacket->hasActions) [[unlikely]] {
    for (const CoreOperation& operation : run.lastDecoded->actions) system_.act(operation);
  }
  const uint64_t dividends = std::exchange(work_.datapath.dividends, 0);
  const Branch& branch = run.lastPacket->branch;
  if (branch.needsCore) [[unlikely]]
    return {callOrReturn(run), true, dividends};
  isa::LoopStack& loops = work_.datapath.cpu.loops;
  if (isIllegal(branch.condition, loops))
    timeline_.fail(FaultKind::IllegalInstruction, run.lastDecoded->branch.location,
                   "endloop outside a hardware loop");
  const bool taken = isTaken(branch.condition, *run.lastDecoded->branch.sources[0], loops);
  countPass(branch.condition, taken, loops);
  return {taken ? branch.target : run.last + 1, taken, dividends};
}

/// Also serves a halt and a trap.
isa::PacketIndex Execution::callOrReturn(const TimedRun& run) {
  const CoreOperation& branch = run.lastDecoded->branch;
  // The operand of a direct call is its label.
  const uint32_t value = *branch.sources[0];
  if (branch.action == isa::Action::Halt) {
    outcome_.exit = placeOf(work_.program.executable(), run.last, branch.location);
    if (value == 0) return kHalted;
    timeline_.fail(FaultKind::Application, branch.location,
                   fmt::format("the kernel returned {}", static_cast<int32_t>(value)));
  }
  if (branch.action == isa::Action::Trap) {
    timeline_.fail(FaultKind::Application, branch.location,
                   value == 0 ? "the kernel reached a trap or undefined behaviour"
                              : readDeviceString(work_.datapath.vmem, {run.last}, value));
  }
  if (value >= work_.program.size() || (value == 0 && branch.action == isa::Action::CallIndirect)) {
    timeline_.fail(FaultKind::IllegalInstruction, branch.location,
                   value == 0 ? "a call through a null pointer"
                              : fmt::format("a call or return to {:#x}, which is not code", value));
  }
  const Cycles arrival = timeline_.now() + work_.graph.takenBranchCycles();
  if (branch.action == isa::Action::Return) {
    calls_.leave(arrival);
    stackInUse_ -= std::min(stackInUse_, run.lastPacket->stackBytes);
  } else {
    work_.datapath.cpu.registers.scalar[isa::kLinkRegister] = run.last + 1;
    calls_.call(run.last, value, arrival);
    stackInUse_ += work_.program[value].stackBytes;
    if (stackInUse_ > outcome_.stack.most)
      outcome_.stack = {stackInUse_, value, timeline_.now() - outcome_.start};
  }
  return value;
}

inline void Execution::follow(const Edge& edge) {
  timeline_.cursor.now += Cycles(edge.lost);
  timeline_.cursor.run = edge.to;
  timeline_.hasRun = false;
  if (edge.onward == edge.to || !isUnseen_) [[likely]]
    return;
  WalkCache& walks = program_.native->walks;
  if (walks.intercepts(edge.to->first)) replayer_.attach(walks.find(*edge.to, work_.datapath));
}

void Execution::followNewEdge(TimedRun& run, const Exit& exit) {
  if (exit.next >= work_.program.size())
    timeline_.fail(FaultKind::IllegalInstruction, 0, "execution ran past the last packet");
  Edge& edge = work_.graph.connect(run, exit);
  ++edge.count;
  follow(edge);
  pruneGraph();
}

void Execution::pruneGraph() {
  TimingGraph& graph = work_.graph;
  if (!graph.isOvergrown()) return;
  graph.moveCountsTo(outcome_.packets);
  replayer_.detach();
  program_.native->walks.forgetWalks();
  timeline_.cursor.run = &graph.restart(*timeline_.cursor.run);
}

Outcome Execution::finish() {
  const TimedRun& run = *timeline_.cursor.run;
  if (timeline_.hasRun) work_.graph.addPasses(run, run.last, 1, outcome_.packets);
  if (timeline_.state.synchronized > timeline_.now())
    timeline_.charge(run.first, run.stalls.front().cause, timeline_.state.synchronized - timeline_.now());
  work_.graph.moveCountsTo(outcome_.packets);

  for (const PacketProfile& packet : outcome_.packets) outcome_.breakdown += packet.cycles;
  const isa::ByPort<uint64_t>& accesses = work_.datapath.ports.accesses;
  for (size_t superbank = 0; superbank < kMaxSuperbanks; ++superbank) {
    outcome_.vmem.at(superbank) = {accesses[0][superbank] - accessesAtStart_[0][superbank],
                                   accesses[1][superbank] - accessesAtStart_[1][superbank]};
  }
  outcome_.maskedLanes = work_.datapath.maskedLanes;
  outcome_.cycles = timeline_.now() - outcome_.start;
  outcome_.contexts = calls_.finish(timeline_.now());
  for (Observer* each : monitor_.observers()) each->end(outcome_);
  monitor_.dismissObservers();
  return std::move(outcome_);
}

}  // namespace vpusim::vpu

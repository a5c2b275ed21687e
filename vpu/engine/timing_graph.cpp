#include "vpu/engine/timing_graph.hpp"

#include <algorithm>
#include <utility>

namespace vpusim::vpu {

namespace {

/// What it costs to interpret, counted in scalar operations.
uint32_t workOf(const LoweredPacket& packet) {
  uint32_t work = 1;
  for (const LoweredOperation& each : packet.operations)
    work += each.isScattered()                   ? 32
            : each.row.unit == isa::Unit::Scalar ? 1
                                                 : static_cast<uint32_t>(each.operands.size());
  return work;
}

}  // namespace

TimedRun& TimingGraph::runAt(isa::PacketIndex first, bool alone, const Scoreboard& entry) {
  const isa::PacketIndex last = alone ? first : program_[first].runEnd;
  const auto [found, isNew] = runs_.try_emplace({first, last, entry});
  TimedRun& run = found->second;
  if (!isNew) return run;

  run.code = alone ? decoded_[first].alone : decoded_[first].onwards;
  run.lastPacket = &program_[last];
  run.lastDecoded = &decoded_[last];
  for (Edge& edge : run.edges) edge.onward = &barrier_;
  run.first = first;
  run.last = last;
  run.isWhole = last == program_[first].runEnd;
  run.entry = &std::get<Scoreboard>(found->first);
  Scoreboard scoreboard = entry;
  for (isa::PacketIndex index = first; index <= last; ++index) {
    const Stall stall =
        run.stalls.emplace_back(scoreboard.stallOf(program_.executable().packets[index], vpu_));
    scoreboard.advance(stall.cycles);
    scoreboard.issue(program_.executable().packets[index], 0, vpu_);
    run.operations += workOf(program_[index]);
    run.issueOffsets.push_back(run.span + stall.cycles);
    run.span += stall.cycles + 1;
    run.longest += stall.cycles + 1 + program_[index].mostFrozen;
  }
  return run;
}

TimedRun& TimingGraph::firstStepOf(TimedRun& run) {
  if (run.firstStep == nullptr) run.firstStep = &runAt(run.first, true, *run.entry);
  return *run.firstStep;
}

Edge& TimingGraph::connect(TimedRun& from, const Exit& exit) {
  Edge& edge = from.edges[exit.taken ? 1 : 0];
  if (edge.key != Edge::kNone) edge = {.sibling = &edges_.emplace_back(edge)};
  edge.key = exit.key();

  const bool repeats = exit.taken && from.lastPacket->branch.condition == Condition::WhilePassesAreLeft;
  const auto& control = target_.control();
  edge.lostToLoops = static_cast<uint32_t>((repeats ? control.loopBackCycles : 0) +
                                           (from.lastPacket->startsLoop ? control.loopSetupCycles : 0));
  edge.lost =
      edge.lostToLoops + static_cast<uint32_t>(exit.taken && !repeats ? control.takenBranchCycles : 0);
  edge.spanAndLost = from.span + edge.lost;

  Scoreboard scoreboard = *from.entry;
  for (isa::PacketIndex index = from.first; index <= from.last; ++index) {
    scoreboard.advance(from.stalls[index - from.first].cycles);
    scoreboard.issue(program_.executable().packets[index], exit.dividends, vpu_);
  }
  scoreboard.advance(edge.lost);
  edge.to = &runAt(exit.next, false, scoreboard);
  markOnward(from, edge);
  return edge;
}

Cycles TimingGraph::mostCyclesFor(isa::PacketIndex first) const {
  const auto& control = target_.control();
  const int mostLost = std::max(control.loopBackCycles, control.takenBranchCycles) + control.loopSetupCycles;
  auto most = static_cast<uint64_t>(mostLost);
  for (isa::PacketIndex index = first; index <= program_[first].runEnd; ++index) {
    uint64_t largestDividends = 0;
    for (const LoweredOperation& each : program_[index].operations) {
      if (each.divides()) largestDividends = (largestDividends + 1) * isa::kDividendSizes - 1;
    }
    Scoreboard scoreboard;
    scoreboard.issue(program_.executable().packets[index], largestDividends, vpu_);
    most += 1 + scoreboard.longestWait() + program_[index].mostFrozen;
  }
  return Cycles(most);
}

void TimingGraph::clear(TimedRun& run) {
  if (std::exchange(run.clearance, run.longest) == TimedRun::kUncleared) cleared_.push_back(&run);
}

void TimingGraph::revokeClearances() {
  for (TimedRun* run : cleared_) run->clearance = TimedRun::kUncleared;
  cleared_.clear();
}

void TimingGraph::markOnward(const TimedRun& from, Edge& edge) {
  const isa::PacketIndex head = edge.to->first;
  const bool enters =
      std::ranges::any_of(intercepted_, [&](const auto& each) { return each.second.contains(head); }) &&
      (from.last < head || from.last > *program_[head].loopEnd);
  edge.onward = enters ? &barrier_ : edge.to;
}

void TimingGraph::interceptLoops(Interceptor who, std::set<isa::PacketIndex> heads) {
  intercepted_[who] = std::move(heads);
  for (auto& [key, run] : runs_) {
    for (Edge& head : run.edges) {
      for (Edge* edge = &head; edge != nullptr && edge->key != Edge::kNone; edge = edge->sibling)
        markOnward(run, *edge);
    }
  }
}

uint64_t TimingGraph::addPasses(const TimedRun& run, isa::PacketIndex last, uint64_t times,
                                std::span<PacketProfile> profile) const {
  uint64_t cycles = 0;
  for (isa::PacketIndex index = run.first; index <= last; ++index) {
    const Stall stall = run.stalls[index - run.first];
    const bool polls = program_[index].polls;
    profile[index].executions += times;
    profile[index].cycles[polls ? Cause::DmaPoll : Cause::Issue] += Cycles(times);
    profile[index].cycles[polls ? Cause::DmaPoll : stall.cause] += Cycles(stall.cycles) * times;
    cycles += stall.cycles + 1;
  }
  return cycles;
}

std::map<isa::PacketIndex, uint64_t> TimingGraph::passesByStart() {
  histories.moveCountsToEdges();
  std::map<isa::PacketIndex, uint64_t> passes;
  for (const auto& [key, run] : runs_) {
    if (!run.isWhole) continue;
    uint64_t& sum = passes[run.first] += run.passes;
    for (const Edge& head : run.edges) {
      for (const Edge* edge = &head; edge != nullptr; edge = edge->sibling) sum += edge->count;
    }
  }
  return passes;
}

void TimingGraph::moveCountsTo(std::span<PacketProfile> profile) {
  histories.moveCountsToEdges();
  for (auto& [key, run] : runs_) {
    PacketProfile& last = profile[run.last];
    uint64_t passes = 0;
    for (Edge& head : run.edges) {
      for (Edge* edge = &head; edge != nullptr && edge->key != Edge::kNone; edge = edge->sibling) {
        const uint64_t count = std::exchange(edge->count, 0);
        passes += count;
        last.taken += Exit::isTaken(edge->key) ? count : 0;
        last.cycles[Cause::LoopOverhead] += Cycles(edge->lostToLoops) * count;
        last.cycles[run.lastPacket->polls ? Cause::DmaPoll : Cause::Branch] +=
            Cycles(edge->lost - edge->lostToLoops) * count;
      }
    }
    run.passes += passes;
    if (passes != 0) addPasses(run, run.last, passes, profile);
  }
}

TimedRun& TimingGraph::restart(const TimedRun& keep) {
  const isa::PacketIndex first = keep.first;
  const Scoreboard entry = *keep.entry;
  histories.forget();
  cleared_.clear();
  runs_.clear();
  edges_.clear();
  return runAt(first, false, entry);
}

}  // namespace vpusim::vpu

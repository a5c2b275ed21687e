#include "profile/analysis/findings.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "vpu/isa/toolchain.hpp"

namespace vpusim::profile {
namespace {

/// Below these, a transfer's fixed costs rival its data's.
constexpr uint64_t kSmallTransfer = 4096, kShortRow = 64;
/// A little printing is how kernels report, and no flaw.
constexpr double kMuchPrinting = 0.25;
/// As a share of a loop's operations.
constexpr double kManyMoves = 0.1;

/// DMA whose every transfer arrives at once.
std::map<std::string, double> instantDma() {
  return {{"dma.clock_mhz", 100000},           {"dma.port_bytes", 1024},       {"dma.request_bytes", 4096},
          {"dma.trigger_cycles", 0},           {"memory.l2.latency_ns", 0},    {"memory.dram.latency_ns", 0},
          {"memory.dram.bandwidth_gbps", 1e5}, {"memory.dram.page_open_ns", 0}};
}
/// DMA that has only its bandwidth.
std::map<std::string, double> promptDma() {
  return {{"dma.trigger_cycles", 0},
          {"dma.tile_cycles", 0},
          {"memory.dram.latency_ns", 0},
          {"memory.dram.page_open_ns", 0}};
}

class Inspection {
 public:
  explicit Inspection(const Analysis& analysis)
      : analysis_(analysis), executable_(analysis.executable), record_(analysis.record) {
    std::set<SourceLine> seen;
    for (const LoopProfile& loop : analysis.loops) {
      const bool isUsers = !executable_.locations[loop.schedule->location].inRuntime;
      if (loop.isInnermost && isUsers && matters(loop.cycles.total() - dmaWait(loop.cycles)) &&
          seen.insert(loop.place).second)
        inspectLoop(loop);
    }
    inspectScalarLoops();
    inspectConflicts();
    inspectDivides();
    inspectBuffering();
    inspectTiles();
    inspectEngines();
    inspectSystem();
  }

  std::vector<Finding> findings;

 private:
  [[nodiscard]] bool matters(Cycles cycles) const { return analysis_.shareOf(cycles) >= kLeastShare; }

  Finding& add(const char* kind, const SourceLine& place, std::string change, Cycles cycles) {
    return findings.emplace_back(Finding{{kind, place.text(), std::move(change), cycles}});
  }

  [[nodiscard]] SourceLine worstLine(const std::function<Cycles(const Breakdown&)>& cost) const {
    return std::ranges::max_element(analysis_.lines, {}, [&](const auto& line) { return cost(line.second); })
        ->first;
  }

  static Experiment annotated(const LoopProfile& loop, bool pipeline, uint32_t unroll) {
    const bool adds = pipeline && loop.schedule->interval == 0;
    const std::string factor = fmt::format("chess_unroll_loop({})", unroll);
    const std::string change =
        adds ? "Pipeline this loop: add chess_prepare_for_pipelining" + (unroll != 0 ? " " + factor : "")
        : unroll > loop.schedule->unroll ? "Unroll this loop: give it " + factor
                                         : "This loop spills registers: unroll it less, with " + factor;
    const double moves = ratio(loop.counts.of(Mix::Move), loop.iterations);
    const std::string added =
        ratio(loop.counts.of(Mix::Move), loop.counts.operations()) < kManyMoves
            ? ""
            : fmt::format(". Of its {:.0f} operations a pass, {:.0f} are moves that the compiler added",
                          ratio(loop.counts.operations(), loop.iterations), moves);
    return {change + added,
            {.loops = {{loop.place.file, loop.place.line, pipeline, static_cast<int>(unroll)}}}};
  }

  void inspectLoop(const LoopProfile& loop) {
    const isa::LoopSchedule& schedule = *loop.schedule;
    const VpuParameters& vpu = analysis_.machine.vpu;
    const Cycles cycles = loop.cycles.total() - dmaWait(loop.cycles) - loop.cycles[Cause::SystemCall] -
                          loop.cycles[Cause::DlutWait];
    uint64_t fewest = 0;
    for (const isa::Unit unit : {isa::Unit::Scalar, isa::Unit::Vector, isa::Unit::Memory})
      fewest = std::max(fewest, (loop.counts.of(unit) - loop.counts.moves.at(static_cast<size_t>(unit))) /
                                    static_cast<uint64_t>(isa::slotCount(unit, vpu)));
    const Cycles slack = cycles - std::min(Cycles(fewest), cycles);

    if (schedule.spills != 0) {
      const uint64_t passes = loop.iterations / std::max(schedule.kernelCopies, 1U);
      Finding& finding = add(
          "spills", loop.place,
          fmt::format("This loop spills registers, with {} loads and stores: keep fewer values live in it",
                      schedule.spills),
          std::min(cycles, Cycles(passes) * schedule.spills));
      finding.subjects = {{Subject::Kind::Loop, loop.place.text()}};
      for (uint32_t factor = schedule.unroll / 2; factor >= 1; factor /= 2)
        finding.experiments.push_back(annotated(loop, false, factor));
      finding.idealKeys = {{"vpu.registers.scalar", 64},  {"vpu.registers.predicate", 64},
                           {"vpu.registers.vector", 128}, {"vpu.registers.vrf", 64},
                           {"vpu.registers.wrf", 32},     {"vpu.registers.accumulator", 32},
                           {"vpu.registers.agen", 32}};
    } else if (matters(slack) && loop.resourceBound != 0) {
      // A loop with a note has been refused already, or is a remainder.
      const bool canPipeline = isa::traitsOf(executable_.toolchain).honoursAnnotations &&
                               schedule.interval == 0 && schedule.hardware && schedule.note.empty();
      Finding& finding = add(
          canPipeline ? "pipeline" : "unroll", loop.place,
          canPipeline ? annotated(loop, true, 0).change : annotated(loop, false, 2 * schedule.unroll).change,
          slack);
      finding.subjects = {{Subject::Kind::Loop, loop.place.text()}};
      if (canPipeline) finding.experiments.push_back(annotated(loop, true, 0));
      for (const uint32_t times : {2U, 4U, 8U}) {
        const uint32_t factor = times * schedule.unroll;
        finding.experiments.push_back(
            annotated(loop, canPipeline && !loop.isUnrolledWholeBy(factor), factor));
      }
    }
  }

  static bool isScalarWork(const LoopProfile& loop) {
    return loop.counts.vectorOperations() == 0 && loop.counts.of(isa::Unit::Memory) != 0 &&
           dmaWait(loop.cycles) == Cycles() && loop.total == loop.cycles.total();
  }

  /// Of whole nests, as the loop to vectorize is seldom the innermost.
  void inspectScalarLoops() {
    std::vector<const isa::LoopSchedule*> nests;
    for (const LoopProfile& loop : analysis_.loops) {
      const auto encloses = [&](const isa::LoopSchedule* nest) {
        return nest->first <= loop.schedule->first && nest->last >= loop.schedule->last;
      };
      if (!isScalarWork(loop) || !matters(loop.total) ||
          executable_.locations[loop.schedule->location].inRuntime || std::ranges::any_of(nests, encloses))
        continue;
      nests.push_back(loop.schedule);
      // At best every access fills a line with bytes, and AGENs do all the addressing.
      const Cycles best(
          ceilDiv(loop.counts.of(isa::Unit::Memory),
                  uint64_t{kVmemLineBytes} * static_cast<uint64_t>(analysis_.machine.vpu.slots.memory)));
      add("vectorize", loop.place,
          fmt::format("Vectorize this loop{}, with vector loads and stores through AGENs",
                      loop.isInnermost ? "" : " nest"),
          loop.total)
          .idealSaving = loop.total - std::min(best, loop.total);
    }
  }

  void inspectConflicts() {
    std::map<std::set<std::string>, Conflict> pairs;
    for (const Conflict& conflict : analysis_.conflicts) {
      const auto [known, isNew] = pairs.try_emplace(
          {nameAt(executable_, conflict.addresses[0]), nameAt(executable_, conflict.addresses[1])}, conflict);
      if (!isNew) known->second.cycles += conflict.cycles;
    }
    for (const auto& [names, conflict] : pairs) {
      if (!matters(conflict.cycles)) continue;
      const int from = superbankOf(conflict.addresses[0]);
      Finding& finding =
          add("superbank", conflict.place,
              names.size() == 2 ? fmt::format("'{}' and '{}' compete for superbank {}: move one of them",
                                              *names.begin(), *names.rbegin(), superbankLetter(from))
                                : fmt::format("Accesses to '{}' compete with each other: split it between "
                                              "superbanks, or change its pitch",
                                              *names.begin()),
              conflict.cycles);
      finding.idealSaving = conflict.cycles;
      for (const std::string& name : names) finding.subjects.push_back({Subject::Kind::Symbol, name});
      for (size_t i = 0; i < 2 && names.size() == 2; ++i) {
        const isa::Symbol* const symbol = isa::symbolAt(executable_, conflict.addresses.at(1 - i));
        for (int to = 0; symbol != nullptr && to < analysis_.machine.vpu.vmem.superbanks; ++to) {
          if (to == from) continue;
          finding.experiments.push_back(
              {fmt::format("Move '{}' ({}) and its AGENs from superbank {} to {}, away from '{}'",
                           symbol->name, lineOf(executable_, symbol->location).text(), superbankLetter(from),
                           superbankLetter(to), nameAt(executable_, conflict.addresses.at(i))),
               {.superbanks = {{symbol->name, to}}}});
        }
      }
    }
  }

  void inspectDivides() {
    if (!matters(record_.breakdown[Cause::DivideWait])) return;
    std::map<SourceLine, uint64_t> divides;
    for (size_t index = 0; index < record_.packets.size(); ++index) {
      for (const isa::Instruction& each : executable_.packets[index].instructions) {
        if (mixOf(*each.operation) == Mix::Divide)
          divides[lineOf(executable_, each.location)] += record_.packets[index].executions;
      }
    }
    if (divides.empty()) return;
    add("divide", std::ranges::max_element(divides, {}, &decltype(divides)::value_type::second)->first,
        "Take the division out: wrap an index by comparing, or with a circular AGEN; multiply by a "
        "reciprocal",
        record_.breakdown[Cause::DivideWait])
        .idealKeys = {{"vpu.divider.base_cycles", 1}, {"vpu.divider.bits_per_cycle", 32}};
  }

  void inspectBuffering() {
    const Cycles waited = dmaWait(record_.breakdown);
    if (!matters(waited)) return;
    Experiment doubled;
    std::vector<std::string> names;
    SourceLine place = worstLine(dmaWait);
    for (const DataflowTraffic& dataflow : record_.dataflows) {
      const isa::Symbol* const buffer = isa::symbolAt(executable_, dataflow.buffer);
      if (dataflow.slots != 1 || dataflow.transfers < 2 || buffer == nullptr ||
          !doubled.edits.growth.emplace(buffer->name, 2).second)
        continue;
      if (names.empty()) place = lineOf(executable_, buffer->location);
      names.push_back("'" + buffer->name + "'");
    }
    // Without single buffers, DMA that is idle while the VPU works still shows that the two take turns.
    const bool takesTurns =
        matters(record_.cycles - waited - record_.breakdown[Cause::SystemCall]) &&
        ratio(waited, std::max(record_.copyIn, record_.copyOut)) > 0.9 &&
        std::ranges::any_of(record_.dataflows, [](const auto& each) { return each.transfers > 2; });
    if (names.empty() && !takesTurns) return;
    doubled.change = fmt::format("Double-buffer {}: size with RDF_DOUBLE", fmt::join(names, " and "));
    Finding& finding =
        add("double_buffer", place,
            "Double-buffer: start the next transfer before working on this one's data", waited);
    if (!names.empty()) finding.experiments.push_back(doubled);
    finding.idealKeys = instantDma();
  }

  void inspectTiles() {
    const DataflowTraffic* worst = nullptr;
    for (const DataflowTraffic& each : record_.dataflows) {
      const bool isSmall =
          each.bytes.count() < kSmallTransfer * each.transfers || each.bytes.count() < kShortRow * each.rows;
      const bool isSlow = ratio(each.bytes, each.busy) < peakDmaBytesPerCycle(analysis_.machine) / 2 &&
                          matters(dmaWait(record_.breakdown));
      if (each.transfers >= 4 && (isSmall || isSlow) && (worst == nullptr || each.busy > worst->busy))
        worst = &each;
    }
    if (worst == nullptr || !matters(worst->busy)) return;
    const isa::Symbol* const buffer = isa::symbolAt(executable_, worst->buffer);
    Finding& finding = add(
        "tiles", buffer != nullptr ? lineOf(executable_, buffer->location) : worstLine(dmaWait),
        fmt::format("Use larger tiles or longer rows: dataflow '{}' moves {} bytes a transfer, in rows of {}",
                    worst->name, worst->bytes.count() / worst->transfers,
                    worst->bytes.count() / std::max<uint64_t>(worst->rows, 1)),
        dmaWait(record_.breakdown));
    finding.smallTilesOf = worst->name;
    finding.subjects = {{Subject::Kind::Tiles}};
    finding.idealKeys = promptDma();
  }

  /// Names the limit, where that is an engine beside the VPU.
  void inspectEngines() {
    const Limit limit = limitOf(record_, analysis_.machine);
    if (limit == Limit::DmaLatency) {
      add("dma_latency", worstLine(dmaWait),
          "DMA latency is the limit, not its bandwidth: move more with each trigger, in longer rows, and "
          "trigger earlier",
          dmaWait(record_.breakdown))
          .idealKeys = promptDma();
    } else if (limit == Limit::Dlut) {
      add("dlut", worstLine([](const Breakdown& cycles) { return cycles[Cause::DlutWait]; }),
          "The DLUT is the limit: look less up, or give the VPU other work between its start and the wait "
          "for it",
          record_.breakdown[Cause::DlutWait])
          .idealKeys = {
          {"vpu.dlut.task_cycles", 1}, {"vpu.dlut.reads_per_cycle", 32}, {"vpu.dlut.vmem_min_share", 1}};
    }
  }

  void inspectSystem() {
    const auto inspect = [&](Cause cause, double least, const char* kind, const char* change,
                             std::map<std::string, double> keys) {
      if (analysis_.shareOf(record_.breakdown[cause]) < least) return;
      add(kind, worstLine([&](const Breakdown& cycles) { return cycles[cause]; }), change,
          record_.breakdown[cause])
          .idealKeys = std::move(keys);
    };
    inspect(Cause::SystemCall, kMuchPrinting, "printf", "Print less: each printf stops the VPU",
            {{"control.print_ns", 0}, {"control.print_ns_per_byte", 0}});
    if (record_.instructionMisses != 0)
      inspect(Cause::InstructionFetch, kLeastShare, "code_size",
              "The code outgrows the instruction cache: unroll less, or prefetch it",
              {{"vpu.icache.bytes", 1 << 20}});
  }

  const Analysis& analysis_;
  const isa::Executable& executable_;
  const ProgramRecord& record_;
};

}  // namespace

std::vector<Finding> findingsOf(const Analysis& analysis) {
  if (analysis.record.fault) return {};
  std::vector<Finding> findings = Inspection(analysis).findings;
  std::ranges::stable_sort(findings, std::greater(), [](const Finding& each) { return each.advice.cycles; });
  return findings;
}

}  // namespace vpusim::profile

#include "jobs/advice/choices.hpp"

#include <fmt/format.h>

#include "vpu/isa/toolchain.hpp"

namespace vpusim::jobs {
namespace {

using profile::Subject;

/// In passes, after unrolling.
constexpr uint32_t kLongLoop = 32;

Choice loopChoice(const profile::LoopProfile& loop, isa::Toolchain toolchain, ProgramIndex program,
                  const Trials& trials) {
  const bool canAsk = isa::traitsOf(toolchain).honoursAnnotations;
  const bool isPipelined = canAsk && loop.schedule->interval != 0;
  Choice choice{{Subject::Kind::Loop, loop.place.text()}, {"unroll", loop.place.text(), "", loop.total}};
  for (const bool pipeline : {true, false}) {
    if (pipeline && !canAsk) continue;
    for (const uint32_t unroll : {1U, 2U, 4U, 8U}) {
      // No edit takes an annotation away.
      if ((isPipelined && !pipeline) || (pipeline == isPipelined && unroll == loop.schedule->unroll))
        continue;
      if (pipeline && !isPipelined && loop.isUnrolledWholeBy(unroll)) continue;
      // A factor that stays is no part of the edit, which is then the same trial as a finding's.
      const auto edited = [&](bool pipelines) {
        const int factor = unroll == loop.schedule->unroll ? 0 : static_cast<int>(unroll);
        return trials.editing(program, {.loops = {{loop.place.file, loop.place.line, pipelines, factor}}});
      };
      choice.options.push_back(
          {fmt::format("give this loop {}chess_unroll_loop({})",
                       pipeline && !isPipelined ? "chess_prepare_for_pipelining " : "", unroll),
           edited(pipeline)});
      // Only a short loop can lose by being pipelined too.
      if (canAsk && !pipeline && !loop.isUnrolledWholeBy(unroll * kLongLoop))
        choice.options.back().better = edited(true);
    }
  }
  return choice;
}

Choice placementChoice(const isa::Symbol& symbol, Cycles loops, ProgramIndex program,
                       const profile::Analysis& analysis, const Trials& trials) {
  Choice choice{{Subject::Kind::Symbol, symbol.name},
                {"superbank", profile::lineOf(analysis.executable, symbol.location).text(), "", loops}};
  for (int superbank = 0; superbank < analysis.machine.vpu.vmem.superbanks; ++superbank) {
    if (superbank == superbankOf(symbol.address)) continue;
    choice.options.push_back(
        {fmt::format("move '{}' and its AGENs to superbank {}", symbol.name, superbankLetter(superbank)),
         trials.editing(program, {.superbanks = {{symbol.name, superbank}}})});
  }
  return choice;
}

bool isSlight(Cycles cycles, const profile::Analysis& analysis) {
  return analysis.shareOf(cycles) < profile::kLeastShare / 2;
}

bool hasWholeTiles(const DataflowSpec& dataflow) {
  const auto* const raster = std::get_if<RasterSpec>(&dataflow.kind);
  return raster != nullptr && std::ranges::all_of(raster->scans, [](const RasterScan& scan) {
           const Picture& picture = scan.picture;
           return !scan.roi && picture.size.width % picture.tile.width == 0 &&
                  picture.size.height % picture.tile.height == 0;
         });
}

/// The size of whole tiles changes a program's waits and conflicts, and
/// what it does a few times for each tile or row. Code that runs for nearly every pixel is none of these.
bool hardlyDependsOnTiles(const profile::Analysis& analysis) {
  constexpr uint64_t kManyTimesARow = 32;
  uint64_t often = 0;
  for (const DataflowTraffic& dataflow : analysis.record.dataflows)
    often = std::max({often, dataflow.bytes.count() / 2, dataflow.rows * kManyTimesARow});
  Cycles rest;
  for (const PacketProfile& packet : analysis.record.packets) {
    rest += packet.executions < often
                ? packet.cycles.total()
                : profile::dmaWait(packet.cycles) + packet.cycles[Cause::SuperbankConflict];
  }
  return isSlight(rest, analysis);
}

}  // namespace

std::vector<Choice> choicesOf(const JobSpec& job, ProgramIndex program, const profile::Analysis& analysis,
                              const Trials& trials) {
  std::vector<Choice> choices;
  std::set<profile::SourceLine> places;
  std::map<std::string, std::set<const profile::LoopProfile*>> loopsByBuffer;
  // Null stands for the stack.
  std::map<int, std::set<const isa::Symbol*>> usersBySuperbank;
  for (const profile::LoopProfile& loop : analysis.loops) {
    if (!loop.isInnermost || loop.resourceBound == 0 || analysis.shareOf(loop.total) < profile::kLeastShare ||
        analysis.executable.locations[loop.schedule->location].inRuntime || !places.insert(loop.place).second)
      continue;
    choices.push_back(loopChoice(loop, analysis.executable.toolchain, program, trials));
    for (isa::PacketIndex index = loop.schedule->first; index <= loop.schedule->last; ++index) {
      for (const VmemAddress address : analysis.record.packets[index].addresses) {
        const isa::Symbol* const symbol = isa::symbolAt(analysis.executable, address);
        if (symbol != nullptr) loopsByBuffer[symbol->name].insert(&loop);
        if (address != VmemAddress()) usersBySuperbank[superbankOf(address)].insert(symbol);
      }
    }
  }
  const Breakdown& causes = analysis.record.breakdown;
  const bool hardlyWaits = isSlight(
      causes[Cause::SuperbankConflict] + causes[Cause::DlutWait] + profile::dmaWait(causes), analysis);
  for (const auto& [name, loops] : loopsByBuffer) {
    Cycles cycles;
    for (const profile::LoopProfile* loop : loops) cycles += loop->total;
    const isa::Symbol& symbol = *isa::findSymbol(analysis.executable, name);
    // A buffer with a superbank to itself costs those loops nothing, so a move could only shorten the waits.
    for (Option& move :
         choices.emplace_back(placementChoice(symbol, cycles, program, analysis, trials)).options)
      move.isMinor = hardlyWaits && usersBySuperbank[superbankOf(symbol.address)].size() == 1;
  }

  const bool tilesAreWhole = std::ranges::all_of(job.programs[program].dataflows, hasWholeTiles);
  std::set<TileVar> vars;
  for (const DataflowTraffic& dataflow : analysis.record.dataflows) {
    const isa::Symbol* const buffer = isa::symbolAt(analysis.executable, dataflow.buffer);
    const std::string place =
        profile::lineOf(analysis.executable, buffer != nullptr ? buffer->location : 0).text();
    for (const TileVar& var : tileVars(job.programs[program], dataflow.name)) {
      if (!vars.insert(var).second) continue;
      Choice size{{Subject::Kind::Tiles, var.name},
                  {"tiles", place, "", profile::dmaWait(analysis.record.breakdown)}};
      const auto setTo = [&](int64_t value) {
        return settingOption({fmt::format("vars.{}={}", var.name, value)});
      };
      size.options = {setTo(var.value / 2), setTo(var.value * 2)};
      // Each doubling saves half of what the one before did.
      for (const int64_t factor : {4, 8})
        size.options.emplace_back(setTo(var.value * factor)).firstStep = setTo(var.value * 2).variation;
      for (Option& each : size.options) each.isMinor = tilesAreWhole && hardlyDependsOnTiles(analysis);
      // Smaller tiles can only shorten the waits, or the work past the picture's edge.
      size.options.front().isMinor |= tilesAreWhole && hardlyWaits;
      choices.push_back(std::move(size));
    }
  }
  return choices;
}

Option settingOption(const std::vector<std::string>& settings) {
  return {fmt::format("Use --set {}", fmt::join(settings, " --set ")), {.settings = settings}};
}

std::vector<TileVar> tileVars(const ProgramSpec& program, const std::string& handler) {
  std::vector<TileVar> vars;
  for (const DataflowSpec& dataflow : program.dataflows) {
    for (const TileVar& var : dataflow.tileVars) {
      if (dataflow.handler.text == handler && std::ranges::find(vars, var) == vars.end()) vars.push_back(var);
    }
  }
  return vars;
}

}  // namespace vpusim::jobs

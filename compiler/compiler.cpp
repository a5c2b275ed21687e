#include "compiler/compiler.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>
#include <set>

#include <fmt/format.h>

#include "compiler/allocate/allocator.hpp"
#include "compiler/allocate/caller_saves.hpp"
#include "compiler/allocate/dataflow_proof.hpp"
#include "compiler/allocate/frame.hpp"
#include "compiler/code/cleanup.hpp"
#include "compiler/frontend/frontend.hpp"
#include "compiler/link/linker.hpp"
#include "compiler/schedule/list_scheduler.hpp"
#include "compiler/schedule/pipeliner.hpp"
#include "compiler/schedule/resources.hpp"
#include "support/input/files.hpp"
#include "vpu/isa/toolchain.hpp"

namespace vpusim::compiler {
namespace {

constexpr std::array kWiderReserves{10, 16};

/// Lets a saved profile show the source, wherever it is read.
void embedSources(isa::Executable& executable, const CompileRequest& request,
                  const std::vector<std::filesystem::path>& filesRead) {
  std::set<std::string> files;
  for (const isa::SourceLocation& location : executable.locations) {
    if (!location.inRuntime && !location.file.empty()) files.insert(location.file);
  }
  for (const std::string& file : files) {
    // A #line directive may name a file that does not exist.
    const std::filesystem::path path = request.sourceFolder() / file;
    if (std::ranges::any_of(filesRead, [&](const auto& read) {
          std::error_code ignored;
          return std::filesystem::equivalent(read, path, ignored);
        })) {
      executable.sources.push_back({file, readTextFile(path, Bytes::max())});
    }
  }
}

/// Runs a pass that only renames and moves values, and proves that it did no more.
template <class Pass>
void runProven(Function& function, Pass pass) {
  const Function before = snapshotOf(function);
  pass();
  requireSameDataflow(before, function);
}

/// Returns whether it has spilled, and has had to add code to an innermost loop that is not pipelined.
bool scheduleAndAllocateWith(int reserve, Function& function, const isa::Target& target) {
  std::vector<BlockId> watched = function.layout;
  std::erase_if(watched, [&](BlockId id) {
    const Block& block = function.blocks[id];
    return block.scheduled || !block.loop || !function.loops[*block.loop].innermost;
  });
  const uint32_t spilledBefore = function.spilledValues;
  scheduleBlocks(function, target, reserve);
  runProven(function, [&] {
    allocateRegisters(function, target);
    buildFrame(function);
  });
  const bool grew = std::ranges::any_of(watched, [&](BlockId id) { return !function.blocks[id].scheduled; });
  scheduleBlocks(function, target);
  return grew && function.spilledValues > spilledBefore;
}

double estimatedCycles(const Function& function) {
  double total = 0;
  for (const BlockId id : function.layout) {
    const Block& block = function.blocks[id];
    if (!block.instructions.empty()) total += block.frequency() * (block.instructions.back().cycle + 1);
  }
  return total;
}

/// Values that live around a loop's back edge can need more colours than are ever live at once. So where a
/// loop spills, schedules that leave more registers free are tried too, and the fastest is kept.
void scheduleAndAllocate(Function& function, const isa::Target& target) {
  runProven(function, [&] { saveLoopValuesAroundCalls(function); });
  const Function unscheduled = function;
  bool spills = scheduleAndAllocateWith(kUsualReserve, function, target);
  for (const int reserve : kWiderReserves) {
    if (!spills) break;
    Function attempt = unscheduled;
    spills = scheduleAndAllocateWith(reserve, attempt, target);
    if (estimatedCycles(attempt) < estimatedCycles(function)) function = std::move(attempt);
  }
}

CompileResult finish(SelectedProgram& program, const CompileRequest& request, const isa::Target& target,
                     const Diagnostics& diagnostics) {
  Assumptions scheduled;
  for (Function& function : program.functions) {
    scheduleAndAllocate(function, target);
    scheduled.insert(function.assumptions.begin(), function.assumptions.end());
  }
  isa::Executable executable = link(program.functions, program.data, diagnostics, target);
  executable.toolchain = request.toolchain;
  executable.isForChecking = request.forChecking;
  executable.stackBudget = program.stackBudget.value_or(executable.stackBudget);
  executable.globalBudget = program.globalBudget.value_or(executable.globalBudget);
  // The hoists come first, as their watches name them by place.
  executable.assumptions = std::move(program.hoists);
  executable.assumptions.insert(executable.assumptions.end(), scheduled.begin(), scheduled.end());
  if (program.debug)
    executable.debugSection = makeDebugSection(std::move(*program.debug), program.functions, executable);
  embedSources(executable, request, program.filesRead);
  return {std::move(executable), diagnostics.warnings(), std::move(program.filesRead)};
}

bool hasRefusedLoop(const Function& function) {
  return std::ranges::any_of(function.loops, [](const Loop& loop) {
    return loop.wantsPipelining && loop.innermost && loop.report.interval == 0;
  });
}

/// By file and line. Inlining and unswitching make several of one loop.
std::map<std::pair<std::string, uint32_t>, int> countPipelinedLoops(const isa::Executable& executable) {
  std::map<std::pair<std::string, uint32_t>, int> counts;
  for (const isa::LoopSchedule& loop : executable.loops) {
    const isa::SourceLocation& place = isa::userLocation(executable, loop.location);
    if (loop.interval != 0) ++counts[{place.file, place.line}];
  }
  return counts;
}

/// The checkers' hooks can take the last registers that a loop needs. It then has none of the trust that it
/// has in a run, and so would pass whatever it aliases.
void warnOfUnverifiedLoops(CompileResult& checked, CompileRequest request, const Machine& machine) {
  request.forChecking = false;
  auto verified = countPipelinedLoops(checked.executable);
  for (const auto& [line, count] : countPipelinedLoops(compile(request, machine).executable)) {
    if (verified[line] >= count) continue;
    checked.warnings.push_back(
        fmt::format("{}:{}: warning: a run pipelines this loop and check cannot, so its assumptions on "
                    "aliasing are not verified; unroll it less to check them",
                    line.first, line.second));
  }
}

}  // namespace

CompileResult compile(const CompileRequest& request, const Machine& machine) {
  const isa::Target target(machine);
  const isa::ToolchainTraits toolchain = isa::traitsOf(request.toolchain);
  Frontend frontend(request, machine);
  // A load leaves a loop before anyone knows whether the loop can be pipelined. If it cannot, the trust that
  // allowed this is withdrawn, and the program is compiled again.
  for (Refusals refusals;;) {
    std::set<LoopSerial> distrusted;
    for (const auto& [serial, reason] : refusals) distrusted.insert(serial);
    Diagnostics diagnostics;
    SelectedProgram program = frontend.translate(distrusted, diagnostics);
    Refusals added;
    for (Function& function : program.functions) {
      removeDeadCode(function);
      runProven(function, [&] { coalesceCopies(function, target); });
      if (!toolchain.avoidsConflicts) forgetSuperbanks(function);
      if (toolchain.loadsEarly) loadEarlyInLoops(function, target);
      added.merge(pipelineLoops(function, refusals, target, diagnostics));
    }
    if (added.empty()) {
      const bool mayLackTrust = request.forChecking && std::ranges::any_of(program.functions, hasRefusedLoop);
      CompileResult result = finish(program, request, target, diagnostics);
      if (mayLackTrust) warnOfUnverifiedLoops(result, request, machine);
      return result;
    }
    refusals.merge(added);
    assert(added.empty() && "a distrusted loop was trusted again");
  }
}

}  // namespace vpusim::compiler

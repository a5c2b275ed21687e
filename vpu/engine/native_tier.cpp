#include "vpu/engine/native_tier.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace vpusim::vpu {
namespace {

/// These bound the time to compile.
constexpr uint64_t kMostCompiledOperations = 4000;
constexpr uint64_t kHotShare = 4000;
/// The core also enters runs in their middle, after it has stepped past an event. Each such rest is a copy of
/// most of its run, so it has to be far hotter.
constexpr uint64_t kHotRestShare = 100;
/// Leaving host code for the interpreter costs about as much as interpreting this many operations.
constexpr uint64_t kLeavingOperations = 10;
/// Code keeps no port log if no more than one operation in so many would need it.
constexpr uint64_t kQuietShare = 32;
constexpr uint64_t kOperationsBetweenPolls = 10'000;

}  // namespace

NativeTier::NativeTier(std::shared_ptr<const LoweredProgram> program, TimingGraph& graph,
                       NativeCompiler* compiler)
    : walks(program, graph, compiler),
      scalarLoops(*program, graph),
      program_(std::move(program)),
      graph_(graph),
      compiler_(compiler),
      functions_(program_->size()) {
  if (compiler == nullptr) return;
  const NativeCompiler::Patience patience = compiler->patience();
  if (!patience.isEager()) {
    nextReview_ = patience.beforeRecall;
    nextCompile_ = patience.beforeCompile;
    return;
  }
  const RunStarts hot = hottestRuns(false);
  compileAtOnce(CodeForm::QuietRuns, hot);
  compileAtOnce(CodeForm::Untimed, untimedOf(hot));
  startRehearsing();
  nextReview_ = 0;
}

void NativeTier::compileAtOnce(CodeForm form, RunStarts starts) {
  if (starts.empty()) return;
  const NativeCode known = compiler_->recall({form, program_}).get();
  adopt(known ? known : compiler_->compile({form, program_, std::move(starts)}).get());
}

void NativeTier::review() {
  if (compiler_->patience().isEager()) {
    if (logged_ == 0) return;
    compileAtOnce(CodeForm::LoggingRuns, hottestRuns(true));
    nextReview_ = UINT64_MAX;
    return;
  }
  if (!std::exchange(hasRecalled_, true)) {
    for (const CodeForm form : {CodeForm::QuietRuns, CodeForm::LoggingRuns, CodeForm::Untimed})
      pending_.push_back(compiler_->recall({form, program_}));
  } else if (!pending_.empty()) {
    if (std::ranges::all_of(pending_, isReady)) {
      for (const NativeCompiler::Future& each : std::exchange(pending_, {})) adopt(each.get());
    }
  } else if (interpreted_ >= nextCompile_) {
    startCompiles();
  }
  // A rehearsal is wasted on a program that has never run long enough to be compiled.
  const uint64_t halfWay = compiler_->patience().beforeCompile / 2;
  if (interpreted_ >= halfWay) startRehearsing();
  nextReview_ = !pending_.empty() ? interpreted_ + kOperationsBetweenPolls
                : rehearses_      ? nextCompile_
                                  : halfWay;
}

void NativeTier::startRehearsing() {
  if (!std::exchange(rehearses_, true)) walks.activate();
}

void NativeTier::startCompiles() {
  const uint64_t lately = interpreted_ - std::exchange(compiledAt_, interpreted_);
  const uint64_t logged = std::exchange(logged_, 0);
  const bool logs = logged > lately / kQuietShare;
  const RunStarts hot = hottestRuns(logs);
  if (std::ranges::any_of(hot,
                          [&](isa::PacketIndex start) { return functions_[start][logs ? 1 : 0] == nullptr; }))
    pending_.push_back(
        compiler_->compile({logs ? CodeForm::LoggingRuns : CodeForm::QuietRuns, program_, hot}));
  if (RunStarts untimed = untimedOf(hot); logged < lately / 2 && !scalarLoops.hasCodeFor(untimed))
    pending_.push_back(compiler_->compile({CodeForm::Untimed, program_, std::move(untimed)}));
  // What is still interpreted after this is ever less likely to be worth another compile.
  nextCompile_ = 2 * interpreted_;
}

RunStarts NativeTier::untimedOf(const RunStarts& hot) const {
  return runsOfScalarLoops(*program_, hot, graph_.passesByStart());
}

RunStarts NativeTier::hottestRuns(bool logs) const {
  const LoweredProgram& program = *program_;
  std::set<isa::PacketIndex> usualStarts{0};
  for (isa::PacketIndex index = 0; index < program.size(); ++index) {
    if (program[index].runEnd == index && index + 1 < program.size()) usualStarts.insert(index + 1);
    if (program[index].branch.target < program.size()) usualStarts.insert(program[index].branch.target);
  }
  std::map<isa::PacketIndex, uint64_t> passes = graph_.passesByStart();
  for (const isa::PacketIndex start : usualStarts) passes.try_emplace(start, 0);

  struct Candidate {
    uint64_t passes, operations;
    isa::PacketIndex start;
  };
  std::vector<Candidate> candidates;
  uint64_t work = 0;
  for (const auto& [start, count] : passes) {
    if (program[program[start].runEnd].needsCore()) continue;
    uint64_t operations = 1;
    for (isa::PacketIndex index = start; index <= program[start].runEnd; ++index)
      operations += program[index].operations.size();
    candidates.push_back({count, operations, start});
    work += count * operations;
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::passes);
  RunStarts starts;
  uint64_t size = 0;
  for (const Candidate& each : candidates) {
    const uint64_t cost = each.passes * (each.operations + kLeavingOperations);
    const bool isHot = usualStarts.contains(each.start)
                           ? compiler_->patience().isEager() || cost > work / kHotShare
                           : cost > work / kHotRestShare;
    if ((!isHot && functions_[each.start][logs ? 1 : 0] == nullptr) ||
        size + each.operations > kMostCompiledOperations)
      continue;
    size += each.operations;
    starts.push_back(each.start);
  }
  std::ranges::sort(starts);
  return starts;
}

void NativeTier::adopt(const NativeCode& code) {
  if (!code) return;
  startRehearsing();
  nextCompile_ = std::max(nextCompile_, interpreted_ + compiler_->patience().beforeCompile);
  if (code.form == CodeForm::Untimed) return scalarLoops.adopt(code);
  const bool logs = code.form == CodeForm::LoggingRuns;
  for (const isa::PacketIndex start : code.starts) {
    auto& [quiet, logging] = functions_.at(start);
    // Code that can log serves at any time, until there is better.
    if (!logs || quiet == logging) quiet = code.runs();
    if (logs) logging = code.runs();
  }
}

}  // namespace vpusim::vpu

// Decides when a program is compiled, and which of its runs. The interpreter goes on meanwhile.
#pragma once

#include <array>

#include "vpu/engine/native_code.hpp"
#include "vpu/engine/replay/walk_cache.hpp"
#include "vpu/engine/timing_graph.hpp"
#include "vpu/engine/untimed/scalar_loops.hpp"

namespace vpusim::vpu {

class NativeTier {
 public:
  /// Without a compiler it never has anything.
  NativeTier(std::shared_ptr<const LoweredProgram> program, TimingGraph& graph, NativeCompiler* compiler);

  /// Null if the run has to be interpreted.
  [[nodiscard]] RunsFunction functionFor(const TimedRun& run, bool isLogged) const {
    return run.isWhole ? functions_[run.first][isLogged ? 1 : 0] : nullptr;
  }

  void countInterpreted(const TimedRun& run, bool isLogged) {
    interpreted_ += run.operations;
    logged_ += isLogged ? run.operations : 0;
    if (interpreted_ > nextReview_) [[unlikely]]
      review();
  }

  WalkCache walks;
  ScalarLoops scalarLoops;

 private:
  void review();
  void startRehearsing();
  void startCompiles();
  [[nodiscard]] RunStarts hottestRuns(bool logs) const;
  /// Those of them that would gain from untimed code.
  [[nodiscard]] RunStarts untimedOf(const RunStarts& hot) const;
  void compileAtOnce(CodeForm form, RunStarts starts);
  void adopt(const NativeCode& code);

  std::shared_ptr<const LoweredProgram> program_;
  TimingGraph& graph_;
  NativeCompiler* compiler_;
  std::vector<NativeCompiler::Future> pending_;
  /// By packet: the code for its run while the ports are not logged, and while they are.
  std::vector<std::array<RunsFunction, 2>> functions_;
  /// In operations.
  uint64_t interpreted_ = 0, nextReview_ = UINT64_MAX, nextCompile_ = 0;
  /// The value of `interpreted_` at the last compile, and how much since has been logged.
  uint64_t compiledAt_ = 0, logged_ = 0;
  bool hasRecalled_ = false, rehearses_ = false;
};

}  // namespace vpusim::vpu

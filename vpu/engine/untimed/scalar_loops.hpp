// Loops of scalar code, whose runs are so short that following an edge for each would be most of the work.
// Host code runs them untimed, and leaves a history from which the core times them afterwards.
#pragma once

#include <map>
#include <span>

#include "vpu/engine/native_code.hpp"

namespace vpusim::vpu {

/// The first packets of a loop's runs, in order, with those of the loops inside it.
using RunStarts = std::vector<isa::PacketIndex>;

/// Of the `hot` runs, those of the outermost loops that seldom need the core or a vector. A loop must make up
/// some share of the `passes`, if there have been any.
RunStarts runsOfScalarLoops(const LoweredProgram& program, const RunStarts& hot,
                            const std::map<isa::PacketIndex, uint64_t>& passes);
/// Parts what that gives into its loops.
std::vector<RunStarts> splitIntoLoops(const LoweredProgram& program, const RunStarts& starts);

class ScalarLoops {
 public:
  struct Loop {
    isa::PacketIndex first = 0, last = 0;
    Cycles longestWord;
    /// What it has gained over host code for runs, in words.
    int64_t credit = 0;
  };

  ScalarLoops(const LoweredProgram& program, TimingGraph& graph)
      : program_(program), graph_(graph), loopOf_(program.size()) {}

  void adopt(const NativeCode& code);
  [[nodiscard]] bool hasCodeFor(const RunStarts& starts) const {
    return std::ranges::includes(starts_, starts);
  }

  /// Null if there is no code for the run.
  [[nodiscard]] Loop* loopOf(const TimedRun& run) const { return run.isWhole ? loopOf_[run.first] : nullptr; }
  /// How many words are sure to end before the cursor's `until`. It is 0 if they are too few to be worth it.
  [[nodiscard]] static size_t wordsThatFit(const Loop& loop, const Cursor& cursor);
  /// From a run at which a loop starts, and while the ports are not logged. Moves the cursor, even if it
  /// throws a trap. The result is a RunsFunction's.
  bool run(Loop& loop, size_t words, Cursor& cursor, isa::Datapath& datapath, const isa::Site* sites);
  /// The core has been handed a loop that it cannot run so. It may drop the loop.
  void passOver(Loop& loop) { account(loop, -1); }

 private:
  void account(Loop& loop, int64_t gain);
  void intercept();

  const LoweredProgram& program_;
  TimingGraph& graph_;
  UntimedFunction function_ = nullptr;
  RunStarts starts_;
  std::vector<Loop> loops_;
  /// By the first packet of a run.
  std::vector<Loop*> loopOf_;
  std::vector<HistoryWord> words_;
};

}  // namespace vpusim::vpu

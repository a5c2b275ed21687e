// Follows the timing graph a word of history at a time. A loop's words repeat, so each is worked out once for
// each run from which it starts.
#pragma once

#include <span>
#include <vector>

#include "support/units.hpp"
#include "vpu/engine/untimed/history.hpp"

namespace vpusim::vpu {

struct TimedRun;
class TimingGraph;

class HistoryTimer {
 public:
  struct Timing {
    TimedRun* to = nullptr;
    /// Without conflicts.
    Cycles cycles;
    /// The words that had to be followed edge by edge.
    size_t newWords = 0;
  };

  explicit HistoryTimer(TimingGraph& graph) : graph_(graph) {}

  Timing follow(TimedRun& from, std::span<const HistoryWord> words);
  /// Until then, the edges' counts lack what has been followed.
  void moveCountsToEdges();
  /// Its entries point into the graph.
  void forget();

 private:
  struct Entry {
    HistoryWord word = 0;
    TimedRun *from = nullptr, *to = nullptr;
    Cycles cycles;
    uint64_t count = 0;
  };

  Entry& slotOf(const TimedRun& from, HistoryWord word);
  Entry& add(TimedRun& from, HistoryWord word);
  /// Sets its `to` and `cycles`, and moves its count to its edges.
  void walk(Entry& entry);

  TimingGraph& graph_;
  /// A hash table that is at most half full.
  std::vector<Entry> table_;
  size_t size_ = 0;
  std::vector<Entry*> counted_;
};

}  // namespace vpusim::vpu

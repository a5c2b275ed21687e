#include "vpu/engine/untimed/history_timer.hpp"

#include <bit>
#include <cassert>
#include <utility>

#include "vpu/engine/timing_graph.hpp"

namespace vpusim::vpu {
namespace {

constexpr int kTableBits = 12;
constexpr size_t kTableSlots = size_t{1} << kTableBits;

}  // namespace

/// The run has no say in the hash, so that one look-up need not wait for the last.
inline HistoryTimer::Entry& HistoryTimer::slotOf(const TimedRun& from, HistoryWord word) {
  size_t slot = word * 0x9e3779b97f4a7c15 >> (64 - kTableBits);
  while ((table_[slot].word != word || table_[slot].from != &from) && table_[slot].from != nullptr)
    slot = (slot + 1) % kTableSlots;
  return table_[slot];
}

HistoryTimer::Timing HistoryTimer::follow(TimedRun& from, std::span<const HistoryWord> words) {
  table_.resize(kTableSlots);
  Timing timing{&from};
  for (const HistoryWord word : words) {
    Entry* entry = &slotOf(*timing.to, word);
    if (entry->count == 0) [[unlikely]] {
      if (entry->from == nullptr) {
        entry = &add(*timing.to, word);
        ++timing.newWords;
      }
      counted_.push_back(entry);
    }
    ++entry->count;
    timing.cycles += entry->cycles;
    timing.to = entry->to;
  }
  return timing;
}

HistoryTimer::Entry& HistoryTimer::add(TimedRun& from, HistoryWord word) {
  if (size_ == kTableSlots / 2) forget();
  ++size_;
  Entry& entry = slotOf(from, word) = {word, &from};
  walk(entry);
  return entry;
}

void HistoryTimer::walk(Entry& entry) {
  const uint64_t count = std::exchange(entry.count, 0);
  entry.to = entry.from;
  entry.cycles = {};
  for (int left = kHistoryBits - std::countl_zero(entry.word); left > 0;) {
    TimedRun& run = *entry.to;
    const int bits = historyBitsOf(*run.lastPacket);
    assert(run.isWhole && bits <= left);
    left -= bits;
    const uint64_t own = entry.word >> left & ((uint64_t{1} << bits) - 1);
    const bool taken = isUsuallyTaken(run.lastPacket->branch) == ((own & 1) == 0);
    const Exit exit{taken ? run.lastPacket->branch.target : run.last + 1, taken, own >> 1};
    Edge* const known = run.find(exit.key());
    Edge& edge = known != nullptr ? *known : graph_.connect(run, exit);
    edge.count += count;
    entry.cycles += Cycles(edge.spanAndLost);
    entry.to = edge.to;
  }
}

void HistoryTimer::moveCountsToEdges() {
  for (Entry* const entry : counted_) walk(*entry);
  counted_.clear();
}

void HistoryTimer::forget() {
  moveCountsToEdges();
  std::ranges::fill(table_, Entry());
  size_ = 0;
}

}  // namespace vpusim::vpu

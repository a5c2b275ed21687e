// How a stretch of runs was left, one after another, which is all that their timing depends on.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "vpu/engine/lowered_program.hpp"

namespace vpusim::vpu {

/// From its highest set bit, which only marks the start, a word has for each run the sizes of its dividends
/// and then a bit that is set if its branch went the unusual way.
using HistoryWord = uint64_t;
inline constexpr HistoryWord kEmptyHistory = 1;
inline constexpr int kHistoryBits = 63;

inline bool isUsuallyTaken(const Branch& branch) { return branch.condition != Condition::Never; }

/// For a run that ends with this packet.
inline int historyBitsOf(const LoweredPacket& last) {
  constexpr int kBitsOfDividend = std::bit_width(isa::kDividendSizes - 1);
  return 1 + kBitsOfDividend *
                 static_cast<int>(std::ranges::count_if(last.operations, &LoweredOperation::divides));
}

/// Host code fills words from `next` until that reaches `end`. `latest` is the one that it has begun.
struct History {
  HistoryWord* next = nullptr;
  const HistoryWord* end = nullptr;
  HistoryWord latest = kEmptyHistory;
};

}  // namespace vpusim::vpu

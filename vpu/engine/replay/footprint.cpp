#include "vpu/engine/replay/footprint.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "vpu/isa/semantics/vmem.hpp"

namespace vpusim::vpu {
namespace {

constexpr uint32_t kWordBits = 64;

uint64_t lowBits(uint32_t count) { return count == kWordBits ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

}  // namespace

bool Footprint::meets(VmemRange range) const {
  const auto next = std::ranges::upper_bound(ranges_, range.start, {}, &VmemRange::end);
  return next != ranges_.end() && next->start < range.end;
}

bool Footprint::overlaps(const Footprint& other) const {
  return std::ranges::any_of(ranges_, [&](VmemRange each) { return other.meets(each); });
}

FootprintRecorder::FootprintRecorder() : words_(sizeof(isa::Vmem::bytes) / kWordBits) {}

void FootprintRecorder::add(VmemRange range) {
  for (uint32_t at = range.start; at < range.end;) {
    const uint32_t count = std::min(range.end - at, kWordBits - at % kWordBits);
    uint64_t& word = words_[at / kWordBits];
    if (word == 0) used_.push_back(at / kWordBits);
    word |= lowBits(count) << at % kWordBits;
    at += count;
  }
}

Footprint FootprintRecorder::take() {
  Footprint footprint;
  std::vector<VmemRange>& ranges = footprint.ranges_;
  std::ranges::sort(used_);
  for (const uint32_t index : std::exchange(used_, {})) {
    for (uint64_t word = std::exchange(words_[index], 0); word != 0;) {
      const auto first = static_cast<uint32_t>(std::countr_zero(word));
      const auto end = first + static_cast<uint32_t>(std::countr_one(word >> first));
      const uint32_t start = index * kWordBits + first;
      if (ranges.empty() || ranges.back().end != start) ranges.push_back({start, start});
      ranges.back().end = index * kWordBits + end;
      word &= ~lowBits(end);
    }
  }
  return footprint;
}

}  // namespace vpusim::vpu

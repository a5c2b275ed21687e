#include "vpu/dlut/read_groups.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "support/host_vectors.hpp"

namespace vpusim::vpu {

void ReadGroups::start(uint32_t entryBytes) {
  if (std::exchange(entryBytes_, entryBytes) != entryBytes) patterns_.fill({});
  groupSize_ = std::min<size_t>(readsPerCycle_, kVmemLineBytes / std::max(entryBytes, 2U));
  pendingCount_ = 0;
  cycles_ = {};
}

std::span<uint32_t> ReadGroups::add(size_t count) {
  assert(count <= kMostAtOnce);
  if (pendingCount_ + count > pending_.size()) countWholeGroups();
  return std::span(pending_).subspan(std::exchange(pendingCount_, pendingCount_ + count), count);
}

std::array<uint64_t, kMaxSuperbanks> ReadGroups::finish() {
  countWholeGroups();
  if (pendingCount_ > 0) count(std::span(pending_).first(std::exchange(pendingCount_, 0)));
  return cycles_;
}

[[gnu::noinline]] void ReadGroups::countWholeGroups() {
  std::span left = std::span(pending_).first(pendingCount_);
  withWideVectors([&] {
    for (; left.size() >= groupSize_; left = left.subspan(groupSize_)) count(left.first(groupSize_));
  });
  if (std::exchange(pendingCount_, left.size()) != left.size()) std::ranges::copy(left, pending_.begin());
}

/// What isa::bankCycles gives, but quick where lanes share lines, as neighbouring lookups do.
template <uint32_t Banks>
uint32_t ReadGroups::cyclesOf(std::span<const uint32_t> group) {
  constexpr uint32_t kHalfwords = std::bit_ceil(kMaxSuperbanks * kSuperbankStride / isa::kBankBytes);
  stamp_ += kHalfwords;
  if (stamp_ == 0) {
    latest_.fill(0);
    stamp_ = kHalfwords;
  }
  const uint32_t stamp = stamp_;
  std::array<int32_t, isa::kBanks> lines{};
  uint32_t nearest = UINT32_MAX;
  for (const uint32_t address : group) {
    for (uint32_t bank = 0; bank < Banks; ++bank) {
      const uint32_t mark = stamp + address / isa::kBankBytes + bank;
      const uint32_t difference = std::exchange(latest_[mark % latest_.size()], mark) ^ mark;
      lines[mark % isa::kBanks] += difference != 0 ? 1 : 0;
      nearest = std::min(nearest, difference - 1);
    }
  }
  // Two halfwords of this group have shared a place in the table.
  if (nearest < kHalfwords - 1) return isa::bankCycles(group, entryBytes_);
  int32_t most = 0;
  for (const int32_t each : lines) most = std::max(most, each);
  return static_cast<uint32_t>(most);
}

void ReadGroups::count(std::span<const uint32_t> group) {
  const uint32_t base = group.front() - group.front() % isa::kBankBytes;
  Pattern& pattern = patterns_[((group.back() - base) * 31 + group[group.size() / 2] - base) * 0x9e3779b1U >>
                               (32 - kPatternBits)];
  uint32_t differences = pattern.reads != group.size() ? 1 : 0;
  for (size_t i = 0; i < group.size(); ++i) differences |= (group[i] - base) ^ pattern.offsets[i];
  if (differences != 0) {
    for (size_t i = 0; i < group.size(); ++i) pattern.offsets[i] = group[i] - base;
    pattern.reads = group.size();
    pattern.cycles = entryBytes_ > isa::kBankBytes ? cyclesOf<2>(group) : cyclesOf<1>(group);
  }
  cycles_[group.front() / kSuperbankStride] += pattern.cycles;
}

}  // namespace vpusim::vpu

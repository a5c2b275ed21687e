// The port cycles of a DLUT task's table reads. They go in groups, and each takes as long as its busiest
// bank.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "sim/vmem_map.hpp"
#include "vpu/isa/semantics/datapath.hpp"

namespace vpusim::vpu {

class ReadGroups {
 public:
  /// The most reads that one `add` takes.
  static constexpr size_t kMostAtOnce = 1024;

  explicit ReadGroups(int readsPerCycle) : readsPerCycle_(static_cast<size_t>(readsPerCycle)) {}

  /// Begins a task. What it has learnt from earlier ones stays.
  void start(uint32_t entryBytes);

  /// The caller fills it with the addresses of the next reads, which are in VMEM.
  std::span<uint32_t> add(size_t count);
  /// By superbank. The last group may be short.
  std::array<uint64_t, kMaxSuperbanks> finish();

 private:
  void countWholeGroups();
  void count(std::span<const uint32_t> group);
  template <uint32_t Banks>
  uint32_t cyclesOf(std::span<const uint32_t> group);

  size_t readsPerCycle_, groupSize_ = 0;
  uint32_t entryBytes_ = 0;
  std::array<uint32_t, kMostAtOnce + kVmemLineBytes> pending_{};
  size_t pendingCount_ = 0;
  /// By its low bits: the halfword that was last read, under the number of the group that read it.
  std::array<uint32_t, 4096> latest_{};
  uint32_t stamp_ = 0;
  /// A group that is another one moved by whole banks takes as long, and regular lookups make many such.
  struct Pattern {
    /// From the bank of its first read.
    std::array<uint32_t, isa::kBanks> offsets{};
    size_t reads = 0;
    uint32_t cycles = 0;
  };
  static constexpr int kPatternBits = 8;
  std::array<Pattern, 1 << kPatternBits> patterns_{};
  std::array<uint64_t, kMaxSuperbanks> cycles_{};
};

}  // namespace vpusim::vpu

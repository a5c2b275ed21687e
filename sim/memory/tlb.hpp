// The SMMU's cache of translations.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace vpusim {

/// Fully associative, and replaced in turn: it holds the last `entries` pages that missed.
class Tlb {
 public:
  /// The page of Linux on a Jetson.
  static constexpr int64_t kPageBytes = 4096;
  static int64_t pageOf(int64_t address) {
    return static_cast<int64_t>(static_cast<uint64_t>(address) / kPageBytes);
  }

  explicit Tlb(uint64_t entries)
      : entries_(entries), filled_(entries), ring_(std::bit_ceil(entries)), newest_(2 * ring_.size()) {}

  /// Whether it holds the page. It does afterwards.
  bool lookUp(int64_t page) {
    // Neighbours stay neighbours, but the same rows of two pictures fall far apart.
    Link& newest = newest_[static_cast<size_t>(page + (page >> 9) * 0x4f1) & (newest_.size() - 1)];
    for (const Link* link = &newest; link->serial + entries_ > filled_; link = &olderThan(link->serial)) {
      if (link->page == page) return true;
    }
    ++filled_;
    olderThan(filled_) = std::exchange(newest, {page, filled_});
    return false;
  }

 private:
  /// Entries are numbered as they are filled, and each hash bucket chains its own from the newest down. A
  /// chain ends at a number that has been replaced, so nothing is ever unlinked.
  struct Link {
    int64_t page = 0;
    uint64_t serial = 0;
  };

  Link& olderThan(uint64_t serial) { return ring_[serial & (ring_.size() - 1)]; }

  uint64_t entries_, filled_;
  std::vector<Link> ring_, newest_;
};

}  // namespace vpusim

// The bytes of VMEM that a walk reads, or writes.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/vmem_map.hpp"

namespace vpusim::vpu {

class Footprint {
 public:
  [[nodiscard]] bool meets(VmemRange range) const;
  [[nodiscard]] bool overlaps(const Footprint& other) const;

 private:
  friend class FootprintRecorder;
  /// In order and apart.
  std::vector<VmemRange> ranges_;
};

/// Takes ranges in any order, in constant time for each.
class FootprintRecorder {
 public:
  FootprintRecorder();

  void add(VmemRange range);
  /// It is then empty again.
  Footprint take();

 private:
  /// A bit for each byte, and the words that have any.
  std::vector<uint64_t> words_;
  std::vector<uint32_t> used_;
};

}  // namespace vpusim::vpu

// One rectangle that a DMA engine moves.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>

#include "sim/abi/dataflow_layout.h"
#include "sim/vmem_map.hpp"
#include "support/units.hpp"

namespace vpusim {

enum class Space : uint32_t { Dram = abi::kDramSpace, Vmem = abi::kVmemSpace, L2 = abi::kL2Space };

constexpr const char* spaceName(Space space) {
  return space == Space::Dram ? "DRAM" : space == Space::Vmem ? "VMEM" : "L2SRAM";
}

/// Rows in one memory. Sizes are in bytes.
struct Rows {
  Space space = Space::Dram;
  int64_t address = 0;
  int64_t pitch = 0;
  int64_t width = 0, height = 0;
  /// Addresses wrap within these bytes, if there are any.
  int64_t ringStart = 0, ringBytes = 0;

  [[nodiscard]] int64_t bytes() const { return width * height; }

  /// From the lowest address to past the highest, were there no ring.
  [[nodiscard]] std::pair<int64_t, int64_t> unwrappedSpan() const {
    const int64_t lastRow = address + (height - 1) * pitch;
    return {std::min(address, lastRow), std::max(address, lastRow) + width};
  }
  /// The same, or else the whole ring.
  [[nodiscard]] std::pair<int64_t, int64_t> span() const {
    return ringBytes != 0 ? std::pair(ringStart, ringStart + ringBytes) : unwrappedSpan();
  }

  /// Calls `visit(address, offset in the row, bytes)` for the one or two pieces of a row.
  template <class Visitor>
  void forEachPiece(int64_t row, Visitor&& visit) const {
    int64_t start = address + row * pitch;
    if (ringBytes != 0) start = ringStart + (start - ringStart) % ringBytes;
    const int64_t first = ringBytes != 0 ? std::min(width, ringStart + ringBytes - start) : width;
    visit(start, int64_t{0}, first);
    if (first < width) visit(ringStart, first, width - first);
  }

  /// Calls `visit(address, bytes)` for each piece of each row.
  template <class Visitor>
  void forEachRun(Visitor&& visit) const {
    for (int64_t row = 0; row < height && width > 0; ++row)
      forEachPiece(row, [&](int64_t start, int64_t, int64_t bytes) { visit(start, bytes); });
  }
};

/// Covers rows in VMEM.
inline VmemRange extentOf(const Rows& rows) {
  auto [start, end] = rows.unwrappedSpan();
  if (start < rows.ringStart || end > rows.ringStart + rows.ringBytes) std::tie(start, end) = rows.span();
  return {static_cast<uint32_t>(start), static_cast<uint32_t>(end)};
}

/// What a read gives where the destination is larger than the source.
struct Padding {
  bool repeatsEdge = false;
  int32_t value = 0;
};

struct TileMove {
  Rows source, destination;
  /// Where the source's first byte lies within the destination. It may be outside, if all is padding.
  int64_t left = 0, top = 0;
  int pixelBytes = 1;
  Padding padding;
};

}  // namespace vpusim

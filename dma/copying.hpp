// Copies rows between the host's views of the memories, with their padding, rings and block-linear layouts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "dma/block_linear.hpp"
#include "sim/tile_move.hpp"

namespace vpusim::dma {

/// The region of one memory that some rows lie in.
struct Window {
  /// The host's view of it. Null if it lies behind a bus.
  uint8_t* data = nullptr;
  int64_t start = 0;
  /// Set if the rows lie in a block-linear plane.
  const BlockLinearPlane* plane = nullptr;
  uint64_t busStart = 0;
};

/// Whether the destination is the source and no more.
inline bool isUnpadded(const TileMove& tile) {
  return tile.left == 0 && tile.top == 0 && tile.source.width == tile.destination.width &&
         tile.source.height == tile.destination.height;
}

/// The same shape, row after row from address 0.
inline Rows packed(const Rows& rows) { return {rows.space, 0, rows.width, rows.width, rows.height}; }

/// Calls `visit(place in the window, offset among the bytes, size)` for each piece that is stored in one run,
/// of `bytes` from `offset` on. Both count row after row.
template <class Visitor>
void forEachStoredRun(const Rows& rows, const Window& window, int64_t offset, int64_t bytes,
                      Visitor&& visit) {
  int64_t row = offset / rows.width, column = offset % rows.width;
  for (int64_t done = 0; done < bytes; ++row, column = 0) {
    Rows part = rows;
    part.address += row * rows.pitch + column;
    part.width = std::min(rows.width - column, bytes - done);
    const auto visitPiece = [&](int64_t address, int64_t within, int64_t size) {
      visit(address - window.start, done + within, static_cast<size_t>(size));
    };
    if (window.plane == nullptr) {
      part.forEachPiece(0, visitPiece);
    } else {
      window.plane->forEachPiece(part.address, part.width, visitPiece);
    }
    done += part.width;
  }
}

/// Asks the host to cache the first rows, whose misses would otherwise come one after another.
void prefetch(const Rows& rows, const Window& window);
/// Reads the bytes from `offset` on.
void gatherBytes(const Rows& rows, const Window& window, int64_t offset, std::span<uint8_t> to);
/// Both sides have been checked to lie in their windows.
void copyTile(const TileMove& tile, const Window& from, const Window& to);
/// Copies `bytes` of a tile without padding, from `offset` on.
void copyPart(const TileMove& tile, const Window& from, const Window& to, int64_t offset, int64_t bytes);

}  // namespace vpusim::dma

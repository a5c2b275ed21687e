// A transfer in flight, and the requests that it is cut into.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dma/program.hpp"
#include "sim/memory/fine_time.hpp"
#include "support/errors.hpp"

namespace vpusim::dma {

/// What one trigger moves.
struct Transfer {
  const Channel* channel = nullptr;
  std::vector<TileMove> tiles;
  /// So many of the last tiles only repeat the others into a second buffer, and need no requests.
  size_t echoes = 0;
  uint64_t serial = 0;
  Cycles triggered;
  /// Its tiles move in their order when it completes, and not request by request.
  bool landsWhole = false;
  /// The first request may go at `ready`. `done` is final once every request has gone and has its answer.
  FineTime ready{}, started{}, done{};
  /// Requests on a bus that has yet to say how long they take.
  int64_t unanswered = 0;

  /// The source of a tile, packed, as far as requests have brought it.
  struct Staged {
    std::vector<uint8_t> data;
    int64_t filled = 0;
  };
  /// By tile. Empty for those that need no staging.
  std::vector<Staged> staged{};
  /// Raised in place of its completion.
  std::optional<Fault> failure{};

  [[nodiscard]] size_t tilesRequested() const { return tiles.size() - echoes; }
};

/// Requests of one size for consecutive bytes of one tile, evenly spaced in time. On a bus it is one request.
struct Burst {
  Transfer* transfer = nullptr;
  uint32_t channel = 0, tile = 0;
  /// Into the tile's source, counted row after row.
  int64_t offset = 0;
  int32_t bytes = 0, count = 1;
  FineTime at, step;
  /// The read and the write buffer that wait for a bus's answer.
  std::array<uint32_t, 2> buffers{};
};

}  // namespace vpusim::dma

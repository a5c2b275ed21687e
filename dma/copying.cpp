#include "dma/copying.hpp"

#include <array>
#include <cassert>
#include <cstring>
#include <limits>
#include <vector>

namespace vpusim::dma {
namespace {

/// The host sees for itself where a long row goes on, but not where the next begins. `Level` is the
/// builtin's: 3 for the nearest cache.
template <int Level>
void prefetchRow(const uint8_t* start, int64_t width) {
  constexpr int64_t kLine = 64, kMostBytes = 512;
  width = std::min(width, kMostBytes);
  for (int64_t offset = 0; offset < width; offset += kLine) __builtin_prefetch(start + offset, 0, Level);
  __builtin_prefetch(start + width - 1, 0, Level);
  // GCC drops a loop that does nothing else.
  asm volatile("");
}

/// Steps through the rows of a linear region, without a division for each.
class RowCursor {
 public:
  RowCursor(const Rows& rows, const Window& window, int64_t row)
      : rows_(rows),
        window_(window),
        address_(rows.address + row * rows.pitch),
        ringEnd_(rows.ringBytes != 0 ? rows.ringStart + rows.ringBytes
                                     : std::numeric_limits<int64_t>::max()) {
    wrap();
  }

  /// Null if the row wraps round its ring.
  [[nodiscard]] uint8_t* whole() const {
    return address_ + rows_.width <= ringEnd_ ? window_.data + (address_ - window_.start) : nullptr;
  }
  void next() {
    address_ += rows_.pitch;
    wrap();
  }

 private:
  void wrap() {
    if (address_ >= ringEnd_) address_ = rows_.ringStart + (address_ - rows_.ringStart) % rows_.ringBytes;
  }

  Rows rows_;
  Window window_;
  int64_t address_, ringEnd_;
};

void scatterBytes(const Rows& rows, const Window& window, int64_t offset, std::span<const uint8_t> from) {
  forEachStoredRun(rows, window, offset, std::ssize(from), [&](int64_t place, int64_t done, size_t size) {
    std::memcpy(window.data + place, from.data() + done, size);
  });
}

/// For any layout on either side.
void copyThroughBuffer(const TileMove& tile, const Window& from, const Window& to, int64_t offset,
                       int64_t bytes) {
  std::array<uint8_t, 1024> buffer;
  for (int64_t done = 0; done < bytes; done += std::ssize(buffer)) {
    const std::span part(buffer.data(), static_cast<size_t>(std::min(bytes - done, std::ssize(buffer))));
    gatherBytes(tile.source, from, offset + done, part);
    scatterBytes(tile.destination, to, offset + done, part);
  }
}

void copyRows(const TileMove& tile, const Window& from, const Window& to, int64_t first, int64_t end) {
  const int64_t width = tile.source.width;
  RowCursor source(tile.source, from, first), destination(tile.destination, to, first);
  constexpr int64_t kRowsAhead = 4;
  const bool isFromVmem = tile.source.space == Space::Vmem;
  RowCursor ahead(isFromVmem ? tile.destination : tile.source, isFromVmem ? to : from, first + kRowsAhead);
  for (int64_t row = first; row < end; ++row, source.next(), destination.next(), ahead.next()) {
    if (row + kRowsAhead < end && ahead.whole() != nullptr) prefetchRow<3>(ahead.whole(), width);
    if (source.whole() != nullptr && destination.whole() != nullptr) {
      std::memmove(destination.whole(), source.whole(), static_cast<size_t>(width));
    } else {
      copyThroughBuffer(tile, from, to, row * width, width);
    }
  }
}

void fillWithPixel(uint8_t* to, int64_t bytes, const void* pixel, int pixelBytes) {
  if (pixelBytes == 1) {
    std::memset(to, *static_cast<const uint8_t*>(pixel), static_cast<size_t>(bytes));
    return;
  }
  for (int64_t done = 0; done < bytes; done += pixelBytes)
    std::memcpy(to + done, pixel, static_cast<size_t>(pixelBytes));
}

/// One row of the destination, with its padding. `data` has room for a row of the source.
void composeRow(const TileMove& tile, const Window& from, int64_t row, uint8_t* line,
                std::span<uint8_t> data) {
  const Rows& source = tile.source;
  const int64_t width = tile.destination.width;
  const int64_t nearest = std::clamp<int64_t>(row - tile.top, 0, std::max<int64_t>(source.height - 1, 0));
  if (source.bytes() == 0 || (!tile.padding.repeatsEdge && nearest != row - tile.top))
    return fillWithPixel(line, width, &tile.padding.value, tile.pixelBytes);

  gatherBytes(source, from, nearest * source.width, data);
  const int64_t first = std::clamp<int64_t>(tile.left, 0, width);
  const int64_t end = std::clamp<int64_t>(tile.left + source.width, 0, width);
  const auto* const constant = reinterpret_cast<const uint8_t*>(&tile.padding.value);
  fillWithPixel(line, first, tile.padding.repeatsEdge ? data.data() : constant, tile.pixelBytes);
  if (end > first)
    std::memcpy(line + first, data.data() + (first - tile.left), static_cast<size_t>(end - first));
  fillWithPixel(line + end, width - end,
                tile.padding.repeatsEdge ? data.data() + source.width - tile.pixelBytes : constant,
                tile.pixelBytes);
}

}  // namespace

void prefetch(const Rows& rows, const Window& window) {
  constexpr int64_t kMostRows = 256;
  if (window.data == nullptr || window.plane != nullptr || rows.ringBytes != 0 || rows.width == 0) return;
  for (int64_t row = 0; row < std::min(rows.height, kMostRows); ++row)
    prefetchRow<2>(window.data + (rows.address + row * rows.pitch - window.start), rows.width);
}

void gatherBytes(const Rows& rows, const Window& window, int64_t offset, std::span<uint8_t> to) {
  forEachStoredRun(rows, window, offset, std::ssize(to), [&](int64_t place, int64_t done, size_t size) {
    std::memcpy(to.data() + done, window.data + place, size);
  });
}

void copyPart(const TileMove& tile, const Window& from, const Window& to, int64_t offset, int64_t bytes) {
  assert(isUnpadded(tile));
  const int64_t width = tile.source.width;
  const int64_t firstRow = ceilDiv(offset, width), endRow = (offset + bytes) / width;
  if (from.plane != nullptr || to.plane != nullptr || firstRow >= endRow)
    return copyThroughBuffer(tile, from, to, offset, bytes);
  copyThroughBuffer(tile, from, to, offset, firstRow * width - offset);
  copyRows(tile, from, to, firstRow, endRow);
  copyThroughBuffer(tile, from, to, endRow * width, offset + bytes - endRow * width);
}

void copyTile(const TileMove& tile, const Window& from, const Window& to) {
  if (isUnpadded(tile)) return copyPart(tile, from, to, 0, tile.source.bytes());
  std::vector<uint8_t> line(static_cast<size_t>(tile.destination.width));
  std::vector<uint8_t> data(static_cast<size_t>(tile.source.width));
  for (int64_t row = 0; row < tile.destination.height; ++row) {
    composeRow(tile, from, row, line.data(), data);
    scatterBytes(tile.destination, to, row * tile.destination.width, line);
  }
}

}  // namespace vpusim::dma

// The VMEM handlers of dataflows. The host fills them in, device code steps them, and the DMA engine reads
// what the VPU has rewritten.
#pragma once

#include <stdint.h>

namespace vpusim::abi {

/// Pulsed together with a sequence's own signal, it makes the engine reload that sequence from its handler.
inline constexpr uint32_t kReconfigureSignal = 1U << 4;
inline constexpr int kFirstDataflowSignal = 16;
/// Each handler of a program is given the next of these.
inline constexpr int kDataflowSignals = 14;

/// The hardware's codes for the memories.
inline constexpr uint32_t kDramSpace = 1, kVmemSpace = 2, kL2Space = 3;
/// A 64-bit pointer keeps that code in its top byte.
inline constexpr int kSpaceShift = 56;

/// What VMEM_POINTER declares. The address is `base + offset`, and `size` counts from `base`.
struct ExternalPointer {
  uint64_t base, offset, size;
};

/// How every handler starts. One that no dataflow uses stays zero, so a wait on it names no signal.
struct HandlerHead {
  uint32_t signal;
  /// Data leaves VMEM, so a Sync with nothing in flight has nothing to wait for.
  uint32_t writes;
  /// A trigger's completion has yet to be taken. Signals do not count, so there is at most one.
  uint32_t inFlight;
};

enum class RasterCall : uint32_t { Open = 1, Acquire, Release, Close };

/// Lengths and offsets are in pixels. `Pointer` is char* on the device and a 32-bit integer in the model.
template <class Pointer>
struct RasterLayout {
  HandlerHead head;
  int32_t pixelShift, linePitch, length;
  /// From one tile's offset to the next: within a line of tiles, and from one line to the next.
  int32_t advance, lineAdvance;
  int32_t tilesPerLine, tilesLeftInLine;
  int32_t untriggered;
  /// Tiles that the buffer holds at once.
  int32_t slots;
  /// The ring's length in bytes, or 0 if tiles do not wrap.
  int32_t ringBytes;

  Pointer buffer;
  int32_t offset;
  /// Open has already waited for the first tile.
  int32_t arrived;
  /// Slots that were released while a read was in flight, and wait for their trigger.
  int32_t released;
  /// Only a build for checking writes it.
  RasterCall latestCall;
};

/// A raster whose tiles have several planes, `planeSize` pixels apart in VMEM.
template <class Pointer>
struct TensorLayout : RasterLayout<Pointer> {
  int32_t planeSize;
  /// In planes.
  int32_t depth, tileDepth;
  int32_t tilesInDepth, tilesInPlane;
  /// Of the tile that was acquired last, and those behind it.
  int32_t planesInTile, planesLeft;
};

/// The halves of a 64-bit pointer.
struct SequenceAddress {
  uint32_t low, high;
};

/// In the transfer's pixels, as a descriptor holds them.
struct SequenceEntry {
  SequenceAddress source, destination;
  uint16_t sourcePitch, destinationPitch, width, height;
};

/// Stands for a pitch that its field cannot hold, which does no harm to a tile of one row.
inline constexpr uint16_t kUnfitPitch = 0xffff;

constexpr uint16_t pitchField(int32_t bytes, uint32_t pixelShift) {
  const uint32_t pixels = static_cast<uint32_t>(bytes) >> pixelShift;
  const bool fits = pixels << pixelShift == static_cast<uint32_t>(bytes) && pixels < kUnfitPitch;
  return fits ? static_cast<uint16_t>(pixels) : kUnfitPitch;
}

inline constexpr int kMaxSequenceTransfers = 32;

struct SequenceLayout {
  HandlerHead head;
  int16_t transferCount;
  /// Set by Close, which also completes a sequence that was never triggered.
  uint16_t isClosed;
  uint8_t pixelShifts[kMaxSequenceTransfers];
  SequenceEntry entries[kMaxSequenceTransfers];
};
static_assert(sizeof(SequenceLayout) <= 896, "a real operator leaves 2,800 bytes for three");

inline constexpr int kMaxGatherTiles = 32;

/// The descriptors of as many tiles as a vector has words, which device code works out together. Each is the
/// part of its tile that lies in the image, in pixels.
struct GatherDescriptors {
  static constexpr int kTiles = 8;
  /// From the start of the image.
  int32_t offset[kTiles];
  int32_t width[kTiles], height[kTiles];
  /// Its place in the tile. The rest is padded by a gather, and left out by a scatter.
  int32_t left[kTiles], top[kTiles];
};

/// Both ends of a gather or scatter, in pixels.
struct GatherBuffer {
  uint32_t vmemAddress;
  int32_t linePitch, tileStride;
  /// 0 keeps the host's image.
  SequenceAddress image;
  int32_t imageWidth, imageHeight, imagePitch;
};

struct GatherList {
  /// One that was never set stands for the other.
  int32_t isSet;
  int32_t count;
  /// Each tile's x counts pixels from the start of the image, and nothing is padded or clipped.
  int32_t isLinear;
  /// The set's descriptors are those of its tiles and its image.
  int32_t isDescribed;
};

/// It has two sets of settings, which triggers use in turn once the kernel has cycled them. Each set's tiles
/// follow it in VMEM, and then each set's descriptors.
struct GatherLayout {
  HandlerHead head;
  int32_t tileLimit;
  /// Of a tile that is given no size of its own.
  int32_t width, height;
  uint32_t active, alternates;
  GatherBuffer buffers[2];
  GatherList lists[2];
  /// 1 if padding repeats the image's edge, so that even a tile wholly outside it reads a pixel.
  int32_t repeatsEdge;
};

/// A set's tiles are an array of `tileLimit` words for each of these.
enum GatherField : uint32_t { kGatherX, kGatherY, kGatherWidth, kGatherHeight, kGatherFields };

// These count bytes from the start of the handler.
constexpr uint32_t gatherTilesAt(uint32_t tileLimit, uint32_t set) {
  return uint32_t{sizeof(GatherLayout)} + set * kGatherFields * tileLimit * uint32_t{sizeof(int32_t)};
}
constexpr uint32_t gatherDescriptorsAt(uint32_t tileLimit, uint32_t set) {
  const uint32_t blocks = (tileLimit + GatherDescriptors::kTiles - 1) / GatherDescriptors::kTiles;
  return gatherTilesAt(tileLimit, 2) + set * blocks * uint32_t{sizeof(GatherDescriptors)};
}
constexpr uint32_t gatherHandlerBytes(uint32_t tileLimit) { return gatherDescriptorsAt(tileLimit, 2); }

/// What VMEM_SURFACE declares.
struct SurfaceLayout {
  ExternalPointer pointer;
  struct Metadata {
    uint32_t isBlockLinear, planeCount;
  } metadata;
};

/// Where a ConfigDataFlow's table finds the descriptors, and the tag in its header.
inline constexpr uint32_t kDescriptorBase = 0x1000, kDescriptorBytes = 64, kConfigTableTag = 0xDEADC0DE;

/// What the control processor tells a program that has a variable of this name.
struct TaskLayout {
  uint32_t vpu, l2Bytes;
};
inline constexpr char kTaskSymbol[] = "__vpu_task";

/// Likewise, the machine's `library` keys.
struct LibraryLayout {
  uint32_t gatherCycles, sequenceCycles, rasterCycles;
};
inline constexpr char kLibrarySymbol[] = "__vpu_library";

}  // namespace vpusim::abi

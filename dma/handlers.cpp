#include "dma/handlers.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "dma/field_limits.hpp"
#include "dma/first_handlers.hpp"
#include "dma/planning.hpp"

namespace vpusim::dma {
namespace {

constexpr uint64_t kAddressMask = (uint64_t{1} << abi::kSpaceShift) - 1;

int32_t wordOf(int64_t value) { return static_cast<int32_t>(value); }

void requireDeclared(const Channel& channel, bool isRight, const char* declaration) {
  if (!isRight) refuse(channel.name, fmt::format("its handler must be declared with {}", declaration));
}

template <class Layout>
HandlerContents contentsOf(const Channel& channel, const Layout& layout) {
  HandlerContents contents{channel.handler, std::vector<uint8_t>(sizeof layout)};
  std::memcpy(contents.bytes.data(), &layout, sizeof layout);
  return contents;
}

template <class Layout>
Layout readAt(VmemAddress address, const VmemReader& readVmem) {
  Layout layout{};
  readVmem(address, &layout, sizeof layout);
  return layout;
}

abi::HandlerHead headOf(const Channel& channel) { return {channel.signal, channel.writes ? 1U : 0U, 0}; }

abi::SequenceAddress addressOf(const Descriptor::Side& side) {
  const uint64_t pointer = static_cast<uint64_t>(side.address) | uint64_t{static_cast<uint32_t>(side.space)}
                                                                     << abi::kSpaceShift;
  return {static_cast<uint32_t>(pointer), static_cast<uint32_t>(pointer >> 32)};
}

template <class Located>
void takeAddress(const Channel& channel, abi::SequenceAddress written, Located& located) {
  const uint64_t pointer = uint64_t{written.high} << 32 | written.low;
  const uint64_t space = pointer >> abi::kSpaceShift;
  if (space < abi::kDramSpace || space > abi::kL2Space)
    refuse(channel.name, fmt::format("the VPU gave it the unknown memory type {}", space));
  located.space = static_cast<Space>(space);
  located.address = static_cast<int64_t>(pointer & kAddressMask);
}

uint32_t shiftOf(const Descriptor& descriptor) {
  return static_cast<uint32_t>(std::countr_zero(static_cast<unsigned>(descriptor.pixelBytes)));
}

uint16_t pitchFieldOf(const Descriptor& descriptor, int64_t pitch) {
  return abi::pitchField(wordOf(pitch), shiftOf(descriptor));
}

/// A field that the VPU has left alone stands for the pitch that it was made from.
void takePitch(const Descriptor& descriptor, uint16_t field, int64_t& pitch) {
  if (field == pitchFieldOf(descriptor, pitch)) return;
  pitch = (field == abi::kUnfitPitch ? kLargestSize + 1 : field) * descriptor.pixelBytes;
}

HandlerContents rasterHandler(const Channel& channel, const RasterChannel& raster) {
  abi::TensorLayout<uint32_t> tensor{raster.layout};
  tensor.head = headOf(channel);
  const Frame& frame = raster.frames.front();
  if (channel.handlerBytes.count() != sizeof tensor) {
    requireDeclared(channel, channel.handlerBytes.count() == sizeof raster.layout,
                    "VMEM_RDF_UNIFIED or VMEM_TDF_HANDLER, or as a RasterDataFlowHandler");
    requireDeclared(channel, frame.tileDepth == 1, "VMEM_TDF_HANDLER, as its tiles have several planes");
    return contentsOf<abi::RasterLayout<uint32_t>>(channel, tensor);
  }
  tensor.planeSize = wordOf(raster.planeSize);
  tensor.depth = tensor.planesLeft = wordOf(frame.planes);
  tensor.tileDepth = tensor.planesInTile = wordOf(frame.tileDepth);
  tensor.tilesInDepth = wordOf(frame.tilesInDepth());
  tensor.tilesInPlane = wordOf(frame.tileCount() / frame.tilesInDepth());
  return contentsOf(channel, tensor);
}

HandlerContents gatherHandler(const Channel& channel, const GatherChannel& gather) {
  checkSurface(channel.name, gather.surface, gather.tile);
  requireWithin(channel.name, "the number of tiles for a trigger", gather.tileLimit, 1, abi::kMaxGatherTiles);
  requireDeclared(channel, gather.tileLimit <= gatherCapacity(channel.handlerBytes),
                  "VMEM_GSDF_HANDLER, for as many tiles as a trigger moves");
  const int32_t width = wordOf(gather.tile.x), height = wordOf(gather.tile.y);
  if (isFirstGatherHandler(channel.handlerBytes.count())) {
    return contentsOf(
        channel,
        FirstGatherLayout{
            .head = headOf(channel), .width = width, .height = height, .tileLimit = gather.tileLimit});
  }
  const Surface& image = gather.surface;
  HandlerContents contents = contentsOf(
      channel, abi::GatherLayout{.head = headOf(channel),
                                 .tileLimit = gather.tileLimit,
                                 .width = width,
                                 .height = height,
                                 .buffers = {{.imageWidth = wordOf(image.size.x),
                                              .imageHeight = wordOf(image.size.y),
                                              .imagePitch = wordOf(image.linePitch)}},
                                 .repeatsEdge = image.padding.repeatsEdge && !channel.writes ? 1 : 0});
  // Device code loads whole vectors, of which some lanes are no tile's.
  contents.bytes.resize(abi::gatherHandlerBytes(static_cast<uint32_t>(gather.tileLimit)));
  return contents;
}

HandlerContents sequenceHandler(const Channel& channel, const SequenceChannel& sequence) {
  if (sequence.kind == SequenceChannel::Kind::Static) {
    requireDeclared(channel, channel.handlerBytes.count() == sizeof(uint32_t), "the type uint32_t");
    return contentsOf(channel, channel.signal);
  }
  const auto count = wordOf(std::ssize(sequence.descriptors));
  requireWithin(channel.name, "the number of transfers", count, 1, abi::kMaxSequenceTransfers);
  FirstSequenceLayout first{headOf(channel), count, {}};
  abi::SequenceLayout layout{headOf(channel), static_cast<int16_t>(count), 0, {}, {}};
  for (size_t i = 0; i < sequence.descriptors.size(); ++i) {
    const Descriptor& each = sequence.descriptors[i];
    first.entries[i] = {{addressOf(each.source), wordOf(each.source.pitch)},
                        {addressOf(each.destination), wordOf(each.destination.pitch)},
                        wordOf(each.tile.x),
                        wordOf(each.tile.y)};
    layout.pixelShifts[i] = static_cast<uint8_t>(shiftOf(each));
    layout.entries[i] = {addressOf(each.source),
                         addressOf(each.destination),
                         pitchFieldOf(each, each.source.pitch),
                         pitchFieldOf(each, each.destination.pitch),
                         static_cast<uint16_t>(each.tile.x / each.pixelBytes),
                         static_cast<uint16_t>(each.tile.y)};
  }
  if (channel.handlerBytes.count() == sizeof first) return contentsOf(channel, first);
  requireDeclared(
      channel, channel.handlerBytes.count() == sizeof layout,
      sequence.kind == SequenceChannel::Kind::Dynamic ? "DDF_TBL_SIZE words" : "VMEM_SEQDF_HANDLER");
  return contentsOf(channel, layout);
}

void takeEntry(const Channel& channel, const FirstSequenceLayout::Entry& entry, Descriptor& descriptor) {
  takeAddress(channel, entry.source.address, descriptor.source);
  takeAddress(channel, entry.destination.address, descriptor.destination);
  descriptor.source.pitch = entry.source.pitch;
  descriptor.destination.pitch = entry.destination.pitch;
  descriptor.tile = {entry.width, entry.height};
}

void takeEntry(const Channel& channel, const abi::SequenceEntry& entry, Descriptor& descriptor) {
  takeAddress(channel, entry.source, descriptor.source);
  takeAddress(channel, entry.destination, descriptor.destination);
  takePitch(descriptor, entry.sourcePitch, descriptor.source.pitch);
  takePitch(descriptor, entry.destinationPitch, descriptor.destination.pitch);
  descriptor.tile = {int64_t{entry.width} * descriptor.pixelBytes, entry.height};
}

template <class Layout>
int reloadFrom(Channel& channel, const VmemReader& readVmem) {
  const auto layout = readAt<Layout>(channel.handler, readVmem);
  const auto* entry = layout.entries;
  int changed = 0;
  for (Descriptor& descriptor : std::get<SequenceChannel>(channel.work).descriptors) {
    const Descriptor before = descriptor;
    takeEntry(channel, *entry++, descriptor);
    if (descriptor.tile.y == 0) descriptor.tile = {};
    changed += descriptor != before ? 1 : 0;
    checkDescriptor(channel.name, descriptor);
  }
  return changed;
}

/// A gather's tiles lie in VMEM one after the other. Sizes are in pixels.
struct GatherTiles {
  int64_t address, linePitch, tileStride;

  [[nodiscard]] Rows rowsOf(int64_t tile, int64_t pixelBytes) const {
    return {Space::Vmem, address + tile * tileStride * pixelBytes, linePitch * pixelBytes};
  }
};

void requireGatherFits(const Channel& channel, int32_t count, const GatherTiles& buffer) {
  requireWithin(channel.name, "the number of tiles", count, 0,
                std::get<GatherChannel>(channel.work).tileLimit);
  requireWithin(channel.name, "the line pitch in VMEM", buffer.linePitch, 0, kLargestSize);
}

/// Of a tile for which device code makes no descriptor. A linear origin counts pixels from the image's start.
TileMove undescribedMove(const Channel& channel, Surface surface, Point origin, bool isLinear, Point size,
                         const Rows& vmem) {
  if (size.x == 0 || size.y == 0) return {};
  if (isLinear) {
    surface.address += std::exchange(origin, {}).x * surface.pixelBytes;
    surface.size = size;
  }
  return channel.writes ? surface.write(origin, size, vmem) : surface.read(origin, size, vmem);
}

std::vector<TileMove> readFirstMoves(const Channel& channel, const VmemReader& readVmem) {
  const Surface& surface = std::get<GatherChannel>(channel.work).surface;
  const auto layout = readAt<FirstGatherLayout>(channel.handler, readVmem);
  const GatherTiles buffer{layout.vmemAddress, layout.linePitch, layout.tileStride};
  requireWithin(channel.name, "the tile width", layout.width, 0, kLargestSize);
  requireWithin(channel.name, "the tile height", layout.height, 0, kLargestSize);
  requireGatherFits(channel, layout.tileCount, buffer);
  std::vector<TileMove> moves;
  for (int32_t i = 0; i < layout.tileCount; ++i) {
    using Origin = FirstGatherLayout::Origin;
    const auto origin = readAt<Origin>(
        channel.handler + Bytes(sizeof layout + static_cast<size_t>(i) * sizeof(Origin)), readVmem);
    moves.push_back(undescribedMove(channel, surface, {origin.x, origin.y}, layout.isLinear != 0,
                                    {layout.width, layout.height}, buffer.rowsOf(i, surface.pixelBytes)));
  }
  return moves;
}

TileMove describedMove(const Channel& channel, const Surface& surface, const abi::GatherDescriptors& block,
                       size_t lane, Point size, Rows vmem) {
  const int64_t pixel = surface.pixelBytes, left = block.left[lane] * pixel, top = block.top[lane];
  const Point part{block.width[lane], block.height[lane]};
  Rows inside{surface.space, surface.address + block.offset[lane] * pixel, surface.linePitch * pixel};
  if (part.x > 0 && part.y > 0) {
    inside.width = std::min(part.x, size.x) * pixel;
    inside.height = std::min(part.y, size.y);
  }
  if (!channel.writes) {
    vmem.width = size.x * pixel;
    vmem.height = size.y;
    return {inside, vmem, left, top, surface.pixelBytes, surface.padding};
  }
  vmem.address += top * vmem.pitch + left;
  vmem.width = inside.width;
  vmem.height = inside.height;
  return {vmem, inside, 0, 0, surface.pixelBytes};
}

std::vector<TileMove> readMoves(const Channel& channel, const VmemReader& readVmem) {
  const auto& gather = std::get<GatherChannel>(channel.work);
  const auto layout = readAt<abi::GatherLayout>(channel.handler, readVmem);
  const uint32_t set = layout.active & 1, source = layout.lists[set].isSet != 0 ? set : 1 - set;
  const abi::GatherBuffer& settings = layout.buffers[set];
  const abi::GatherList& list = layout.lists[source];
  const GatherTiles buffer{settings.vmemAddress, settings.linePitch, settings.tileStride};
  Surface surface = gather.surface;
  if (settings.image.high != 0) {
    takeAddress(channel, settings.image, surface);
    surface.size = {settings.imageWidth, settings.imageHeight};
    surface.linePitch = settings.imagePitch;
    checkSurface(channel.name, surface, gather.tile);
  }
  requireGatherFits(channel, list.count, buffer);

  const auto limit = static_cast<uint32_t>(gather.tileLimit);
  std::vector<int32_t> words(size_t{abi::kGatherFields} * limit);
  readVmem(channel.handler + Bytes(abi::gatherTilesAt(limit, source)), words.data(),
           words.size() * sizeof(int32_t));
  std::vector<TileMove> moves;
  for (uint32_t i = 0; i < static_cast<uint32_t>(list.count); ++i) {
    constexpr uint32_t kLanes = abi::GatherDescriptors::kTiles;
    const auto field = [&](abi::GatherField which) { return words[which * limit + i]; };
    const Point size{field(abi::kGatherWidth) & kLargestSize, field(abi::kGatherHeight) & kLargestSize};
    const Rows vmem = buffer.rowsOf(i, surface.pixelBytes);
    if (list.isLinear != 0) {
      moves.push_back(undescribedMove(channel, surface, {field(abi::kGatherX), 0}, true, size, vmem));
      continue;
    }
    const Bytes block(abi::gatherDescriptorsAt(limit, set) + i / kLanes * sizeof(abi::GatherDescriptors));
    moves.push_back(describedMove(channel, surface,
                                  readAt<abi::GatherDescriptors>(channel.handler + block, readVmem),
                                  i % kLanes, size, vmem));
  }
  return moves;
}

}  // namespace

HandlerContents handlerOf(const Channel& channel) {
  if (const auto* raster = std::get_if<RasterChannel>(&channel.work)) return rasterHandler(channel, *raster);
  if (const auto* gather = std::get_if<GatherChannel>(&channel.work)) return gatherHandler(channel, *gather);
  return sequenceHandler(channel, std::get<SequenceChannel>(channel.work));
}

int gatherCapacity(Bytes handlerBytes) {
  const auto bytesFor = [&](uint32_t tiles) -> uint64_t {
    if (!isFirstGatherHandler(handlerBytes.count())) return abi::gatherHandlerBytes(tiles);
    return sizeof(FirstGatherLayout) + tiles * sizeof(FirstGatherLayout::Origin);
  };
  uint32_t tiles = abi::kMaxGatherTiles;
  while (tiles > 0 && bytesFor(tiles) > handlerBytes.count()) --tiles;
  return static_cast<int>(tiles);
}

int reloadSequence(Channel& channel, const VmemReader& readVmem) {
  return channel.handlerBytes.count() == sizeof(FirstSequenceLayout)
             ? reloadFrom<FirstSequenceLayout>(channel, readVmem)
             : reloadFrom<abi::SequenceLayout>(channel, readVmem);
}

std::vector<TileMove> readGatherMoves(const Channel& channel, const VmemReader& readVmem) {
  return isFirstGatherHandler(channel.handlerBytes.count()) ? readFirstMoves(channel, readVmem)
                                                            : readMoves(channel, readVmem);
}

}  // namespace vpusim::dma

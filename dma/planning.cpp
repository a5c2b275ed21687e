#include "dma/planning.hpp"

#include <map>
#include <set>

#include "dma/field_limits.hpp"
#include "dma/handlers.hpp"

namespace vpusim::dma {
namespace {

/// A frame's header is three words. A line's header is one, with half a word for each run of tiles, and
/// each holds a repeat of at most 256.
int64_t sequencerWords(const Frame& frame) {
  const int64_t lines = frame.tileCount() / frame.tilesPerLine();
  return 3 + ceilDiv(lines, kLargestRepeat) *
                 (1 + ceilDiv<int64_t>(1 + ceilDiv(frame.tilesPerLine(), kLargestRepeat), 2));
}

/// In a ring, the first tile of a line is wider than the others, and so has a descriptor of its own.
int descriptorsOf(const Channel& channel) {
  if (const auto* raster = std::get_if<RasterChannel>(&channel.work))
    return static_cast<int>(raster->frames.size()) * (raster->layout.ringBytes != 0 ? 2 : 1);
  if (const auto* sequence = std::get_if<SequenceChannel>(&channel.work))
    return static_cast<int>(sequence->descriptors.size());
  return std::get<GatherChannel>(channel.work).tileLimit;
}

/// Whether it reads, or writes, a memory outside VMEM.
bool usesPool(const Channel& channel, bool writePool) {
  const auto* sequence = std::get_if<SequenceChannel>(&channel.work);
  if (sequence == nullptr) return channel.writes == writePool;
  return std::ranges::any_of(sequence->descriptors, [&](const Descriptor& each) {
    return each.tile != Point{} && (writePool ? each.destination : each.source).space != Space::Vmem;
  });
}

size_t headOfChain(const std::vector<Channel>& all, size_t channel) {
  while (all[channel].follows) channel = *all[channel].follows;
  return channel;
}

/// A chain of linked channels counts once.
int shareOfPool(size_t index, const std::vector<Channel>& all, bool writePool, int requests) {
  std::set<size_t> users{headOfChain(all, index)};
  for (size_t other = 0; other < all.size(); ++other) {
    if (all[other].phase == all[index].phase && usesPool(all[other], writePool))
      users.insert(headOfChain(all, other));
  }
  double total = 0;
  for (const size_t user : users) total += all[user].weight;
  return std::max(1, static_cast<int>(requests * all[index].weight / total));
}

int32_t tilesOf(const Channel& channel) {
  const auto* raster = std::get_if<RasterChannel>(&channel.work);
  return raster != nullptr ? raster->layout.untriggered : 0;
}

void checkSharing(const Channel& first, const Channel& later) {
  const auto* a = std::get_if<RasterChannel>(&first.work);
  const auto* b = std::get_if<RasterChannel>(&later.work);
  const auto isStatic = [](const Channel& channel) {
    const auto* list = std::get_if<SequenceChannel>(&channel.work);
    return list != nullptr && list->kind == SequenceChannel::Kind::Static && !channel.follows;
  };
  if (isStatic(first) && isStatic(later)) return;
  if (a == nullptr || b == nullptr)
    refuse(later.name, "only raster dataflows, or static ones, can share a handler");
  if (first.writes != later.writes) refuse(later.name, "a read and a write cannot share a handler");
  // A write may end some lines of tiles early. A read that did would leave the kernel with old data.
  if (tilesOf(first) != tilesOf(later) &&
      (!first.writes || a->layout.tilesPerLine != b->layout.tilesPerLine)) {
    refuse(later.name, fmt::format("it has {} tiles, and shares its handler with a dataflow of {}",
                                   b->layout.untriggered, a->layout.untriggered));
  }
  if (first.follows || later.follows)
    refuse(later.name, "a linked dataflow cannot share its handler with another chain, or return to it");
  if (b->layout.slots < a->layout.slots)
    refuse(later.name,
           "its buffer holds one tile, and it shares its handler with a dataflow that has room for two");
}

/// The handler describes `owner`, which is the longest of its dataflows.
void shareHandler(Program& program, const Channel*& owner, const Channel& later) {
  checkSharing(*owner, later);
  if (tilesOf(*owner) == tilesOf(later)) return;
  program.guesses.push_back(
      fmt::format("dataflow '{}': writes of {} and {} tiles share its handler. That the shorter one sits out "
                  "the last triggers is our guess",
                  later.name, tilesOf(*owner), tilesOf(later)));
  if (tilesOf(later) < tilesOf(*owner)) return;
  checkSharing(later, *owner);
  owner = &later;
  *std::ranges::find(program.handlers, later.handler, &HandlerContents::address) = handlerOf(later);
}

}  // namespace

void checkDescriptor(const std::string& name, const Descriptor& descriptor) {
  requirePixelSize(name, descriptor.pixelBytes);
  const auto pixels = [&](const char* field, int64_t bytes) {
    if (bytes % descriptor.pixelBytes != 0)
      refuse(name, fmt::format("{} is {} bytes, which is no multiple of the pixel's {}", field, bytes,
                               descriptor.pixelBytes));
    return bytes / descriptor.pixelBytes;
  };
  requireWithin(name, "the tile width", pixels("the tile width", descriptor.tile.x), 0, kLargestSize);
  requireWithin(name, "the tile height", descriptor.tile.y, descriptor.tile.x == 0 ? 0 : 1, kLargestSize);
  for (const Descriptor::Side& side : {descriptor.source, descriptor.destination}) {
    if (descriptor.tile.y > 1)
      requireWithin(name, "a line pitch", pixels("a line pitch", side.pitch), 0, kLargestSize);
    if (side.ringBytes != 0) {
      if (side.space != Space::Vmem) refuse(name, "only a side in VMEM can be a ring");
      requireWithin(name, "the ring, in bytes,", side.ringBytes, descriptor.tile.x, kLargestRing);
    }
    for (const Dimension& dimension : side.dimensions) {
      requireWithin(name, "the count of a dimension", dimension.count, 1, kLargestRepeat);
      if (dimension.count > 1)
        requireWithin(name, "the advance of a dimension", pixels("an advance", dimension.advance),
                      -kLargestAdvance - 1, kLargestAdvance);
    }
  }
  if (descriptor.padBefore != Point{} || descriptor.padAfter != Point{}) {
    const Point padding{descriptor.padBefore.x + descriptor.padAfter.x,
                        descriptor.padBefore.y + descriptor.padAfter.y};
    requireWithin(name, "the padding beside the tile", padding.x / descriptor.pixelBytes, 0,
                  std::min(descriptor.tile.x / descriptor.pixelBytes - 1, kLargestPadding));
    requireWithin(name, "the padding above or below the tile", padding.y, 0,
                  std::min(descriptor.tile.y - 1, kLargestPadding));
  }
  if (descriptor.source.tileCount() != descriptor.destination.tileCount()) {
    refuse(name,
           fmt::format("its source has {} tiles and its destination {}; on the chip that would never end",
                       descriptor.source.tileCount(), descriptor.destination.tileCount()));
  }
}

Program assembleProgram(std::vector<Channel> channels, const Machine& machine) {
  const SystemParameters::Dma& dma = machine.system.dma;
  Program program;
  std::map<VmemAddress, const Channel*> handlers;
  int64_t words = 0;
  int64_t channelCount = 0;
  for (Channel& channel : channels) {
    const auto requireRoom = [&](const char* resource, int64_t used, int most) {
      if (used > most)
        refuse(channel.name,
               fmt::format("with it the program needs {} {}, and the DMA has {}", used, resource, most));
    };
    if (!(channel.weight > 0 && channel.weight <= 1e6))
      refuse(channel.name, "its weight must be above 0, and at most 1000000");
    if (!channel.follows) requireRoom("channels", ++channelCount, dma.channels);
    if (!channel.startsAlone) {
      const auto [owner, isNew] = handlers.emplace(channel.handler, &channel);
      requireRoom("triggers", std::ssize(handlers), dma.triggers);
      channel.signal =
          isNew ? 1U << (abi::kFirstDataflowSignal + handlers.size() - 1) : owner->second->signal;
      if (isNew) {
        program.handlers.push_back(handlerOf(channel));
      } else {
        shareHandler(program, owner->second, channel);
      }
    }
    requireRoom("descriptors", program.descriptors += descriptorsOf(channel), dma.descriptors);
    if (const auto* raster = std::get_if<RasterChannel>(&channel.work)) {
      for (const Frame& frame : raster->frames)
        requireRoom("words of sequencer RAM", words += sequencerWords(frame), dma.sequencerWords);
    }
  }
  for (size_t index = 0; index < channels.size(); ++index) {
    channels[index].readsInFlight = shareOfPool(index, channels, false, dma.readsInFlight);
    channels[index].writesInFlight = shareOfPool(index, channels, true, dma.writesInFlight);
  }
  program.channels = std::move(channels);
  return program;
}

}  // namespace vpusim::dma

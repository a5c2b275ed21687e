#include "dma/address_spaces.hpp"

#include <algorithm>
#include <cassert>

#include "dma/field_limits.hpp"

namespace vpusim::dma {

AddressSpaces::Region AddressSpaces::superbankAt(int64_t address) {
  if (address < 0 || address >= int64_t{kMaxSuperbanks} * kSuperbankStride) return {};
  Region& known = superbanks_[static_cast<size_t>(address / kSuperbankStride)];
  if (known.size == 0) {
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_address(static_cast<uint64_t>(address));
    tlm::tlm_dmi grant;
    if (!vmem_->get_direct_mem_ptr(payload, grant)) return {};
    known = {{grant.get_dmi_ptr(), static_cast<int64_t>(grant.get_start_address())},
             static_cast<int64_t>(grant.get_end_address() + 1 - grant.get_start_address())};
  }
  return address >= known.window.start && address < known.window.start + known.size ? known : Region();
}

AddressSpaces::Region AddressSpaces::regionAt(Space space, int64_t address) {
  if (space == Space::Vmem) return superbankAt(address);
  MemoryPort& port = portOf(space);
  const auto* const found = port.mappingAt(DeviceAddress(static_cast<uint64_t>(address)));
  if (found == nullptr) return {};
  const auto& [start, mapping] = *found;
  return {{isOnBus(space) ? nullptr : port.bytesOf(mapping), static_cast<int64_t>(start.value()), nullptr,
           mapping.busAddress},
          static_cast<int64_t>(mapping.size.count()),
          mapping.readable,
          mapping.writable};
}

const uint8_t* AddressSpaces::vmemAt(uint32_t address) {
  const Window window = superbankAt(address).window;
  assert(window.data != nullptr);
  return window.data + (address - window.start);
}

const BlockLinearPlane* AddressSpaces::planeOf(const Channel& channel, const Rows& rows, int64_t first,
                                               int64_t end) const {
  const BlockLinearPlane* const plane = rows.space == Space::Dram ? planes_.at(first) : nullptr;
  if (plane == nullptr) return nullptr;
  const auto* list = std::get_if<SequenceChannel>(&channel.work);
  if (list != nullptr && list->kind == SequenceChannel::Kind::Copy) return nullptr;
  if (rows.height > 1) requirePitchOf(channel.name, *plane, rows.pitch);
  if (end > plane->end()) refuse(channel.name, "a tile reaches past the end of its block-linear plane");
  return plane;
}

Window AddressSpaces::windowFor(const Channel& channel, const Rows& rows, bool write) {
  if (rows.bytes() == 0) return {};
  const auto [first, end] = rows.span();
  Region region = regionAt(rows.space, first);
  const int64_t reach = end - region.window.start;
  if (region.size != 0 && reach <= region.size && (write ? region.writable : region.readable)) {
    region.window.plane = planeOf(channel, rows, first, end);
    return region.window;
  }

  const std::string what = fmt::format("a {} of {} rows of {} bytes in {}", write ? "write" : "read",
                                       rows.height, rows.width, spaceName(rows.space));
  const char* const home = rows.space == Space::Dram   ? "allocation"
                           : rows.space == Space::Vmem ? "superbank"
                                                       : "part of L2SRAM";
  if (region.size == 0)
    refuse(channel.name, fmt::format("{} starts outside {} {}", what,
                                     rows.space == Space::L2 ? "the program's" : "every", home));
  if (reach > region.size)
    refuse(channel.name,
           fmt::format("{} reaches byte {} of its {}, which has {}", what, reach, home, region.size));
  refuse(channel.name,
         fmt::format("{} goes to an allocation that is {}", what, write ? "READ_ONLY" : "WRITE_ONLY"));
}

}  // namespace vpusim::dma

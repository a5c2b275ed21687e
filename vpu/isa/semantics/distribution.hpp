// Accesses whose elements do not lie side by side: transposed ones, and those of tables.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "vpu/isa/semantics/agen.hpp"
#include "vpu/isa/semantics/datapath.hpp"

namespace vpusim::isa {

inline constexpr int kMostElements = 64;
using Addresses = std::array<uint32_t, kMostElements>;
/// The bits of each element of one access, in memory order.
using Elements = std::array<int32_t, kMostElements>;

/// Runs of `perRow` elements from `first` on, a pitch apart that starts each in the next free bank. 0 gives
/// one run.
struct Transposition {
  Transposition(uint32_t first, const Agen& agen, int perRow, uint32_t elementBytes, int count)
      : first(first),
        run(static_cast<uint32_t>(perRow > 0 ? std::min(perRow, count) : count)),
        pitch(static_cast<uint32_t>(agen.lane_ofst) * kVmemLineBytes + std::max(run * elementBytes, 2U)),
        elementBytes(elementBytes),
        count(count),
        ringStart(static_cast<uint32_t>(agen.cb_start)),
        ringSize(static_cast<uint32_t>(std::max(agen.cb_size, 0))) {}

  uint32_t first, run, pitch, elementBytes;
  int count;
  uint32_t ringStart, ringSize;
};

/// Lane i has its own table, and each line of 64 bytes holds some entries of all `ways` tables.
/// `ways` is a power of two.
inline uint32_t tableAddress(uint32_t base, int ways, int lane, int64_t index, uint32_t elementBytes) {
  const uint32_t wayBytes = kVmemLineBytes >> std::countr_zero(static_cast<uint32_t>(ways));
  const uint32_t byte = static_cast<uint32_t>(index) * elementBytes, within = byte & (wayBytes - 1);
  return base + (byte - within) * static_cast<uint32_t>(ways) + static_cast<uint32_t>(lane) * wayBytes +
         within;
}

/// Only the first must lie in VMEM, as kernels read past their buffers: the others then give 0.
[[gnu::noinline]] void gather(Elements& elements, const Addresses& addresses, int count,
                              uint32_t elementBytes, Gatherer port);
/// Those whose bit is set in `mask`.
[[gnu::noinline]] void scatter(const Elements& elements, const Addresses& addresses, int count,
                               uint32_t elementBytes, uint64_t mask, Scatterer port);

/// As those, for the elements of a transposition.
[[gnu::noinline]] void gather(Elements& elements, const Transposition& rows, Gatherer port);
[[gnu::noinline]] void scatter(const Elements& elements, const Transposition& rows, uint64_t mask,
                               Scatterer port);

}  // namespace vpusim::isa

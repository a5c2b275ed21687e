#include "vpu/isa/semantics/store_path.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "vpu/isa/semantics/distribution.hpp"
#include "vpu/isa/semantics/elements.hpp"

namespace vpusim::isa {
namespace {

int64_t agenLimit(int32_t field, int32_t option) {
  return option == Agen::kUnsigned ? int64_t{static_cast<uint32_t>(field)} : int64_t{field};
}

/// Rounds, then saturates. The results keep 32 bits, which is the most that is stored.
template <class Lane>
void roundAndSaturate(Elements& results, const StoreData<Lane>& data, const Agen& agen) {
  using Wide = decltype(+Lane{});
  constexpr int32_t kTruncate = 0x80;
  const int shift = std::min(agen.round & (kTruncate - 1), kLaneBits<Lane>);
  const Wide half = (agen.round & kTruncate) != 0 ? 0 : (Wide{1} << shift) >> 1;

  Wide least = std::numeric_limits<Wide>::min();
  Wide most = std::numeric_limits<Wide>::max();
  if (agen.sat_opt == Agen::kSigned || agen.sat_opt == Agen::kUnsigned) {
    least = static_cast<Wide>(std::min<int64_t>(agenLimit(agen.sat_lim_lo, agen.sat_opt), most));
    most = static_cast<Wide>(std::min<int64_t>(agenLimit(agen.sat_lim_hi, agen.sat_opt), most));
  }
  const int32_t below = agen.sat_val_lo;
  const int32_t above = agen.sat_val_hi;
  const Lane* const values = data.values;
  const int count = data.count;
  for (int i = 0; i < count; ++i) {
    const Wide value = (values[i] + half) >> shift;
    const int32_t capped = value > most ? above : static_cast<int32_t>(value);
    results[static_cast<size_t>(i)] = value < least ? below : capped;
  }
}

bool isEnabled(uint32_t mask, int element, int count) {
  return (mask >> (count == kMostElements ? element / 2 : element) & 1) != 0;
}

bool allEnabled(uint32_t mask, int count) { return std::countr_one(mask) >= std::min(count, 32); }

void collectExtremes(const Elements& elements, int count, uint32_t mask, Agen& agen) {
  const int32_t option = agen.minmax_opt;
  if (option != Agen::kSigned && option != Agen::kUnsigned) return;
  for (int i = 0; i < count; ++i) {
    if (!isEnabled(mask, i, count)) continue;
    const int32_t element = elements[static_cast<size_t>(i)];
    if (agenLimit(element, option) < agenLimit(agen.min_val, option)) agen.min_val = element;
    if (agenLimit(element, option) > agenLimit(agen.max_val, option)) agen.max_val = element;
  }
}

template <class Element>
void writeAll(uint8_t* __restrict to, const Elements& elements, int count) {
  for (int i = 0; i < count; ++i) writeElement<Element>(to, i, elements[static_cast<size_t>(i)]);
}

/// The other elements keep their bytes.
template <class Element>
void blend(uint8_t* __restrict to, const Elements& elements, int count, uint32_t mask) {
  for (int i = 0; i < count; ++i) {
    const auto old = readElement<Element>(to, i);
    const auto fresh = static_cast<Element>(elements[static_cast<size_t>(i)]);
    writeElement<Element>(to, i, isEnabled(mask, i, count) ? fresh : old);
  }
}

/// It indexes a copy, which lets the elements of a whole store stay in the host's registers.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[gnu::noinline, VPUSIM_STAYS_APART]] void writeEnabled(Elements elements, int count, uint32_t bytes,
                                                        uint32_t mask, uint32_t address, Writer port) {
  bool occupied = false;
  for (int i = 0; i < count; ++i, address += bytes) {
    if (!isEnabled(mask, i, count)) continue;
    std::memcpy(port.at(address, bytes), &elements[static_cast<size_t>(i)], bytes);
    if (!std::exchange(occupied, true)) port.occupy(address, 1);
  }
}

void writeInOrder(const Elements& elements, int count, uint32_t bytes, uint32_t mask, uint32_t address,
                  Writer port) {
  if (allEnabled(mask, count)) {
    uint8_t* const to = port.access(address, static_cast<uint32_t>(count) * bytes);
    if (bytes == 1) return writeAll<int8_t>(to, elements, count);
    if (bytes == 2) return writeAll<int16_t>(to, elements, count);
    return writeAll<int32_t>(to, elements, count);
  }
  const int first = std::countr_zero(mask) * (count == kMostElements ? 2 : 1);
  if (first >= count) return;
  // Elements that are masked off need not exist, and observers are told only of the others.
  const uint32_t length = static_cast<uint32_t>(count) * bytes;
  if (!port.isClear(address, length)) return writeEnabled(elements, count, bytes, mask, address, port);
  uint8_t* const to = port.at(address, length);
  port.occupy(address + static_cast<uint32_t>(first) * bytes, 1);
  if (bytes == 1) return blend<int8_t>(to, elements, count, mask);
  if (bytes == 2) return blend<int16_t>(to, elements, count, mask);
  blend<int32_t>(to, elements, count, mask);
}

}  // namespace

template <class Lane>
[[gnu::noinline]] void storeInOrder(const StoreData<Lane>& data, uint32_t address, Agen& agen, Writer port) {
  Elements elements;
  roundAndSaturate(elements, data, agen);
  collectExtremes(elements, data.count, data.mask, agen);
  port.requireEven(address, static_cast<uint32_t>(data.count) * data.elementBytes);
  writeInOrder(elements, data.count, data.elementBytes, data.mask, address, port);
}

template <class Lane>
[[gnu::noinline]] void storeTransposed(const StoreData<Lane>& data, uint32_t address, Agen& agen,
                                       Scatterer port) {
  Elements elements;
  roundAndSaturate(elements, data, agen);
  collectExtremes(elements, data.count, data.mask, agen);
  uint64_t mask = 0;
  for (int i = 0; i < data.count; ++i) mask |= uint64_t{isEnabled(data.mask, i, data.count)} << i;
  scatter(elements, {address, agen, data.perRow, data.elementBytes, data.count}, mask, port);
}

template void storeTransposed(const StoreData<int16_t>&, uint32_t, Agen&, Scatterer);
template void storeTransposed(const StoreData<int32_t>&, uint32_t, Agen&, Scatterer);
template void storeTransposed(const StoreData<int64_t>&, uint32_t, Agen&, Scatterer);
template void storeInOrder(const StoreData<int16_t>&, uint32_t, Agen&, Writer);
template void storeInOrder(const StoreData<int32_t>&, uint32_t, Agen&, Writer);
template void storeInOrder(const StoreData<int64_t>&, uint32_t, Agen&, Writer);

}  // namespace vpusim::isa

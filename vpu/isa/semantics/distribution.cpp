#include "vpu/isa/semantics/distribution.hpp"

#include <cstring>

#include "vpu/isa/semantics/elements.hpp"

namespace vpusim::isa {
namespace {

/// From the lowest address to the highest.
std::pair<uint32_t, uint32_t> boundsOf(const Addresses& addresses, int count) {
  uint32_t least = UINT32_MAX, most = 0;
  for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
    least = std::min(least, addresses[i]);
    most = std::max(most, addresses[i]);
  }
  return {least, most};
}

/// Whether no element needs a look of its own.
bool areAllClear(const Addresses& addresses, int count, uint32_t elementBytes, const auto& port) {
  const auto [least, most] = boundsOf(addresses, count);
  return most - least < kSuperbankStride && port.isClear(least, most - least + elementBytes) &&
         port.holds(least, most - least + elementBytes);
}

template <class Element>
void gatherAll(Elements& elements, const Addresses& addresses, int count, const uint8_t* vmem) {
  for (size_t i = 0; i < static_cast<size_t>(count); ++i)
    elements[i] = readElement<Element>(vmem + addresses[i]);
}

template <class Element>
void scatterAll(const Elements& elements, const Addresses& addresses, int count, uint8_t* vmem) {
  for (size_t i = 0; i < static_cast<size_t>(count); ++i)
    writeElement<Element>(vmem + addresses[i], 0, elements[i]);
}

[[gnu::noinline, VPUSIM_STAYS_APART]] void gatherEach(Elements& elements, const Addresses& addresses,
                                                      int count, uint32_t elementBytes, Gatherer port) {
  static_cast<void>(port.at(addresses[0], elementBytes));
  for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
    elements[i] = 0;
    if (port.holds(addresses[i], elementBytes))
      std::memcpy(&elements[i], port.at(addresses[i], elementBytes), elementBytes);
  }
}

[[gnu::noinline, VPUSIM_STAYS_APART]] void scatterEach(const Elements& elements, const Addresses& addresses,
                                                       int count, uint32_t elementBytes, uint64_t mask,
                                                       Scatterer port) {
  Addresses written;
  size_t writes = 0;
  for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
    if ((mask >> i & 1) != 0)
      std::memcpy(port.at(written[writes++] = addresses[i], elementBytes), &elements[i], elementBytes);
  }
  if (writes > 0 && !port.isRehearsed())
    port.occupy(written[0], bankCycles({written.data(), writes}, elementBytes));
}

uint64_t lastRowOf(const Transposition& rows) {
  return uint64_t{rows.pitch} * ((static_cast<uint32_t>(rows.count) - 1) / rows.run);
}

/// Whether `offsetOf` holds.
bool isRegular(const Transposition& rows) {
  return std::has_single_bit(rows.run) &&
         (rows.ringSize == 0 || uint64_t{rows.first - rows.ringStart} + lastRowOf(rows) < rows.ringSize);
}

uint32_t offsetOf(const Transposition& rows, uint32_t element) {
  return (element >> std::countr_zero(rows.run)) * rows.pitch +
         (element & (rows.run - 1)) * rows.elementBytes;
}

Addresses addressesOf(const Transposition& rows) {
  Addresses addresses;
  const auto count = static_cast<uint32_t>(rows.count);
  if (isRegular(rows)) {
    for (uint32_t i = 0; i < count; ++i) addresses[i] = rows.first + offsetOf(rows, i);
    return addresses;
  }
  Agen ring{};
  ring.cb_start = static_cast<int32_t>(rows.ringStart);
  ring.cb_size = static_cast<int32_t>(rows.ringSize);
  for (uint32_t i = 0, row = rows.first; i < count; row = ring.wrapped(row + rows.pitch)) {
    for (uint32_t within = 0; within < rows.run && i < kMostElements; ++within)
      addresses[i++] = row + within * rows.elementBytes;
  }
  return addresses;
}

/// Whether every element lies at its offset, and needs no look of its own.
bool isPlain(const Transposition& rows, const auto& port) {
  const uint64_t bytes = lastRowOf(rows) + uint64_t{rows.run} * rows.elementBytes;
  return isRegular(rows) && bytes < kSuperbankStride &&
         port.isClear(rows.first, static_cast<uint32_t>(bytes)) &&
         port.holds(rows.first, static_cast<uint32_t>(bytes));
}

/// The JIT knows the offsets. They do better as displacements than as the lanes of a gather.
template <class Action>
void forEachOffset(const Transposition& rows, const Action& action) {
#ifdef VPUSIM_BITCODE
#pragma clang loop vectorize(disable) interleave(disable) unroll(full)
#endif
  for (uint32_t i = 0; i < static_cast<uint32_t>(rows.count); ++i) action(i, offsetOf(rows, i));
}

void occupyBanks(const Transposition& rows, const auto& port) {
  if (port.isRehearsed()) return;
  const Addresses addresses = addressesOf(rows);
  port.occupy(rows.first, bankCycles({addresses.data(), static_cast<size_t>(rows.count)}, rows.elementBytes));
}

// These take copies, which lets the originals stay in the host's registers.
// NOLINTBEGIN(performance-unnecessary-value-param)
[[gnu::noinline, VPUSIM_STAYS_APART]] Elements gatherAnyRows(Transposition rows, Gatherer port) {
  Elements elements;
  gather(elements, addressesOf(rows), rows.count, rows.elementBytes, port);
  return elements;
}

[[gnu::noinline, VPUSIM_STAYS_APART]] void scatterAnyRows(Elements elements, Transposition rows,
                                                          uint64_t mask, Scatterer port) {
  scatter(elements, addressesOf(rows), rows.count, rows.elementBytes, mask, port);
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace

void gather(Elements& elements, const Transposition& rows, Gatherer port) {
  if (!isPlain(rows, port)) [[unlikely]] {
    elements = gatherAnyRows(rows, port);
    return;
  }
  const uint8_t* const data = port.vmem() + rows.first;
  const auto read = [&]<class Element>() {
    forEachOffset(rows,
                  [&](uint32_t i, uint32_t offset) { elements[i] = readElement<Element>(data + offset); });
  };
  if (rows.elementBytes == 1) read.operator()<uint8_t>();
  if (rows.elementBytes == 2) read.operator()<uint16_t>();
  if (rows.elementBytes == 4) read.operator()<int32_t>();
  occupyBanks(rows, port);
}

void scatter(const Elements& elements, const Transposition& rows, uint64_t mask, Scatterer port) {
  if (std::countr_one(mask) < rows.count || !isPlain(rows, port)) [[unlikely]]
    return scatterAnyRows(elements, rows, mask, port);
  uint8_t* const data = port.vmem() + rows.first;
  const auto write = [&]<class Element>() {
    forEachOffset(rows,
                  [&](uint32_t i, uint32_t offset) { writeElement<Element>(data + offset, 0, elements[i]); });
  };
  if (rows.elementBytes == 1) write.operator()<int8_t>();
  if (rows.elementBytes == 2) write.operator()<int16_t>();
  if (rows.elementBytes == 4) write.operator()<int32_t>();
  occupyBanks(rows, port);
}

void gather(Elements& elements, const Addresses& addresses, int count, uint32_t elementBytes, Gatherer port) {
  if (!areAllClear(addresses, count, elementBytes, port)) [[unlikely]] {
    gatherEach(elements, addresses, count, elementBytes, port);
  } else if (elementBytes == 1) {
    gatherAll<uint8_t>(elements, addresses, count, port.vmem());
  } else if (elementBytes == 2) {
    gatherAll<uint16_t>(elements, addresses, count, port.vmem());
  } else {
    gatherAll<int32_t>(elements, addresses, count, port.vmem());
  }
  if (!port.isRehearsed())
    port.occupy(addresses[0], bankCycles({addresses.data(), static_cast<size_t>(count)}, elementBytes));
}

void scatter(const Elements& elements, const Addresses& addresses, int count, uint32_t elementBytes,
             uint64_t mask, Scatterer port) {
  if (std::countr_one(mask) < count ||
      !(port.isRehearsed() || areAllClear(addresses, count, elementBytes, port)))
    return scatterEach(elements, addresses, count, elementBytes, mask, port);
  if (elementBytes == 1) scatterAll<int8_t>(elements, addresses, count, port.vmem());
  if (elementBytes == 2) scatterAll<int16_t>(elements, addresses, count, port.vmem());
  if (elementBytes == 4) scatterAll<int32_t>(elements, addresses, count, port.vmem());
  if (!port.isRehearsed())
    port.occupy(addresses[0], bankCycles({addresses.data(), static_cast<size_t>(count)}, elementBytes));
}

}  // namespace vpusim::isa

// The rare paths of operations, and the cost of bank conflicts.
#include "vpu/isa/semantics/datapath.hpp"

#include <algorithm>
#include <bit>

namespace vpusim::isa {
namespace {

/// Superbanks work in parallel, so the busiest decides. The packet's own cycle is free.
uint64_t busiestPort(uint64_t load) {
  uint64_t most = 1;
  for (; load != 0; load >>= 16) most = std::max(most, load & 0xffff);
  return most;
}

[[gnu::pure, gnu::noinline, VPUSIM_STAYS_APART]] uint32_t linesOfBusiestBank(
    std::span<const uint32_t> addresses, uint32_t elementBytes) {
  // A line's part in one bank is a halfword, so the task is to count distinct halfwords by bank.
  std::array<uint32_t, 2 * kMostBankCycles> halfwords;
  size_t count = 0;
  for (const uint32_t address : addresses) {
    for (uint32_t offset = 0; offset < elementBytes; offset += kBankBytes)
      halfwords[count++] = (address + offset) / kBankBytes;
  }
  // Each claims a slot of a table, and the last to do so counts. Those that lose to another halfword try
  // again.
  std::array<uint32_t, kBanks> counts{};
  std::array<uint32_t, 1024> claims;
  const auto slotOf = [](uint32_t halfword) { return halfword * 0x9e3779b1U >> 22; };
  while (count > 0) {
    const auto claimOf = [&](size_t i) { return halfwords[i] << 7 | static_cast<uint32_t>(i); };
    for (size_t i = 0; i < count; ++i) claims[slotOf(halfwords[i])] = claimOf(i);
    size_t losers = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t difference = claims[slotOf(halfwords[i])] ^ claimOf(i);
      counts[halfwords[i] % kBanks] += difference == 0 ? 1U : 0U;
      halfwords[losers] = halfwords[i];
      losers += difference >> 7 != 0 ? size_t{1} : size_t{0};
    }
    count = losers;
  }
  return std::ranges::max(counts);
}

}  // namespace

void raiseTrap(Trap::Kind kind, uint32_t packet, uint32_t value, uint32_t bytes) {
  throw Trap{kind, packet, value, bytes};
}

void Datapath::inspect(const Site& site, Port port, uint32_t address, uint32_t bytes, uint32_t reach) const {
  if (!vmem.holds(address, bytes))
    raiseTrap(port == Port::Read ? Trap::Kind::BadRead : Trap::Kind::BadWrite, site.packet, address, bytes);
  site.superbank = static_cast<uint8_t>(address / kSuperbankStride);
  monitor->inspect(site, port, address, bytes, reach);
}

void Datapath::noteHazard(const Site& site, Hazard hazard, uint32_t value) const {
  monitor->onHazard(site, hazard, value);
}

void Datapath::noteConflict(uint64_t loadBefore, uint64_t load, const Site& site, uint32_t address,
                            uint32_t rival) {
  const uint64_t cycles = busiestPort(load) - busiestPort(loadBefore);
  if (cycles == 0) return;
  monitor->onConflict(site, cycles, rival, address);
  ports.frozen += cycles;
}

uint32_t bankCycles(std::span<const uint32_t> addresses, uint32_t elementBytes) {
  // Nearly always, no bank is asked for twice.
  const uint32_t banksEach = std::max(elementBytes / kBankBytes, 1U);
  uint32_t used = 0;
  for (const uint32_t address : addresses)
    used |= std::rotl((1U << banksEach) - 1, static_cast<int>(address / kBankBytes % kBanks));
  const bool areApart = static_cast<size_t>(std::popcount(used)) == addresses.size() * banksEach;
  return areApart ? 1 : linesOfBusiestBank(addresses, elementBytes);
}

}  // namespace vpusim::isa

#include "vpu/engine/access_monitor.hpp"

#include <algorithm>

namespace vpusim::vpu {

void AccessMonitor::noteAddress(isa::PacketIndex packet, size_t position, uint32_t address) {
  std::vector<VmemAddress>& addresses = outcome_.packets[packet].addresses;
  if (addresses.size() <= position) addresses.resize(position + 1);
  if (addresses[position] == VmemAddress()) addresses[position] = VmemAddress(address);
}

void AccessMonitor::chargeConflict(isa::PacketIndex packet, Cycles cycles, uint32_t rival, uint32_t address) {
  PacketProfile& profile = outcome_.packets[packet];
  profile.cycles[Cause::SuperbankConflict] += cycles;
  profile.conflict = {VmemAddress(rival), VmemAddress(address)};
}

void AccessMonitor::inspect(const isa::Site& site, isa::Port port, uint32_t address, uint32_t bytes,
                            uint32_t /*reach*/) {
  // No address is 0, so the window's start can say that the site has been reached.
  if (site.windowStart == 0) noteAddress(site.packet, site.position, site.windowStart = address);
  for (Observer* each : observers_) each->onAccess(site, port, address, bytes);
  if (!observers_.empty() && watch_.ranges.empty() && port == isa::Port::Read) return;
  const uint32_t base = address - address % kSuperbankStride;
  VmemRange window{std::max(base, kFirstVmemAddress.value()), base + work_.datapath.vmem.superbankBytes};
  const bool stores =
      work_.program[site.packet].operations[site.position].row.memory == isa::MemoryUse::Store;
  if (stores) window = beforeStore(site, {address, address + bytes}, window);
  if (stores) window = beforeWatchedStore(site, {address, address + bytes}, window);
  // The window stays shut while observers want every access.
  if (!observers_.empty()) return;
  if (window.start == window.end) {
    site.windowBytes = 0;
    std::erase(openStores_, &site);
    return;
  }
  if (stores && site.windowBytes == 0) openStores_.push_back(&site);
  site.windowStart = window.start;
  site.windowBytes = window.end - window.start;
}

VmemRange AccessMonitor::beforeStore(const isa::Site& site, VmemRange stored, VmemRange window) const {
  for (const VmemRange unread : work_.surroundings.unread()) {
    if (unread.meets(stored)) {
      // Host code keeps the cursor to itself, but announces each run while DMA is busy.
      work_.surroundings.beforeStore(Cycles(work_.datapath.ports.issueOf(site.packet)), stored);
      return {};
    }
    if (unread.end <= stored.start) window.start = std::max(window.start, unread.end);
    if (unread.start >= stored.end) window.end = std::min(window.end, unread.start);
  }
  return window;
}

VmemRange AccessMonitor::beforeWatchedStore(const isa::Site& site, VmemRange stored, VmemRange window) const {
  for (const VmemRange watched : watch_.ranges) {
    if (watched.meets(stored)) {
      watch_.onWrite(&site, stored);
      return {};
    }
    if (watched.end <= stored.start) window.start = std::max(window.start, watched.end);
    if (watched.start >= stored.end) window.end = std::min(window.end, watched.start);
  }
  return window.start < window.end ? window : VmemRange();
}

void AccessMonitor::watch(WriteWatch watch) {
  watch_ = std::move(watch);
  for (const isa::Site* site : std::exchange(openStores_, {})) site->windowBytes = 0;
}

void AccessMonitor::guardUnreadBytes() {
  for (const VmemRange unread : work_.surroundings.unread()) {
    std::erase_if(openStores_, [&](const isa::Site* site) {
      if (unread.meets({site->windowStart, site->windowStart + static_cast<uint32_t>(site->windowBytes)}))
        site->windowBytes = 0;
      return site->windowBytes == 0;
    });
  }
}

void AccessMonitor::onHazard(const isa::Site& site, isa::Hazard hazard, uint32_t value) {
  for (Observer* each : observers_) each->onHazard(site, hazard, value);
  // Only observers care for wraps, which break no rule of the chip.
  if (hazard == isa::Hazard::LaneWrap) return;
  std::vector<isa::Breach>& breaches = outcome_.breaches;
  const auto isHere = [&](const isa::Breach& each) {
    return each.packet == site.packet && each.position == site.position;
  };
  if (std::ranges::none_of(breaches, isHere)) breaches.push_back({hazard, site.packet, site.position, value});
}

void AccessMonitor::onConflict(const isa::Site& site, uint64_t cycles, uint32_t rival, uint32_t address) {
  chargeConflict(site.packet, Cycles(cycles), rival, address);
}

void AccessMonitor::onDlutWrite(uint32_t address, uint32_t bytes) {
  for (Observer* each : observers_) each->onDlutWrite(address, bytes);
  const VmemRange written{address, address + bytes};
  if (std::ranges::any_of(watch_.ranges, [&](VmemRange each) { return each.meets(written); }))
    watch_.onWrite(nullptr, written);
}

}  // namespace vpusim::vpu

#include "vpu/engine/replay/walk.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace vpusim::vpu {

bool Walk::holdsFor(const isa::Vmem& vmem) const {
  const uint8_t* expected = inputBytes.data();
  for (const VmemRange range : inputs) {
    if (std::memcmp(&vmem[range.start], expected, range.end - range.start) != 0) return false;
    expected += range.end - range.start;
  }
  return true;
}

bool Walk::racesWith(Rows rows, bool writes, const Turns& turns) const {
  for (const Ring& ring : rings) {
    if (rows.ringStart == ring.start && rows.ringBytes == ring.size) {
      rows.address = ring.turned(static_cast<uint32_t>(rows.address), ring.size - turnOf(ring, turns));
    } else if (writes && rows.bytes() != 0 && ring.reach().meets(extentOf(rows))) {
      return true;
    }
  }
  constexpr size_t kMostVerdicts = 16;
  const std::array key{rows.address, rows.pitch, rows.width, rows.height, rows.ringStart, rows.ringBytes};
  for (const Verdict& each : verdicts) {
    if (each.rows == key && each.writes == writes) return each.races;
  }
  bool races = false;
  rows.forEachRun([&](int64_t start, int64_t length) {
    const VmemRange range{static_cast<uint32_t>(start), static_cast<uint32_t>(start + length)};
    races = races || stored.meets(range) || (writes && loaded.meets(range));
  });
  if (verdicts.size() == kMostVerdicts) verdicts.erase(verdicts.begin());
  verdicts.push_back({key, writes, races});
  return races;
}

size_t Walk::bytes() const {
  const auto bytesOf = [](const auto&... lists) { return (std::span(lists).size_bytes() + ...); };
  size_t sum = bytesOf(checkpoints, tape, edges, conflicts, agens, constants.agens);
  for (const auto& ports : portUses) {
    for (const std::vector<uint32_t>& uses : ports) sum += bytesOf(uses);
  }
  return sum;
}

}  // namespace vpusim::vpu

// The DMA engine's shortcuts give just what single requests give, on random transfers.
#include <random>

#include <gtest/gtest.h>

#include "dma/byte_set.hpp"
#include "dma/request_scheduler.hpp"

namespace vpusim::dma {
namespace {

/// When each transfer completes, then when each byte left VMEM and all that was counted. Checks on the way
/// that no bound on a completion was late.
std::vector<uint64_t> timesOf(uint64_t seed, RequestScheduler::Method method) {
  std::mt19937_64 random(seed);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % static_cast<uint64_t>(end)); };
  const Machine machine = shippedMachine("orin");
  MemoryTiming dram = MemoryTiming::dram(machine), l2 = MemoryTiming::l2(machine);
  RequestScheduler scheduler(machine, 0, &dram, &l2, method);
  std::vector<Channel> channels(static_cast<size_t>(1 + below(7)));
  const bool usesL2 = below(2) == 0;
  for (Channel& each : channels) each.readsInFlight = each.writesInFlight = static_cast<int>(1 + below(128));
  scheduler.reset(channels);
  for (size_t count = 0; count < 9; ++count) {
    const int64_t width = 1 + below(2) * below(3000) + below(300), height = 1 + below(12);
    TileMove tile{{usesL2 && below(4) == 0 ? Space::L2 : Space::Dram,
                   below(2) * below(64) + 64 * below(1 << 16), width + 64 * below(70), width, height},
                  {Space::Vmem, 64 + kSuperbankStride * below(2), width, width, height}};
    if (below(2) == 0) std::swap(tile.source, tile.destination);
    const size_t channel = count % channels.size();
    scheduler.add(channel, {&channels[channel], std::vector(static_cast<size_t>(1 + below(2)), tile)}, 0);
  }
  std::vector<uint64_t> times;
  std::vector<Burst> sent;
  Cycles promised;
  VpuLoad load;
  VmemAccesses accesses{};
  for (Cycles now; scheduler.completionBound(now); now += Cycles(1)) {
    if (now == windowOf(now)) {
      for (SuperbankAccesses& each : accesses)
        each = {each.reads + random() % 64, each.writes + random() % 64};
      load.advanceTo(now, [&](Cycles) { return accesses; });
      scheduler.issueUntil(toFine(now + kRequestWindow), load, sent);
    }
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      while (const auto done = scheduler.takeCompleted(channel, now)) {
        EXPECT_GE(now.count(), promised.count()) << "seed " << seed;
        times.push_back(done->done.count());
      }
    }
    if (now >= promised) promised = scheduler.completionBound(now).value_or(now);
  }
  EXPECT_EQ(times.size(), 9U);
  for (const Burst& burst : sent) {
    for (uint64_t request = 0; request < static_cast<uint64_t>(burst.count); ++request)
      times.insert(times.end(),
                   {burst.channel, burst.tile,
                    static_cast<uint64_t>(burst.offset) + request * static_cast<uint64_t>(burst.bytes),
                    (burst.at + burst.step * request).count()});
  }
  for (const Space space : {Space::Dram, Space::L2}) {
    const MemoryTraffic& traffic = scheduler.traffic(space);
    times.insert(times.end(), {traffic.read.count(), traffic.written.count(), traffic.requests});
  }
  return times;
}

TEST(Requests, BurstsTakeTheTimeOfSingleRequests) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const std::vector<uint64_t> single = timesOf(seed, RequestScheduler::Method::SingleRequests);
    EXPECT_EQ(timesOf(seed, RequestScheduler::Method::Bursts), single) << "seed " << seed;
  }
}

TEST(Requests, DistinctBytesAreCountedExactlyAndAScanTakesNoMemory) {
  std::mt19937_64 random(1);
  const auto below = [&](int64_t end) { return static_cast<int64_t>(random() % static_cast<uint64_t>(end)); };
  for (const int tiles : {3, 30, 6000}) {
    ByteSet set;
    std::vector<bool> seen(1 << 20);
    for (int i = 0; i < tiles; ++i) {
      const Rows rows{Space::Dram, 4096 + below(int64_t{tiles} * 100), 16 * (below(8) - 2), 1 + below(24),
                      1 + below(6)};
      set.add(rows);
      rows.forEachRun([&](int64_t start, int64_t bytes) { std::fill_n(seen.begin() + start, bytes, true); });
    }
    EXPECT_EQ(set.count().count(), std::ranges::count(seen, true));
  }
  ByteSet scan;
  for (int64_t tile = 0; tile < 60'000; ++tile)
    scan.add({Space::Dram, tile / 60 * 64 * 4096 + tile % 60 * 64, 4096, 64, 64});
  EXPECT_EQ(scan.count().count(), uint64_t{60'000} * 64 * 64);
  EXPECT_LT(scan.footprint(), 1024);
}

}  // namespace
}  // namespace vpusim::dma

#include "sim/memory/memory_timing.hpp"

namespace vpusim {

MemoryTiming MemoryTiming::dram(const Machine& machine, std::optional<uint64_t> jitterSeed) {
  const SystemParameters::Dram& dram = machine.system.dram;
  const double share = 1 - dram.backgroundLoad;
  // The mean wait of a queue whose other customers come at random and each stay for one burst.
  const double queueingNs = dram.backgroundBurstNs * dram.backgroundLoad / (2 * share);

  MemoryTiming timing;
  timing.readLatency_ = fineNanoseconds(machine, dram.latencyNs + queueingNs);
  timing.writeLatency_ = fineNanoseconds(machine, dram.latencyNs * dram.writeLatencyRatio + queueingNs);
  timing.perKib_ = fineNanoseconds(machine, kBytesPerKib / (dram.bandwidthGbps * share));
  timing.pageOpen_ = fineNanoseconds(machine, dram.pageOpenNs / share);
  timing.pageBytes_ = Divisor(dram.pageBytes);
  timing.walk_ = fineNanoseconds(machine, machine.system.smmu.walkNs / share);
  timing.tlb_.emplace(static_cast<uint64_t>(machine.system.smmu.tlbEntries));
  if (jitterSeed) timing.jitter_.emplace(*jitterSeed);
  return timing;
}

MemoryTiming MemoryTiming::l2(const Machine& machine) {
  MemoryTiming timing;
  timing.readLatency_ = timing.writeLatency_ = fineNanoseconds(machine, machine.system.l2.latencyNs);
  timing.perKib_ = fineNanoseconds(machine, kBytesPerKib / machine.system.l2.bandwidthGbps);
  return timing;
}

FineTime MemoryTiming::bookBesideOthers(RequestStream& stream, int64_t address, FineTime transfer,
                                        FineTime arrival) {
  if (soleClient_ != kNobody) {
    Client& sole = clients_[static_cast<size_t>(std::exchange(soleClient_, kNobody))];
    sole.memoryAlone = memory_;
    sole.walkerAlone = walker_;
  }
  Client& client = clients_[static_cast<size_t>(stream.client)];
  const auto [work, done, walks] = book(memory_, stream, address, transfer, arrival);
  FineTime doneAlone = client.memoryAlone.add(arrival, work);
  if (walks) doneAlone = std::max(doneAlone, client.walkerAlone.add(arrival, walk_));
  if (const FineTime heldFrom = std::max(doneAlone, client.heldUpUntil); done > heldFrom) {
    client.contention += done - heldFrom;
    client.heldUpUntil = done;
  }
  if (jitter_) return done + FineTime((*jitter_)() % (latency(stream.writes).count() + 1));
  if (client.memoryAlone == memory_ && client.walkerAlone == walker_) soleClient_ = stream.client;
  return done;
}

}  // namespace vpusim

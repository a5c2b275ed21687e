// When DRAM or L2SRAM answers. It holds no data.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <utility>

#include "sim/machine/machine.hpp"
#include "sim/memory/divisor.hpp"
#include "sim/memory/fine_time.hpp"
#include "sim/memory/tlb.hpp"

namespace vpusim {

/// The reads or the writes of one DMA channel, or a VPU's instruction fetches.
struct RequestStream {
  /// A VPU and its DMA engine are one client.
  int client = 0;
  bool writes = false;
  /// The DRAM page and the SMMU page of its last request.
  int64_t openPage = -1, translatedPage = -1;
};

/// A fixed latency, plus the time spent queueing for the memory and for the SMMU's table walker.
class MemoryTiming {
 public:
  static MemoryTiming dram(const Machine& machine, std::optional<uint64_t> jitterSeed = std::nullopt);
  static MemoryTiming l2(const Machine& machine);

  /// Books a request and returns how long its answer takes.
  FineTime serve(RequestStream& stream, int64_t address, int64_t bytes, FineTime arrival);

  /// A burst is requests of one size for consecutive addresses, which arrive `step` apart. Those that start in
  /// this many bytes would meet no queue and no new page, and so all take the same time.
  [[nodiscard]] int64_t longestBurst(const RequestStream& stream, int64_t address, int64_t bytes,
                                     FineTime arrival, FineTime step) const;
  /// How long each of those takes.
  [[nodiscard]] FineTime burstAnswer(const RequestStream& stream, int64_t bytes) const {
    return transferTime(bytes) + latency(stream.writes);
  }
  /// Books `count` of them, exactly as `serve` would one by one.
  void serveBurst(const RequestStream& stream, int64_t bytes, int64_t count, FineTime lastArrival);

  /// No answer takes less.
  [[nodiscard]] FineTime latency(bool write) const { return write ? writeLatency_ : readLatency_; }
  /// The time so far in which other clients were holding up at least one request of this one.
  [[nodiscard]] FineTime contention(int client) const {
    return clients_.at(static_cast<size_t>(client)).contention;
  }

 private:
  static constexpr uint64_t kBytesPerKib = 1024;

  class Queue {
   public:
    /// Returns when the work is done. Idle time of up to a window ago can still be used, so the order in
    /// which a window's requests are booked does not make them wait.
    FineTime add(FineTime arrival, FineTime work) {
      busyUntil_ = std::max(busyUntil_, arrival - std::min(arrival, toFine(kRequestWindow))) + work;
      return std::max(busyUntil_, arrival + work);
    }
    /// For work that arrives no faster than it is done. Only the last arrival can then find the queue idle
    /// for longer than all before it.
    void addBurst(FineTime lastArrival, FineTime work, uint64_t count) {
      busyUntil_ += work * (count - 1);
      add(lastArrival, work);
    }
    [[nodiscard]] bool isIdleAt(FineTime time) const { return busyUntil_ <= time; }

   private:
    FineTime busyUntil_;
  };

  struct Client {
    /// The queues as they would be without other clients.
    Queue memoryAlone, walkerAlone;
    FineTime heldUpUntil, contention;
  };

  [[nodiscard]] FineTime transferTime(int64_t bytes) const {
    return FineTime(perKib_.count() * static_cast<uint64_t>(bytes) / kBytesPerKib);
  }

  FineTime drawJitter(FineTime most);

  FineTime readLatency_, writeLatency_;
  FineTime perKib_, pageOpen_, walk_;
  Divisor pageBytes_{int64_t{1} << 62};
  /// Only DRAM lies behind the SMMU.
  std::optional<Tlb> tlb_;
  Queue memory_, walker_;
  std::array<Client, kMaxVpus> clients_;
  /// Its sequence is the same in every standard library.
  std::optional<std::mt19937_64> jitter_;
};

[[gnu::always_inline]] inline FineTime MemoryTiming::serve(RequestStream& stream, int64_t address, int64_t bytes, FineTime arrival) {
  Client& client = clients_[static_cast<size_t>(stream.client)];
  const int64_t page = pageBytes_.quotient(address);
  const FineTime work =
      transferTime(bytes) + (std::exchange(stream.openPage, page) == page ? FineTime() : pageOpen_);
  FineTime done = memory_.add(arrival, work);
  FineTime doneAlone = client.memoryAlone.add(arrival, work);

  // Both queues are stages of one pipeline, so the slower of them sets the pace.
  const int64_t translated = Tlb::pageOf(address);
  if (std::exchange(stream.translatedPage, translated) != translated && tlb_ && !tlb_->lookUp(translated)) {
    done = std::max(done, walker_.add(arrival, walk_));
    doneAlone = std::max(doneAlone, client.walkerAlone.add(arrival, walk_));
  }

  if (const FineTime heldFrom = std::max(doneAlone, client.heldUpUntil); done > heldFrom) {
    client.contention += done - heldFrom;
    client.heldUpUntil = done;
  }
  const FineTime fixed = latency(stream.writes);
  if (jitter_) [[unlikely]] done += drawJitter(fixed);
  return done - arrival + fixed;
}

inline int64_t MemoryTiming::longestBurst(const RequestStream& stream, int64_t address, int64_t bytes,
                                   FineTime arrival, FineTime step) const {
  if (jitter_ || !memory_.isIdleAt(arrival) || transferTime(bytes) > step ||
      pageBytes_.quotient(address) != stream.openPage || Tlb::pageOf(address) != stream.translatedPage)
    return 0;
  return std::min(pageBytes_.value() - pageBytes_.remainder(address), (Tlb::pageOf(address) + 1) * Tlb::kPageBytes - address);
}

inline void MemoryTiming::serveBurst(const RequestStream& stream, int64_t bytes, int64_t count, FineTime lastArrival) {
  const FineTime work = transferTime(bytes);
  memory_.addBurst(lastArrival, work, static_cast<uint64_t>(count));
  clients_[static_cast<size_t>(stream.client)].memoryAlone.addBurst(lastArrival, work, static_cast<uint64_t>(count));
}

}  // namespace vpusim

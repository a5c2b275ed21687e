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

  /// A burst is requests of one size for consecutive addresses, which arrive `step` apart. Those that start
  /// in this many bytes would meet no other client, no queue and no new page, and so all take the same time.
  [[nodiscard]] int64_t longestBurst(const RequestStream& stream, int64_t address, int64_t bytes,
                                     FineTime arrival, FineTime step) const;
  /// How long each of those takes.
  [[nodiscard]] FineTime burstAnswer(const RequestStream& stream, int64_t bytes) const {
    return transferTime(bytes) + latency(stream.writes);
  }
  /// Books `count` of them, exactly as `serve` would one by one.
  void serveBurst(int64_t bytes, int64_t count, FineTime lastArrival);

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
      unusedFrom_ = std::max(unusedFrom_, arrival) + work;
      return std::max(unusedFrom_ - kSlack, arrival + work);
    }
    /// For work that arrives no faster than it is done. Only the last arrival can then find the queue idle
    /// for longer than all before it.
    void addBurst(FineTime lastArrival, FineTime work, uint64_t count) {
      unusedFrom_ += work * (count - 1);
      add(lastArrival, work);
    }
    [[nodiscard]] bool isIdleAt(FineTime time) const { return unusedFrom_ <= time + kSlack; }
    bool operator==(const Queue&) const = default;

   private:
    static constexpr FineTime kSlack = toFine(kRequestWindow);

    /// A window after the end of its work. What arrives later finds idle time that can no longer be used.
    FineTime unusedFrom_ = kSlack;
  };

  struct Client {
    /// The queues as they would be without other clients.
    Queue memoryAlone, walkerAlone;
    FineTime heldUpUntil, contention;
  };

  [[nodiscard]] FineTime transferTime(int64_t bytes) const {
    return FineTime(perKib_.count() * static_cast<uint64_t>(bytes) / kBytesPerKib);
  }

  struct Booking {
    FineTime work, done;
    bool walks = false;
  };
  /// In the shared queues.
  Booking book(RequestStream& stream, int64_t address, int64_t bytes, FineTime arrival);
  /// And in the client's own. Gives when it is done, with any jitter.
  FineTime bookBesideOthers(RequestStream& stream, int64_t address, int64_t bytes, FineTime arrival);

  FineTime readLatency_, writeLatency_;
  FineTime perKib_, pageOpen_, walk_;
  Divisor pageBytes_{int64_t{1} << 62};
  /// Only DRAM lies behind the SMMU.
  std::optional<Tlb> tlb_;
  Queue memory_, walker_;
  std::array<Client, kMaxVpus> clients_;
  /// The client, if any, that nobody else holds up. Its own queues are the shared ones, and are not kept.
  static constexpr int kNobody = -1;
  int soleClient_ = kNobody;
  /// Its sequence is the same in every standard library.
  std::optional<std::mt19937_64> jitter_;
};

[[gnu::always_inline]] inline MemoryTiming::Booking MemoryTiming::book(RequestStream& stream, int64_t address,
                                                                       int64_t bytes, FineTime arrival) {
  const int64_t page = pageBytes_.quotient(address);
  const FineTime work =
      transferTime(bytes) + (std::exchange(stream.openPage, page) == page ? FineTime() : pageOpen_);
  const FineTime done = memory_.add(arrival, work);
  const int64_t translated = Tlb::pageOf(address);
  if (std::exchange(stream.translatedPage, translated) == translated || !tlb_ || tlb_->lookUp(translated))
    return {work, done};
  // Both queues are stages of one pipeline, so the slower of them sets the pace.
  return {work, std::max(done, walker_.add(arrival, walk_)), true};
}

[[gnu::always_inline]] inline FineTime MemoryTiming::serve(RequestStream& stream, int64_t address,
                                                           int64_t bytes, FineTime arrival) {
  const FineTime done = stream.client == soleClient_ ? book(stream, address, bytes, arrival).done
                                                     : bookBesideOthers(stream, address, bytes, arrival);
  return done - arrival + latency(stream.writes);
}

inline int64_t MemoryTiming::longestBurst(const RequestStream& stream, int64_t address, int64_t bytes,
                                          FineTime arrival, FineTime step) const {
  if (stream.client != soleClient_ || !memory_.isIdleAt(arrival) || transferTime(bytes) > step ||
      pageBytes_.quotient(address) != stream.openPage || Tlb::pageOf(address) != stream.translatedPage)
    return 0;
  return std::min(pageBytes_.value() - pageBytes_.remainder(address),
                  (Tlb::pageOf(address) + 1) * Tlb::kPageBytes - address);
}

inline void MemoryTiming::serveBurst(int64_t bytes, int64_t count, FineTime lastArrival) {
  memory_.addBurst(lastArrival, transferTime(bytes), static_cast<uint64_t>(count));
}

}  // namespace vpusim

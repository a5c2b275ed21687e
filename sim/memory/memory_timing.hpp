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

  class Series;

  [[nodiscard]] FineTime transferTime(int64_t bytes) const {
    return FineTime(perKib_.count() * static_cast<uint64_t>(bytes) / kBytesPerKib);
  }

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

  struct Booking {
    FineTime work, done;
    bool walks = false;
  };
  /// In the shared queues, of which `memory` is one.
  Booking book(Queue& memory, RequestStream& stream, int64_t address, FineTime transfer, FineTime arrival);
  /// And in the client's own. Gives when it is done, with any jitter.
  FineTime bookBesideOthers(RequestStream& stream, int64_t address, FineTime transfer, FineTime arrival);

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

[[gnu::always_inline]] inline MemoryTiming::Booking MemoryTiming::book(Queue& memory, RequestStream& stream,
                                                                       int64_t address, FineTime transfer,
                                                                       FineTime arrival) {
  const int64_t page = pageBytes_.quotient(address);
  const FineTime work = transfer + (std::exchange(stream.openPage, page) == page ? FineTime() : pageOpen_);
  const FineTime done = memory.add(arrival, work);
  const int64_t translated = Tlb::pageOf(address);
  if (std::exchange(stream.translatedPage, translated) == translated || !tlb_ || tlb_->lookUp(translated))
    return {work, done};
  // Both queues are stages of one pipeline, so the slower of them sets the pace.
  return {work, std::max(done, walker_.add(arrival, walk_)), true};
}

[[gnu::always_inline]] inline FineTime MemoryTiming::serve(RequestStream& stream, int64_t address,
                                                           int64_t bytes, FineTime arrival) {
  const FineTime transfer = transferTime(bytes);
  const FineTime done = stream.client == soleClient_ ? book(memory_, stream, address, transfer, arrival).done
                                                     : bookBesideOthers(stream, address, transfer, arrival);
  return done - arrival + latency(stream.writes);
}

/// Reads or writes of a client that no other holds up. It books them exactly as `serve` would, in a copy of
/// the queue that the host can keep in a register. Nothing else may use the memory meanwhile.
class MemoryTiming::Series {
 public:
  [[nodiscard]] static bool suits(const MemoryTiming& memory, const RequestStream& stream) {
    return stream.client == memory.soleClient_;
  }

  Series(MemoryTiming& memory, bool writes)
      : memory_(memory), queue_(memory.memory_), latency_(memory.latency(writes)) {}
  ~Series() { memory_.memory_ = queue_; }
  Series(const Series&) = delete;
  Series& operator=(const Series&) = delete;

  /// Gives the time of the answer.
  [[gnu::always_inline]] FineTime serve(RequestStream& stream, int64_t address, FineTime transfer,
                                        FineTime arrival) {
    return memory_.book(queue_, stream, address, transfer, arrival).done + latency_;
  }

  /// A burst is requests of one size for consecutive addresses, which arrive `step` apart. Those that start
  /// in this many bytes would meet no queue and no new page, and so all take the same time.
  [[nodiscard]] int64_t longestBurst(const RequestStream& stream, int64_t address, FineTime transfer,
                                     FineTime arrival, FineTime step) const {
    const Divisor& page = memory_.pageBytes_;
    if (!queue_.isIdleAt(arrival) || transfer > step || page.quotient(address) != stream.openPage ||
        Tlb::pageOf(address) != stream.translatedPage)
      return 0;
    return std::min(page.value() - page.remainder(address),
                    (Tlb::pageOf(address) + 1) * Tlb::kPageBytes - address);
  }
  /// How long each of those takes.
  [[nodiscard]] FineTime burstAnswer(FineTime transfer) const { return transfer + latency_; }
  void serveBurst(FineTime transfer, int64_t count, FineTime lastArrival) {
    queue_.addBurst(lastArrival, transfer, static_cast<uint64_t>(count));
  }

 private:
  MemoryTiming& memory_;
  Queue queue_;
  FineTime latency_;
};

}  // namespace vpusim

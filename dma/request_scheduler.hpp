// When a DMA engine's requests go out and come back. It moves no data, and knows nothing of SystemC.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "dma/request_buffers.hpp"
#include "dma/transfer.hpp"
#include "sim/memory/memory_timing.hpp"
#include "sim/memory/traffic.hpp"
#include "sim/memory/vpu_load.hpp"

namespace vpusim::dma {

class RequestScheduler {
 public:
  /// From a bus's answer to its effect in the engine. As it is a whole window, an answer that comes late,
  /// from a target that waits, cannot change what has been booked, nor catch a VPU that has run ahead.
  static constexpr FineTime kBusReturn = toFine(kRequestWindow);

  /// Both give the same times. Single requests are the definition, against which bursts are tested.
  enum class Method { Bursts, SingleRequests };

  /// A null memory is a bus, whose answers must be given to `answer`.
  RequestScheduler(const Machine& machine, int client, MemoryTiming* dram, MemoryTiming* l2,
                   Method method = Method::Bursts);
  RequestScheduler(const RequestScheduler&) = delete;
  RequestScheduler& operator=(const RequestScheduler&) = delete;

  /// Drops all transfers, and takes these channels. It also clears the traffic.
  void reset(const std::vector<Channel>& channels);
  void dropTransfers();
  /// Queues a transfer behind the channel's others. `rewritten` descriptors must be applied first. The
  /// transfer stays where it is until it is taken or dropped.
  Transfer& add(size_t channel, Transfer transfer, int rewritten);

  /// Sends every request that can go before `end`, beside a VPU with that load. Adds to `sent` those whose
  /// data must move at their own time: all that read VMEM, or use a bus.
  /// Returns what `nextRequest` then would.
  Cycles issueUntil(FineTime end, const VpuLoad& load, std::vector<Burst>& sent);
  void answer(const Burst& request, FineTime time);
  /// The oldest transfer of the channel, if it is complete by `now`.
  std::optional<Transfer> takeCompleted(size_t channel, Cycles now);

  /// The first cycle in which a request can go, or a transfer completes, as far as these are known. The first
  /// gives Cycles::max() if none can.
  [[nodiscard]] Cycles nextRequest() const;
  [[nodiscard]] std::optional<Cycles> nextKnownCompletion() const;
  /// No transfer completes before this, whatever the VPU, the other engines or a bus do from `now` on. Empty
  /// if there is none.
  [[nodiscard]] std::optional<Cycles> completionBound(Cycles now) const;

  [[nodiscard]] const std::deque<Transfer>& pending(size_t channel) const {
    return channels_[channel].transfers;
  }
  /// Its bytes and requests.
  [[nodiscard]] const MemoryTraffic& traffic(Space space) const { return traffic_[outerIndex(space)]; }

 private:
  /// The reading or the writing side of a tile.
  struct Leg {
    const Rows* rows = nullptr;
    /// When its port is next free: a superbank's, or the engine's own to the memories outside.
    FineTime* port = nullptr;
    /// These are null for VMEM, and the last also for a bus.
    MemoryTraffic* traffic = nullptr;
    RequestStream* stream = nullptr;
    MemoryTiming* memory = nullptr;
    /// For VMEM: which, and how long a line takes in this window.
    size_t superbank = 0;
    FineTime lineTime{};

    [[nodiscard]] bool isVmem() const { return traffic == nullptr; }
    [[nodiscard]] bool isBus() const { return !isVmem() && memory == nullptr; }
  };

  struct ChannelState {
    uint32_t index = 0;
    std::deque<Transfer> transfers;
    /// The next request: how many transfers have sent all theirs, then its tile, row and byte.
    size_t sent = 0, tile = 0;
    int64_t row = 0, column = 0;
    Transfer* transfer = nullptr;
    /// Of that tile. They have no rows if its transfer is empty.
    std::array<Leg, 2> legs;
    /// Of its source, or 0 if that has no bytes.
    int64_t width = 0, height = 0;
    /// It goes between VMEM and a memory of our own, so `sendQuickly` can time it.
    bool isDirect = false;
    /// When the channel is free, and when it also has the buffers for its next request.
    FineTime free, ready;
    /// For reads and for writes; the streams by memory first.
    std::array<RequestBuffers, 2> buffers;
    std::array<std::array<RequestStream, 2>, 2> streams;

    [[nodiscard]] bool hasRequests() const { return sent < transfers.size(); }
    [[nodiscard]] FineTime earliest() const {
      return std::max(ready, std::max(*legs[0].port, *legs[1].port));
    }
    /// These two are for one that is direct.
    [[nodiscard]] bool writesOut() const { return legs[0].isVmem(); }
    [[nodiscard]] const Leg& outer() const { return legs[writesOut() ? 1 : 0]; }
    void findReady();
    [[nodiscard]] bool sharesPortWith(const ChannelState& other) const;
  };

  static constexpr size_t kMostRivals = 4;
  /// Channels that share the outer port.
  struct Rivals {
    std::array<ChannelState*, kMostRivals> channels{};
    /// When any other could go.
    FineTime othersGo;
  };

  static size_t outerIndex(Space space) { return space == Space::Dram ? 0 : 1; }

  void enterTile(ChannelState& state);
  void listActive();
  void shareVmemWith(const VpuLoad& load);
  void startTile(ChannelState& state, FineTime at) const;
  void endTile(ChannelState& state);
  void sendSingly(ChannelState& state, FineTime at, FineTime until, std::vector<Burst>& sent);
  /// As `sendSingly`, for a direct channel. Its rivals may then have their turns too, up to `end`. Gives the
  /// channel that has had the last.
  template <bool Writes>
  ChannelState& sendQuickly(ChannelState& state, FineTime at, FineTime until, FineTime end,
                            std::vector<Burst>& sent);
  template <bool Writes>
  class Sender;
  template <bool Writes>
  void sendDirect(ChannelState& state, FineTime at, FineTime until, std::vector<Burst>& sent);
  template <bool Writes, size_t... Index>
  ChannelState& sendInTurns(const Rivals& rivals, FineTime end, std::vector<Burst>& sent,
                            std::index_sequence<Index...> all);
  [[nodiscard]] FineTime leastTimeLeft(const ChannelState& state) const;
  [[nodiscard]] FineTime dmaCycles(int64_t count) const { return dmaCycle_ * static_cast<uint64_t>(count); }

  SystemParameters::Dma dma_;
  int client_;
  Method method_;
  FineTime dmaCycle_, tileTime_;
  Divisor requestBytes_, portBytes_;
  /// A request is whole beats and at most a line of VMEM, and both sizes are powers of two.
  bool hasPlainSizes_;
  /// How long a line of VMEM takes, by the cycles of a window that the VPU leaves free.
  std::array<FineTime, kRequestWindow.count() + 1> lineTimes_;
  std::array<MemoryTiming*, 2> memories_;
  std::array<MemoryTraffic, 2> traffic_;

  std::vector<ChannelState> channels_;
  /// The channels that have requests, in order, and whether any two of them share a port.
  std::vector<ChannelState*> active_;
  bool haveRivals_ = false;
  /// They are all direct, and those that go the same way are few and use one memory.
  bool rivalsAreAlike_ = false;
  uint32_t turn_ = 0;
  /// For reads and for writes.
  std::array<FineTime, 2> outerPorts_;
  /// Of an empty transfer. They are always free.
  std::array<FineTime, 2> noPorts_;
  std::array<std::array<FineTime, 2>, kMaxSuperbanks> vmemPorts_;
};

}  // namespace vpusim::dma

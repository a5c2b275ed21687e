// The quick way to time requests between VMEM and a memory that has no other client. It gives the times of
// RequestScheduler::sendSingly, but works out a tile's sizes once, and keeps its place in the host's
// registers.
#include <algorithm>

#include "dma/request_scheduler.hpp"

namespace vpusim::dma {

/// One channel, within one tile and one window. The channel is up to date again once this has ended.
template <bool Writes>
class RequestScheduler::Sender {
 public:
  [[gnu::always_inline]] Sender(const RequestScheduler& scheduler, ChannelState& state,
                                std::vector<Burst>& sent)
      : state(state),
        scheduler_(scheduler),
        outer_(state.legs[Writes ? 1 : 0]),
        vmemPort_(state.legs[Writes ? 0 : 1].port),
        lineTime_(state.legs[Writes ? 0 : 1].lineTime),
        ready_(state.ready),
        sent_(Writes && !state.transfer->landsWhole ? &sent : nullptr),
        buffers_(state.buffers[Writes ? 1 : 0]),
        stream_(*outer_.stream),
        whole_(requestFor(0, scheduler.requestBytes_.value())),
        address_(outer_.rows->address + state.row * outer_.rows->pitch + state.column),
        left_(state.width - state.column),
        firstOffset_(offset()),
        latest_(state.transfer->done) {}

  [[gnu::always_inline]] ~Sender() {
    if (requests_ == 0) return;
    state.column = state.width - left_;
    state.transfer->done = latest_;
    state.free = last_ + scheduler_.dmaCycle_;
    state.ready = ready_;
    outer_.stream->openPage = stream_.openPage;
    outer_.stream->translatedPage = stream_.translatedPage;
    outer_.traffic->requests += static_cast<uint64_t>(requests_);
    (Writes ? outer_.traffic->written : outer_.traffic->read) +=
        Bytes(static_cast<uint64_t>(offset() - firstOffset_));
  }
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;

  ChannelState& state;

  /// Sends the request that can go `at`, and those that can follow before `until`. False if the tile has
  /// ended.
  [[gnu::always_inline]] bool send(MemoryTiming::Series& memory, FineTime at, FineTime until) {
    do {
      const int64_t within = address_ & (whole_.bytes - 1);
      const bool isWhole = within == 0 && left_ >= whole_.bytes;
      if (!isWhole) part_ = requestFor(address_, std::min(left_, whole_.bytes - within));
      request_ = isWhole ? &whole_ : &part_;
      if (left_ < kShortestBurst * whole_.bytes || !isWhole || !sendBurst(memory, at, until)) [[likely]] {
        last_ = at;
        const FineTime done = memory.serve(stream_, address_, request_->transfer, at) + request_->beats;
        buffers_.take(done);
        latest_ = std::max(latest_, done);
        moveOn(at, 1);
      }
      if (left_ == 0 && !startRow()) return false;
      at = std::max(last_ + request_->step, buffers_.nextFree());
    } while (at < until);
    return true;
  }

  /// After `send`. Gives when the outer port is free again.
  [[gnu::always_inline]] FineTime takePorts() {
    *vmemPort_ = last_ + lineTime_;
    ready_ = std::max(last_ + scheduler_.dmaCycle_, buffers_.nextFree());
    return *outer_.port = last_ + request_->beats;
  }
  [[nodiscard]] FineTime earliest(FineTime outerPort) const {
    return std::max(std::max(ready_, *vmemPort_), outerPort);
  }
  [[nodiscard]] bool isAtStartOfTile() const { return firstOffset_ == 0 && requests_ == 0; }

 private:
  static constexpr int64_t kShortestBurst = 6;

  struct Request {
    int64_t bytes = 0;
    /// On the outer port, on the slower of its ports, and in the memory.
    FineTime beats, step, transfer;
  };

  [[gnu::always_inline]] Request requestFor(int64_t address, int64_t bytes) const {
    const int64_t lastOfBeat = scheduler_.portBytes_.value() - 1;
    const FineTime beats =
        scheduler_.dmaCycles(((address & lastOfBeat) + bytes + lastOfBeat) >> scheduler_.portBytes_.shift());
    return {bytes, beats, std::max(beats, lineTime_), outer_.memory->transferTime(bytes)};
  }
  [[nodiscard]] int64_t offset() const { return (state.row + 1) * state.width - left_; }

  /// Whole requests keep one pace while neither buffers nor memory hold them up. False if none can.
  [[gnu::always_inline]] bool sendBurst(MemoryTiming::Series& memory, FineTime at, FineTime until) {
    const int64_t room = memory.longestBurst(stream_, address_, whole_.transfer, at, whole_.step);
    const FineTime answer = whole_.beats + memory.burstAnswer(whole_.transfer);
    const int64_t most = std::min(left_, room + whole_.bytes - 1) >> scheduler_.requestBytes_.shift();
    const int64_t count = buffers_.takeInTime(at, whole_.step, until, answer, most);
    if (count == 0) return false;
    last_ = at + whole_.step * static_cast<uint64_t>(count - 1);
    memory.serveBurst(whole_.transfer, count, last_);
    latest_ = std::max(latest_, last_ + answer);
    moveOn(at, count);
    return true;
  }

  /// For the mover. They join the burst before them, if they keep its pace.
  [[gnu::always_inline]] void note(FineTime at, int64_t count) {
    if (!sent_->empty()) {
      Burst& before = sent_->back();
      if (before.at + before.step * static_cast<uint64_t>(before.count) == at &&
          before.step == request_->step && before.bytes == request_->bytes &&
          before.transfer == state.transfer && before.tile == state.tile) {
        before.count += static_cast<int32_t>(count);
        return;
      }
    }
    sent_->emplace_back() = {state.transfer,
                             state.index,
                             static_cast<uint32_t>(state.tile),
                             offset(),
                             static_cast<int32_t>(request_->bytes),
                             static_cast<int32_t>(count),
                             at,
                             request_->step};
  }

  [[gnu::always_inline]] void moveOn(FineTime at, int64_t count) {
    if (Writes && sent_ != nullptr) note(at, count);
    requests_ += count;
    address_ += count * request_->bytes;
    left_ -= count * request_->bytes;
  }

  /// False if there is none.
  [[gnu::always_inline]] bool startRow() {
    left_ = state.width;
    address_ += outer_.rows->pitch - left_;
    return ++state.row < state.height;
  }

  const RequestScheduler& scheduler_;
  const Leg& outer_;
  FineTime* vmemPort_;
  FineTime lineTime_, ready_;
  /// Null if no data moves with its requests.
  std::vector<Burst>* sent_;
  RequestBuffers::Series buffers_;
  RequestStream stream_;
  Request whole_, part_;
  const Request* request_ = nullptr;
  /// Of the next request, and from there to the end of its row.
  int64_t address_, left_;
  int64_t firstOffset_, requests_ = 0;
  /// When the last request went, and when the latest answer comes.
  FineTime last_, latest_;
};

template <bool Writes>
void RequestScheduler::sendDirect(ChannelState& state, FineTime at, FineTime until,
                                  std::vector<Burst>& sent) {
  MemoryTiming::Series memory(*state.legs[Writes ? 1 : 0].memory, Writes);
  Sender<Writes> sender(*this, state, sent);
  sender.send(memory, at, until);
  sender.takePorts();
}

/// Rivals take turns of about one request, so they are kept ready to send, and choose among themselves. They
/// come in the order of their turns, and stop where any other channel or a new tile could go.
template <bool Writes, size_t... Index>
RequestScheduler::ChannelState& RequestScheduler::sendInTurns(const Rivals& rivals, FineTime end,
                                                              std::vector<Burst>& sent,
                                                              std::index_sequence<Index...> /*all*/) {
  constexpr size_t kCount = sizeof...(Index);
  const Leg& outer = rivals.channels[0]->outer();
  MemoryTiming::Series memory(*outer.memory, Writes);
  std::array<Sender<Writes>, kCount> senders{Sender<Writes>(*this, *rivals.channels[Index], sent)...};
  FineTime outerPort = *outer.port;
  Sender<Writes>* latest = nullptr;
  for (size_t first = 0;;) {
    size_t turn = first;
    FineTime at = senders[turn].earliest(outerPort), until = end;
    for (size_t later = 1; later < kCount; ++later) {
      const size_t other = (first + later) % kCount;
      FineTime time = senders[other].earliest(outerPort);
      if (time < at) {
        std::swap(at, time);
        turn = other;
      }
      until = std::min(until, time);
    }
    if (latest != nullptr && (at >= rivals.othersGo || senders[turn].isAtStartOfTile())) return latest->state;
    latest = &senders[turn];
    const bool goesOn = latest->send(memory, at, until);
    outerPort = latest->takePorts();
    if (!goesOn) return latest->state;
    first = (turn + 1) % kCount;
  }
}

template <bool Writes>
RequestScheduler::ChannelState& RequestScheduler::sendQuickly(ChannelState& state, FineTime at,
                                                              FineTime until, FineTime end,
                                                              std::vector<Burst>& sent) {
  if (until == end || !rivalsAreAlike_) {
    sendDirect<Writes>(state, at, until, sent);
    return state;
  }
  Rivals rivals{.othersGo = end};
  size_t count = 0;
  const auto own = static_cast<size_t>(std::ranges::find(active_, &state) - active_.begin());
  for (size_t place = own; place < own + active_.size(); ++place) {
    ChannelState* const each = active_[place < active_.size() ? place : place - active_.size()];
    if (each->writesOut() == Writes) {
      rivals.channels[count++] = each;
    } else {
      rivals.othersGo = std::min(rivals.othersGo, each->earliest());
    }
  }
  static_assert(kMostRivals == 4);
  return count == 2   ? sendInTurns<Writes>(rivals, end, sent, std::make_index_sequence<2>())
         : count == 3 ? sendInTurns<Writes>(rivals, end, sent, std::make_index_sequence<3>())
                      : sendInTurns<Writes>(rivals, end, sent, std::make_index_sequence<4>());
}

template RequestScheduler::ChannelState& RequestScheduler::sendQuickly<false>(ChannelState&, FineTime,
                                                                              FineTime, FineTime,
                                                                              std::vector<Burst>&);
template RequestScheduler::ChannelState& RequestScheduler::sendQuickly<true>(ChannelState&, FineTime,
                                                                             FineTime, FineTime,
                                                                             std::vector<Burst>&);

}  // namespace vpusim::dma

#include "dma/request_scheduler.hpp"

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>

namespace vpusim::dma {
namespace {

size_t superbankIndex(const Rows& rows) {
  return static_cast<size_t>(superbankOf(VmemAddress(static_cast<uint32_t>(rows.address))));
}

uint64_t linesOf(int64_t bytes) { return ceilDiv<uint64_t>(static_cast<uint64_t>(bytes), kVmemLineBytes); }

std::optional<Cycles> unlessNever(Cycles cycle) {
  return cycle == Cycles::max() ? std::nullopt : std::optional(cycle);
}

}  // namespace

RequestScheduler::RequestScheduler(const Machine& machine, int client, MemoryTiming* dram, MemoryTiming* l2,
                                   Method method)
    : dma_(machine.system.dma),
      client_(client),
      method_(method),
      dmaCycle_(fineCycles(machine.vpu.clockMhz / dma_.clockMhz)),
      tileTime_(static_cast<uint64_t>(dma_.tileCycles * static_cast<double>(dmaCycle_.count()))),
      requestBytes_(dma_.requestBytes),
      portBytes_(dma_.portBytes),
      hasPlainSizes_(portBytes_.shift() >= 0 && requestBytes_.shift() >= portBytes_.shift() &&
                     requestBytes_.value() <= kVmemLineBytes),
      memories_{dram, l2} {
  for (size_t free = 0; free < lineTimes_.size(); ++free) {
    const double share = static_cast<double>(free) / static_cast<double>(kRequestWindow.count());
    lineTimes_[free] = fineCycles(1 / std::max(share, dma_.vmemMinShare));
  }
}

void RequestScheduler::reset(const std::vector<Channel>& channels) {
  channels_ = std::vector<ChannelState>(channels.size());
  for (size_t i = 0; i < channels.size(); ++i) {
    channels_[i].index = static_cast<uint32_t>(i);
    channels_[i].buffers = {RequestBuffers(channels[i].readsInFlight),
                            RequestBuffers(channels[i].writesInFlight)};
    channels_[i].streams.fill({RequestStream{client_, false}, RequestStream{client_, true}});
  }
  active_.clear();
  traffic_ = {};
  turn_ = 0;
  outerPorts_ = {};
  vmemPorts_ = {};
}

void RequestScheduler::dropTransfers() {
  for (ChannelState& state : channels_) {
    state.transfers.clear();
    state.sent = state.tile = 0;
    state.row = state.column = 0;
    for (RequestBuffers& buffers : state.buffers) buffers = RequestBuffers(buffers.count());
  }
  active_.clear();
}

Transfer& RequestScheduler::add(size_t channel, Transfer transfer, int rewritten) {
  const double cycles = dma_.triggerCycles + rewritten * dma_.reconfigureCycles;
  const FineTime delay(static_cast<uint64_t>(cycles * static_cast<double>(dmaCycle_.count())));
  transfer.ready = toFine(transfer.triggered) + std::max(delay, toFine(Cycles(1)));
  ChannelState& state = channels_[channel];
  const bool isNext = !state.hasRequests();
  state.transfers.push_back(std::move(transfer));
  if (isNext) {
    enterTile(state);
    listActive();
  }
  return state.transfers.back();
}

void RequestScheduler::enterTile(ChannelState& state) {
  Transfer& transfer = state.transfers[state.sent];
  state.transfer = &transfer;
  state.free = std::max(state.free, transfer.ready);
  state.legs = {Leg{.port = noPorts_.data()}, Leg{.port = &noPorts_[1]}};
  state.width = state.height = 0;
  state.ready = state.free;
  state.isDirect = false;
  if (transfer.tiles.empty()) return;
  const TileMove& tile = transfer.tiles[state.tile];
  for (const size_t write : {0U, 1U}) {
    const Rows& rows = write != 0 ? tile.destination : tile.source;
    const size_t memory = outerIndex(rows.space);
    state.legs[write] = rows.space == Space::Vmem ? Leg{.rows = &rows,
                                                        .port = &vmemPorts_[superbankIndex(rows)][write],
                                                        .superbank = superbankIndex(rows)}
                                                  : Leg{&rows, &outerPorts_[write], &traffic_[memory],
                                                        &state.streams[memory][write], memories_[memory]};
  }
  if (tile.source.bytes() != 0)
    std::tie(state.width, state.height) = std::pair(tile.source.width, tile.source.height);
  state.findReady();
  state.isDirect = method_ == Method::Bursts && hasPlainSizes_ &&
                   state.legs[0].isVmem() != state.legs[1].isVmem() && !state.legs[0].isBus() &&
                   !state.legs[1].isBus();
}

void RequestScheduler::ChannelState::findReady() {
  ready = free;
  for (const size_t write : {0U, 1U}) {
    if (!legs[write].isVmem()) ready = std::max(ready, buffers[write].nextFree());
  }
}

bool RequestScheduler::ChannelState::sharesPortWith(const ChannelState& other) const {
  return legs[0].port == other.legs[0].port || legs[1].port == other.legs[1].port;
}

/// Sends the request that can go `at`, and those of the same tile that can follow before `until`.
[[gnu::noinline]] void RequestScheduler::sendSingly(ChannelState& state, FineTime at, FineTime until,
                                                    std::vector<Burst>& sent) {
  Transfer& transfer = *state.transfer;
  const std::array<Leg, 2>& legs = state.legs;
  const int64_t width = state.width;
  const bool usesBus = legs[0].isBus() || legs[1].isBus();
  const auto addressIn = [&](const Leg& leg) {
    return leg.rows->address + state.row * leg.rows->pitch + state.column;
  };

  do {
    // Requests are cut by the addresses of one side: the source, unless that is VMEM.
    const int64_t address = addressIn(legs[legs[0].isVmem() ? 1 : 0]);
    const int64_t bytes =
        std::min(width - state.column, requestBytes_.value() - requestBytes_.remainder(address));
    const FineTime beats = dmaCycles(portBytes_.blocks(address, bytes));

    std::array<uint32_t, 2> buffers{};
    FineTime done = at + beats;
    for (const size_t write : {0U, 1U}) {
      const Leg& leg = legs[write];
      *leg.port = at + (leg.isVmem() ? leg.lineTime * linesOf(bytes) : beats);
      if (leg.isVmem()) continue;
      (write != 0 ? leg.traffic->written : leg.traffic->read) += Bytes(static_cast<uint64_t>(bytes));
      ++leg.traffic->requests;
      if (!leg.isBus()) done += leg.memory->serve(*leg.stream, addressIn(leg), bytes, at);
      buffers[write] = state.buffers[write].take(leg.isBus() ? RequestBuffers::kUnknown : done);
    }
    transfer.done = std::max(transfer.done, done);
    transfer.unanswered += usesBus ? 1 : 0;
    if (!transfer.landsWhole && (usesBus || legs[0].isVmem())) {
      sent.push_back({&transfer,
                      state.index,
                      static_cast<uint32_t>(state.tile),
                      state.row * width + state.column,
                      static_cast<int32_t>(bytes),
                      1,
                      at,
                      {},
                      buffers});
    }

    state.free = std::max(state.free, at) + dmaCycle_;
    state.column += bytes;
    if (state.column == width) {
      state.column = 0;
      ++state.row;
    }
    state.findReady();
    at = state.earliest();
  } while (state.row < state.height && at < until);
}

void RequestScheduler::listActive() {
  active_.clear();
  haveRivals_ = false;
  for (ChannelState& state : channels_) {
    if (!state.hasRequests()) continue;
    for (const ChannelState* other : active_) haveRivals_ |= other->sharesPortWith(state);
    active_.push_back(&state);
  }
  const auto isLikeItsRivals = [&](const ChannelState* each) {
    size_t rivals = 0;
    for (const ChannelState* other : active_) {
      if (other->writesOut() != each->writesOut()) continue;
      if (++rivals > kMostRivals || other->outer().memory != each->outer().memory) return false;
    }
    return each->isDirect && each->height != 0;
  };
  rivalsAreAlike_ = haveRivals_ && std::ranges::all_of(active_, isLikeItsRivals);
}

inline void RequestScheduler::shareVmemWith(const VpuLoad& load) {
  for (ChannelState* state : active_) {
    for (const size_t write : {0U, 1U}) {
      Leg& leg = state->legs[write];
      if (leg.isVmem()) leg.lineTime = lineTimes_[load.freeCycles(leg.superbank, write != 0)];
    }
  }
}

/// The channel that can go first keeps its turn until one that needs the same port could go, or its tile
/// ends. Channels with other ports are booked afterwards, which the memories allow for.
Cycles RequestScheduler::issueUntil(FineTime end, const VpuLoad& load, std::vector<Burst>& sent) {
  shareVmemWith(load);
  for (;;) {
    ChannelState* chosen = nullptr;
    FineTime at = RequestBuffers::kUnknown;
    for (ChannelState* each : active_) {
      const FineTime time = each->earliest();
      // Of several, the first after the last turn's channel goes.
      if (time < at || (time == at && chosen != nullptr && chosen->index <= turn_ && each->index > turn_)) {
        at = time;
        chosen = each;
      }
    }
    if (chosen == nullptr) return Cycles::max();
    if (at >= end) return floorCycles(at);

    ChannelState& state = *chosen;
    FineTime until = end;
    if (haveRivals_) {
      for (const ChannelState* other : active_) {
        if (other != chosen && other->sharesPortWith(state)) until = std::min(until, other->earliest());
      }
    }

    if ((state.row | state.column) == 0) startTile(state, at);
    if (state.height == 0) {
      // It is all padding.
    } else if (state.isDirect && state.free <= at &&
               MemoryTiming::Series::suits(*state.outer().memory, *state.outer().stream)) {
      chosen = state.writesOut() ? &sendQuickly<true>(state, at, until, end, sent)
                                 : &sendQuickly<false>(state, at, until, end, sent);
    } else {
      sendSingly(state, at, until, sent);
    }
    turn_ = chosen->index;
    if (chosen->row < chosen->height) continue;
    endTile(*chosen);
    listActive();
    shareVmemWith(load);
  }
}

void RequestScheduler::startTile(ChannelState& state, FineTime at) const {
  if (state.tile == 0) state.transfer->started = at;
  state.free = at;
  if (state.legs[0].rows == nullptr) return;
  // Rows of padding take a DMA cycle for each line.
  const Rows &source = *state.legs[0].rows, &destination = *state.legs[1].rows;
  state.free += dmaCycles(std::max<int64_t>(destination.height - source.height, 0) *
                          ceilDiv<int64_t>(destination.width, kVmemLineBytes));
}

void RequestScheduler::endTile(ChannelState& state) {
  state.transfer->done = std::max(state.transfer->done, state.free);
  state.row = 0;
  state.free += tileTime_;
  if (++state.tile >= state.transfer->tilesRequested()) {
    state.tile = 0;
    ++state.sent;
  }
  if (state.hasRequests()) enterTile(state);
}

void RequestScheduler::answer(const Burst& request, FineTime time) {
  Transfer& transfer = *request.transfer;
  assert(transfer.unanswered > 0);
  time = std::max(time, request.at) + kBusReturn;
  const TileMove& tile = transfer.tiles[request.tile];
  for (const size_t write : {0U, 1U}) {
    const Space space = (write != 0 ? tile.destination : tile.source).space;
    if (space != Space::Vmem && memories_[outerIndex(space)] == nullptr)
      channels_[request.channel].buffers[write].answer(request.buffers[write], time);
  }
  channels_[request.channel].findReady();
  transfer.done = std::max(transfer.done, time);
  --transfer.unanswered;
}

std::optional<Transfer> RequestScheduler::takeCompleted(size_t channel, Cycles now) {
  ChannelState& state = channels_[channel];
  if (state.sent == 0) return std::nullopt;
  if (const Transfer& oldest = state.transfers.front();
      oldest.unanswered > 0 || ceilCycles(oldest.done) > now)
    return std::nullopt;
  Transfer transfer = std::move(state.transfers.front());
  state.transfers.pop_front();
  --state.sent;
  return transfer;
}

Cycles RequestScheduler::nextRequest() const {
  FineTime next = RequestBuffers::kUnknown;
  for (const ChannelState* state : active_) next = std::min(next, state->earliest());
  return next == RequestBuffers::kUnknown ? Cycles::max() : floorCycles(next);
}

std::optional<Cycles> RequestScheduler::nextKnownCompletion() const {
  Cycles next = Cycles::max();
  for (const ChannelState& state : channels_) {
    if (state.sent > 0 && state.transfers.front().unanswered == 0)
      next = std::min(next, ceilCycles(state.transfers.front().done));
  }
  return unlessNever(next);
}

std::optional<Cycles> RequestScheduler::completionBound(Cycles now) const {
  const FineTime nextAnswer = toFine(now) + kBusReturn;
  Cycles bound = Cycles::max();
  for (const ChannelState& state : channels_) {
    if (state.transfers.empty()) continue;
    const Transfer& oldest = state.transfers.front();
    FineTime done = std::max(oldest.done, oldest.unanswered > 0 ? nextAnswer : FineTime());
    if (state.sent == 0) {
      const FineTime next = state.earliest();
      done = std::max(done, (next == RequestBuffers::kUnknown ? nextAnswer : next) + leastTimeLeft(state));
    }
    bound = std::min(bound, std::max(ceilCycles(done), now + Cycles(1)));
  }
  return unlessNever(bound);
}

/// From the channel's next request to the last answer of that tile, if nothing else got in its way.
FineTime RequestScheduler::leastTimeLeft(const ChannelState& state) const {
  const Rows* const source = state.legs[0].rows;
  if (source == nullptr || source->bytes() == 0) return {};
  const Rows& outer = *state.legs[state.legs[0].isVmem() ? 1 : 0].rows;
  const auto blocksLeft = [&](const Divisor& size) {
    // Rows that do not all start at one place in a block might each start at the best.
    const int64_t start = size.remainder(std::abs(outer.pitch)) == 0 ? outer.address : 0;
    return size.blocks(outer.address + state.row * outer.pitch + state.column, source->width - state.column) +
           (source->height - state.row - 1) * size.blocks(start, source->width);
  };
  const int64_t requestsBeforeLast = blocksLeft(requestBytes_) - 1;
  FineTime least = dmaCycles(requestsBeforeLast);
  for (const size_t write : {0U, 1U}) {
    const Leg& leg = state.legs[write];
    if (leg.isVmem()) continue;
    const FineTime latency = leg.isBus() ? kBusReturn : leg.memory->latency(write != 0);
    // A bus's answer may come before the request's last beat.
    const FineTime sending = dmaCycles(leg.isBus() ? requestsBeforeLast : blocksLeft(portBytes_));
    const int64_t buffers = state.buffers[write].count();
    const FineTime waiting = latency * static_cast<uint64_t>(requestsBeforeLast / buffers) +
                             dmaCycles(requestsBeforeLast % buffers);
    least = std::max(least, std::max(sending, waiting) + latency);
  }
  return least;
}

}  // namespace vpusim::dma

#include "dma/request_scheduler.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace vpusim::dma {
namespace {

size_t superbankIndex(const Rows& rows) {
  return static_cast<size_t>(superbankOf(VmemAddress(static_cast<uint32_t>(rows.address))));
}

uint64_t linesOf(int64_t bytes) { return ceilDiv<uint64_t>(static_cast<uint64_t>(bytes), kVmemLineBytes); }

/// It joins the burst before it, if it keeps that one's pace.
[[gnu::always_inline]] inline void append(std::vector<Burst>& bursts, const Burst& next) {
  if (!bursts.empty()) {
    Burst& last = bursts.back();
    if (last.at + last.step * static_cast<uint64_t>(last.count) == next.at && last.step == next.step &&
        last.bytes == next.bytes && last.transfer == next.transfer && last.tile == next.tile) {
      last.count += next.count;
      return;
    }
  }
  bursts.emplace_back() = next;
}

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
      areRequestsAlike_(portBytes_.remainder(requestBytes_.value()) == 0),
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
}

Transfer& RequestScheduler::add(size_t channel, Transfer transfer, int rewritten) {
  const double cycles = dma_.triggerCycles + rewritten * dma_.reconfigureCycles;
  const FineTime delay(static_cast<uint64_t>(cycles * static_cast<double>(dmaCycle_.count())));
  transfer.ready = toFine(transfer.triggered) + std::max(delay, toFine(Cycles(1)));
  ChannelState& state = channels_[channel];
  const bool isNext = !state.hasRequests();
  state.transfers.push_back(std::move(transfer));
  if (isNext) enterTile(state);
  return state.transfers.back();
}

void RequestScheduler::enterTile(ChannelState& state) {
  Transfer& transfer = state.transfers[state.sent];
  state.transfer = &transfer;
  state.free = std::max(state.free, transfer.ready);
  state.legs = {};
  if (transfer.tiles.empty()) return;
  const TileMove& tile = transfer.tiles[state.tile];
  for (const size_t write : {0U, 1U}) {
    const Rows& rows = write != 0 ? tile.destination : tile.source;
    const size_t memory = outerIndex(rows.space);
    state.legs[write] = rows.space == Space::Vmem ? Leg{&rows, &vmemPorts_[superbankIndex(rows)][write]}
                                                  : Leg{&rows, &outerPorts_[write], &traffic_[memory],
                                                        &state.streams[memory][write], memories_[memory]};
  }
  state.isDirect = method_ == Method::Bursts && state.legs[0].isVmem() != state.legs[1].isVmem() &&
                   !state.legs[0].isBus() && !state.legs[1].isBus();
}

inline FineTime RequestScheduler::ChannelState::earliest() const {
  if (legs[0].rows == nullptr) return free;
  FineTime time = std::max(free, std::max(*legs[0].port, *legs[1].port));
  if (!legs[0].isVmem()) time = std::max(time, buffers[0].nextFree());
  if (!legs[1].isVmem()) time = std::max(time, buffers[1].nextFree());
  return time;
}

bool RequestScheduler::ChannelState::sharesPortWith(const ChannelState& other) const {
  return legs[0].port == other.legs[0].port || legs[1].port == other.legs[1].port;
}

/// Sends the request that can go `at`, and those of the same tile that can follow before `until`.
void RequestScheduler::sendSingly(ChannelState& state, FineTime at, FineTime until, std::vector<Burst>& sent) {
  Transfer& transfer = *state.transfer;
  const std::array<Leg, 2>& legs = state.legs;
  const int64_t width = legs[0].rows->width, height = legs[0].rows->height;
  const bool usesBus = legs[0].isBus() || legs[1].isBus();
  const auto addressIn = [&](const Leg& leg) { return leg.rows->address + state.row * leg.rows->pitch + state.column; };

  do {
    // Requests are cut by the addresses of one side: the source, unless that is VMEM.
    const int64_t address = addressIn(legs[legs[0].isVmem() ? 1 : 0]);
    const int64_t bytes = std::min(width - state.column, requestBytes_.value() - requestBytes_.remainder(address));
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
      sent.push_back({&transfer, state.index, static_cast<uint32_t>(state.tile), state.row * width + state.column,
                      static_cast<int32_t>(bytes), 1, at, {}, buffers});
    }

    state.free = std::max(state.free, at) + dmaCycle_;
    state.column += bytes;
    if (state.column == width) {
      state.column = 0;
      ++state.row;
    }
    at = state.earliest();
  } while (state.row < height && at < until);
}

/// The same, for nearly every request that there is. While neither buffers nor memory hold them up, whole
/// requests follow at the pace of the slower port, and are booked as one burst.
template <bool Writes>
[[gnu::always_inline]] inline void RequestScheduler::sendDirect(ChannelState& state, FineTime at, FineTime until, std::vector<Burst>& sent) {
  Transfer& transfer = *state.transfer;
  const Leg &outer = state.legs[Writes ? 1 : 0], &vmem = state.legs[Writes ? 0 : 1];
  const Rows& rows = *outer.rows;
  const int64_t width = state.legs[0].rows->width, height = state.legs[0].rows->height;
  MemoryTiming& memory = *outer.memory;
  RequestBuffers& buffers = state.buffers[Writes ? 1 : 0];
  const int64_t whole = requestBytes_.value();
  int64_t row = state.row, column = state.column, requests = 0;
  FineTime free = state.free, done = transfer.done, beats, lines, last;

  do {
    const int64_t address = rows.address + row * rows.pitch + column;
    const int64_t bytes = std::min(width - column, whole - requestBytes_.remainder(address));
    beats = dmaCycles(portBytes_.blocks(address, bytes));
    lines = vmem.lineTime * linesOf(bytes);
    const FineTime step = std::max(beats, lines);

    int64_t count = 0;
    FineTime answer;
    if (bytes == whole && width - column >= 2 * whole && at + step < until && free <= at && areRequestsAlike_) {
      const int64_t room = memory.longestBurst(*outer.stream, address, bytes, at, step);
      answer = beats + memory.burstAnswer(*outer.stream, bytes);
      count = buffers.takeInTime(at, step, until, answer, requestBytes_.quotient(std::min(width - column, room + whole - 1)));
    }
    if (count > 0) {
      last = at + step * static_cast<uint64_t>(count - 1);
      memory.serveBurst(*outer.stream, bytes, count, last);
    } else {
      count = 1;
      last = at;
      answer = beats + memory.serve(*outer.stream, address, bytes, at);
      buffers.take(at + answer);
    }
    done = std::max(done, last + answer);
    if (Writes && !transfer.landsWhole) {
      append(sent, {&transfer, state.index, static_cast<uint32_t>(state.tile), row * width + column,
                    static_cast<int32_t>(bytes), static_cast<int32_t>(count), at, step});
    }

    requests += count;
    column += count * bytes;
    if (column == width) {
      column = 0;
      ++row;
    }
    free = std::max(free, last) + dmaCycle_;
    at = std::max(std::max(free, last + step), buffers.nextFree());
  } while (row < height && at < until);

  *outer.port = last + beats;
  *vmem.port = last + lines;
  outer.traffic->requests += static_cast<uint64_t>(requests);
  (Writes ? outer.traffic->written : outer.traffic->read) +=
      Bytes(static_cast<uint64_t>((row - state.row) * width + column - state.column));
  state.row = row;
  state.column = column;
  state.free = free;
  transfer.done = done;
}

void RequestScheduler::listActive(const VpuLoad& load) {
  active_.clear();
  for (ChannelState& state : channels_) {
    if (!state.hasRequests()) continue;
    active_.push_back({&state, {}});
    for (const size_t write : {0U, 1U}) {
      Leg& leg = state.legs[write];
      if (leg.rows != nullptr && leg.isVmem())
        leg.lineTime = lineTimes_[load.freeCycles(superbankIndex(*leg.rows), write != 0)];
    }
  }
}

/// The channel that can go first keeps its turn until one that needs the same port could go, or its tile ends.
/// Channels with other ports are booked afterwards, which the memories allow for.
void RequestScheduler::issueUntil(FineTime end, const VpuLoad& load, std::vector<Burst>& sent) {
  listActive(load);
  for (;;) {
    ChannelState* chosen = nullptr;
    FineTime at = end;
    for (Active& each : active_) {
      each.earliest = each.state->earliest();
      // Of several, the first after the last turn's channel goes.
      const bool winsTie = chosen != nullptr && chosen->index <= turn_ && each.state->index > turn_;
      if (each.earliest < at || (winsTie && each.earliest == at)) {
        at = each.earliest;
        chosen = each.state;
      }
    }
    if (chosen == nullptr) return;

    ChannelState& state = *chosen;
    turn_ = state.index;
    FineTime until = end;
    for (const Active& other : active_) {
      if (other.state != chosen && other.state->sharesPortWith(state)) until = std::min(until, other.earliest);
    }

    if (state.row == 0 && state.column == 0) startTile(state, at);
    if (const Rows* const source = state.legs[0].rows; source != nullptr && source->bytes() != 0) {
      if (!state.isDirect) {
        sendSingly(state, at, until, sent);
      } else if (state.legs[0].isVmem()) {
        sendDirect<true>(state, at, until, sent);
      } else {
        sendDirect<false>(state, at, until, sent);
      }
      if (state.row < source->height) continue;
    }
    endTile(state);
    listActive(load);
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

std::optional<Cycles> RequestScheduler::nextRequest() const {
  FineTime next = RequestBuffers::kUnknown;
  for (const ChannelState& state : channels_) {
    if (state.hasRequests()) next = std::min(next, state.earliest());
  }
  return next == RequestBuffers::kUnknown ? std::nullopt : std::optional(floorCycles(next));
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

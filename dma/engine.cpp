#include "dma/engine.hpp"

#include <cassert>
#include <cstring>
#include <utility>

#include "dma/field_limits.hpp"

namespace vpusim::dma {
namespace {

/// A program that triggers without ever waiting would otherwise queue without end.
constexpr size_t kMostQueuedTriggers = 4096;

/// Bounds the memory of a trigger that moves very many tiles.
constexpr size_t kMostUncarriedRequests = 4096;

}  // namespace

void EngineGroup::catchUp() {
  if (std::ranges::all_of(engines_, [](const Engine* each) { return each->nextWindow_ == Cycles::max(); }))
    return;
  for (const Cycles now = clock.now();;) {
    Engine& first = **std::ranges::min_element(engines_, {}, &Engine::nextWindow_);
    if (first.nextWindow_ > now) return;
    first.issueFrom(first.nextWindow_);
  }
}

void EngineGroup::carry() {
  const Cycles now = clock.now();
  for (Engine* each : engines_) each->mover_.carry(now);
}

Engine::Engine(const sc_core::sc_module_name& name, EngineGroup& group, const Machine& machine, int index,
               std::function<void(const Fault&)> onFault)
    : sc_module(name),
      group_(group),
      clock_(group.clock),
      index_(index),
      onFault_(std::move(onFault)),
      spaces_(vmem, group.dram, group.l2, group.planes),
      scheduler_(machine, index, spaces_.timingOf(Space::Dram), spaces_.timingOf(Space::L2)),
      mover_(spaces_, index, [this](const Burst& request, FineTime time) { onAnswer(request, time); }),
      wake_(clock_, dmaPhase(index), [this] { wake(); }) {
  group.engines_.push_back(this);
}

void Engine::load(const Program& program, DeviceAddress l2Base, Listener* listener) {
  catchUp();
  mover_.reset();
  scheduler_.reset(program.channels);
  nextWindow_ = Cycles::max();
  load_ = {};
  walkers_ = std::vector<Walker>(program.channels.begin(), program.channels.end());
  taken_.assign(walkers_.size(), 0);
  completed_ = deferred_ = taken_;
  idleSince_.assign(walkers_.size(), Cycles());
  dataflows_.clear();
  for (const Channel& channel : program.channels) {
    const auto* raster = std::get_if<RasterChannel>(&channel.work);
    dataflows_.push_back({.name = channel.name,
                          .writes = channel.writes,
                          .slots = raster != nullptr ? raster->layout.slots : 0});
  }
  meters_ = {};
  directions_ = {};
  l2Base_ = l2Base;
  listener_ = listener;
  schedule();
}

void Engine::issueFrom(Cycles cycle) {
  const Cycles end = windowOf(cycle) + kRequestWindow;
  if (mover_.requests().size() > kMostUncarriedRequests) mover_.carry(cycle);
  load_.advanceTo(cycle, [this](Cycles start) { return vpu->accessesBefore(start); });
  planWindow(end, scheduler_.issueUntil(toFine(end), load_, mover_.requests()));
}

void Engine::planWindow(Cycles earliest, Cycles request) {
  // The window before the request's is needed for the VPU's load.
  nextWindow_ = request == Cycles::max()
                    ? request
                    : std::max(earliest + kRequestWindow, windowOf(request)) - kRequestWindow;
}

void Engine::schedule() {
  const bool wasBusy = bound_.has_value();
  bound_ = scheduler_.completionBound(clock_.now());
  setAlarm();
  if (wasBusy && !bound_) drained_.notify();
}

void Engine::setAlarm() {
  if (!bound_) return wake_.cancel();
  // A bus must see each request at its time.
  wake_.set(spaces_.isOnBus(Space::Dram) ? std::min({*bound_, nextWindow_, mover_.nextBusRequest()})
                                         : *bound_);
}

void Engine::onAnswer(const Burst& request, FineTime time) {
  scheduler_.answer(request, time);
  // It takes effect a whole window later, so in one that has yet to begin.
  const Cycles planned = nextWindow_;
  planWindow(windowOf(clock_.now()) + kRequestWindow, scheduler_.nextRequest());
  nextWindow_ = std::min(nextWindow_, planned);
  setAlarm();
}

void Engine::trigger(SignalMask signals) {
  triggerChannels([&](const Channel& each) { return (each.signal & signals) != 0; },
                  (signals & abi::kReconfigureSignal) != 0);
}

void Engine::start() {
  triggerChannels([](const Channel& each) { return each.startsAlone; }, false);
}

void Engine::triggerChannels(const std::function<bool(const Channel&)>& isChosen, bool reconfigures) {
  catchUp();
  try {
    for (size_t channel = 0; channel < walkers_.size(); ++channel) {
      if (isChosen(walkers_[channel].channel())) triggerChannel(channel, reconfigures);
    }
  } catch (const InputError& error) {
    abandon(Fault(FaultKind::Dataflow, error.what()));
  }
  schedule();
}

bool Engine::mayTouch(const std::function<bool(const Rows&, bool writes)>& matter) const {
  if (bound_ && spaces_.isOnBus(Space::Dram)) return true;
  for (size_t channel = 0; channel < walkers_.size(); ++channel) {
    // A deferred trigger has yet to read its handler, and to say what it moves.
    if (deferred_[channel] > 0) return true;
    for (const Transfer& transfer : scheduler_.pending(channel)) {
      for (const TileMove& tile : transfer.tiles) {
        if ((tile.source.space == Space::Vmem && matter(tile.source, false)) ||
            (tile.destination.space == Space::Vmem && matter(tile.destination, true)))
          return true;
      }
    }
  }
  return false;
}

bool Engine::isRunningAlone() const {
  for (size_t channel = 0; channel < walkers_.size(); ++channel) {
    if (walkers_[channel].channel().startsAlone && !scheduler_.pending(channel).empty()) return true;
  }
  return false;
}

bool Engine::isBehindLink(size_t channel) const {
  const std::optional<size_t> before = walkers_[channel].channel().follows;
  return before && (walkers_[*before].tilesTriggered() < walkers_[*before].tileCount() ||
                    !scheduler_.pending(*before).empty());
}

void Engine::triggerChannel(size_t channel, bool reconfigures) {
  Walker& walker = walkers_[channel];
  const auto readVmem = [&](VmemAddress address, void* to, size_t bytes) {
    const Window window = spaces_.windowFor(
        walker.channel(), {Space::Vmem, address.value(), 0, static_cast<int64_t>(bytes), 1}, false);
    std::memcpy(to, window.data + (address.value() - window.start), bytes);
  };
  if (scheduler_.pending(channel).size() + deferred_[channel] == kMostQueuedTriggers) {
    refuse(walker.channel().name,
           fmt::format("it was triggered {} times without a wait", kMostQueuedTriggers));
  }
  if (isBehindLink(channel)) {
    ++deferred_[channel];
    return;
  }
  const auto find = [&](int64_t id) {
    Descriptor* found = nullptr;
    for (auto each = walkers_.begin(); found == nullptr && each != walkers_.end(); ++each)
      found = each->descriptor(id);
    return found;
  };
  Walker::Step step = walker.next(reconfigures, readVmem, find);
  Transfer transfer{&walker.channel(), std::move(step.tiles), step.echoes, taken_[channel]++, clock_.now()};
  for (TileMove& tile : transfer.tiles) {
    for (Rows* side : {&tile.source, &tile.destination}) {
      // The upper half of a pointer only names the mapping, and a program has one.
      if (side->space == Space::L2)
        side->address = static_cast<int64_t>(l2Base_.value() + static_cast<uint32_t>(side->address));
      const Window window = spaces_.windowFor(walker.channel(), *side, side == &tile.destination);
      if (side->space != Space::Vmem) prefetch(*side, window);
      if (side->space == Space::Vmem && dataflows_[channel].buffer == VmemAddress())
        dataflows_[channel].buffer = VmemAddress(static_cast<uint32_t>(side->address));
    }
  }
  Direction& direction = directions_[walker.channel().writes ? 1 : 0];
  if (!transfer.tiles.empty() && direction.inFlight++ == 0) direction.since = clock_.now();
  if (listener_ != nullptr) listener_->onTrigger(eventOf(channel, transfer));
  // A tile may read what an earlier one of its channel has yet to bring in.
  const bool onlySendsOut = std::ranges::all_of(transfer.tiles, [](const TileMove& tile) {
    return tile.source.space == Space::Vmem && tile.destination.space != Space::Vmem;
  });
  const std::deque<Transfer>& before = scheduler_.pending(channel);
  transfer.landsWhole =
      !spaces_.isOnBus(Space::Dram) && (!onlySendsOut || std::ranges::any_of(before, &Transfer::landsWhole));
  mover_.begin(scheduler_.add(channel, std::move(transfer), step.rewritten));
  issueFrom(clock_.now());
}

void Engine::wake() {
  catchUp();
  if (spaces_.isOnBus(Space::Dram)) mover_.carry(clock_.now());
  try {
    if (scheduler_.nextKnownCompletion().value_or(Cycles::max()) <= clock_.now()) completeTransfers();
  } catch (const InputError& error) {
    abandon(Fault(FaultKind::Dataflow, error.what()));
  } catch (const Fault& fault) {
    abandon(fault);
  }
  schedule();
}

void Engine::completeTransfers() {
  assert(scheduler_.nextKnownCompletion() == clock_.now() && "the bound on a completion is never late");
  group_.carry();
  for (size_t channel = 0; channel < walkers_.size(); ++channel) {
    while (auto transfer = scheduler_.takeCompleted(channel, clock_.now())) complete(channel, *transfer);
    while (deferred_[channel] > 0 && !isBehindLink(channel)) {
      --deferred_[channel];
      triggerChannel(channel, false);
    }
  }
}

void Engine::complete(size_t channel, Transfer& transfer) {
  if (transfer.failure) throw Fault(*transfer.failure);
  mover_.land(transfer);
  DataflowTraffic& dataflow = dataflows_[channel];
  for (const TileMove& tile : std::span(transfer.tiles).first(transfer.tilesRequested())) {
    if (tile.source.space != Space::Vmem) meterOf(tile.source.space).read.add(tile.source);
    if (tile.destination.space != Space::Vmem) meterOf(tile.destination.space).written.add(tile.destination);
    dataflow.bytes += Bytes(static_cast<uint64_t>(tile.source.bytes()));
    dataflow.rows += static_cast<uint64_t>(tile.source.height);
  }
  if (!transfer.tiles.empty()) {
    ++dataflow.transfers;
    Direction& direction = directions_[dataflow.writes ? 1 : 0];
    if (--direction.inFlight == 0) direction.busy += clock_.now() - direction.since;
    dataflow.busy +=
        clock_.now() - std::max(transfer.triggered, std::exchange(idleSince_[channel], clock_.now()));
  }
  if (listener_ != nullptr) listener_->onTransfer(eventOf(channel, transfer));

  // Channels that share a signal raise it together.
  const uint32_t signal = walkers_[channel].channel().signal;
  ++completed_[channel];
  for (size_t other = 0; other < walkers_.size(); ++other) {
    if (walkers_[other].channel().signal == signal && completed_[other] < completed_[channel]) return;
  }
  vpu->raise(signal);
}

void Engine::abandon(const Fault& fault) {
  mover_.reset();
  scheduler_.dropTransfers();
  nextWindow_ = Cycles::max();
  deferred_.assign(walkers_.size(), 0);
  onFault_(fault);
}

TransferEvent Engine::eventOf(size_t channel, const Transfer& transfer) const {
  const Channel& described = walkers_[channel].channel();
  return {index_,
          static_cast<int>(channel),
          described.name,
          described.signal,
          transfer.serial,
          transfer.tiles,
          transfer.triggered,
          floorCycles(transfer.started),
          clock_.now()};
}

std::optional<Fault> Engine::unfinishedWork() const {
  for (size_t channel = 0; channel < walkers_.size(); ++channel) {
    const Walker& walker = walkers_[channel];
    const auto fault = [&](const std::string& state) {
      return Fault(FaultKind::DataflowActive, {},
                   fmt::format("dataflow '{}' is still active when the kernel returns: {}",
                               walker.channel().name, state),
                   walker.channel().name);
    };
    if (walker.tilesTriggered() < walker.tileCount())
      return fault(
          fmt::format("only {} of its {} tiles were triggered", walker.tilesTriggered(), walker.tileCount()));
    if (std::ranges::any_of(scheduler_.pending(channel),
                            [](const Transfer& each) { return !each.tiles.empty(); })) {
      return fault("a transfer is in flight, which a Sync or Close would wait for");
    }
  }
  return std::nullopt;
}

MemoryTraffic Engine::traffic(Space space) const {
  const Meter& meter = meters_[space == Space::Dram ? 0 : 1];
  MemoryTraffic total = scheduler_.traffic(space);
  total.distinctRead = meter.read.count();
  total.distinctWritten = meter.written.count();
  return total;
}

std::pair<uint64_t, uint64_t> Engine::progress() const {
  std::pair<uint64_t, uint64_t> tiles;
  for (const Walker& walker : walkers_) {
    tiles.first += static_cast<uint64_t>(walker.tilesTriggered());
    tiles.second += static_cast<uint64_t>(walker.tileCount());
  }
  return tiles;
}

std::string Engine::describe(SignalMask signals) const {
  for (size_t channel = 0; channel < walkers_.size(); ++channel) {
    const Walker& walker = walkers_[channel];
    if ((walker.channel().signal & signals) == 0) continue;
    const std::string waits = fmt::format("it waits for dataflow '{}', which ", walker.channel().name);
    if (deferred_[channel] > 0) {
      return waits + fmt::format("is linked after '{}' and cannot start before that has moved all its tiles",
                                 walkers_[*walker.channel().follows].channel().name);
    }
    if (taken_[channel] == 0) return waits + "was never triggered";
    if (walker.tileCount() > 0 && walker.tilesTriggered() == walker.tileCount())
      return waits + fmt::format("has already moved all its {} tiles", walker.tileCount());
    return waits + fmt::format("has completed all {} of its triggers", taken_[channel]);
  }
  return "it waits on a handler that no dataflow uses";
}

}  // namespace vpusim::dma

// The DMA engine of one VPU: takes triggers, has its requests timed and its data moved, and signals
// completions.
#pragma once

#include <functional>

#include <systemc>
#include <tlm>
#include <tlm_utils/simple_initiator_socket.h>

#include "dma/byte_set.hpp"
#include "dma/mover.hpp"
#include "dma/request_scheduler.hpp"
#include "dma/walker.hpp"
#include "sim/events.hpp"
#include "sim/memory/traffic.hpp"
#include "sim/timed/memory_port.hpp"
#include "sim/timed/ports.hpp"
#include "support/errors.hpp"

namespace vpusim::dma {

class Engine;

/// The engines of one chip, and what they share. With memories of our own, nothing outside sees a request, so
/// no engine wakes for one. Whenever it matters they catch up together, window by window, in the order in
/// which they would have met at the memories.
class EngineGroup {
 public:
  EngineGroup(Clock& clock, MemoryPort& dram, MemoryPort& l2, const BlockLinearPlanes& planes)
      : clock(clock), dram(dram), l2(l2), planes(planes) {}

  Clock& clock;
  MemoryPort& dram;
  MemoryPort& l2;
  const BlockLinearPlanes& planes;

 private:
  friend class Engine;
  void catchUp();
  /// Moves the data of every request that has gone. When it is called must not depend on how far a VPU runs
  /// ahead, as programs that race for DRAM would see that.
  void carry();

  std::vector<Engine*> engines_;
};

class Engine : public sc_core::sc_module, public DmaControl {
 public:
  tlm_utils::simple_initiator_socket<Engine> vmem{"vmem"};
  sc_core::sc_port<VpuInputs> vpu{"vpu"};

  /// `onFault` is told of a transfer that cannot be made. The engine then drops all its work.
  Engine(const sc_core::sc_module_name& name, EngineGroup& group, const Machine& machine, int index,
         std::function<void(const Fault&)> onFault);

  /// Drops what is in flight. The program's addresses in L2SRAM count from `l2Base`.
  void load(const Program& program, DeviceAddress l2Base = {}, Listener* listener = nullptr);
  /// Triggers the channels that have no handler.
  void start();
  /// Whether one of those has data in flight.
  [[nodiscard]] bool isRunningAlone() const;
  /// Why the program may not end now, if a dataflow has tiles left or data in flight.
  [[nodiscard]] std::optional<Fault> unfinishedWork() const;
  /// Since the last `load`. Contention is left for the owner of the memory to fill in.
  [[nodiscard]] MemoryTraffic traffic(Space space) const;
  [[nodiscard]] const std::vector<DataflowTraffic>& dataflows() const { return dataflows_; }
  /// Cycles with any transfer of a reading, or of a writing dataflow in flight.
  [[nodiscard]] Cycles copyTime(bool writes) const { return directions_[writes ? 1 : 0].busy; }
  /// Of all channels with an end: the tiles that have been triggered, and all their tiles.
  [[nodiscard]] std::pair<uint64_t, uint64_t> progress() const;
  /// Of a channel: the triggers that it has taken, and whether they have left it where it began.
  [[nodiscard]] uint64_t triggersOf(size_t channel) const { return taken_.at(channel); }
  [[nodiscard]] bool isAtStart(size_t channel) const { return walkers_.at(channel).isAtStart(); }
  /// Notified when the last transfer in flight completes, or is dropped.
  [[nodiscard]] const sc_core::sc_event& drained() const { return drained_; }

  void trigger(SignalMask signals) override;
  [[nodiscard]] std::optional<Cycles> nextCompletion() const override { return bound_; }
  [[nodiscard]] bool mayTouch(const std::function<bool(const Rows&, bool writes)>& matter) const override;
  void catchUp() override { group_.catchUp(); }
  [[nodiscard]] std::span<const VmemRange> unread() const override { return mover_.unread(); }
  void beforeStore(Cycles cycle, uint32_t address, uint32_t bytes) override {
    mover_.beforeStore(cycle, address, bytes);
  }
  [[nodiscard]] std::string describe(SignalMask signals) const override;

 private:
  friend class EngineGroup;
  struct Meter {
    ByteSet read, written;
  };
  struct Direction {
    uint64_t inFlight = 0;
    Cycles since, busy;
  };

  /// Times the requests from that cycle to the end of its window.
  void issueFrom(Cycles cycle);
  void planWindow(Cycles earliest, Cycles request);
  void wake();
  void schedule();
  void setAlarm();
  void onAnswer(const Burst& request, FineTime time);
  void triggerChannels(const std::function<bool(const Channel&)>& isChosen, bool reconfigures);
  void triggerChannel(size_t channel, bool reconfigures);
  [[nodiscard]] bool isBehindLink(size_t channel) const;
  void completeTransfers();
  void complete(size_t channel, Transfer& transfer);
  void abandon(const Fault& fault);
  [[nodiscard]] TransferEvent eventOf(size_t channel, const Transfer& transfer) const;
  Meter& meterOf(Space space) { return meters_[space == Space::Dram ? 0 : 1]; }

  EngineGroup& group_;
  Clock& clock_;
  int index_;
  std::function<void(const Fault&)> onFault_;
  AddressSpaces spaces_;
  RequestScheduler scheduler_;
  Mover mover_;
  VpuLoad load_;
  std::vector<Walker> walkers_;
  /// For each channel, the triggers that it has taken and completed.
  std::vector<uint64_t> taken_, completed_;
  /// And those that wait for the channel before it in its chain.
  std::vector<uint64_t> deferred_;
  std::vector<Cycles> idleSince_;
  std::vector<DataflowTraffic> dataflows_;
  std::array<Meter, 2> meters_;
  std::array<Direction, 2> directions_;
  DeviceAddress l2Base_;
  Listener* listener_ = nullptr;
  /// The start of the next window that has requests to time, or a load to sample for them.
  Cycles nextWindow_ = Cycles::max();
  /// No transfer completes before this. Empty while none is in flight.
  std::optional<Cycles> bound_;
  Clock::Alarm wake_;
  sc_core::sc_event drained_;
};

}  // namespace vpusim::dma

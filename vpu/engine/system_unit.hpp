// The operations that reach beyond the datapath: counters, signals, waits, the DLUT and system calls.
#pragma once

#include <optional>
#include <string>

#include "vpu/engine/fetch.hpp"

namespace vpusim::vpu {

class SystemUnit {
 public:
  struct State {
    std::optional<Cycles> tscStart;
    /// The test of a polling loop that found nothing, if the loop has not been left since.
    std::optional<isa::PacketIndex> failedPoll;
    Cycles pollingSince;
  };

  SystemUnit(const Workplace& workplace, Timeline& timeline, Fetch& fetch)
      : work_(workplace), timeline_(timeline), fetch_(fetch) {}

  State state;
  /// Off while each pass of a loop has to be seen.
  bool skipsPolling = true;

  /// For an operation of the last packet of the cursor's run, which has just executed.
  void act(const CoreOperation& operation);

 private:
  [[nodiscard]] const TimedRun& run() const { return *timeline_.cursor.run; }
  [[nodiscard]] uint64_t tsc() const;
  uint64_t performanceCounter(uint32_t number);
  void sleep(const CoreOperation& operation);
  void awaitDlut();
  void skipPolling(const CoreOperation& test);
  void print(const CoreOperation& operation);
  void noteUnknownTaskBits(const CoreOperation& start);
  void noteGuess(const CoreOperation& operation, const std::string& message);
  [[noreturn]] void failWaiting(const CoreOperation& operation) const;

  const Workplace& work_;
  Timeline& timeline_;
  Fetch& fetch_;
};

}  // namespace vpusim::vpu

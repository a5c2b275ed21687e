// Stalls depend only on the code, the scoreboard on entry and the dividends. So each run of packets is timed
// once for each scoreboard that it meets, and the core then only follows and counts edges.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "vpu/engine/decoded_program.hpp"
#include "vpu/engine/scoreboard.hpp"
#include "vpu/engine/untimed/history_timer.hpp"
#include "vpu/isa/target.hpp"

namespace vpusim::vpu {

/// How a run of packets was left.
struct Exit {
  isa::PacketIndex next = 0;
  bool taken = false;
  uint64_t dividends = 0;

  /// A packet holds at most 8 divides, whose sizes take 41 bits.
  [[nodiscard]] uint64_t key() const { return dividends | uint64_t{taken} << 41 | uint64_t{next} << 42; }
  static bool isTaken(uint64_t key) { return (key >> 41 & 1) != 0; }
};

struct TimedRun;

struct Edge {
  /// No exit has this key, which marks a free place.
  static constexpr uint64_t kNone = ~uint64_t{0};

  uint64_t key = kNone;
  TimedRun* to = nullptr;
  /// The same, for host code. It is a run that is never cleared if the place is free, or if the core wants to
  /// see a loop being entered.
  TimedRun* onward = nullptr;
  uint64_t count = 0;
  /// Cycles lost to a branch and to hardware loops.
  uint32_t lost = 0, lostToLoops = 0;
  /// With the span of the run that it leaves, which saves host code an addition.
  uint64_t spanAndLost = 0;
  Edge* sibling = nullptr;
};

struct TimedRun {
  /// More than the core ever runs ahead.
  static constexpr uint64_t kUncleared = uint64_t{1} << 60;

  const isa::Cell* code = nullptr;
  const LoweredPacket* lastPacket = nullptr;
  const DecodedPacket* lastDecoded = nullptr;
  isa::PacketIndex first = 0, last = 0;
  /// From its entry to the cycle after its last packet: without conflicts, and with the worst.
  uint32_t span = 0;
  uint64_t longest = 0;
  /// The cycles that must be left before the horizon for it to go ahead unseen. It is `longest` while the run
  /// is cleared: it has no breakpoint, and fetching it takes no time and changes nothing.
  uint64_t clearance = kUncleared;
  /// It goes as far as a run can.
  bool isWhole = false;
  uint32_t operations = 0;
  /// Those that have been moved to a profile.
  uint64_t passes = 0;
  /// For a branch that is not taken, and for one that is: the edge that was last followed, and by `sibling`
  /// the others.
  std::array<Edge, 2> edges{};

  /// By packet. The offsets count from the run's entry to the packet's issue, without conflicts.
  std::vector<Stall> stalls;
  std::vector<uint32_t> issueOffsets;
  const Scoreboard* entry = nullptr;
  /// Its first packet alone, once that has been needed.
  TimedRun* firstStep = nullptr;

  /// Before it executes, from cycle `now`.
  void announce(isa::VmemPorts& ports, uint64_t now) const {
    if (ports.log == nullptr) return;
    ports.runStart = now;
    ports.runFirst = first;
    ports.issueOffsets = issueOffsets.data();
  }

  /// The edge comes to the front, so that a pointer to another is good only until the next call.
  [[nodiscard]] Edge* find(uint64_t key) {
    Edge& latest = edges[Exit::isTaken(key) ? 1 : 0];
    if (latest.key == key) [[likely]]
      return &latest;
    return bringToFront(latest, key) ? &latest : nullptr;
  }

  [[gnu::noinline, VPUSIM_STAYS_APART]] static bool bringToFront(Edge& front, uint64_t key) {
    Edge* edge = front.sibling;
    while (edge != nullptr && edge->key != key) edge = edge->sibling;
    if (edge == nullptr) return false;
    std::swap(front, *edge);
    std::swap(front.sibling, edge->sibling);
    return true;
  }
};

/// Where the core stands in the graph, and how far it may go unhindered. Host code moves it too.
struct Cursor {
  /// The run that is executing, or about to.
  TimedRun* run = nullptr;
  /// The cycle in which that run is entered.
  Cycles now;
  /// A run may go ahead if it has been cleared, and must end by then.
  Cycles until;

  [[nodiscard]] bool mayGoAhead() const { return now + Cycles(run->clearance) <= until; }
};

/// Who wants to see loops being entered.
enum class Interceptor { Replay, ScalarLoops };

class TimingGraph {
 public:
  TimingGraph(const LoweredProgram& program, const DecodedProgram& decoded, const Machine& machine)
      : program_(program), decoded_(decoded), vpu_(machine.vpu), target_(machine) {}
  TimingGraph(const TimingGraph&) = delete;
  TimingGraph& operator=(const TimingGraph&) = delete;

  HistoryTimer histories{*this};

  TimedRun& runFrom(isa::PacketIndex first, const Scoreboard& entry) { return runAt(first, false, entry); }
  TimedRun& firstStepOf(TimedRun& run);
  Edge& connect(TimedRun& from, const Exit& exit);

  [[nodiscard]] Cycles takenBranchCycles() const {
    return Cycles(static_cast<uint64_t>(target_.control().takenBranchCycles));
  }

  /// A bound on the whole run that starts there. It counts each wait where its result is made, not where that
  /// is wanted, so the bounds of several runs add up, with the longest wait on entry to the first.
  [[nodiscard]] Cycles mostCyclesFor(isa::PacketIndex first) const;

  /// See TimedRun::clearance.
  void clear(TimedRun& run);
  void revokeClearances();
  /// Host code hands back to the core wherever one of the loops that start at these packets is entered.
  void interceptLoops(Interceptor who, std::set<isa::PacketIndex> heads);

  /// How often the whole runs that start at each packet have been left.
  [[nodiscard]] std::map<isa::PacketIndex, uint64_t> passesByStart();
  /// Adds what the edges have counted to `profile`, and sets them back to 0.
  void moveCountsTo(std::span<PacketProfile> profile);
  /// Adds `times` passes through a run, as far as packet `last`. Returns the cycles of one.
  uint64_t addPasses(const TimedRun& run, isa::PacketIndex last, uint64_t times,
                     std::span<PacketProfile> profile) const;

  /// Code that meets ever new scoreboards would otherwise take ever more memory.
  [[nodiscard]] bool isOvergrown() const { return runs_.size() > 50'000 || edges_.size() > 200'000; }
  /// Forgets every run, and returns a new one like `keep`.
  TimedRun& restart(const TimedRun& keep);

 private:
  TimedRun& runAt(isa::PacketIndex first, bool alone, const Scoreboard& entry);
  void markOnward(const TimedRun& from, Edge& edge);

  const LoweredProgram& program_;
  const DecodedProgram& decoded_;
  const VpuParameters& vpu_;
  isa::Target target_;
  std::map<Interceptor, std::set<isa::PacketIndex>> intercepted_;
  /// See Edge::onward.
  TimedRun barrier_;
  std::vector<TimedRun*> cleared_;
  std::map<std::tuple<isa::PacketIndex, isa::PacketIndex, Scoreboard>, TimedRun> runs_;
  std::deque<Edge> edges_;
};

}  // namespace vpusim::vpu

#include "vpu/engine/replay/rehearsal.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace vpusim::vpu {
namespace {

constexpr uint64_t kMostWalkCycles = 1U << 30;
constexpr size_t kMostInputBytes = 2048;
/// In packets. The core has to step from a checkpoint to its horizon, and on to the next. They lie further
/// apart as a walk grows, which bounds their number.
constexpr uint64_t kClosestCheckpoints = 48, kCheckpointShare = 128;

/// Ends a rehearsal whose walk cannot be replayed.
struct Unrepeatable {};

/// All that an access needs of its AGEN besides the address. One step of it goes nowhere.
isa::Agen settingsOf(const LoweredOperation& operation, const isa::Agen& agen, bool mayTurn) {
  isa::Agen settings{};
  settings.n1 = INT32_MAX;
  if (operation.isScattered()) settings.lane_ofst = agen.lane_ofst;
  if (operation.isScattered() || mayTurn) {
    settings.cb_start = agen.cb_start;
    settings.cb_size = agen.cb_size;
  }
  if (operation.row.memory != isa::MemoryUse::Store) return settings;
  // The collector would carry data into the AGEN.
  if (agen.minmax_opt != 0) throw Unrepeatable{};
  settings.round = agen.round;
  settings.sat_opt = agen.sat_opt;
  settings.sat_lim_lo = agen.sat_lim_lo;
  settings.sat_lim_hi = agen.sat_lim_hi;
  settings.sat_val_lo = agen.sat_val_lo;
  settings.sat_val_hi = agen.sat_val_hi;
  return settings;
}

}  // namespace

class Script::Rehearsal final : public isa::Monitor {
 public:
  Rehearsal(const Script& script, const isa::Datapath& real, TimingGraph& graph, std::vector<Ring> rings)
      : script_(script),
        nest_(script.nest_),
        stage_(script.stage_.datapath),
        real_(real),
        graph_(graph),
        entryDepth_(real.cpu.loops.depth),
        isReached_(nest_.packets.size()) {
    walk_.rings = std::move(rings);
    stage_.cpu = real.cpu;
    stage_.cpu.nanIsError = true;
    stage_.vmem.takeSizeOf(real.vmem);
    stage_.ports = {};
    // An earlier rehearsal may have been given up half-way.
    script.stage_.loaded.take();
    script.stage_.stored.take();
    stage_.dividends = stage_.maskedLanes = 0;
    stage_.monitor = this;
    for (const isa::Site& site : script.sites_) site.windowBytes = site.windowStart = 0;
    walk_.constants.agens.resize(nest_.agenAccesses);
    walk_.outerLevels = entryDepth_ + (closesHardwareLoop(script.program_, nest_) ? 0 : 1);
  }

  Walk run(TimedRun& entry) {
    for (TimedRun* run = &entry; run != nullptr; run = follow(*run)) {
      if (nest_[run->first].isHead) reachHead(*run);
      stage_.ports.log = uses_.data();
      run->announce(stage_.ports, cycle_);
      for (isa::PacketIndex index = run->first; index <= run->last; ++index)
        perform(script_.packets_[index - nest_.first]);
    }
    listCode();
    walk_.loaded = script_.stage_.loaded.take();
    walk_.stored = script_.stage_.stored.take();
    if (std::ranges::any_of(walk_.inputs, [&](VmemRange input) { return walk_.stored.meets(input); }))
      throw Unrepeatable{};
    walk_.constants.loadsAreStable =
        !walk_.stored.overlaps(walk_.loaded) &&
        std::ranges::none_of(walk_.rings, [&](const Ring& each) { return walk_.stored.meets(each.reach()); });
    return std::move(walk_);
  }

  void inspect(const isa::Site& site, isa::Port port, uint32_t address, uint32_t /*bytes*/,
               uint32_t reach) override {
    // No address is 0, so the window's start can say that the site has been reached.
    if (std::exchange(site.windowStart, address) == 0)
      walk_.firstAccesses.push_back({site.packet, site.position, address});
    const VmemRange range{address, address + reach};
    (port == isa::Port::Write ? script_.stage_.stored : script_.stage_.loaded).add(range);
    for (const Ring& ring : walk_.rings) {
      const bool isOwn = line_->agen != nullptr && ring.hasAgen(numberOf(*line_->agen));
      if (!isOwn && range.meets({ring.start, ring.start + ring.size})) throw Unrepeatable{};
      // What lies past the end now will lie at the start when the ring has turned.
      if (isOwn && !ring.holds(range.end - 1)) script_.stage_.loaded.add({ring.start, range.end - ring.size});
    }
    if (port == isa::Port::Read && line_->part.feedsControl) readInput(range);
  }

  void onHazard(const isa::Site& /*site*/, isa::Hazard /*hazard*/, uint32_t /*value*/) override {
    throw Unrepeatable{};
  }

  void onConflict(const isa::Site& site, uint64_t cycles, uint32_t rival, uint32_t address) override {
    const auto recent = std::span(walk_.conflicts).subspan(walk_.checkpoints.back().conflicts);
    const auto known = std::ranges::find(recent, site.packet, &Walk::Conflict::packet);
    Walk::Conflict& conflict = known != recent.end() ? *known : walk_.conflicts.emplace_back();
    conflict = {site.packet, conflict.cycles + static_cast<uint32_t>(cycles), rival, address};
  }

 private:
  [[nodiscard]] size_t numberOf(const isa::Agen& agen) const {
    return static_cast<size_t>(&agen - stage_.cpu.registers.agen.data());
  }

  void listCode() {
    for (const isa::PacketIndex first : nest_.members) {
      if (!isReached_[first - nest_.first]) continue;
      if (walk_.code.empty() || walk_.code.back().last + 1 < first) walk_.code.push_back({first, first});
      walk_.code.back().last = script_.program_[first].runEnd;
    }
  }

  void perform(const Packet& packet) {
    const uint64_t frozen = stage_.ports.frozen;
    if (packet.prelude.size() > 1) packet.prelude[0].handler(packet.prelude.data(), stage_);
    for (const Line& line : packet.lines) {
      line_ = &line;
      if (line.part.settings) tapeAgen(line);
      line.cells[0].handler(line.cells.data(), stage_);
      if (line.part.settings && line.operation.row.memory == isa::MemoryUse::Store &&
          stage_.ports.log == uses_.data())
        walk_.tape.back() = LoopNest::kDropped;
      for (const isa::PortUse& use : std::span(uses_.data(), std::exchange(stage_.ports.log, uses_.data()))) {
        for (int cycle = 0; cycle < use.cycles; ++cycle)
          walk_.portUses[use.port][use.superbank].push_back(static_cast<uint32_t>(use.unfrozen + frozen));
      }
      for (const int number : line.part.tapedResults)
        walk_.tape.push_back(stage_.cpu.registers.scalar[static_cast<size_t>(number)]);
    }
  }

  void tapeAgen(const Line& line) {
    const uint32_t address = line.agen->wrapped(line.agen->a);
    const bool isDropped = line.operation.row.memory == isa::MemoryUse::Store && line.agen->exhausted != 0;
    if (!isDropped && (address & LoopNest::kDropped) != 0) throw Unrepeatable{};
    latestAddresses_[numberOf(*line.agen)] = address;
    walk_.tape.push_back(isDropped ? LoopNest::kDropped : address);

    isa::Agen& known = walk_.constants.agens[*line.part.settings];
    const bool hasSettings =
        line.operation.isScattered() || line.operation.row.memory == isa::MemoryUse::Store;
    if (known.n1 != 0 && !hasSettings) return;
    const bool mayTurn = std::ranges::any_of(
        walk_.rings, [&](const Ring& each) { return each.hasAgen(numberOf(*line.agen)); });
    const isa::Agen settings = settingsOf(line.operation, *line.agen, mayTurn);
    if (known.n1 == 0) known = settings;
    if (std::memcmp(&known, &settings, sizeof settings) != 0) throw Unrepeatable{};
  }

  void readInput(VmemRange range) {
    std::memcpy(&stage_.vmem[range.start], &real_.vmem[range.start], range.end - range.start);
    if (std::ranges::find(walk_.inputs, range) != walk_.inputs.end()) return;
    walk_.inputs.push_back(range);
    walk_.inputBytes.insert(walk_.inputBytes.end(), &real_.vmem[range.start], &real_.vmem[range.end - 1] + 1);
    if (walk_.inputBytes.size() > kMostInputBytes) throw Unrepeatable{};
  }

  /// Null where the walk ends.
  TimedRun* follow(TimedRun& run) {
    isa::LoopStack& loops = stage_.cpu.loops;
    const Branch& branch = run.lastPacket->branch;
    const bool endsLoop = branch.condition == Condition::WhilePassesAreLeft;
    if (isIllegal(branch.condition, loops) || (endsLoop && loops.depth < walk_.outerLevels)) return nullptr;
    const bool taken = isTaken(branch.condition, *script_.packets_[run.last - nest_.first].tested, loops);
    countPass(branch.condition, taken, loops);
    if (nest_[run.last].tapesBranch) walk_.tape.push_back(taken ? 1 : 0);
    const Exit exit{taken ? branch.target : run.last + 1, taken, std::exchange(stage_.dividends, 0)};
    walk_.packets += run.last - run.first + 1;
    walk_.operations += run.operations;
    isReached_[run.first - nest_.first] = true;
    if (walk_.packets > kLongestWalk || cycle_ > kMostWalkCycles) throw Unrepeatable{};
    if (!nest_.contains(exit.next) || loops.depth < entryDepth_ || graph_.isOvergrown()) return nullptr;

    const Edge* const known = run.find(exit.key());
    const Edge& edge = known != nullptr ? *known : graph_.connect(run, exit);
    cycle_ += static_cast<uint32_t>(edge.spanAndLost + std::exchange(stage_.ports.frozen, 0));
    countEdge(run, exit.key());
    return edge.to;
  }

  void countEdge(TimedRun& run, uint64_t key) {
    for (Walk::EdgeCount& each : std::span(walk_.edges).subspan(walk_.checkpoints.back().edges)) {
      if (each.from != &run || each.key != key) continue;
      ++each.count;
      return;
    }
    walk_.edges.push_back({&run, key, 1});
    // A run that is new since the last checkpoint may be new to the walk.
    for (isa::PacketIndex index = run.first; index <= run.last; ++index)
      written_ |= script_.program_[index].writes;
  }

  void reachHead(TimedRun& run) {
    const isa::LoopStack& loops = stage_.cpu.loops;
    // A replay stops at the first head at which the tape has come far enough.
    const bool hasMovedTape = std::exchange(tapeAtHead_, walk_.tape.size()) != walk_.tape.size();
    // The core runs what lies after the last checkpoint itself, so that should be little.
    const bool startsLastPass = loops.areEndingFrom(walk_.outerLevels);
    if (!hasMovedTape || (walk_.packets < nextCheckpoint_ && !startsLastPass)) return;
    nextCheckpoint_ = walk_.packets + std::max(kClosestCheckpoints, walk_.packets / kCheckpointShare);

    const auto sizeOf = [](const auto& list) { return static_cast<uint32_t>(list.size()); };
    Walk::Checkpoint checkpoint{.cycle = cycle_,
                                .run = &run,
                                .loops = loops,
                                .maskedLanes = stage_.maskedLanes,
                                .tape = sizeOf(walk_.tape),
                                .edges = sizeOf(walk_.edges),
                                .conflicts = sizeOf(walk_.conflicts),
                                .firstAccesses = sizeOf(walk_.firstAccesses),
                                .firstAgen = sizeOf(walk_.agens)};
    for (size_t port = 0; port < walk_.portUses.size(); ++port)
      std::ranges::transform(walk_.portUses[port], checkpoint.accesses[port].begin(), sizeOf);
    // An AGEN that the walk has not written may be another one next time.
    const RegisterSet saved = written_ & nest_[run.first].live;
    for (RegisterName agen{isa::RegisterFile::Agen, 0}; agen.number < int{isa::kMostAgens}; ++agen.number) {
      const auto number = static_cast<size_t>(agen.number);
      if (saved[agen.flat()])
        walk_.agens.push_back({number, stage_.cpu.registers.agen[number], latestAddresses_[number]});
    }
    checkpoint.agenCount = sizeOf(walk_.agens) - checkpoint.firstAgen;
    walk_.checkpoints.push_back(checkpoint);
  }

  const Script& script_;
  const LoopNest& nest_;
  isa::Datapath& stage_;
  const isa::Datapath& real_;
  TimingGraph& graph_;
  int entryDepth_;
  /// By packet of the nest: a run has started there.
  std::vector<bool> isReached_;
  Walk walk_;
  /// At which the executing run was entered.
  uint32_t cycle_ = 0;
  /// The port log, for one operation's read and write.
  std::array<isa::PortUse, 2> uses_{};
  const Line* line_ = nullptr;
  RegisterSet written_;
  std::array<uint32_t, isa::kMostAgens> latestAddresses_{};
  size_t tapeAtHead_ = SIZE_MAX;
  uint64_t nextCheckpoint_ = 0;
};

Script::Script(const LoweredProgram& program, const LoopNest& nest, Stage& stage)
    : program_(program), nest_(nest), stage_(stage), binder_(stage.datapath.cpu.registers) {
  packets_.resize(nest.packets.size());
  for (const isa::PacketIndex index : nest.members) {
    Packet& packet = packets_[index - nest.first];
    for (size_t position = 0; position < program[index].operations.size(); ++position) {
      const LoweredOperation& operation = program[index].operations[position];
      const LoopNest::Part& part = nest[index].parts[position];
      if (!part.isRehearsed) continue;
      Line& line = packet.lines.emplace_back(Line{operation, part});
      const isa::Site& site =
          sites_.emplace_back(isa::Site{index, static_cast<uint8_t>(position), operation.circumstances});
      binder_.append(line.cells, operation, handlerFor(operation.row),
                     operation.row.needsSite ? &site : nullptr);
      line.cells.push_back({.handler = endOfStream});
      if (operation.steppedAgen)
        line.agen = static_cast<const isa::Agen*>(binder_.bind(operation.operands[*operation.steppedAgen]));
    }
    packet.tested = static_cast<const uint32_t*>(binder_.bind(program[index].branch.tested));
    packet.prelude = binder_.takePrelude();
    packet.prelude.push_back({.handler = endOfStream});
  }
}

std::optional<Walk> Script::rehearse(const isa::Datapath& real, TimedRun& entry, TimingGraph& graph,
                                     std::vector<Ring> rings) try {
  return Rehearsal(*this, real, graph, std::move(rings)).run(entry);
} catch (const Unrepeatable&) {
  return std::nullopt;
} catch (const isa::Trap&) {
  return std::nullopt;
}

}  // namespace vpusim::vpu

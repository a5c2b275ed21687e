// Takes each packet to the checks that concern it, and follows doubtful values to where they matter.
#include "vpu/check/checker.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "vpu/check/chip_rules.hpp"
#include "vpu/check/counter_readings.hpp"
#include "vpu/check/packet_plan.hpp"
#include "vpu/engine/device_text.hpp"

namespace vpusim::vpu {
namespace check {
namespace {

class Run {
 public:
  Run(const CoreView& core, const ProgramFacts& facts, std::function<void(Diagnosis)> onDiagnosis)
      : reporter(core, std::move(onDiagnosis)),
        suspicions(reporter),
        twin(core, shadow),
        memory(facts, reporter, suspicions, shadow, twin),
        readings(reporter),
        core_(core),
        facts_(facts),
        plans_(core.executable.packets.size()),
        stackPointer_(core.executable.stackTop.value()) {}

  void before(isa::PacketIndex packet) {
    reporter.packet = packet;
    if (!plans_[packet]) [[unlikely]] {
      plans_[packet] = std::make_unique<PacketPlan>(core_.program[packet], memory.objects);
      operands_.resize(std::max(operands_.size(), plans_[packet]->steps.size()));
    }
    plan_ = plans_[packet].get();
    if (plan_->apartAt != twin.differences && ((plan_->reads | plan_->writes) & twin.differing).none())
      plan_->apartAt = twin.differences;
    readsDifference_ = plan_->apartAt != twin.differences && (plan_->reads & twin.differing).any();
    isPrepared_ = plan_->isWatched || readsDifference_;
    if (isPrepared_) prepareSteps();
  }

  void onAccess(const isa::Site& site, isa::Port port, uint32_t address, uint32_t bytes) {
    Step& step = plan_->steps[site.position];
    const bool hadDoubt = step.memory->doubt != 0;
    memory.onAccess(*step.memory, port, address, bytes);
    if (step.keepsSources && !hadDoubt && step.memory->doubt != 0)
      twin.copySources(step.instruction, operands_[site.position]);
  }

  void onHazard(const isa::Site& site, isa::Hazard hazard, uint32_t value) {
    Step& step = plan_->steps[site.position];
    if (hazard == isa::Hazard::LaneWrap) {
      step.hasWrapped = isPrepared_ && step.doubt != 0 && !step.isKnownToWrap;
      if (!step.hasWrapped) reportWrap(step);
    } else if (hazard == isa::Hazard::Nan) {
      onNan(step, site.position);
    } else {
      const auto kind = hazard == isa::Hazard::OddStore ? DiagnosisKind::OddStore : DiagnosisKind::IdleSync;
      reporter.report(step.instruction, kind,
                      [&] { return describeBreach(core_.executable, facts_, hazard, value); });
    }
  }

  void after() {
    if (plan_->apartAt != twin.differences) twin.differing &= ~plan_->writes;
    if (isPrepared_) concludeSteps();
  }

  /// Null before the first. A linked dataflow may start some time after its trigger.
  const isa::Instruction* latestTrigger = nullptr;
  Reporter reporter;
  Suspicions suspicions;
  Shadow shadow;
  Twin twin;
  MemoryChecks memory;
  CounterReadings readings;

 private:
  void prepareSteps() {
    for (size_t i = 0; i < plan_->steps.size(); ++i) prepare(plan_->steps[i], operands_[i]);
  }

  void prepare(Step& step, Operands& operands) {
    const isa::Instruction& instruction = step.instruction;
    const bool differs = readsDifference_ && (step.reads & twin.differing).any();
    // A load's doubt may come only with its access.
    const bool mayNeedSources = differs || (step.memory && step.memory->loads && !step.keepsSources);
    step.doubt = mayNeedSources ? twin.copySources(instruction, operands) : 0;
    if (step.memory) {
      step.memory->hasAccessed = false;
      step.memory->doubt = step.doubt;
      step.memory->written.clear();
      if (step.memory->tableOperand) step.memory->table = valueOf(instruction, *step.memory->tableOperand);
      if (instruction.bodyPosition != 0) {
        const std::optional<int> agen = step.memory->agen;
        step.memory->isSurplus = agen && core_.registers.agen[static_cast<size_t>(*agen)].exhausted != 0;
        memory.aliases.count(instruction);
      }
    }
    if (step.isInspected) inspect(step);
    if (step.doubt != 0 && instruction.operation->action != isa::Action::None) blameAction(step);
  }

  void concludeSteps() {
    for (size_t i = 0; i < plan_->steps.size(); ++i) conclude(plan_->steps[i], operands_[i]);
    if (plan_->restartsWalks) memory.restartWalks();
    if (plan_->startsLoop) memory.aliases.startLoop();
    if (!plan_->movesStack) return;
    // What lies below the stack pointer is always undefined, so a new frame needs nothing.
    const uint32_t now = core_.registers.scalar[isa::kStackRegister];
    memory.undefined.mark(std::exchange(stackPointer_, now), now, 0);
  }

  void conclude(Step& step, Operands& operands) {
    const isa::Instruction& instruction = step.instruction;
    if (step.hasWrapped && twin.wrapsWithoutDoubt(instruction, operands)) reportWrap(step);
    step.hasWrapped = false;
    const Doubt doubt = step.memory ? step.memory->doubt : step.doubt;
    if (std::exchange(step.scramblesResult, false)) {
      twin.scramble(instruction, step.own);
    } else if (doubt != 0 && instruction.operation->handler != nullptr) {
      twin.follow(instruction, operands,
                  step.memory ? std::span(step.memory->written) : std::span<ByteRange>(), doubt,
                  suspicions.isArbitrary(doubt));
      if (step.memory) blameAccess(*step.memory, step.doubt);
    }
    if (step.memory && !step.memory->written.empty()) memory.afterStores(*step.memory);
    if (step.agenSet) memory.onAgenSet(instruction, *step.agenSet, step.memory);
  }

  [[nodiscard]] uint32_t valueOf(const isa::Instruction& instruction, size_t index) const {
    const isa::Operand operand = instruction.operands.at(index);
    return operand.isRegister ? core_.registers.scalar.at(static_cast<size_t>(operand.value))
                              : static_cast<uint32_t>(operand.value);
  }

  /// An operand that names a location. An executable may come from anywhere.
  [[nodiscard]] isa::LocationId originIn(const isa::Instruction& instruction) const {
    const uint32_t origin = valueOf(instruction, instruction.operands.size() - 1);
    return origin < core_.executable.locations.size() ? origin : 0;
  }

  void inspect(Step& step) {
    const isa::Instruction& instruction = step.instruction;
    const auto value = [&](size_t index) { return valueOf(instruction, index); };
    switch (instruction.operation->role) {
      case isa::Role::Difference: return readings.onDifference(instruction, value(1), value(2));
      case isa::Role::TripCount: return inspectTrips(instruction, value(0), value(1), value(2));
      case isa::Role::UndefinedBytes:
        return memory.undefined.mark(value(0), value(0) + value(1), originIn(instruction));
      case isa::Role::Undefined:
        step.scramblesResult = true;
        if (step.own != 0) return;
        step.own = suspicions.raise(
            originIn(instruction),
            makeDiagnosis(
                DiagnosisKind::UndefinedValue,
                "this leaves a value undefined, as a variable that is not set or by chess_dont_care"));
        return;
      default:
        if (instruction.operation->action == isa::Action::Trigger) latestTrigger = &instruction;
        if (instruction.operation->action == isa::Action::Print)
          inspectPrint(instruction, value(1), value(2));
    }
  }

  /// A `most` of all ones is not given.
  void inspectTrips(const isa::Instruction& note, uint32_t passes, uint32_t least, uint32_t most) {
    if (passes >= least && passes <= most) return;
    reporter.report(note, DiagnosisKind::LoopRange, [&] {
      return Diagnosis{.message = fmt::format(
                           "this loop breaks its promise chess_loop_range({}, {}): it makes {} pass{}", least,
                           most == UINT32_MAX ? "" : std::to_string(most), passes, passes == 1 ? "" : "es")};
    });
  }

  void inspectPrint(const isa::Instruction& print, uint32_t format, uint32_t arguments) try {
    const std::string effect = "changes what the program prints at " + reporter.lineOf(print.location);
    formatDeviceText(core_.vmem, {}, format, arguments, [&](uint32_t address, uint32_t bytes) {
      suspicions.blame(twin.doubtIn(address, bytes), effect);
      if ((shadow.within(address, bytes) & Shadow::kUndefined) == 0) return;
      reporter.report(print, DiagnosisKind::UndefinedValue, [&] {
        return Diagnosis{.message = "this printf reads " + memory.describeUndefined(address),
                         .symbol = memory.objects.nameAt(address)};
      });
    });
  } catch (const isa::Trap&) {
    // The core reports it.
    return;
  }

  void blameAction(const Step& step) {
    const isa::Instruction& instruction = step.instruction;
    const isa::Action action = instruction.operation->action;
    if (action == isa::Action::Note) return;
    if (action == isa::Action::BranchIfZero || action == isa::Action::BranchIfNonZero) {
      const uint32_t real = valueOf(instruction, 0);
      const uint32_t other = twin.scalar(static_cast<size_t>(instruction.operands[0].value));
      const bool mayBeZero = suspicions.isArbitrary(step.doubt) && (real & other) == 0;
      if (real != 0 && other != 0 && !mayBeZero) return;
    }
    suspicions.blame(step.doubt, "decides what the program does at " + reporter.lineOf(instruction.location));
  }

  /// Once the twin has made the access too.
  void blameAccess(const MemorySite& site, Doubt ofSources) {
    // The unused lanes of a lookup, and the surplus steps of an AGEN, may go anywhere.
    if (suspicions.isArbitrary(ofSources) && site.hasAccessed && !site.agen && !site.isScattered &&
        twin.firstAddress() != site.address) {
      suspicions.blame(ofSources, "decides an address at " + reporter.lineOf(site.instruction.location));
    }
    if (suspicions.kindOf(site.doubt) != DiagnosisKind::Nan || site.home == nullptr || site.home->isStack)
      return;
    for (const auto& [address, bytes] : site.written) suspicions.blame(twin.doubtIn(address, bytes), "");
  }

  /// A NaN in a lane that is dropped ends the task too. One that the compiler may have computed ahead of a
  /// condition counts only if it is used.
  void onNan(Step& step, size_t position) {
    if (step.own == 0) {
      const ResultFate fate = fateOfResult(core_.executable, reporter.packet, position);
      const bool isVector = step.instruction.operation->unit == isa::Unit::Vector;
      step.own = suspicions.raise(step.instruction.location,
                                  describeBreach(core_.executable, facts_, isa::Hazard::Nan, 0));
      if (fate == ResultFate::Used || (fate == ResultFate::Unknown && isVector))
        suspicions.blame(step.own, "");
    }
    if (!suspicions.stands(step.own)) return;
    if (!std::exchange(isPrepared_, true)) {
      for (Step& each : plan_->steps) each.doubt = 0;
    }
    // A NaN that is only handed on stays with the operation that made it.
    step.scramblesResult = suspicions.kindOf(step.doubt) != DiagnosisKind::Nan;
  }

  void reportWrap(Step& step) {
    if (std::exchange(step.isKnownToWrap, true)) return;
    reporter.report(step.instruction, DiagnosisKind::LaneWrap, [&] {
      const isa::OperandType type = step.instruction.operation->operands.front().type;
      const char* const lane = type == isa::OperandType::ByteVector   ? "12-bit "
                               : type == isa::OperandType::HalfVector ? "24-bit "
                               : type == isa::OperandType::WordVector ? "48-bit "
                                                                      : "";
      const bool multiplies = step.instruction.operation->latency == isa::LatencyClass::VectorMultiply;
      return Diagnosis{
          .message = fmt::format(
              "this {} wraps a {}lane{}", step.instruction.operation->name, lane,
              multiplies ? ", or has a factor that the multiplier cuts to 9, 17 or 33 bits" : "")};
    });
  }

  const CoreView& core_;
  const ProgramFacts& facts_;
  std::vector<std::unique_ptr<PacketPlan>> plans_;
  PacketPlan* plan_ = nullptr;
  bool readsDifference_ = false;
  /// The steps of the executing packet know their doubts, and are to be concluded.
  bool isPrepared_ = false;
  /// By position in the packet.
  std::vector<Operands> operands_;
  uint32_t stackPointer_;
};

class ProgramChecker : public Checker {
 public:
  ProgramChecker(ProgramFacts facts, std::function<void(Diagnosis)> onDiagnosis)
      : facts_(std::move(facts)), onDiagnosis_(std::move(onDiagnosis)) {}

  void begin(const CoreView& core) override { run_.emplace(core, facts_, onDiagnosis_); }
  void before(uint32_t packet) override { run_->before(packet); }
  void onAccess(const isa::Site& site, isa::Port port, uint32_t address, uint32_t bytes) override {
    run_->onAccess(site, port, address, bytes);
  }
  void onHazard(const isa::Site& site, isa::Hazard hazard, uint32_t value) override {
    run_->onHazard(site, hazard, value);
  }
  void after(uint32_t /*packet*/) override { run_->after(); }
  void onDlutWrite(uint32_t address, uint32_t bytes) override { run_->shadow.overwrite(address, bytes); }
  void onSignalsTaken(uint32_t signals) override { run_->memory.transfers.finish(signals); }
  void onCounterRead(uint32_t value, Cycles missed) override { run_->readings.add(value, missed); }

  void report(DiagnosisKind kind, Diagnosis diagnosis) override {
    if (run_ && run_->latestTrigger != nullptr)
      run_->reporter.report(*run_->latestTrigger, kind, [&] { return std::move(diagnosis); });
  }

  void onTrigger(const TransferEvent& transfer) override {
    // A transfer with no signal starts by itself, and the program cannot wait for it.
    if (!run_ || run_->latestTrigger == nullptr || transfer.signal == 0) return;
    if (auto overlap = run_->memory.transfers.add(transfer, run_->memory.objects))
      report(DiagnosisKind::TransfersOverlap, std::move(*overlap));
    run_->memory.dataflows.onTrigger(*run_->latestTrigger, transfer);
  }

  void onTransfer(const TransferEvent& transfer) override {
    if (!run_) return;
    for (const TileMove& tile : transfer.tiles)
      forEachVmemRun(tile.destination,
                     [&](uint32_t address, uint32_t bytes) { run_->shadow.overwrite(address, bytes); });
  }

  void end(const CoreRecord& /*record*/) override {
    for (const Object& each : run_->memory.objects.all()) {
      const Doubt doubt = each.isResult ? run_->twin.doubtIn(each.start, each.end - each.start) : 0;
      if (!each.mayHavePadding || run_->suspicions.kindOf(doubt) != DiagnosisKind::UndefinedValue)
        run_->suspicions.blame(doubt, fmt::format("changes '{}'", each.name));
    }
    run_.reset();
  }

 private:
  ProgramFacts facts_;
  std::function<void(Diagnosis)> onDiagnosis_;
  std::optional<Run> run_;
};

}  // namespace
}  // namespace check

std::unique_ptr<Checker> makeChecker(ProgramFacts facts, std::function<void(Diagnosis)> onDiagnosis) {
  return std::make_unique<check::ProgramChecker>(std::move(facts), std::move(onDiagnosis));
}

}  // namespace vpusim::vpu

#include "vpu/engine/lowered_program.hpp"

#include <algorithm>
#include <span>

#include "support/checksum.hpp"
#include "support/digest.hpp"

namespace vpusim::vpu {
namespace {

/// Bounds the depth of calls where the host compiler does not turn them into jumps.
constexpr size_t kLongestRun = 64;
constexpr isa::PacketIndex kLongestPollingLoop = 8;
/// A base, an index and a shift.
constexpr size_t kAddressOperands = 3;

/// What an access moves stands before its AGEN, or before its address.
size_t firstSteeringOperand(const LoweredOperation& operation) {
  if (operation.steppedAgen) return *operation.steppedAgen;
  const bool storesByAddress = operation.row.memory == isa::MemoryUse::Store && !operation.isScattered();
  return storesByAddress ? std::max(operation.operands.size(), kAddressOperands) - kAddressOperands : 0;
}

LoweredOperation lowerOperation(const isa::Instruction& instruction, uint32_t site) {
  using Kind = LoweredOperand::Kind;
  LoweredOperation lowered{.instruction = instruction, .row = *instruction.operation, .site = site};
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const isa::OperandSpec spec = lowered.row.operands[i];
    const isa::Operand given = instruction.operands[i];
    const bool isZero = spec.file() == isa::RegisterFile::Scalar && given.value == isa::kZeroRegister;
    const Kind kind = given.isRegister && !isZero ? Kind::Register
                      : spec.writes()             ? Kind::Discarded
                                                  : Kind::Constant;
    const LoweredOperand& operand = lowered.operands.emplace_back(LoweredOperand{kind, spec, given.value});
    if (kind != Kind::Register) continue;
    if (spec.reads()) lowered.reads.set(operand.name().flat());
    if (spec.writes()) lowered.writes.set(operand.name().flat());
    if (lowered.accessesVmem() && spec.file() == isa::RegisterFile::Agen &&
        spec.access == isa::Access::Update)
      lowered.steppedAgen = i;
  }
  for (LoweredOperand& operand : std::span(lowered.operands).first(firstSteeringOperand(lowered)))
    operand.isPayload = operand.spec.reads();
  return lowered;
}

/// Every operation of a packet reads its registers before any writes, although they run one after another.
void relateToOthers(LoweredOperation& operation, std::span<const LoweredOperation> all) {
  RegisterSet overwritten;
  for (const LoweredOperation& other : all) {
    if (&other == &operation) continue;
    const bool isListedFirst = other.site < operation.site;
    if (isListedFirst || !operation.hasHandler()) overwritten |= other.writes;
    if (!operation.accessesVmem()) continue;
    auto& ports = isListedFirst ? operation.circumstances.isPreceded : operation.circumstances.isFollowed;
    ports[0] |= other.row.memory == isa::MemoryUse::Load || other.row.readsAndWrites;
    ports[1] |= other.row.memory == isa::MemoryUse::Store;
  }
  for (LoweredOperand& operand : operation.operands) {
    if (operand.isRegister() && !operand.spec.writes() && overwritten[operand.name().flat()])
      operand.kind = LoweredOperand::Kind::OldValue;
  }
}

Branch branchOf(const LoweredOperation& operation) {
  Branch branch;
  switch (operation.row.action) {
    case isa::Action::Jump: branch.condition = Condition::Always; break;
    case isa::Action::BranchIfZero: branch.condition = Condition::IfZero; break;
    case isa::Action::BranchIfNonZero: branch.condition = Condition::IfNonZero; break;
    case isa::Action::LoopEnd: branch.condition = Condition::WhilePassesAreLeft; break;
    default: branch = {.condition = Condition::Always, .needsCore = true};
  }
  for (const LoweredOperand& operand : operation.operands) {
    if (operand.spec.type == isa::OperandType::Label) {
      branch.target = static_cast<isa::PacketIndex>(operand.value);
    } else if (testsAValue(branch.condition)) {
      branch.tested = operand;
    }
  }
  return branch;
}

LoweredPacket lowerPacket(const isa::Packet& packet, uint32_t firstSite) {
  LoweredPacket lowered;
  lowered.operations.reserve(packet.instructions.size());
  for (const isa::Instruction& instruction : packet.instructions)
    lowered.operations.push_back(lowerOperation(instruction, firstSite++));
  int portCycles = 0;
  for (LoweredOperation& operation : lowered.operations) {
    relateToOthers(operation, lowered.operations);
    lowered.reads |= operation.reads;
    lowered.writes |= operation.writes;
    portCycles += operation.row.mostPortCycles;
    lowered.accessesVmem |= operation.accessesVmem();
    lowered.divides |= operation.divides();
    lowered.startsLoop |= operation.row.action == isa::Action::LoopStart;
    if (operation.row.transfersControl()) {
      lowered.branch = branchOf(operation);
    } else {
      lowered.hasActions |= !operation.hasHandler();
    }
  }
  lowered.mostFrozen = static_cast<uint32_t>(std::max(portCycles - 1, 0));
  return lowered;
}

/// True if the packets only test signals and work on the answer, so that each pass is like the last.
bool onlyTestsSignals(std::span<const LoweredPacket> loop) {
  RegisterSet written, readFirst;
  int tests = 0;
  int branches = 0;
  for (const LoweredPacket& packet : loop) {
    for (const LoweredOperation& operation : packet.operations) {
      const isa::Operation& row = operation.row;
      const bool isTest = row.action == isa::Action::TestSignals;
      const bool isPure = row.action == isa::Action::None && row.unit == isa::Unit::Scalar &&
                          row.latency == isa::LatencyClass::ScalarAlu;
      if (!isTest && !isPure && !row.transfersControl()) return false;
      tests += isTest ? 1 : 0;
      branches += row.transfersControl() ? 1 : 0;
    }
    readFirst |= packet.reads & ~written;
    written |= packet.writes;
  }
  return tests == 1 && branches == 1 && (readFirst & written).none();
}

}  // namespace

LoweredProgram::LoweredProgram(std::shared_ptr<const isa::Executable> executable)
    : executable_(std::move(executable)) {
  uint32_t site = 0;
  uint32_t codeOffset = 0;
  packets_.reserve(executable_->packets.size());
  for (const isa::Packet& packet : executable_->packets) {
    LoweredPacket& lowered = packets_.emplace_back(lowerPacket(packet, site));
    site += static_cast<uint32_t>(packet.instructions.size());
    lowered.codeOffset = codeOffset;
    lowered.codeEnd = codeOffset += static_cast<uint32_t>(isa::codeBytes(packet).count());
  }
  for (const isa::Function& function : executable_->functions) {
    const size_t end = std::min(size_t{function.first} + function.packetCount, packets_.size());
    for (size_t index = function.first; index < end; ++index)
      packets_[index].stackBytes = function.leastStackBytes;
  }
  markLoops();
  markRuns();
}

uint64_t LoweredProgram::digest() const {
  std::call_once(digesting_, [this] { digest_ = digestOf(asText(isa::serialize(*executable_))); });
  return digest_;
}

void LoweredProgram::markLoops() {
  for (isa::PacketIndex last = 0; last < size(); ++last) {
    const Branch& branch = packets_[last].branch;
    if (branch.condition == Condition::Never || branch.needsCore || branch.target > last) continue;
    packets_[branch.target].loopEnd = last;
    const auto loop = std::span(packets_).subspan(branch.target, last - branch.target + 1);
    if (!testsAValue(branch.condition) || loop.size() > kLongestPollingLoop || !onlyTestsSignals(loop))
      continue;
    for (LoweredPacket& packet : loop) packet.polls = true;
  }
}

void LoweredProgram::markRuns() {
  isa::PacketIndex start = 0;
  for (isa::PacketIndex index = 0; index < size(); ++index) {
    const LoweredPacket& packet = packets_[index];
    // A loop starts a run too, so that the core sees it being entered.
    const bool endsRun = packet.hasActions || packet.branch.condition != Condition::Never ||
                         packet.startsLoop || packet.divides || index + 1 == size() ||
                         packets_[index + 1].loopEnd || index + 1 - start == kLongestRun;
    while (endsRun && start <= index) packets_[start++].runEnd = index;
  }
}

}  // namespace vpusim::vpu

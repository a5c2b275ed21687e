#include "vpu/check/packet_plan.hpp"

#include <algorithm>

namespace vpusim::vpu::check {

Step::Step(const LoweredOperation& lowered, const Objects& objects)
    : instruction(lowered.instruction), reads(lowered.reads) {
  const isa::Operation& operation = lowered.row;
  if (lowered.accessesVmem()) memory.emplace(instruction, objects);
  for (size_t i = 0; i < lowered.operands.size(); ++i) {
    const LoweredOperand& operand = lowered.operands[i];
    if (operand.spec.writes() && operand.spec.file() == isa::RegisterFile::Agen && i != lowered.steppedAgen)
      agenSet = operand.value;
  }
  keepsSources =
      memory && memory->loads && !lowered.steppedAgen &&
      std::ranges::count(lowered.operands, LoweredOperand::Kind::OldValue, &LoweredOperand::kind) == 0;
  const bool subtractsRegisters = operation.role == isa::Role::Difference &&
                                  instruction.operands[1].isRegister && instruction.operands[2].isRegister;
  isInspected = subtractsRegisters || operation.role == isa::Role::Undefined ||
                operation.action == isa::Action::Print || operation.action == isa::Action::Note ||
                operation.action == isa::Action::Trigger;
}

PacketPlan::PacketPlan(const LoweredPacket& packet, const Objects& objects)
    : reads(packet.reads), writes(packet.writes), startsLoop(packet.startsLoop), restartsWalks(startsLoop) {
  using enum isa::Action;
  for (const LoweredOperation& each : packet.operations) {
    const Step& step = steps.emplace_back(each, objects);
    restartsWalks |= each.row.action == Call || each.row.action == CallIndirect || each.row.action == Return;
    isWatched |= step.memory || step.agenSet || step.isInspected;
  }
  movesStack = writes[registerIndex(isa::RegisterFile::Scalar, isa::kStackRegister)];
  isWatched |= restartsWalks || movesStack;
}

}  // namespace vpusim::vpu::check

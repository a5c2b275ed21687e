#include "vpu/engine/liveness.hpp"

#include <algorithm>
#include <utility>

namespace vpusim::vpu {
namespace {

bool endsProgram(const LoweredPacket& packet) {
  return std::ranges::any_of(packet.operations, [](const LoweredOperation& each) {
    return each.row.action == isa::Action::Halt || each.row.action == isa::Action::Trap;
  });
}

}  // namespace

std::vector<isa::PacketIndex> successorsOf(const LoweredProgram& program, isa::PacketIndex index) {
  const Branch& branch = program[index].branch;
  std::vector<isa::PacketIndex> successors;
  if (branch.condition != Condition::Always) successors.push_back(index + 1);
  if (branch.condition != Condition::Never) successors.push_back(branch.target);
  return successors;
}

std::vector<RegisterSet> liveRegisters(const LoweredProgram& program) {
  std::vector<RegisterSet> live(program.size());
  for (bool hasChanged = true; std::exchange(hasChanged, false);) {
    for (isa::PacketIndex index = program.size(); index-- > 0;) {
      const LoweredPacket& packet = program[index];
      RegisterSet after;
      if (!packet.branch.needsCore) {
        for (const isa::PacketIndex next : successorsOf(program, index)) {
          if (next < program.size()) after |= live[next];
        }
      } else if (!endsProgram(packet)) {
        after.set();
      }
      const RegisterSet before = (after & ~packet.writes) | packet.reads;
      hasChanged |= std::exchange(live[index], before) != before;
    }
  }
  return live;
}

}  // namespace vpusim::vpu

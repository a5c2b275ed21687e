#include "vpu/engine/replay/loop_nest.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "vpu/engine/liveness.hpp"

namespace vpusim::vpu {
namespace {

/// Bounds the time to compile.
constexpr size_t kMostNestOperations = 4000;

bool hasOperand(const LoweredOperation& operation, isa::RegisterFile file, bool mustWrite) {
  return std::ranges::any_of(operation.operands, [&](const LoweredOperand& each) {
    return each.spec.file() == file && (!mustWrite || each.spec.writes());
  });
}

bool canBeSplit(const LoweredOperation& operation) {
  const isa::Operation& row = operation.row;
  if (row.action != isa::Action::None && row.action != isa::Action::LoopStart && !row.transfersControl())
    return false;
  // A replay has no AGENs.
  const bool isReplayed =
      row.memory == isa::MemoryUse::Store || hasOperand(operation, isa::RegisterFile::Vector, true);
  return !isReplayed || operation.steppedAgen || !hasOperand(operation, isa::RegisterFile::Agen, false);
}

bool canBeReplayed(const LoweredPacket& packet) {
  return !packet.needsCore() && std::ranges::all_of(packet.operations, canBeSplit);
}

/// A loop's own packets, and later ones that it branches to and that come back into it. The passes that a
/// pipelined loop leaves over are such.
std::vector<isa::PacketIndex> membersOf(const LoweredProgram& program, isa::PacketIndex head) {
  const isa::PacketIndex end = program[head].loopEnd.value();
  std::set<isa::PacketIndex> members;
  for (isa::PacketIndex index = head; index <= end; ++index) members.insert(index);
  std::set<isa::PacketIndex> reached;
  std::multimap<isa::PacketIndex, isa::PacketIndex> predecessors;
  for (std::vector todo(members.begin(), members.end()); !todo.empty();) {
    const isa::PacketIndex index = todo.back();
    todo.pop_back();
    for (const isa::PacketIndex next : successorsOf(program, index)) {
      if (index > end) predecessors.emplace(next, index);
      if (next > end && next < program.size() && canBeReplayed(program[next]) && reached.insert(next).second)
        todo.push_back(next);
    }
  }
  for (std::vector todo(members.begin(), members.end()); !todo.empty();) {
    auto [edge, last] = predecessors.equal_range(todo.back());
    for (todo.pop_back(); edge != last; ++edge) {
      if (members.insert(edge->second).second) todo.push_back(edge->second);
    }
  }
  return {members.begin(), members.end()};
}

/// Whatever its results are used for: it sets up an AGEN, can trap, or takes a time that depends on its
/// sources. Or it counts passes for a predicate, which is quicker to read from the tape.
bool isAlwaysControl(const LoweredOperation& operation) {
  const isa::Operation& row = operation.row;
  if (!operation.steppedAgen && hasOperand(operation, isa::RegisterFile::Agen, false)) return true;
  const auto isPredicate = [](isa::OperandSpec each) {
    return each.writes() && each.usage == isa::Usage::Predicate;
  };
  if (row.unit == isa::Unit::Scalar && std::ranges::any_of(row.operands, isPredicate)) return true;
  const bool isFloat =
      row.latency == isa::LatencyClass::ScalarFloat || row.latency == isa::LatencyClass::ScalarFloatDivide;
  return row.needsSite && row.unit == isa::Unit::Scalar && !isFloat;
}

/// Three passes of liveness: of all registers, of those that control reads, and of those that a replay reads.
class NestAnalysis {
 public:
  NestAnalysis(const LoweredProgram& program, LoopNest& nest) : program_(program), nest_(nest) {}

  void run() {
    const std::vector<RegisterSet> live = solve(
        RegisterSet().set(), [&](isa::PacketIndex index, const auto&) { return program_[index].reads; });
    for (size_t i = 0; i < live.size(); ++i) nest_.packets[i].live = live[i];
    nest_.key = solve({}, [&](auto index, const auto& after) { return markControl(index, after); }).front();
    for (const isa::PacketIndex index : nest_.members) markReplayed(index);
    solve({}, [&](auto index, const auto& after) { return markTaped(index, after); });
    findPlainReaders();
  }

 private:
  LoopNest::Packet& planOf(isa::PacketIndex index) { return nest_.packets[index - nest_.first]; }

  /// Gives the registers that are wanted before each packet. `readsOf` is given those wanted after one.
  template <class ReadsOf>
  std::vector<RegisterSet> solve(const RegisterSet& outside, const ReadsOf& readsOf) {
    std::vector<RegisterSet> before(nest_.packets.size());
    const auto wantedAt = [&](isa::PacketIndex index) -> const RegisterSet& {
      return nest_.contains(index) ? before[index - nest_.first] : outside;
    };
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
      for (const isa::PacketIndex index : std::views::reverse(nest_.members)) {
        const LoweredPacket& packet = program_[index];
        RegisterSet after;
        for (const isa::PacketIndex next : successorsOf(program_, index)) after |= wantedAt(next);
        const RegisterSet wanted = (after & ~packet.writes) | readsOf(index, after);
        hasChanged |= std::exchange(before[index - nest_.first], wanted) != wanted;
      }
    }
    return before;
  }

  RegisterSet markControl(isa::PacketIndex index, const RegisterSet& after) {
    RegisterSet reads;
    auto part = planOf(index).parts.begin();
    for (const LoweredOperation& operation : program_[index].operations) {
      RegisterSet results = operation.writes;
      if (operation.steppedAgen) results.reset(operation.operands[*operation.steppedAgen].name().flat());
      part->feedsControl = !operation.hasHandler() || isAlwaysControl(operation) || (results & after).any();
      part->isRehearsed = operation.hasHandler() && (part->feedsControl || operation.accessesVmem());
      for (const LoweredOperand& operand : operation.operands) {
        const bool steers = part->feedsControl || (operation.accessesVmem() && !operand.isPayload);
        if (steers && operand.isRegister() && operand.spec.reads()) reads.set(operand.name().flat());
      }
      ++part;
    }
    return reads;
  }

  void markReplayed(isa::PacketIndex index) {
    const LoweredPacket& packet = program_[index];
    LoopNest::Packet& plan = planOf(index);
    auto part = plan.parts.begin();
    for (const LoweredOperation& operation : packet.operations) {
      part->isReplayed =
          operation.hasHandler() && (!part->feedsControl || operation.row.memory == isa::MemoryUse::Store ||
                                     hasOperand(operation, isa::RegisterFile::Vector, true));
      if (part->isReplayed && operation.steppedAgen) part->settings = nest_.agenAccesses++;
      ++part;
    }
    const Branch& branch = packet.branch;
    if (branch.condition == Condition::Never || !nest_.contains(branch.target)) return;
    // Each pass of a loop has to move the tape, whose position tells a replay when to stop.
    const bool isBackward = branch.target <= index;
    plan.tapesBranch = isBackward || branch.condition != Condition::Always;
    planOf(branch.target).isHead |= isBackward;
  }

  void findPlainReaders() {
    RegisterSet readers, others;
    for (const isa::PacketIndex index : nest_.members) {
      auto part = planOf(index).parts.begin();
      for (const LoweredOperation& operation : program_[index].operations) {
        const bool isPlain = !(part++)->feedsControl && operation.steppedAgen && !operation.isScattered() &&
                             operation.row.memory == isa::MemoryUse::Load;
        if (isPlain) {
          readers.set(operation.operands[*operation.steppedAgen].name().flat());
        } else {
          others |= operation.reads | operation.writes;
        }
      }
    }
    nest_.plainReaders = readers & ~others;
  }

  RegisterSet markTaped(isa::PacketIndex index, const RegisterSet& after) {
    LoopNest::Packet& plan = planOf(index);
    RegisterSet reads = plan.isHead ? plan.live : RegisterSet();
    auto part = plan.parts.begin();
    for (const LoweredOperation& operation : program_[index].operations) {
      part->tapedResults.clear();
      if (part->isReplayed) reads |= operation.reads;
      for (const LoweredOperand& operand : operation.operands) {
        if (!part->isReplayed && operand.isRegister() && operand.spec.writes() &&
            operand.spec.file() == isa::RegisterFile::Scalar && after[operand.name().flat()])
          part->tapedResults.push_back(operand.value);
      }
      ++part;
    }
    return reads;
  }

  const LoweredProgram& program_;
  LoopNest& nest_;
};

}  // namespace

std::shared_ptr<const LoopNest> analyseNest(const LoweredProgram& program, isa::PacketIndex head) {
  for (isa::PacketIndex index = head; index <= program[head].loopEnd; ++index) {
    if (!canBeReplayed(program[index])) return nullptr;
  }
  auto nest = std::make_shared<LoopNest>(LoopNest{head, membersOf(program, head)});
  nest->packets.resize(nest->members.back() - head + 1);
  size_t operations = 0;
  for (const isa::PacketIndex index : nest->members) {
    const size_t count = program[index].operations.size();
    nest->packets[index - head] = {.isMember = true, .parts = std::vector<LoopNest::Part>(count)};
    operations += count;
  }
  if (operations > kMostNestOperations) return nullptr;
  NestAnalysis(program, *nest).run();
  return nest;
}

}  // namespace vpusim::vpu

// An executable with the rules of a packet worked out: where each operand comes from, who shares a port, and
// how the packet is left. The interpreter, the JIT and the checkers all start from this. It never changes, so
// any thread may read it.
#pragma once

#include <bitset>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "vpu/engine/branch.hpp"
#include "vpu/isa/executable.hpp"
#include "vpu/isa/semantics/datapath.hpp"

namespace vpusim::vpu {

/// By isa::flatRegister.
using RegisterSet = std::bitset<isa::kFlatRegisters>;

struct RegisterName {
  isa::RegisterFile file;
  int number;
  [[nodiscard]] size_t flat() const { return static_cast<size_t>(isa::flatRegister(file, number)); }
};

inline std::vector<RegisterName> namesIn(const RegisterSet& set) {
  std::vector<RegisterName> names;
  for (const auto file : {isa::RegisterFile::Scalar, isa::RegisterFile::Vector, isa::RegisterFile::Agen}) {
    const auto count = file == isa::RegisterFile::Agen ? int{isa::kMostAgens} : int{isa::kMostPerFile};
    for (RegisterName name{file, 0}; name.number < count; ++name.number) {
      if (set[name.flat()]) names.push_back(name);
    }
  }
  return names;
}

struct LoweredOperand {
  enum class Kind {
    /// An immediate, a label, or r0 as a source.
    Constant,
    Register,
    /// A source that another operation of the packet overwrites first. It is read before the packet runs.
    OldValue,
    /// r0 as a result.
    Discarded,
  };
  Kind kind;
  isa::OperandSpec spec;
  /// The constant, or the register's number.
  int32_t value;
  /// A source that an access only moves. It has no say in where the access goes, or whether it is made.
  bool isPayload = false;

  [[nodiscard]] bool isRegister() const { return kind == Kind::Register || kind == Kind::OldValue; }
  [[nodiscard]] RegisterName name() const { return {spec.file(), value}; }
};

struct LoweredOperation {
  const isa::Instruction& instruction;
  const isa::Operation& row;
  std::vector<LoweredOperand> operands;
  RegisterSet reads, writes;
  /// The operand that is the AGEN of its access.
  std::optional<size_t> steppedAgen;
  isa::Circumstances circumstances;
  /// The program's operations are numbered in order, and each has a site.
  uint32_t site = 0;

  /// Else it is work for the core, which does it once the rest of the packet has run.
  [[nodiscard]] bool hasHandler() const { return row.handler != nullptr; }
  [[nodiscard]] bool accessesVmem() const { return row.memory != isa::MemoryUse::None; }
  [[nodiscard]] bool divides() const { return row.latency == isa::LatencyClass::Divide; }
  /// Its lanes have addresses of their own.
  [[nodiscard]] bool isScattered() const { return row.mostPortCycles > 1; }
};

struct Branch {
  Condition condition = Condition::Never;
  isa::PacketIndex target = 0;
  /// A constant, unless the condition tests a value.
  LoweredOperand tested{LoweredOperand::Kind::Constant, {isa::OperandType::Scalar, isa::Access::Read}, 0};
  /// A call, a return, a halt or a trap, for which the core works out where the program goes on.
  bool needsCore = false;
};

struct LoweredPacket {
  /// In the executable's order, which is the one that they run in.
  std::vector<LoweredOperation> operations;
  RegisterSet reads, writes;
  Branch branch;
  /// It has work for the core besides its branch.
  bool hasActions = false;
  bool startsLoop = false, divides = false, accessesVmem = false;
  /// It belongs to a loop that does nothing but test signals.
  bool polls = false;
  /// The last packet that branches back to this one, if any does.
  std::optional<isa::PacketIndex> loopEnd;
  /// A run is straight code that needs the core only after this, its last packet.
  isa::PacketIndex runEnd = 0;
  /// The longest that superbank conflicts can freeze it.
  uint32_t mostFrozen = 0;
  /// Where its bytes lie in the program.
  uint32_t codeOffset = 0, codeEnd = 0;
  /// The least stack that its function needs.
  Bytes stackBytes;

  [[nodiscard]] bool needsCore() const { return hasActions || branch.needsCore; }
};

class LoweredProgram {
 public:
  /// The executable has passed isa::requireRunnable.
  explicit LoweredProgram(std::shared_ptr<const isa::Executable> executable);

  [[nodiscard]] const isa::Executable& executable() const { return *executable_; }
  [[nodiscard]] const LoweredPacket& operator[](isa::PacketIndex index) const { return packets_[index]; }
  [[nodiscard]] isa::PacketIndex size() const { return static_cast<isa::PacketIndex>(packets_.size()); }
  [[nodiscard]] uint32_t codeBytes() const { return packets_.back().codeEnd; }
  /// Of all that the executable holds.
  [[nodiscard]] uint64_t digest() const;

 private:
  void markLoops();
  void markRuns();

  std::shared_ptr<const isa::Executable> executable_;
  std::vector<LoweredPacket> packets_;
  mutable std::once_flag digesting_;
  mutable uint64_t digest_ = 0;
};

}  // namespace vpusim::vpu

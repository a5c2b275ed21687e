// For host code that keeps the VPU's scalars and vectors in registers of its own.
#pragma once

#include "vpu/jit/emitter.hpp"

namespace vpusim::vpu {

class LocalEmitter : protected Emitter {
 protected:
  using Emitter::Emitter;

  /// Gives a local to each register of the packet that has none. AGENs have none.
  void addLocals(const LoweredPacket& packet);
  [[nodiscard]] llvm::Value* localOf(RegisterName name) const { return locals_.at(name.flat()).place; }
  /// Between the locals of these registers and `registers`, which is an isa::Registers.
  void loadLocals(const RegisterSet& which, llvm::Value* registers);
  void storeLocals(const RegisterSet& which, llvm::Value* registers);

  /// A copy for each operand, so that an operation that indexes its lanes keeps no register in memory.
  std::vector<llvm::Value*> copySources(const LoweredOperation& operation);
  void copyResults(const LoweredOperation& operation, llvm::ArrayRef<llvm::Value*> copies);

 private:
  struct Local {
    RegisterName name;
    llvm::Type* type;
    llvm::Value* place;
  };

  llvm::Type* typeOf(isa::OperandSpec spec);
  llvm::Value* homeOf(RegisterName name, llvm::Value* registers) {
    return offset(registers, isa::Registers::offsetOf(name.file, name.number));
  }
  void move(llvm::Value* to, llvm::Value* from, llvm::Type* type) {
    out_.CreateStore(out_.CreateLoad(type, from), to);
  }

  /// By RegisterName::flat.
  std::map<size_t, Local> locals_;
};

}  // namespace vpusim::vpu

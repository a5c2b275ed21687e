// What all kinds of host code share: a function being built, and calls of the operations' semantics.
#pragma once

#include <map>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "vpu/engine/native_code.hpp"

namespace vpusim::vpu {

inline constexpr const char* kNativeEntry = "vpusim_run";

/// Attributes of a replay's operations: one that works on registers alone, and a load of bytes that the
/// replay does not write.
inline constexpr const char *kArithmeticAttribute = "vpusim-arithmetic",
                            *kStableLoadAttribute = "vpusim-stable";

/// These add the function kNativeEntry. It calls functions of the bitcode, which they only declare.
void emitRuns(llvm::Module& module, const CodeRequest& request);
void emitReplay(llvm::Module& module, const CodeRequest& request);
void emitUntimed(llvm::Module& module, const CodeRequest& request);
/// Once the operations are inlined: copies the call that `Emitter::beforeTraps` has made to each place that
/// may throw. A landing pad would keep the hot path's values out of the host's registers.
void prepareForTraps(llvm::Function& entry);

class Emitter {
 protected:
  Emitter(llvm::Module& module, llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters);

  llvm::BasicBlock* addBlock() { return llvm::BasicBlock::Create(module_.getContext(), "", function_); }
  llvm::Value* offset(llvm::Value* base, size_t bytes) {
    return out_.CreateConstInBoundsGEP1_64(out_.getInt8Ty(), base, bytes);
  }
  llvm::AllocaInst* temporary(llvm::Type* type);
  llvm::AllocaInst* temporary(size_t bytes) {
    return temporary(llvm::ArrayType::get(out_.getInt8Ty(), bytes));
  }
  llvm::FunctionCallee declare(const std::string& name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments);
  /// Calls one of the steps in bitcode/semantics.cpp.
  llvm::Value* step(const char* name, llvm::ArrayRef<llvm::Value*> arguments) {
    return out_.CreateCall(declare(std::string("vpusim_step_") + name, out_.getInt32Ty(), arguments),
                           arguments);
  }

  /// Has that step taken before any trap leaves the function. It must do no harm if none does.
  void beforeTraps(const char* name, llvm::ArrayRef<llvm::Value*> arguments);

  /// A function of a pointer to each operand, to the site and to the datapath. Whatever shapes its loops over
  /// lanes is a constant in it. With `settings`, its AGEN is those at the address that a word of the tape
  /// gives.
  llvm::Function* functionFor(const LoweredOperation& operation, isa::Circumstances circumstances,
                              const isa::Agen* settings);

  llvm::Module& module_;
  llvm::IRBuilder<> out_;
  llvm::Function* function_;
  llvm::BasicBlock* entry_;

 private:
  std::map<std::string, llvm::Function*> functions_;
};

}  // namespace vpusim::vpu

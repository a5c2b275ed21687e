// Host code that moves only the data of a rehearsed loop nest. Registers are the host's own, addresses and
// branches come from the tape, and nothing is checked or counted.
#include <llvm/IR/MDBuilder.h>

#include "vpu/jit/local_emitter.hpp"

namespace vpusim::vpu {
namespace {

std::vector<llvm::Type*> replayParameters(llvm::LLVMContext& context) {
  std::vector<llvm::Type*> parameters(6, llvm::PointerType::get(context, 0));
  parameters.push_back(llvm::Type::getInt32Ty(context));
  return parameters;
}

class ReplayEmitter : LocalEmitter {
 public:
  ReplayEmitter(llvm::Module& module, const CodeRequest& request)
      : LocalEmitter(module, llvm::Type::getInt8Ty(module.getContext()),
                     replayParameters(module.getContext())),
        program_(*request.program),
        nest_(*request.nest),
        constants_(request.constants),
        tape_(temporary(out_.getPtrTy())) {
    for (const Argument each : {kDatapath, kTurns})
      function_->getArg(each)->addAttr(llvm::Attribute::NoAlias);
  }

  void emit() {
    for (const isa::PacketIndex index : nest_.members) {
      blocks_[index] = addBlock();
      addLocals(program_[index]);
      written_ |= program_[index].writes;
    }
    out_.SetInsertPoint(never_ = addBlock());
    out_.CreateUnreachable();
    out_.SetInsertPoint(entry_);
    out_.CreateStore(function_->getArg(kTape), tape_);
    loadLocals(RegisterSet().set(), function_->getArg(kRegisters));
    llvm::SwitchInst* const dispatch = out_.CreateSwitch(function_->getArg(kHead), never_);
    for (const isa::PacketIndex index : nest_.members) {
      if (nest_[index].isHead) dispatch->addCase(out_.getInt32(index), blockOf(index));
      out_.SetInsertPoint(blockOf(index));
      if (nest_[index].isHead) emitStop(nest_[index].live);
      emitOperations(index);
      emitBranch(index);
    }
  }

 private:
  enum Argument : unsigned { kTape, kRegisters, kDatapath, kSites, kStop, kTurns, kHead };

  llvm::BasicBlock* blockOf(isa::PacketIndex index) {
    return nest_.contains(index) ? blocks_.at(index) : never_;
  }

  llvm::Value* nextWord() {
    llvm::Value* const position = out_.CreateLoad(out_.getPtrTy(), tape_);
    out_.CreateStore(offset(position, sizeof(uint32_t)), tape_);
    return out_.CreateLoad(out_.getInt32Ty(), position);
  }

  void emitStop(const RegisterSet& live) {
    llvm::BasicBlock *const stops = addBlock(), *const goesOn = addBlock();
    llvm::Value* const hasArrived =
        out_.CreateICmpEQ(out_.CreateLoad(out_.getPtrTy(), tape_), function_->getArg(kStop));
    out_.CreateCondBr(hasArrived, stops, goesOn,
                      llvm::MDBuilder(module_.getContext()).createUnlikelyBranchWeights());
    out_.SetInsertPoint(stops);
    storeLocals(live & written_, function_->getArg(kRegisters));
    out_.CreateRet(out_.getInt8(1));
    out_.SetInsertPoint(goesOn);
  }

  void emitOperations(isa::PacketIndex index) {
    const std::vector<LoweredOperation>& operations = program_[index].operations;
    const std::vector<LoopNest::Part>& parts = nest_[index].parts;
    std::vector<std::vector<llvm::Value*>> copies(operations.size());
    for (size_t i = 0; i < operations.size(); ++i) {
      if (parts[i].isReplayed) copies[i] = copySources(operations[i]);
    }
    for (size_t i = 0; i < operations.size(); ++i) {
      if (parts[i].isReplayed) emitOperation(operations[i], parts[i], std::move(copies[i]));
      for (const int number : parts[i].tapedResults)
        out_.CreateStore(nextWord(), localOf({isa::RegisterFile::Scalar, number}));
    }
  }

  /// Ring::turned, with no division or branch.
  llvm::Value* turned(llvm::Value* address, const isa::Agen& ring, int agen) {
    llvm::Value* const start = out_.getInt32(static_cast<uint32_t>(ring.cb_start));
    llvm::Value* const turn = out_.CreateLoad(
        out_.getInt32Ty(), offset(function_->getArg(kTurns), static_cast<size_t>(agen) * sizeof(uint32_t)));
    llvm::Value* const place = out_.CreateAdd(address, out_.CreateSub(turn, start));
    llvm::Value* const wrapped = out_.CreateSub(place, out_.getInt32(static_cast<uint32_t>(ring.cb_size)));
    return out_.CreateNUWAdd(out_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, place, wrapped), start);
  }

  /// A store under a predicate goes out of line. A jump is then only paid beside the far greater work of
  /// storing.
  llvm::MDNode* weightsOfDropping(const LoweredOperation& store) {
    const bool hasPredicate = std::ranges::any_of(store.operands, [](const LoweredOperand& each) {
      return each.isRegister() && !each.isPayload && each.spec.file() == isa::RegisterFile::Scalar;
    });
    return hasPredicate ? llvm::MDBuilder(module_.getContext()).createBranchWeights(10, 1) : nullptr;
  }

  void emitOperation(const LoweredOperation& operation, const LoopNest::Part& part,
                     std::vector<llvm::Value*> arguments) {
    std::optional<isa::Agen> settings;
    llvm::BasicBlock* afterStore = nullptr;
    if (part.settings) {
      settings = constants_.agens[*part.settings];
      llvm::Value* address = nextWord();
      if (operation.row.memory == isa::MemoryUse::Store) {
        llvm::BasicBlock* const stores = addBlock();
        out_.CreateCondBr(out_.CreateIsNeg(address), afterStore = addBlock(), stores,
                          weightsOfDropping(operation));
        out_.SetInsertPoint(stores);
      }
      if (!operation.isScattered() && settings->cb_size != 0) {
        address = turned(address, *settings, operation.operands[*operation.steppedAgen].value);
        settings->cb_start = settings->cb_size = 0;
      }
      out_.CreateStore(address, arguments[*operation.steppedAgen]);
    }
    arguments.push_back(offset(function_->getArg(kSites), operation.site * sizeof(isa::Site)));
    arguments.push_back(function_->getArg(kDatapath));
    llvm::Function* const piece =
        functionFor(operation, {.isRehearsed = true}, settings ? &*settings : nullptr);
    if (!operation.accessesVmem()) piece->addFnAttr(kArithmeticAttribute);
    if (operation.row.memory == isa::MemoryUse::Load && constants_.loadsAreStable)
      piece->addFnAttr(kStableLoadAttribute);
    out_.CreateCall(piece, arguments);
    copyResults(operation, arguments);
    if (afterStore == nullptr) return;
    out_.CreateBr(afterStore);
    out_.SetInsertPoint(afterStore);
  }

  /// A walk ends at a head, so no branch out of the nest is ever replayed.
  void emitBranch(isa::PacketIndex index) {
    const Branch& branch = program_[index].branch;
    if (nest_[index].tapesBranch) {
      out_.CreateCondBr(out_.CreateIsNotNull(nextWord()), blockOf(branch.target), blockOf(index + 1));
    } else {
      out_.CreateBr(blockOf(branch.condition == Condition::Always ? branch.target : index + 1));
    }
  }

  const LoweredProgram& program_;
  const LoopNest& nest_;
  const ReplayConstants& constants_;
  llvm::Value* tape_;
  llvm::BasicBlock* never_ = nullptr;
  std::map<isa::PacketIndex, llvm::BasicBlock*> blocks_;
  RegisterSet written_;
};

}  // namespace

void emitReplay(llvm::Module& module, const CodeRequest& request) { ReplayEmitter(module, request).emit(); }

}  // namespace vpusim::vpu

// Host code for scalar loops: their operations with every check, on the host's own registers. It knows
// nothing of time, and only notes in a history how each run is left.
#include <ranges>

#include <llvm/IR/MDBuilder.h>

#include "vpu/engine/liveness.hpp"
#include "vpu/engine/untimed/scalar_loops.hpp"
#include "vpu/jit/local_emitter.hpp"

namespace vpusim::vpu {
namespace {

/// The room that a word must have left is kept to this, where the runs allow.
constexpr int kMostBitsBetweenChecks = 20;

std::vector<llvm::Type*> untimedParameters(llvm::LLVMContext& context) {
  std::vector<llvm::Type*> parameters(3, llvm::PointerType::get(context, 0));
  parameters.push_back(llvm::Type::getInt32Ty(context));
  return parameters;
}

class UntimedEmitter : LocalEmitter {
 public:
  UntimedEmitter(llvm::Module& module, const CodeRequest& request)
      : LocalEmitter(module, llvm::Type::getInt8Ty(module.getContext()),
                     untimedParameters(module.getContext())),
        program_(*request.program),
        live_(liveRegisters(program_)),
        word_(temporary(out_.getInt64Ty())),
        passesLeft_(temporary(out_.getInt32Ty())) {
    out_.SetInsertPoint(entry_);
    registers_ = offset(datapath(), offsetof(isa::Datapath, cpu.registers));
    beforeTraps("keep_latest", {history(), word_});
    out_.CreateStore(out_.getInt64(kEmptyHistory), word_);
    loadPassesLeft();
    llvm::BasicBlock* const never = addBlock();
    dispatch_ = out_.CreateSwitch(function_->getArg(kHead), never);
    out_.SetInsertPoint(never);
    out_.CreateUnreachable();
  }

  void emitLoop(const RunStarts& starts) {
    runs_.clear();
    used_ = written_ = {};
    for (const isa::PacketIndex start : starts) {
      runs_[start] = {.block = addBlock(), .checksRoom = program_[start].loopEnd.has_value()};
      for (isa::PacketIndex index = start; index <= program_[start].runEnd; ++index) {
        addLocals(program_[index]);
        used_ |= program_[index].reads | program_[index].writes;
        written_ |= program_[index].writes;
      }
    }
    placeChecks();
    for (const isa::PacketIndex start : starts) {
      if (program_[start].loopEnd) emitEntry(start);
      emitRun(start);
    }
  }

 private:
  enum Argument : unsigned { kHistory, kDatapath, kSites, kHead };
  struct Run {
    llvm::BasicBlock* block = nullptr;
    /// It first makes sure that the word has room for `bits`, which is the most until the next such check.
    bool checksRoom = false;
    int bits = 0;
  };

  [[nodiscard]] llvm::Value* history() const { return function_->getArg(kHistory); }
  [[nodiscard]] llvm::Value* datapath() const { return function_->getArg(kDatapath); }
  llvm::Value* word() { return out_.CreateLoad(out_.getInt64Ty(), word_); }
  llvm::Value* homeOfPassesLeft() {
    return offset(datapath(), offsetof(isa::Datapath, cpu.loops.passesLeft));
  }
  void loadPassesLeft() {
    out_.CreateStore(out_.CreateLoad(out_.getInt32Ty(), homeOfPassesLeft()), passesLeft_);
  }
  void storePassesLeft() {
    out_.CreateStore(out_.CreateLoad(out_.getInt32Ty(), passesLeft_), homeOfPassesLeft());
  }

  /// Goes on in a new block where the condition holds, and returns the block for where it does not.
  llvm::BasicBlock* branchOffIf(llvm::Value* condition) {
    llvm::BasicBlock *const rare = addBlock(), *const usual = addBlock();
    out_.CreateCondBr(condition, rare, usual,
                      llvm::MDBuilder(module_.getContext()).createUnlikelyBranchWeights());
    out_.SetInsertPoint(rare);
    return usual;
  }

  /// Each branch back goes to a run that checks, so one pass from the end finds every run's bits.
  void placeChecks() {
    for (auto& [start, run] : std::views::reverse(runs_)) {
      const isa::PacketIndex last = program_[start].runEnd;
      const int own = run.bits = historyBitsOf(program_[last]);
      for (const isa::PacketIndex next : successorsOf(program_, last)) {
        const auto after = runs_.find(next);
        if (after == runs_.end()) continue;
        after->second.checksRoom |= own + after->second.bits > kMostBitsBetweenChecks;
        if (!after->second.checksRoom) run.bits = std::max(run.bits, own + after->second.bits);
      }
    }
  }

  void emitEntry(isa::PacketIndex head) {
    llvm::BasicBlock* const entry = addBlock();
    dispatch_->addCase(out_.getInt32(head), entry);
    out_.SetInsertPoint(entry);
    loadLocals(used_ & live_[head], registers_);
    out_.CreateBr(runs_.at(head).block);
  }

  void emitReturn(const RegisterSet& live, bool hasRun) {
    storeLocals(written_ & live, registers_);
    storePassesLeft();
    step("keep_latest", {history(), word_});
    out_.CreateRet(out_.getInt8(hasRun ? 1 : 0));
  }

  void emitRoomCheck(isa::PacketIndex start) {
    const auto room = static_cast<uint64_t>(runs_.at(start).bits);
    llvm::BasicBlock* const hasRoom = branchOffIf(out_.CreateIsNotNull(out_.CreateLShr(word(), 64 - room)));
    llvm::Value* const hasMore = step("keep_word", {history(), word()});
    out_.CreateStore(out_.getInt64(kEmptyHistory), word_);
    llvm::BasicBlock* const goesOn = branchOffIf(out_.CreateIsNull(hasMore));
    emitReturn(live_[start], false);
    out_.SetInsertPoint(goesOn);
    out_.CreateBr(hasRoom);
    out_.SetInsertPoint(hasRoom);
  }

  /// Returns the sizes of its dividends.
  llvm::Value* emitPacket(const LoweredPacket& packet) {
    std::vector<std::vector<llvm::Value*>> copies;
    for (const LoweredOperation& operation : packet.operations) copies.push_back(copySources(operation));
    if (packet.startsLoop) storePassesLeft();
    llvm::Value* dividends = out_.getInt64(0);
    for (size_t i = 0; i < packet.operations.size(); ++i) {
      const LoweredOperation& operation = packet.operations[i];
      if (!operation.hasHandler()) continue;
      isa::Circumstances circumstances = operation.circumstances;
      circumstances.isQuiet = true;
      copies[i].push_back(offset(function_->getArg(kSites), operation.site * sizeof(isa::Site)));
      copies[i].push_back(datapath());
      if (operation.divides()) {
        dividends = emitDivide(functionFor(operation, circumstances, nullptr), copies[i], dividends);
      } else {
        out_.CreateCall(functionFor(operation, circumstances, nullptr), copies[i]);
      }
      copyResults(operation, copies[i]);
    }
    if (packet.startsLoop) loadPassesLeft();
    return dividends;
  }

  /// The datapath's dividends are put back as they were, so that the host sees no need to store them at all.
  llvm::Value* emitDivide(llvm::Function* piece, llvm::ArrayRef<llvm::Value*> arguments,
                          llvm::Value* earlier) {
    llvm::Value* const home = offset(datapath(), offsetof(isa::Datapath, dividends));
    llvm::Value* const before = out_.CreateLoad(out_.getInt64Ty(), home);
    out_.CreateCall(piece, arguments);
    llvm::Value* const after = out_.CreateLoad(out_.getInt64Ty(), home);
    out_.CreateStore(before, home);
    llvm::Value* const base = out_.getInt64(isa::kDividendSizes);
    return out_.CreateAdd(out_.CreateMul(earlier, base), out_.CreateSub(after, out_.CreateMul(before, base)));
  }

  llvm::Value* isTaken(Condition condition, llvm::Value* tested) {
    switch (condition) {
      case Condition::IfZero: return out_.CreateIsNull(tested);
      case Condition::IfNonZero: return out_.CreateIsNotNull(tested);
      case Condition::WhilePassesAreLeft:
        return out_.CreateICmpNE(out_.CreateLoad(out_.getInt32Ty(), passesLeft_), out_.getInt32(1));
      default: return out_.getInt1(condition == Condition::Always);
    }
  }

  void emitCountPass(bool taken) {
    if (taken) {
      llvm::Value* const passes = out_.CreateLoad(out_.getInt32Ty(), passesLeft_);
      out_.CreateStore(out_.CreateSub(passes, out_.getInt32(1)), passesLeft_);
      return;
    }
    llvm::BasicBlock* const hasLeft = branchOffIf(out_.CreateIsNull(step("leave_loop", {datapath()})));
    emitReturn({}, true);
    out_.SetInsertPoint(hasLeft);
    loadPassesLeft();
  }

  void emitRun(isa::PacketIndex first) {
    const isa::PacketIndex last = program_[first].runEnd;
    const Branch& branch = program_[last].branch;
    out_.SetInsertPoint(runs_.at(first).block);
    if (runs_.at(first).checksRoom) emitRoomCheck(first);
    for (isa::PacketIndex index = first; index < last; ++index) emitPacket(program_[index]);
    llvm::Value* tested = out_.getInt32(static_cast<uint32_t>(branch.tested.value));
    if (branch.tested.isRegister())
      tested = out_.CreateLoad(out_.getInt32Ty(), localOf(branch.tested.name()));
    llvm::Value* const dividends = emitPacket(program_[last]);
    llvm::Value* const usual =
        out_.CreateAdd(out_.CreateShl(word(), static_cast<uint64_t>(historyBitsOf(program_[last]))),
                       out_.CreateShl(dividends, 1));

    const std::array ways{addBlock(), addBlock()};
    out_.CreateCondBr(isTaken(branch.condition, tested), ways[1], ways[0]);
    for (const bool taken : {false, true}) {
      const isa::PacketIndex next = taken ? branch.target : last + 1;
      out_.SetInsertPoint(ways.at(taken ? 1 : 0));
      if (branch.condition == (taken ? Condition::Never : Condition::Always)) {
        out_.CreateUnreachable();
        continue;
      }
      if (branch.condition == Condition::WhilePassesAreLeft) emitCountPass(taken);
      out_.CreateStore(
          out_.CreateAdd(usual, out_.getInt64(taken == isUsuallyTaken(program_[last].branch) ? 0 : 1)),
          word_);
      if (runs_.contains(next)) {
        out_.CreateBr(runs_.at(next).block);
      } else {
        emitReturn(live_[next], false);
      }
    }
  }

  const LoweredProgram& program_;
  std::vector<RegisterSet> live_;
  llvm::AllocaInst *word_, *passesLeft_;
  llvm::Value* registers_ = nullptr;
  llvm::SwitchInst* dispatch_ = nullptr;
  /// Of the loop that is being emitted.
  std::map<isa::PacketIndex, Run> runs_;
  RegisterSet used_, written_;
};

}  // namespace

void emitUntimed(llvm::Module& module, const CodeRequest& request) {
  UntimedEmitter emitter(module, request);
  for (const RunStarts& loop : splitIntoLoops(*request.program, request.starts)) emitter.emitLoop(loop);
}

}  // namespace vpusim::vpu

// Host code for runs of packets: their operations with every check, and the timing graph's edges between
// them.
#include "vpu/jit/emitter.hpp"

namespace vpusim::vpu {
namespace {

class RunEmitter : Emitter {
 public:
  RunEmitter(llvm::Module& module, const CodeRequest& request)
      : Emitter(module, llvm::Type::getInt8Ty(module.getContext()),
                std::vector<llvm::Type*>(6, llvm::PointerType::get(module.getContext(), 0))),
        program_(*request.program),
        logs_(request.form == CodeForm::LoggingRuns),
        progress_(temporary(sizeof(Cursor))) {
    for (llvm::Argument& argument : function_->args()) argument.addAttr(llvm::Attribute::NoAlias);
    for (const bool hasRun : {false, true}) {
      out_.SetInsertPoint(returns_.emplace_back(addBlock()));
      step("end", {progress_, cursor()});
      out_.CreateRet(out_.getInt8(hasRun ? 1 : 0));
    }
  }

  void emit(std::span<const isa::PacketIndex> starts) {
    out_.SetInsertPoint(entry_);
    beforeTraps("end", {progress_, cursor()});
    llvm::SwitchInst* const dispatch = out_.CreateSwitch(step("start", {progress_, cursor()}), returns_[0]);
    for (const isa::PacketIndex start : starts)
      dispatch->addCase(out_.getInt32(start), blocks_[start] = addBlock());
    for (const isa::PacketIndex start : starts) emitRun(start);
  }

 private:
  [[nodiscard]] llvm::Value* cursor() const { return function_->getArg(0); }
  [[nodiscard]] llvm::Value* datapath() const { return function_->getArg(4); }
  llvm::Value* flag(bool value) { return out_.getInt32(value ? 1 : 0); }

  llvm::Value* homeOf(RegisterName name) {
    return offset(function_->getArg(1 + static_cast<unsigned>(name.file)),
                  static_cast<size_t>(name.number) * isa::Registers::bytesOfOne(name.file));
  }

  llvm::Value* scalarValue(const LoweredOperand& operand) {
    if (!operand.isRegister()) return out_.getInt32(static_cast<uint32_t>(operand.value));
    return out_.CreateLoad(out_.getInt32Ty(), homeOf(operand.name()));
  }

  /// Before any operation of the packet has run.
  llvm::Value* bind(const LoweredOperand& operand) {
    const isa::RegisterFile file = operand.spec.file();
    if (operand.kind == LoweredOperand::Kind::Register &&
        (operand.spec.writes() || file != isa::RegisterFile::Scalar))
      return homeOf(operand.name());
    const size_t bytes = isa::Registers::bytesOfOne(file);
    llvm::Value* const copy = temporary(bytes);
    if (file == isa::RegisterFile::Scalar) {
      out_.CreateStore(scalarValue(operand), copy);
    } else {
      out_.CreateMemCpy(copy, llvm::Align(4), homeOf(operand.name()), llvm::Align(4), bytes);
    }
    return copy;
  }

  void emitPacket(const LoweredPacket& packet) {
    std::vector<std::pair<llvm::Function*, std::vector<llvm::Value*>>> calls;
    for (const LoweredOperation& operation : packet.operations) {
      if (!operation.hasHandler()) continue;
      isa::Circumstances circumstances = operation.circumstances;
      circumstances.isQuiet = !logs_;
      auto& arguments = calls.emplace_back(functionFor(operation, circumstances, nullptr), 0).second;
      for (const LoweredOperand& operand : operation.operands) arguments.push_back(bind(operand));
      arguments.push_back(offset(function_->getArg(5), operation.site * sizeof(isa::Site)));
      arguments.push_back(datapath());
    }
    for (const auto& [callee, arguments] : calls) out_.CreateCall(callee, arguments);
  }

  void emitRun(isa::PacketIndex first) {
    const isa::PacketIndex last = program_[first].runEnd;
    const Branch& branch = program_[last].branch;
    bool mayFreeze = false, accesses = false;
    for (isa::PacketIndex index = first; index <= last; ++index) {
      mayFreeze |= program_[index].mostFrozen > 0;
      accesses |= program_[index].accessesVmem;
    }
    llvm::Value* const divides = flag(program_[last].divides);
    out_.SetInsertPoint(blocks_[first]);
    step("enter", {progress_, datapath(), divides, flag(accesses && logs_)});
    for (isa::PacketIndex index = first; index < last; ++index) emitPacket(program_[index]);
    llvm::Value* const tested = scalarValue(branch.tested);
    emitPacket(program_[last]);

    llvm::Value* const condition = out_.getInt32(static_cast<uint32_t>(branch.condition));
    const std::array ways{addBlock(), addBlock()};
    out_.CreateCondBr(out_.CreateIsNotNull(step("is_taken", {datapath(), condition, tested})), ways[1],
                      ways[0]);
    for (const bool isTaken : {false, true}) {
      const isa::PacketIndex next = isTaken ? branch.target : last + 1;
      out_.SetInsertPoint(ways.at(isTaken ? 1 : 0));
      llvm::Value* const followed = step("follow", {progress_, datapath(), out_.getInt32(next), flag(isTaken),
                                                    condition, flag(mayFreeze), divides});
      out_.CreateCondBr(out_.CreateIsNotNull(followed), blocks_.contains(next) ? blocks_[next] : returns_[0],
                        returns_[1]);
    }
  }

  const LoweredProgram& program_;
  bool logs_;
  llvm::Value* progress_;
  /// Back to the core: before a run's operations, and after them.
  std::vector<llvm::BasicBlock*> returns_;
  std::map<isa::PacketIndex, llvm::BasicBlock*> blocks_;
};

}  // namespace

void emitRuns(llvm::Module& module, const CodeRequest& request) {
  RunEmitter(module, request).emit(request.starts);
}

}  // namespace vpusim::vpu

#include "vpu/jit/emitter.hpp"

#include <llvm/IR/InstIterator.h>

namespace vpusim::vpu {
namespace {

constexpr const char* kBeforeTrapsAttribute = "vpusim-before-traps";

template <class T>
llvm::StringRef bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Word by word, so that each field stays a constant of its own.
llvm::Value* agenFromTape(llvm::IRBuilder<>& out, const isa::Agen& settings, llvm::Value* word) {
  const auto words = std::bit_cast<std::array<uint32_t, sizeof settings / sizeof(uint32_t)>>(settings);
  llvm::Value* const agen = out.CreateAlloca(llvm::ArrayType::get(out.getInt32Ty(), words.size()));
  const auto set = [&](size_t byte, llvm::Value* value) {
    out.CreateStore(value, out.CreateConstInBoundsGEP1_64(out.getInt8Ty(), agen, byte));
  };
  for (size_t i = 0; i < words.size(); ++i) set(i * sizeof(uint32_t), out.getInt32(words[i]));
  set(offsetof(isa::Agen, a), out.CreateLoad(out.getInt32Ty(), word));
  return agen;
}

}  // namespace

void prepareForTraps(llvm::Function& entry) {
  llvm::CallBase* model = nullptr;
  std::vector<llvm::Instruction*> throwing;
  for (llvm::Instruction& each : llvm::instructions(entry)) {
    auto* const call = llvm::dyn_cast<llvm::CallBase>(&each);
    if (call != nullptr && call->hasFnAttr(kBeforeTrapsAttribute)) {
      model = call;
    } else if (each.mayThrow()) {
      throwing.push_back(&each);
    }
  }
  if (model == nullptr) return;
  model->removeFnAttr(llvm::Attribute::NoInline);
  for (llvm::Instruction* const each : throwing) model->clone()->insertBefore(each);
  model->eraseFromParent();
}

Emitter::Emitter(llvm::Module& module, llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters)
    : module_(module),
      out_(module.getContext()),
      function_(llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                       llvm::Function::ExternalLinkage, kNativeEntry, module)),
      entry_(addBlock()) {
  function_->setUWTableKind(llvm::UWTableKind::Default);
}

llvm::AllocaInst* Emitter::temporary(llvm::Type* type) {
  llvm::AllocaInst* const place = llvm::IRBuilder<>(entry_, entry_->begin()).CreateAlloca(type);
  const bool isWide = module_.getDataLayout().getTypeAllocSize(type) >= isa::kHostVectorBytes;
  place->setAlignment(llvm::Align(isWide ? isa::kHostVectorBytes : 8));
  return place;
}

llvm::FunctionCallee Emitter::declare(const std::string& name, llvm::Type* result,
                                      llvm::ArrayRef<llvm::Value*> arguments) {
  std::vector<llvm::Type*> types;
  for (const llvm::Value* each : arguments) types.push_back(each->getType());
  return module_.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false));
}

void Emitter::beforeTraps(const char* name, llvm::ArrayRef<llvm::Value*> arguments) {
  auto* const call = llvm::cast<llvm::CallBase>(step(name, arguments));
  call->addFnAttr(llvm::Attribute::get(module_.getContext(), kBeforeTrapsAttribute));
  call->setIsNoInline();
}

llvm::Function* Emitter::functionFor(const LoweredOperation& operation, isa::Circumstances circumstances,
                                     const isa::Agen* settings) {
  const size_t count = operation.operands.size();
  const bool hasLanes = std::ranges::any_of(operation.operands, [](const LoweredOperand& each) {
    return each.spec.file() == isa::RegisterFile::Vector;
  });
  const auto isBuiltIn = [&](const LoweredOperand& each) {
    return hasLanes && each.kind == LoweredOperand::Kind::Constant;
  };
  std::string key = operation.row.name + ' ' + bytesOf(circumstances).str();
  for (const LoweredOperand& each : operation.operands)
    key += (isBuiltIn(each) ? std::to_string(each.value) : "") + ',';
  if (settings != nullptr) key += bytesOf(*settings);
  llvm::Function*& function = functions_[key];
  if (function != nullptr) return function;

  const std::vector<llvm::Type*> pointers(count + 2, out_.getPtrTy());
  function = llvm::Function::Create(llvm::FunctionType::get(out_.getVoidTy(), pointers, false),
                                    llvm::Function::ExternalLinkage, "piece", module_);
  llvm::IRBuilder<> out(llvm::BasicBlock::Create(module_.getContext(), "", function));
  // As in a stream of handlers, with the circumstances after the site.
  llvm::Value* const cells = out.CreateAlloca(llvm::ArrayType::get(out.getPtrTy(), count + 3));
  const auto set = [&](size_t cell, llvm::Value* value) {
    out.CreateStore(value, out.CreateConstInBoundsGEP1_64(out.getPtrTy(), cells, cell));
  };
  const auto constant = [&](llvm::Constant* value) {
    llvm::Value* const place = out.CreateAlloca(value->getType());
    out.CreateStore(value, place);
    return place;
  };
  for (unsigned i = 0; i < count; ++i) {
    const LoweredOperand& operand = operation.operands[i];
    llvm::Value* place = function->getArg(i);
    if (isBuiltIn(operand)) place = constant(out.getInt32(static_cast<uint32_t>(operand.value)));
    if (settings != nullptr && i == operation.steppedAgen) place = agenFromTape(out, *settings, place);
    set(1 + i, place);
  }
  uint64_t packed = 0;
  static_assert(sizeof circumstances <= sizeof packed);
  std::memcpy(&packed, &circumstances, sizeof circumstances);
  set(1 + count, function->getArg(static_cast<unsigned>(count)));
  set(2 + count, constant(out.getInt64(packed)));
  const std::array<llvm::Value*, 2> arguments{cells, function->getArg(static_cast<unsigned>(count + 1))};
  out.CreateCall(declare("vpusim." + operation.row.name, out.getVoidTy(), arguments), arguments);
  out.CreateRetVoid();
  return function;
}

}  // namespace vpusim::vpu

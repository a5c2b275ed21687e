#include "compiler/frontend/check_hooks.hpp"

#include <set>

#include <llvm/Analysis/StackLifetime.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/frontend/annotations.hpp"
#include "compiler/frontend/operation_calls.hpp"
#include "compiler/frontend/passes.hpp"
#include "sim/abi/agen_layout.h"

namespace vpusim::compiler {
namespace {

/// On a global that stands for an undefined value: the location of the variable.
constexpr llvm::StringLiteral kUndefinedOrigin = "vpu.undefined";

/// The size of a saved AGEN is our guess, and one of NVIDIA's operators shows that the chip's is smaller.
constexpr uint64_t kLeastAgenBytes = 64;

/// What the type takes at least, whatever the chip's layout of an AGEN is.
uint64_t leastBytes(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isArrayTy()) return type->getArrayNumElements() * leastBytes(type->getArrayElementType(), layout);
  uint64_t bytes = layout.getTypeAllocSize(type);
  if (!type->isStructTy()) return bytes;
  // The linker merges types of one shape, so only the shape tells an AGEN.
  if (type->getStructNumElements() == abi::kAgenWords && bytes == sizeof(abi::AgenLayout<uint32_t>) &&
      type->getStructElementType(0)->isStructTy())
    return kLeastAgenBytes;
  for (llvm::Type* member : type->subtypes())
    bytes -= layout.getTypeAllocSize(member) - leastBytes(member, layout);
  return bytes;
}

/// Null unless the pointer is into such a global.
llvm::Constant* undefinedOriginOf(const llvm::Value* pointer) {
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer));
  const llvm::MDNode* const origin = global != nullptr ? global->getMetadata(kUndefinedOrigin) : nullptr;
  return origin != nullptr ? llvm::mdconst::extract<llvm::Constant>(origin->getOperand(0)) : nullptr;
}

/// Whether the first use of the variable, from `start` on in that block, sets all of it.
bool isSetAtOnce(const llvm::AllocaInst& variable, uint64_t bytes, const llvm::Instruction* start) {
  while (start != nullptr && !llvm::is_contained(start->operands(), &variable)) start = start->getNextNode();
  if (const auto* store = llvm::dyn_cast_or_null<llvm::StoreInst>(start)) {
    return store->getPointerOperand() == &variable &&
           variable.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) == bytes;
  }
  const auto* fill = llvm::dyn_cast_or_null<llvm::MemIntrinsic>(start);
  const auto* length = fill != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(fill->getLength()) : nullptr;
  return length != nullptr && fill->getRawDest() == &variable && length->getZExtValue() == bytes;
}

/// An AGEN, or a type that the VPU has no register for, is not followed.
llvm::Value* undefinedValue(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Constant* origin) {
  const auto kind = registerTypeOf(type);
  if (kind == isa::OperandType::ByteVector) return callOperation(builder, Opcode::UndefB, {origin});
  if (kind == isa::OperandType::HalfVector) return callOperation(builder, Opcode::UndefH, {origin});
  if (kind == isa::OperandType::WordVector) return callOperation(builder, Opcode::UndefW, {origin});
  const auto bits = static_cast<unsigned>(builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type));
  if (!(type->isIntOrPtrTy() || type->isFloatingPointTy()) || bits > 64) return llvm::UndefValue::get(type);
  llvm::Value* value =
      builder.CreateZExtOrTrunc(callOperation(builder, Opcode::Undef, {origin}), builder.getIntNTy(bits));
  if (bits > 32) value = builder.CreateOr(value, builder.CreateShl(value, 32));
  return builder.CreateBitOrPointerCast(value, type);
}

/// Replaces what a loop has counted by a formula, which leaves the counter dead.
class CountRewriter {
 public:
  explicit CountRewriter(LoopAnalyses& analyses, const llvm::DataLayout& layout)
      : analyses_(analyses), expander_(analyses.evolution, layout, "passes", false) {}

  void rewrite(llvm::Use& use) {
    auto* const count = llvm::dyn_cast<llvm::Instruction>(use.get());
    if (count == nullptr) return;
    const llvm::Loop* const loop = analyses_.loops.getLoopFor(count->getParent());
    if (loop == nullptr || loop->contains(llvm::cast<llvm::Instruction>(use.getUser()))) {
      // The paths that join after the loop: out of it, and around it.
      if (!llvm::isa<llvm::PHINode>(count) || analyses_.loops.isLoopHeader(count->getParent()) ||
          !seen_.insert(count).second)
        return;
      for (llvm::Use& each : count->operands()) rewrite(each);
      return;
    }
    const llvm::SCEV* const total = analyses_.evolution.getSCEVAtScope(count, loop->getParentLoop());
    if (loop->getLoopPreheader() == nullptr || !analyses_.evolution.isLoopInvariant(total, loop)) return;
    llvm::Instruction* const before = loop->getLoopPreheader()->getTerminator();
    if (expander_.isSafeToExpandAt(total, before))
      use.set(expander_.expandCodeFor(total, count->getType(), before));
  }

 private:
  LoopAnalyses& analyses_;
  llvm::SCEVExpander expander_;
  std::set<const llvm::Instruction*> seen_;
};

bool keepsItsPromise(const llvm::CallInst& note) {
  const auto constant = [&](unsigned index) {
    return llvm::dyn_cast<llvm::ConstantInt>(note.getArgOperand(index));
  };
  return constant(0) != nullptr && constant(1) != nullptr && constant(2) != nullptr &&
         constant(0)->getValue().uge(constant(1)->getValue()) &&
         constant(0)->getValue().ule(constant(2)->getValue());
}

}  // namespace

RangeCheck::RangeCheck(llvm::Loop& loop, llvm::CallInst& marker, int least, int most)
    : location_(marker.getDebugLoc()), least_(std::max(least, 0)), most_(std::max(most, -1)) {
  llvm::IRBuilder<> builder(&marker.getFunction()->getEntryBlock().front());
  passes_ = builder.CreateAlloca(builder.getInt32Ty());
  for (llvm::BasicBlock* from : llvm::predecessors(loop.getHeader())) {
    if (!loop.contains(from))
      llvm::IRBuilder<>(from->getTerminator()).CreateStore(builder.getInt32(0), passes_);
  }
  builder.SetInsertPoint(&marker);
  builder.CreateStore(
      builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), passes_), builder.getInt32(1)), passes_);

  // The test of a `for` or `while` leads to the marker, and that of a `do` back to the header.
  test_ = marker.getParent();
  while (test_ != nullptr && !loop.isLoopExiting(test_)) test_ = test_->getSinglePredecessor();
  if (test_ == nullptr) test_ = loop.getLoopLatch();
  if (test_ == nullptr) return;
  for (llvm::BasicBlock* next : llvm::successors(test_)) {
    if (!loop.contains(next)) exit_ = next;
  }
}

void RangeCheck::insert() const {
  // A second annotation of the same loop finds the edge split already.
  if (exit_ == nullptr || !llvm::is_contained(llvm::successors(test_), exit_)) return;
  llvm::BasicBlock* const after =
      exit_->getSinglePredecessor() != nullptr ? exit_ : llvm::SplitEdge(test_, exit_);
  llvm::IRBuilder<> builder(after, after->getFirstInsertionPt());
  builder.SetCurrentDebugLocation(location_);
  llvm::CallInst* const note = callOperation(
      builder, Opcode::NoteTrips,
      {builder.CreateLoad(builder.getInt32Ty(), passes_), builder.getInt32(static_cast<uint32_t>(least_)),
       builder.getInt32(static_cast<uint32_t>(most_))});
  note->setOnlyAccessesInaccessibleMemory();
}

void markUnsetVariables(llvm::Function& function, Locator& locator) {
  for (llvm::AllocaInst* variable : instructionsOf<llvm::AllocaInst>(function)) {
    const auto size = variable->getAllocationSize(function.getDataLayout());
    const auto declarations = llvm::findDVRDeclares(variable);
    if (!size || size->isZero() || declarations.empty() || declarations.front()->getVariable()->isParameter())
      continue;
    const llvm::DebugLoc where = declarations.front()->getDebugLoc();
    const isa::LocationId origin = locator.of(where.get());
    llvm::Instruction* const start = declarations.front()->getMarker()->MarkedInstr;
    if (start == nullptr || locator.diagnostics.locations().at(origin).inRuntime ||
        isSetAtOnce(*variable, *size, start))
      continue;

    llvm::IRBuilder<> builder(start);
    builder.SetCurrentDebugLocation(where);
    auto* const unset =
        new llvm::GlobalVariable(*function.getParent(), llvm::ArrayType::get(builder.getInt8Ty(), *size),
                                 false, llvm::GlobalValue::ExternalLinkage, nullptr, "__vpu_unset");
    unset->setMetadata(
        kUndefinedOrigin,
        llvm::MDNode::get(function.getContext(), llvm::ConstantAsMetadata::get(builder.getInt32(origin))));
    builder.CreateMemCpy(variable, variable->getAlign(), unset, variable->getAlign(), *size);
  }
}

void settleUndefinedLoads(llvm::Function& function) {
  for (llvm::LoadInst* load : instructionsOf<llvm::LoadInst>(function)) {
    llvm::Constant* const origin = undefinedOriginOf(load->getPointerOperand());
    if (origin == nullptr) continue;
    llvm::IRBuilder<> builder(load);
    if (!load->use_empty()) load->replaceAllUsesWith(undefinedValue(builder, load->getType(), origin));
    load->eraseFromParent();
  }
}

bool clearLoopsOfHooks(llvm::Function& function) {
  LoopAnalyses analyses(function);
  CountRewriter rewriter(analyses, function.getDataLayout());
  bool changed = false;
  for (llvm::CallInst* call : instructionsOf<llvm::CallInst>(function)) {
    const isa::Operation* const operation = operationOf(call);
    const auto* const copy = llvm::dyn_cast<llvm::MemCpyInst>(call);
    const llvm::Loop* const loop = analyses.loops.getLoopFor(call->getParent());
    if (operation != nullptr && operation->role == isa::Role::TripCount) {
      rewriter.rewrite(call->getArgOperandUse(0));
      if (keepsItsPromise(*call)) call->eraseFromParent();
      changed = true;
    } else if (copy != nullptr && undefinedOriginOf(copy->getRawSource()) != nullptr && loop != nullptr &&
               loop->isInnermost() && factOf(*loop, LoopFact::Pipeline) != 0) {
      // The variable is then undefined only until some iteration has set it.
      call->eraseFromParent();
      changed = true;
    }
  }
  return changed;
}

void finishHooks(llvm::Module& module) {
  for (llvm::Function& function : module) {
    settleUndefinedLoads(function);
    for (llvm::MemCpyInst* copy : instructionsOf<llvm::MemCpyInst>(function)) {
      llvm::Constant* const origin = undefinedOriginOf(copy->getRawSource());
      if (origin == nullptr) continue;
      llvm::IRBuilder<> builder(copy);
      callOperation(builder, Opcode::NoteUndef,
                    {builder.CreatePtrToInt(copy->getRawDest(), builder.getInt32Ty()),
                     builder.CreateZExtOrTrunc(copy->getLength(), builder.getInt32Ty()), origin});
      copy->eraseFromParent();
    }
  }
  // One that LLVM has merged with another pointer holds zeros. The others are dropped as unused.
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.hasMetadata(kUndefinedOrigin)) continue;
    global.setInitializer(llvm::Constant::getNullValue(global.getValueType()));
    global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

uint32_t peakVariableBytes(const llvm::Function& function) {
  std::vector<const llvm::AllocaInst*> variables;
  std::vector<const llvm::Instruction*> moments{function.getEntryBlock().getTerminator()};
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_start) moments.push_back(call);
  }
  if (variables.empty()) return 0;
  llvm::StackLifetime lifetimes(function, variables, llvm::StackLifetime::LivenessType::May);
  lifetimes.run();
  uint64_t peak = 0;
  for (const llvm::Instruction* moment : moments) {
    if (!lifetimes.isReachable(moment)) continue;
    uint64_t bytes = 0;
    for (const llvm::AllocaInst* variable : variables) {
      const auto* const count = llvm::dyn_cast<llvm::ConstantInt>(variable->getArraySize());
      if (count != nullptr && lifetimes.isAliveAfter(variable, moment))
        bytes += count->getZExtValue() * leastBytes(variable->getAllocatedType(), function.getDataLayout());
    }
    peak = std::max(peak, bytes);
  }
  return static_cast<uint32_t>(std::min<uint64_t>(peak, UINT32_MAX));
}

}  // namespace vpusim::compiler

#include "vpu/jit/late_extensions.hpp"

#include <functional>
#include <optional>
#include <vector>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "vpu/jit/hidden_wraps.hpp"

namespace vpusim::vpu {
namespace {

constexpr const char* kStableMetadata = "vpusim.stable";

llvm::Value* slotFor(llvm::IRBuilder<>& out, llvm::Type* type) {
  llvm::BasicBlock& entry = out.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

/// A cast from `narrow` to `wide`, or, if they are the same, a wrap of each lane that leaves `spareBits`.
struct Extension {
  llvm::Type *narrow = nullptr, *wide = nullptr;
  bool isSigned = false;
  uint64_t spareBits = 0;
  /// Its source is not the narrow value, but a stable address of that.
  bool loads = false;

  bool operator==(const Extension&) const = default;

  llvm::Value* apply(llvm::IRBuilder<>& out, llvm::Value* source, llvm::Type* result) const {
    if (loads)
      markStable(*llvm::cast<llvm::LoadInst>(source = out.CreateAlignedLoad(narrow, source, llvm::Align(1))));
    return out.CreateBitCast(narrow == wide ? out.CreateAShr(out.CreateShl(source, spareBits), spareBits)
                                            : out.CreateIntCast(source, wide, isSigned),
                             result);
  }

  /// The source that gives this value, if any does.
  llvm::Value* undo(llvm::IRBuilder<>& out, llvm::Value* value) const {
    value = out.CreateTrunc(out.CreateBitCast(value, wide), narrow);
    return loads ? out.CreateStore(value, slotFor(out, narrow))->getPointerOperand() : value;
  }
};

struct Extended {
  Extension how;
  llvm::Value* source;
};

std::optional<Extended> asExtended(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  llvm::Value* source = nullptr;
  while (match(value, m_BitCast(m_Value(source)))) value = source;
  if (const std::optional<Wrap> wrap = asWrap(value))
    return Extended{{value->getType(), value->getType(), true, wrap->spareBits}, wrap->source};
  if (!match(value, m_ZExtOrSExt(m_Value(source))) || source->getType()->getScalarSizeInBits() % 8 != 0)
    return std::nullopt;
  Extension how{source->getType(), value->getType(), llvm::isa<llvm::SExtInst>(value)};
  auto* const load = llvm::dyn_cast<llvm::LoadInst>(source);
  // A scalar takes no more room than its address.
  how.loads = load != nullptr && load->getType()->isVectorTy() && load->hasMetadata(kStableMetadata);
  return Extended{how, how.loads ? load->getPointerOperand() : source};
}

/// Outside its loops, a replay only fetches and saves the registers.
bool saves(const llvm::Instruction& user, const llvm::LoopInfo& loops) {
  return llvm::isa<llvm::StoreInst>(user) && loops.getLoopFor(user.getParent()) == nullptr;
}

class Narrowing {
 public:
  explicit Narrowing(llvm::Function& replay)
      : replay_(replay), entry_(replay.getEntryBlock()), loops_(llvm::DominatorTree(replay)) {}

  void run() {
    // A replay that declines must have done nothing.
    if (llvm::any_of(entry_, std::mem_fn(&llvm::Instruction::mayWriteToMemory))) return;
    findCarries();
    while (dropMixedCarries()) continue;
    for (auto& [phi, carry] : carries_) {
      llvm::Type* const type =
          carry.how.loads ? llvm::PointerType::get(phi->getContext(), 0) : carry.how.narrow;
      carry.source = llvm::PHINode::Create(type, 0, "", phi->getIterator());
    }
    for (const auto& [phi, carry] : carries_) {
      for (const llvm::Use& input : phi->incoming_values())
        carry.source->addIncoming(sourceOf(*phi, carry.how, input), phi->getIncomingBlock(input));
    }
    for (const auto& [phi, carry] : carries_) {
      llvm::IRBuilder<> out(phi->getParent(), phi->getParent()->getFirstInsertionPt());
      phi->replaceAllUsesWith(carry.how.apply(out, carry.source, phi->getType()));
      phi->eraseFromParent();
    }
    for (const auto& [head, fits] : guards_) guard(*head, fits);
  }

 private:
  struct Carry {
    Extension how;
    llvm::PHINode* source = nullptr;
  };

  /// A register that is only saved when the replay stops may hold anything on entry, and would fail its
  /// guard.
  [[nodiscard]] bool isRead(llvm::PHINode& phi) const {
    llvm::SetVector<llvm::Instruction*> copies;
    copies.insert(&phi);
    for (size_t i = 0; i < copies.size(); ++i) {
      for (llvm::User* const user : copies[i]->users()) {
        auto* const reader = llvm::cast<llvm::Instruction>(user);
        if (llvm::isa<llvm::PHINode>(reader)) {
          copies.insert(reader);
        } else if (!saves(*reader, loops_)) {
          return true;
        }
      }
    }
    return false;
  }

  /// Each takes the first extension that reaches it.
  void findCarries() {
    for (llvm::BasicBlock& block : replay_) {
      for (llvm::PHINode& phi : block.phis()) {
        for (llvm::Value* const input : phi.incoming_values()) {
          if (const auto extended = asExtended(input); extended && isRead(phi))
            carries_.insert({&phi, {extended->how}});
        }
      }
    }
    for (size_t i = 0; i < carries_.size(); ++i) {
      const auto [earlier, carry] = *std::next(carries_.begin(), static_cast<ptrdiff_t>(i));
      for (llvm::User* const user : earlier->users()) {
        if (auto* const phi = llvm::dyn_cast<llvm::PHINode>(user); phi != nullptr && isRead(*phi))
          carries_.insert({phi, carry});
      }
    }
  }

  bool dropMixedCarries() {
    llvm::SmallPtrSet<llvm::PHINode*, 8> mixed;
    for (const auto& [phi, carry] : carries_) {
      for (const llvm::Use& input : phi->incoming_values()) {
        if (phi->getIncomingBlock(input) != &entry_ && extensionOf(input) != carry.how) mixed.insert(phi);
      }
    }
    carries_.remove_if([&](const auto& each) { return mixed.contains(each.first); });
    return !mixed.empty();
  }

  [[nodiscard]] const Carry* carryOf(llvm::Value* value) const {
    const auto* const found = carries_.find(llvm::dyn_cast<llvm::PHINode>(value));
    return found != carries_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] std::optional<Extension> extensionOf(llvm::Value* value) const {
    if (const Carry* const carry = carryOf(value)) return carry->how;
    const std::optional<Extended> extended = asExtended(value);
    return extended ? std::optional(extended->how) : std::nullopt;
  }

  llvm::Value* sourceOf(llvm::PHINode& phi, const Extension& how, const llvm::Use& input) {
    if (phi.getIncomingBlock(input) != &entry_) {
      const Carry* const carry = carryOf(input);
      return carry != nullptr ? carry->source : asExtended(input).value().source;
    }
    llvm::IRBuilder<> out(entry_.getTerminator());
    llvm::Value* const source = how.undo(out, input);
    llvm::Value* fits = out.CreateICmpEQ(how.apply(out, source, phi.getType()), input);
    if (fits->getType()->isVectorTy()) fits = out.CreateAndReduce(fits);
    llvm::Value*& all = guards_[phi.getParent()];
    all = all != nullptr ? out.CreateAnd(all, fits) : fits;
    return source;
  }

  void guard(llvm::BasicBlock& head, llvm::Value* fits) {
    auto* const declines = llvm::BasicBlock::Create(replay_.getContext(), "", &replay_);
    llvm::IRBuilder<>(declines).CreateRet(llvm::Constant::getNullValue(replay_.getReturnType()));
    llvm::ReplaceInstWithInst(llvm::SplitBlockPredecessors(&head, {&entry_}, "")->getTerminator(),
                              llvm::BranchInst::Create(&head, declines, fits));
  }

  llvm::Function& replay_;
  llvm::BasicBlock& entry_;
  llvm::LoopInfo loops_;
  llvm::MapVector<llvm::PHINode*, Carry> carries_;
  /// By the head that is entered: whether all its registers fit.
  llvm::MapVector<llvm::BasicBlock*, llvm::Value*> guards_;
};

/// Through memory, or the back end would merge it with the loop's own extension, and hoist that again.
void extendForSaving(llvm::Use& use, const Extended& extended) {
  llvm::IRBuilder<> out(llvm::cast<llvm::Instruction>(use.getUser()));
  llvm::Type* const type = extended.source->getType();
  llvm::Value* const slot = out.CreateStore(extended.source, slotFor(out, type), true)->getPointerOperand();
  use.set(extended.how.apply(out, out.CreateLoad(type, slot, true), use->getType()));
}

}  // namespace

void markStable(llvm::LoadInst& load) {
  load.setMetadata(kStableMetadata, llvm::MDNode::get(load.getContext(), {}));
}

void narrowCarries(llvm::Function& replay) { Narrowing(replay).run(); }

void extendLate(llvm::Function& replay) {
  const llvm::DominatorTree dominators(replay);
  const llvm::LoopInfo loops(dominators);
  std::vector<std::pair<llvm::Instruction*, Extended>> extensions;
  for (llvm::Instruction& each : llvm::instructions(replay)) {
    if (const auto extended = asExtended(&each); extended && each.getType()->isVectorTy())
      extensions.emplace_back(&each, *extended);
  }
  for (const auto& [extension, extended] : llvm::reverse(extensions)) {
    llvm::Instruction* place = nullptr;
    for (llvm::Use& use : llvm::make_early_inc_range(extension->uses())) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (saves(*user, loops)) {
        extendForSaving(use, extended);
        continue;
      }
      if (auto* const phi = llvm::dyn_cast<llvm::PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      place = place != nullptr ? dominators.findNearestCommonDominator(place, user) : user;
    }
    if (place == nullptr) continue;
    if (const llvm::Loop* const loop = loops.getLoopFor(place->getParent());
        loop != nullptr && !loop->contains(extension))
      continue;
    llvm::IRBuilder<> out(place);
    extension->replaceAllUsesWith(extended.how.apply(out, extended.source, extension->getType()));
  }
}

}  // namespace vpusim::vpu

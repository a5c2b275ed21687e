#include "vpu/jit/hidden_wraps.hpp"

#include <vector>

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace vpusim::vpu {

std::optional<Wrap> asWrap(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  llvm::Value* source = nullptr;
  const llvm::APInt *up = nullptr, *down = nullptr;
  if (!match(value, m_AShr(m_Shl(m_Value(source), m_APInt(up)), m_APInt(down))) || *up != *down)
    return std::nullopt;
  return Wrap{source, up->getZExtValue()};
}

void bypassHiddenWraps(llvm::Function& function) {
  llvm::AssumptionCache assumptions(function);
  llvm::DominatorTree dominators(function);
  llvm::DemandedBits demanded(function, assumptions, dominators);
  std::vector<std::pair<llvm::Use*, llvm::Value*>> bypasses;
  for (llvm::Instruction& each : llvm::instructions(function)) {
    const std::optional<Wrap> wrap = asWrap(&each);
    if (!wrap) continue;
    for (llvm::Use& use : each.uses()) {
      // A user whose own bits are all seen keeps its flags, and so its operands.
      const bool isKnown =
          use.getUser()->getType() == each.getType() &&
          !demanded.getDemandedBits(llvm::cast<llvm::Instruction>(use.getUser())).isAllOnes();
      if (isKnown && demanded.getDemandedBits(&use).countl_zero() >= wrap->spareBits)
        bypasses.emplace_back(&use, wrap->source);
    }
  }
  // Bits that nothing sees may now differ, and with them whether an operation overflows.
  for (llvm::Instruction& each : llvm::instructions(function)) {
    if (each.getType()->isIntOrIntVectorTy() && !demanded.getDemandedBits(&each).isAllOnes())
      each.dropPoisonGeneratingFlags();
  }
  for (const auto& [use, unwrapped] : bypasses) use->set(unwrapped);
}

}  // namespace vpusim::vpu

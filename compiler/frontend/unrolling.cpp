#include <fmt/format.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/frontend/annotations.hpp"
#include "compiler/frontend/loop_shaping.hpp"
#include "compiler/frontend/optimizer.hpp"

namespace vpusim::compiler {
namespace {

class Unroller {
 public:
  Unroller(llvm::Function& function, Locator& locator)
      : analyses(function),
        function_(function),
        locator_(locator),
        target_(function.getDataLayout()),
        remarks_(&function) {}

  llvm::LoopUnrollResult unroll(llvm::Loop& loop, unsigned factor, bool needsRemainder,
                                llvm::Loop** remainder) {
    uint64_t size = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) size += block->size();
    if (function_.getInstructionCount() + size * factor > kLargestFunction) {
      locator_.diagnostics.fail(
          locator_.of(loop.getStartLoc().get()),
          fmt::format("unrolling this loop {} times passes the limit of {} operations in a function", factor,
                      kLargestFunction));
    }
    llvm::UnrollLoopOptions options{};
    options.Count = factor;
    options.Force = options.AllowExpensiveTripCount = true;
    options.Runtime = needsRemainder;
    return llvm::UnrollLoop(&loop, options, &analyses.loops, &analyses.evolution, &analyses.dominators,
                            &analyses.assumptions, &target_, &remarks_, true, remainder);
  }

  void warn(const llvm::Loop& loop, const std::string& reason) {
    locator_.diagnostics.warn(locator_.of(loop.getStartLoc().get()), "this loop is not unrolled: " + reason);
  }

  LoopAnalyses analyses;

 private:
  llvm::Function& function_;
  Locator& locator_;
  llvm::TargetTransformInfo target_;
  llvm::OptimizationRemarkEmitter remarks_;
};

/// LLVM puts the remainder after a loop, and gives the loop a counter of its own, only if some variable
/// starts at a constant. This adds one, which nothing uses.
void askForEpilogue(llvm::Loop& loop) {
  llvm::IRBuilder<> builder(&loop.getHeader()->front());
  llvm::PHINode* const isRepeat = builder.CreatePHI(builder.getInt1Ty(), 2);
  for (llvm::BasicBlock* from : llvm::predecessors(loop.getHeader()))
    isRepeat->addIncoming(builder.getInt1(loop.contains(from)), from);
}

/// That counter goes from 0 up to a multiple of the factor, which later passes may disguise. One that steps
/// by 1 keeps the trip count plain.
void countUnrolledTrips(llvm::Loop& loop, unsigned factor, llvm::ScalarEvolution& evolution) {
  const llvm::ICmpInst* const test = loop.getLatchCmpInst();
  if (test == nullptr || !test->isEquality() || !test->getOperand(0)->getType()->isIntegerTy()) return;
  llvm::Value* const end = test->getOperand(1);
  const llvm::SCEV* const stride = evolution.getConstant(end->getType(), factor);
  if (!loop.isLoopInvariant(end) ||
      evolution.getSCEV(test->getOperand(0)) !=
          evolution.getAddRecExpr(stride, stride, &loop, llvm::SCEV::FlagAnyWrap))
    return;
  // An end of 0 stands for the counter's whole range.
  llvm::IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  llvm::Value* const step = llvm::ConstantInt::get(end->getType(), factor);
  exitAfter(loop, builder.CreateAdd(builder.CreateUDiv(builder.CreateSub(end, step), step),
                                    llvm::ConstantInt::get(end->getType(), 1)));
  evolution.forgetLoop(&loop);
}

/// A value as `base + offset`, where the sum does not overflow.
struct SignedSum {
  explicit SignedSum(llvm::Value* value) : base(value) {
    using namespace llvm::PatternMatch;
    llvm::Value* inner = nullptr;
    const llvm::APInt* term = nullptr;
    while (match(base, m_NSWAddLike(m_Value(inner), m_APInt(term))) && term->isSignedIntN(32)) {
      base = inner;
      offset += term->getSExtValue();
    }
  }

  llvm::Value* base;
  int64_t offset = 0;
};

/// The trips of `for (int i = j; i < j + 4; i++)`, whose ends are a constant apart. LLVM misses that, as it
/// forgets that the end cannot overflow. 0 for another loop, or for more trips than `most`.
unsigned tripsBetweenEnds(const llvm::Loop& loop, unsigned most) {
  llvm::BasicBlock* const latch = loop.getLoopLatch();
  const llvm::ICmpInst* const test = loop.getLatchCmpInst();
  if (test == nullptr || !test->isSigned() || loop.getExitingBlock() != latch || !loop.getLoopPreheader())
    return 0;
  const unsigned endSide = loop.isLoopInvariant(test->getOperand(0)) ? 0 : 1;
  const SignedSum tested(test->getOperand(1 - endSide));
  const SignedSum end(test->getOperand(endSide));
  const auto* const variable = llvm::dyn_cast<llvm::PHINode>(tested.base);
  if (variable == nullptr || variable->getParent() != loop.getHeader()) return 0;
  const SignedSum start(variable->getIncomingValueForBlock(loop.getLoopPreheader()));
  const SignedSum next(variable->getIncomingValueForBlock(latch));
  if (next.base != variable || start.base != end.base) return 0;

  const llvm::CmpInst::Predicate predicate =
      endSide == 1 ? test->getPredicate() : test->getSwappedPredicate();
  const bool repeatsIfTrue = latch->getTerminator()->getSuccessor(0) == loop.getHeader();
  int64_t pastEnd = start.offset + tested.offset - end.offset;
  for (unsigned trips = 1; trips <= most; ++trips, pastEnd += next.offset) {
    const llvm::APInt difference(64, static_cast<uint64_t>(pastEnd), true);
    if (llvm::ICmpInst::compare(difference, llvm::APInt::getZero(64), predicate) != repeatsIfTrue)
      return trips;
  }
  return 0;
}

}  // namespace

bool unrollFully(llvm::Function& function, Locator& locator) {
  Unroller unroller(function, locator);
  bool changed = false;
  for (llvm::Loop* loop : unroller.analyses.innermostFirst()) {
    const int factor = factOf(*loop, LoopFact::Unroll);
    if (factor == 0) continue;
    llvm::ScalarEvolution& evolution = unroller.analyses.evolution;
    unsigned trips = evolution.getSmallConstantTripCount(loop);
    if (trips == 0 && !loop->getExitingBlock()) trips = evolution.getSmallConstantMaxTripCount(loop);
    const auto most = static_cast<unsigned>(factor == kFullUnroll ? kLargestUnroll : factor);
    if (trips == 0) {
      trips = tripsBetweenEnds(*loop, most);
      if (trips == 0) continue;
      exitAfter(*loop, llvm::ConstantInt::get(llvm::Type::getInt32Ty(function.getContext()), trips));
      evolution.forgetLoop(loop);
      changed = true;
    }
    if (trips > most) continue;
    changed |= unroller.unroll(*loop, trips, false, nullptr) != llvm::LoopUnrollResult::Unmodified;
  }
  return changed;
}

bool unrollPartly(llvm::Function& function, Locator& locator) {
  Unroller unroller(function, locator);
  bool changed = false;
  for (llvm::Loop* loop : unroller.analyses.innermostFirst()) {
    const int factor = factOf(*loop, LoopFact::Unroll);
    if (factor == 0) continue;
    setFact(*loop, LoopFact::Unroll, 0);
    if (factor == kFullUnroll) {
      unroller.warn(*loop, fmt::format("its trip count is not a constant of at most {}", kLargestUnroll));
      continue;
    }
    const auto count = static_cast<unsigned>(factor);
    llvm::Loop* remainder = nullptr;
    const bool leavesSome = unroller.analyses.evolution.getSmallConstantTripMultiple(loop) % count != 0;
    const bool hadOneExit = loop->getExitingBlock() != nullptr;
    if (leavesSome) askForEpilogue(*loop);
    const auto result = unroller.unroll(*loop, count, leavesSome, &remainder);
    if (result == llvm::LoopUnrollResult::Unmodified) unroller.warn(*loop, "its shape does not allow it");
    if (result == llvm::LoopUnrollResult::PartiallyUnrolled) {
      setFact(*loop, LoopFact::Unrolled, factor);
      if (hadOneExit && loop->getExitingBlock() == nullptr) setFact(*loop, LoopFact::ExitsCopied, 1);
      setFact(*loop, LoopFact::LeastTrips, factOf(*loop, LoopFact::LeastTrips) / factor);
    }
    if (remainder != nullptr) {
      if (result == llvm::LoopUnrollResult::PartiallyUnrolled)
        countUnrolledTrips(*loop, count, unroller.analyses.evolution);
      setFact(*remainder, LoopFact::Remainder, 1);
      setFact(*remainder, LoopFact::Pipeline, 0);
      setFact(*remainder, LoopFact::Interval, 0);
      setFact(*remainder, LoopFact::LeastTrips, 0);
    }
    changed |= result != llvm::LoopUnrollResult::Unmodified;
  }
  return changed;
}

}  // namespace vpusim::compiler

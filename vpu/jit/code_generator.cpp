#include "vpu/jit/code_generator.hpp"

#include <mutex>

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include "support/errors.hpp"
#include "vpu/jit/emitter.hpp"
#include "vpu/jit/hidden_wraps.hpp"
#include "vpu/jit/late_extensions.hpp"

// From embedded_bitcode.cpp.
extern "C" const char vpusim_bitcode[];
extern "C" const uint64_t vpusim_bitcode_size;

namespace vpusim::vpu {
namespace {

/// Marks a function that the entry calls. It is optimised alone, and only then inlined.
constexpr const char* kPieceAttribute = "vpusim-piece";

/// In instructions. Many copies of a larger one would take long to compile, and gain little.
constexpr unsigned kLargestInlinedPiece = 250;

/// Loops over lanes are vectorized before they are unrolled. The standard pipelines unroll first, and then
/// fail to put the lanes together again.
constexpr const char* kPiecePasses =
    "always-inline,function(lower-expect,sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "sroa,instcombine<no-verify-fixpoint>,simplifycfg,sroa,"
    "loop-mssa(loop-rotate,licm),loop(indvars),gvn,instcombine<no-verify-fixpoint>,loop-vectorize,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-unroll-full),sroa,instcombine<no-verify-fixpoint>,"
    "simplifycfg,slp-vectorizer,instcombine<no-verify-fixpoint>,gvn,dse,adce)";
constexpr const char* kInliningPasses = "always-inline,function(simplifycfg,sroa,early-cse<memssa>)";
constexpr const char* kRunPasses =
    "function(instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,early-cse<memssa>,simplifycfg),"
    "globaldce";
constexpr const char* kUntimedPasses =
    "function(instcombine<no-verify-fixpoint>,simplifycfg,gvn,dse,adce,simplifycfg),globaldce";
constexpr const char* kReplayPasses =
    "function(instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),instcombine<no-verify-fixpoint>,"
    "adce,"
    "simplifycfg),globaldce";

void require(llvm::Error error) {
  if (error) throw std::logic_error("the JIT: " + llvm::toString(std::move(error)));
}
template <class T>
T require(llvm::Expected<T> value) {
  require(value.takeError());
  return std::move(*value);
}

llvm::orc::JITTargetMachineBuilder hostTarget() {
  static const bool kIsReady = !llvm::InitializeNativeTarget() && !llvm::InitializeNativeTargetAsmPrinter();
  if (!kIsReady) throw InputError("LLVM cannot compile for this host; use --engine interp");
  auto target = require(llvm::orc::JITTargetMachineBuilder::detectHost());
  if (const char* const chosen = std::getenv("VPUSIM_JIT_CPU"); chosen != nullptr && *chosen != 0) {
    target.setCPU(chosen).setFeatures("");
    if (!require(target.createTargetMachine())->getMCSubtargetInfo()->isCPUStringValid(chosen))
      throw InputError(fmt::format("VPUSIM_JIT_CPU: LLVM knows no processor '{}'", chosen));
  }
  return std::move(target.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small));
}

void runPasses(llvm::Module& module, llvm::TargetMachine& target, const char* pipeline) {
  llvm::PassBuilder builder(&target);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  llvm::ModulePassManager passes;
  require(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void requireHostsLayout(llvm::Module& semantics) {
  llvm::Function& function = *semantics.getFunction("vpusim_step_layout");
  require(function.materialize());
  const llvm::Value* const digest =
      llvm::cast<llvm::ReturnInst>(function.back().getTerminator())->getReturnValue();
  if (llvm::cast<llvm::ConstantInt>(digest)->getZExtValue() != kLayoutDigest)
    throw InputError(
        "this build's JIT lays out the core otherwise than its host compiler; use --engine interp");
}

/// A piece has constants for what the long paths of operations take, and so gains from inlining those too.
void chooseInlining(llvm::Function& function) {
  const bool staysApart =
      function.hasFnAttribute(kPieceAttribute) || function.hasFnAttribute(llvm::Attribute::Cold);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.addFnAttr(staysApart ? llvm::Attribute::NoInline : llvm::Attribute::AlwaysInline);
  if (!function.hasFnAttribute(kPieceAttribute)) function.setLinkage(llvm::Function::InternalLinkage);
}

/// Arithmetic is vectorized as if for AVX-512, and the back end splits it. Halves that were joined by
/// shuffles would hide from later passes what each operation does to a register.
std::string featuresForVectorizing(const llvm::Function& piece, const llvm::TargetMachine& target) {
  std::string own = target.getTargetFeatureString().str();
  if (!piece.hasFnAttribute(kArithmeticAttribute) || !target.getTargetTriple().isX86()) return own;
  return own + (own.empty() ? "" : ",") + "+avx512f,+avx512bw,+avx512dq,+avx512vl,+evex512";
}

void markLoadsOfVmem(llvm::Function& piece) {
  const llvm::Argument* const datapath = std::prev(piece.arg_end());
  for (llvm::Instruction& each : llvm::instructions(piece)) {
    auto* const load = llvm::dyn_cast<llvm::LoadInst>(&each);
    if (load != nullptr && llvm::getUnderlyingObject(load->getPointerOperand()) == datapath)
      markStable(*load);
  }
}

void optimiseReplay(llvm::Function& replay, llvm::TargetMachine& target) {
  narrowCarries(replay);
  bypassHiddenWraps(replay);
  runPasses(*replay.getParent(), target, kReplayPasses);
  extendLate(replay);
  if (llvm::verifyFunction(replay)) throw std::logic_error("the JIT has made a malformed replay");
  runPasses(*replay.getParent(), target, "function(adce)");
}

/// A call on a cold path would otherwise keep the hot path's values out of most of the host's registers.
/// Unwinding does not restore the extra ones, but host code has no landing pad that would want them.
void spareCallersOfColdFunctions(llvm::Module& module) {
  for (llvm::Function& each : module) {
    if (each.isDeclaration() || !each.hasFnAttribute(llvm::Attribute::Cold) || each.hasAddressTaken())
      continue;
    each.setCallingConv(llvm::CallingConv::PreserveMost);
    for (llvm::User* const user : each.users())
      llvm::cast<llvm::CallBase>(user)->setCallingConv(each.getCallingConv());
  }
}

}  // namespace

std::string describeJitTarget() {
  const llvm::orc::JITTargetMachineBuilder target = hostTarget();
  std::vector<std::string> features = target.getFeatures().getFeatures();
  std::ranges::sort(features);
  return fmt::format("{} {}", target.getCPU(), fmt::join(features, ""));
}

/// Each operation is optimised and vectorized once, alone. Its copies in the entry then need only tidying.
std::string objectFor(const CodeRequest& request) {
  const bool isReplay = request.form == CodeForm::Replay, isUntimed = request.form == CodeForm::Untimed;
  const auto target = require(hostTarget().createTargetMachine());
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  auto semantics =
      require(llvm::getLazyBitcodeModule({{vpusim_bitcode, vpusim_bitcode_size}, "semantics"}, context));
  requireHostsLayout(*semantics);
  llvm::Module module("host code", context);
  module.setDataLayout(semantics->getDataLayout());
  module.setTargetTriple(semantics->getTargetTriple());
  (isReplay ? emitReplay : isUntimed ? emitUntimed : emitRuns)(module, request);
  if (llvm::Linker::linkModules(module, std::move(semantics), llvm::Linker::LinkOnlyNeeded))
    throw std::logic_error("the JIT cannot link the semantics");

  llvm::Function& entry = *module.getFunction(kNativeEntry);
  for (llvm::Instruction& each : llvm::instructions(entry)) {
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(&each);
    if (call != nullptr && !call->getCalledFunction()->isDeclaration())
      call->getCalledFunction()->addFnAttr(kPieceAttribute);
  }
  for (llvm::Function& each : module) {
    if (each.isDeclaration()) continue;
    each.addFnAttr("target-cpu", target->getTargetCPU());
    each.addFnAttr("target-features", featuresForVectorizing(each, *target));
    each.addFnAttr("prefer-vector-width", "512");
    each.addFnAttr("min-legal-vector-width", "512");
    each.removeFnAttr("tune-cpu");
    if (&each != &entry) chooseInlining(each);
  }
  // The entry stays out of the first pipeline, which would spend long on it for nothing. So that must
  // drop no declaration.
  entry.removeFromParent();
  runPasses(module, *target, kPiecePasses);
  for (llvm::Function& each : module) {
    if (!each.hasFnAttribute(kPieceAttribute)) continue;
    each.setLinkage(llvm::Function::InternalLinkage);
    each.addFnAttr("target-features", target->getTargetFeatureString());
    if (each.hasFnAttribute(kStableLoadAttribute)) markLoadsOfVmem(each);
    if (each.getInstructionCount() > kLargestInlinedPiece && each.hasNUsesOrMore(3)) continue;
    each.removeFnAttr(llvm::Attribute::NoInline);
    each.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  module.getFunctionList().push_back(&entry);
  if (llvm::verifyFunction(entry)) throw std::logic_error("the JIT has made a malformed function");
  runPasses(module, *target, "always-inline");
  prepareForTraps(entry);
  runPasses(module, *target, kInliningPasses);
  if (isReplay) {
    optimiseReplay(entry, *target);
  } else {
    runPasses(module, *target, isUntimed ? kUntimedPasses : kRunPasses);
  }
  spareCallersOfColdFunctions(module);
  return require(llvm::orc::SimpleCompiler(*target)(module))->getBuffer().str();
}

struct CodeLoader::State {
  std::mutex mutex;
  std::unique_ptr<llvm::orc::LLJIT> jit;
  int objects = 0;
};

CodeLoader::CodeLoader() : state_(std::make_unique<State>()) {}
CodeLoader::~CodeLoader() = default;

void* CodeLoader::load(std::string_view object) {
  const std::lock_guard lock(state_->mutex);
  auto& jit = state_->jit;
  if (!jit) jit = require(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(hostTarget()).create());
  auto library = jit->createJITDylib(std::to_string(state_->objects++));
  require(library.takeError());
  require(jit->addObjectFile(*library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  return require(jit->lookup(*library, kNativeEntry)).toPtr<void*>();
}

}  // namespace vpusim::vpu

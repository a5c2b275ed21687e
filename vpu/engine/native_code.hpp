// What the core asks of a JIT. Host code has no timing of its own, so its cycles are the interpreter's.
#pragma once

#include <cassert>
#include <future>
#include <memory>
#include <vector>

#include "vpu/engine/replay/loop_nest.hpp"
#include "vpu/engine/timing_graph.hpp"

namespace vpusim::vpu {

/// From a run that may go ahead, executes runs of packets and follows the timing graph's edges, for as long
/// as it has both. Returns whether it has stopped after the operations of the cursor's run, and not before
/// them. The three files of registers are the datapath's. They come apart, so that the host sees that they
/// are.
using RunsFunction = bool (*)(Cursor* cursor, uint32_t* scalars, isa::AnyVector* vectors, isa::Agen* agens,
                              isa::Datapath* datapath, const isa::Site* sites);

/// Moves the data of a rehearsed loop nest, from the loop that starts at packet `head` until it is at a head
/// with its tape at `stop`. `turns` is as in rings.hpp. It returns false, having done nothing, if a
/// register holds a value that the loop itself could not have left there.
using ReplayFunction = bool (*)(const uint32_t* tape, isa::Registers* registers, isa::Datapath* datapath,
                                const isa::Site* sites, const uint32_t* stop, const uint32_t* turns,
                                uint32_t head);

/// From the head of a scalar loop, executes runs of packets until it leaves the loop, or has filled the
/// history. It leaves dead registers stale. The result is a RunsFunction's.
using UntimedFunction = bool (*)(History* history, isa::Datapath* datapath, const isa::Site* sites,
                                 uint32_t head);

/// The first two are RunsFunctions. One that cannot keep the port log is quicker.
enum class CodeForm { QuietRuns, LoggingRuns, Untimed, Replay };

struct CodeRequest {
  CodeForm form;
  std::shared_ptr<const LoweredProgram> program;
  /// The first packets of its runs, in order. A replay has the next two instead.
  std::vector<isa::PacketIndex> starts;
  std::shared_ptr<const LoopNest> nest;
  ReplayConstants constants;
};

struct NativeCode {
  CodeForm form{};
  /// Null if there is no code.
  void* entry = nullptr;
  std::vector<isa::PacketIndex> starts;

  explicit operator bool() const { return entry != nullptr; }
  [[nodiscard]] RunsFunction runs() const { return as<RunsFunction>(form <= CodeForm::LoggingRuns); }
  [[nodiscard]] UntimedFunction untimed() const { return as<UntimedFunction>(form == CodeForm::Untimed); }
  [[nodiscard]] ReplayFunction replay() const { return as<ReplayFunction>(form == CodeForm::Replay); }

 private:
  template <class Function>
  [[nodiscard]] Function as([[maybe_unused]] bool isOfThatForm) const {
    assert(isOfThatForm || entry == nullptr);
    return reinterpret_cast<Function>(entry);
  }
};

class NativeCompiler {
 public:
  /// The operations to interpret before looking into the cache pays, and before compiling does.
  struct Patience {
    uint64_t beforeRecall = 0, beforeCompile = 0;
    /// Everything is compiled at once, and the core waits for it.
    [[nodiscard]] bool isEager() const { return beforeCompile == 0; }
  };
  /// It gives code with no function if there is none to be had. Code lasts as long as the compiler.
  using Future = std::shared_future<NativeCode>;

  virtual ~NativeCompiler() = default;
  [[nodiscard]] virtual Patience patience() const = 0;
  /// What an earlier compile gave for this nest and these constants, or for any runs of this program in this
  /// form.
  virtual Future recall(CodeRequest request) = 0;
  virtual Future compile(CodeRequest request) = 0;
  /// Waits until none of its threads is at work, so that the process may fork or end.
  virtual void settle() {}
};

inline bool isReady(const NativeCompiler::Future& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// Differs if the host's compiler lays these out otherwise than the one that made the JIT's bitcode.
inline constexpr uint32_t kLayoutDigest = [] {
  size_t digest = 0;
  for (const size_t each :
       {sizeof(isa::Datapath), offsetof(isa::Datapath, cpu), offsetof(isa::Datapath, vmem),
        sizeof(isa::Registers), sizeof(isa::Agen), sizeof(isa::Site), sizeof(isa::PortUse), sizeof(TimedRun),
        sizeof(Edge), sizeof(Cursor), sizeof(History)})
    digest = digest * 31 + each;
  return static_cast<uint32_t>(digest);
}();

}  // namespace vpusim::vpu

/// The one function of the JIT's library for applications, which is told its own path.
extern "C" vpusim::vpu::NativeCompiler* vpusim_make_jit(const char* library);

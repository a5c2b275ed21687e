// The JIT, with a count of how often its host code has run.
#pragma once

#include "vpu/engine/native_code.hpp"
#include "vpu/jit/jit.hpp"

namespace vpusim {

/// It serves one program at a time, as host code is entered through a plain function.
class CountingJit : public vpu::NativeCompiler {
 public:
  /// The entries into host code that executed a run, since the last call.
  static size_t takeCount() { return std::exchange(entries, 0); }
  /// The words of history that untimed code has filled, likewise.
  static size_t takeWords() { return std::exchange(words, 0); }

  [[nodiscard]] Patience patience() const override { return jit_->patience(); }
  Future recall(vpu::CodeRequest /*request*/) override { return ready({}); }
  Future compile(vpu::CodeRequest request) override {
    vpu::NativeCode code = jit_->compile(std::move(request)).get();
    if (code.form == vpu::CodeForm::Untimed) {
      code.entry = reinterpret_cast<void*>(countingWords(code.untimed()));
    } else if (code.form != vpu::CodeForm::Replay) {
      code.entry = reinterpret_cast<void*>(countingEntries(code.runs()));
    }
    return ready(code);
  }

 private:
  static vpu::UntimedFunction countingWords(vpu::UntimedFunction function) {
    untimedCode = function;
    return [](vpu::History* history, auto... others) {
      /// It counts at a trap too.
      struct Count {
        const vpu::History& history;
        const vpu::HistoryWord* first = history.next;
        ~Count() { words += static_cast<size_t>(history.next - first); }
      };
      const Count count{*history};
      return untimedCode(history, others...);
    };
  }

  static vpu::RunsFunction countingEntries(vpu::RunsFunction function) {
    hostCode = function;
    return [](vpu::Cursor* cursor, auto... others) {
      const vpu::TimedRun* const first = cursor->run;
      const bool hasRun = hostCode(cursor, others...);
      entries += hasRun || cursor->run != first ? 1 : 0;
      return hasRun;
    };
  }

  static Future ready(vpu::NativeCode code) {
    std::promise<vpu::NativeCode> promise;
    promise.set_value(std::move(code));
    return promise.get_future();
  }

  static inline vpu::RunsFunction hostCode = nullptr;
  static inline vpu::UntimedFunction untimedCode = nullptr;
  static inline size_t entries = 0, words = 0;
  std::shared_ptr<vpu::NativeCompiler> jit_ = vpu::makeNativeCompiler(vpu::Engine::Jit, {});
};

}  // namespace vpusim

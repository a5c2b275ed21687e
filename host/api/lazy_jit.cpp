#include "host/api/lazy_jit.hpp"

#include <atomic>
#include <dlfcn.h>
#include <filesystem>
#include <mutex>

#include "host/api/failure.hpp"

namespace vpusim::host {
namespace {

class LazyJit : public vpu::NativeCompiler {
 public:
  /// Loading LLVM takes as long as interpreting some millions of operations.
  [[nodiscard]] Patience patience() const override { return {1'000'000, 20'000'000}; }
  Future recall(vpu::CodeRequest request) override {
    return ask(&NativeCompiler::recall, std::move(request));
  }
  Future compile(vpu::CodeRequest request) override {
    return ask(&NativeCompiler::compile, std::move(request));
  }

  void settle() override {
    const std::lock_guard lock(mutex_);
    for (const Future& each : awaitingLoad_) each.wait();
    if (jit_ != nullptr) jit_.load()->settle();
  }

 private:
  Future ask(Future (NativeCompiler::*question)(vpu::CodeRequest), vpu::CodeRequest request) {
    if (jit_ != nullptr) return (jit_.load()->*question)(std::move(request));
    const std::lock_guard lock(mutex_);
    std::erase_if(awaitingLoad_, vpu::isReady);
    return awaitingLoad_.emplace_back(
        std::async(std::launch::async, [this, question, request = std::move(request)] {
          std::call_once(loading_, [this] { load(); });
          return jit_ != nullptr ? (jit_.load()->*question)(request).get() : vpu::NativeCode();
        }));
  }

  void load() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&lazyJit), &self);
    const auto path = std::filesystem::absolute(self.dli_fname).parent_path() / VPUSIM_JIT_LIBRARY;
    void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr)
      return cupva::impl::complain(std::string("note: running without the JIT: ") + dlerror());
    jit_ = reinterpret_cast<decltype(&vpusim_make_jit)>(dlsym(library, "vpusim_make_jit"))(path.c_str());
  }

  std::mutex mutex_;
  std::once_flag loading_;
  /// It is never destroyed, as its code may run until the very end.
  std::atomic<vpu::NativeCompiler*> jit_ = nullptr;
  std::vector<Future> awaitingLoad_;
};

}  // namespace

std::shared_ptr<vpu::NativeCompiler> lazyJit() {
  static auto* const kJit = new std::shared_ptr<LazyJit>(std::make_shared<LazyJit>());
  // The destructors of the thread that calls exit run before any of LLVM's, which a compile may be using.
  struct Waiter {
    ~Waiter() { (*kJit)->settle(); }
  };
  static thread_local const Waiter kWaiter;
  return *kJit;
}

}  // namespace vpusim::host

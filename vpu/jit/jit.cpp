#include "vpu/jit/jit.hpp"

#include <mutex>

#include <fmt/format.h>

#include "support/checksum.hpp"
#include "support/digest.hpp"
#include "support/errors.hpp"
#include "support/input/files.hpp"
#include "support/input/text.hpp"
#include "vpu/jit/code_generator.hpp"

namespace vpusim::vpu {
namespace {

/// In operations that could be interpreted meanwhile. With a cache, later runs share the cost of a compile.
constexpr uint64_t kBeforeRecall = 100'000, kBeforeCompile = 60'000'000, kBeforeCompileWithCache = 15'000'000;
constexpr Bytes kLargestObject{64 << 20};

class OrcCompiler : public NativeCompiler {
 public:
  OrcCompiler(bool isEager, CodeCache cache) : isEager_(isEager), cache_(std::move(cache)) {}

  ~OrcCompiler() override { OrcCompiler::settle(); }
  OrcCompiler(const OrcCompiler&) = delete;
  OrcCompiler& operator=(const OrcCompiler&) = delete;

  [[nodiscard]] Patience patience() const override {
    if (isEager_) return {};
    return {kBeforeRecall, cache_.folder.empty() ? kBeforeCompile : kBeforeCompileWithCache};
  }
  Future recall(CodeRequest request) override { return start(&OrcCompiler::recallNow, std::move(request)); }
  Future compile(CodeRequest request) override { return start(&OrcCompiler::compileNow, std::move(request)); }
  void settle() override {
    const std::lock_guard lock(mutex_);
    for (const Future& each : pending_) each.wait();
    pending_.clear();
  }

 private:
  /// The code for one program's runs in one form, or for one replay. VPUs that ask for the same take turns.
  struct Slot {
    std::mutex mutex;
    std::filesystem::path file;
    NativeCode code;
  };

  Future start(void (OrcCompiler::*work)(Slot&, const CodeRequest&), CodeRequest request) {
    const std::lock_guard lock(mutex_);
    std::erase_if(pending_, isReady);
    return pending_.emplace_back(std::async(std::launch::async, [this, work, request = std::move(request)] {
      Slot& slot = slotFor(request);
      const std::lock_guard turn(slot.mutex);
      (this->*work)(slot, request);
      return slot.code;
    }));
  }

  Slot& slotFor(const CodeRequest& request) {
    // Hosts of several kinds may share the folder.
    std::call_once(describing_, [this] { target_ = describeJitTarget(); });
    const uint64_t key =
        digestOf(request.constants.agenBytes(),
                 digestOf(fmt::format("{} {} {} {} {} {}", isEager_, fmt::underlying(request.form),
                                      request.constants.loadsAreStable, cache_.buildStamp, target_,
                                      request.nest ? int64_t{request.nest->first} : -1),
                          request.program->digest()));
    const std::lock_guard lock(slotsMutex_);
    const auto [place, isNew] = slots_.try_emplace(key);
    if (isNew && !cache_.folder.empty())
      place->second.file = cache_.folder / fmt::format("{:016x}.native.compiled", key);
    return place->second;
  }

  // A file is a line with the starts, and the object.
  void recallNow(Slot& slot, const CodeRequest& request) try {
    if (slot.code || slot.file.empty()) return;
    const std::string entry = readCheckedFile(slot.file, kLargestObject);
    const size_t lineEnd = entry.find('\n');
    std::vector<isa::PacketIndex> starts;
    for (const std::string& word : splitAt(entry.substr(0, lineEnd), ' ')) {
      if (const auto start = parseInteger(word)) starts.push_back(static_cast<isa::PacketIndex>(*start));
    }
    slot.code = load(std::string_view(entry).substr(lineEnd + 1), request, std::move(starts));
  } catch (const InputError&) {
    return;
  }

  void compileNow(Slot& slot, const CodeRequest& request) {
    if (slot.code && std::ranges::includes(slot.code.starts, request.starts)) return;
    const std::string object = objectFor(request);
    slot.code = load(object, request, request.starts);
    try {
      if (!slot.file.empty())
        writeCheckedFile(slot.file, fmt::format("{}\n", fmt::join(request.starts, " ")) + object);
    } catch (const InputError&) {
      // A cache that cannot be written is no error.
      return;
    }
  }

  NativeCode load(std::string_view object, const CodeRequest& request, std::vector<isa::PacketIndex> starts) {
    return {request.form, loader_.load(object), std::move(starts)};
  }

  bool isEager_;
  CodeCache cache_;
  CodeLoader loader_;
  std::once_flag describing_;
  std::string target_;
  std::mutex mutex_, slotsMutex_;
  std::map<uint64_t, Slot> slots_;
  std::vector<Future> pending_;
};

}  // namespace

std::shared_ptr<NativeCompiler> makeNativeCompiler(Engine engine, CodeCache cache) {
  if (engine == Engine::Interpreter) return nullptr;
  return std::make_shared<OrcCompiler>(engine == Engine::Jit, std::move(cache));
}

}  // namespace vpusim::vpu

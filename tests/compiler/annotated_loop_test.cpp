// Annotations change no result, and `check` tells the loops that keep their promises from those that do not.
// VPUSIM_LOOP_BATCHES sets how many batches each test tries, for a longer run than CI's.
#include <cstdlib>

#include <gmock/gmock.h>

#include "support/input/text.hpp"
#include "tests/compiler/annotated_loops.hpp"
#include "tests/support/kernel.hpp"
#include "tests/support/native.hpp"

namespace vpusim {
namespace {

constexpr uint32_t kLoopsInBatch = 100;
constexpr const char* kHeading = "#include <string.h>\n#define ANNOTATED(...) ";

uint32_t loopBatches(uint32_t usual) {
  const char* const chosen = std::getenv("VPUSIM_LOOP_BATCHES");
  return chosen == nullptr ? usual : static_cast<uint32_t>(parseInteger(chosen).value());
}

class LoopBatch {
 public:
  LoopBatch(uint32_t number, Promises promises)
      : firstSeed_(number * kLoopsInBatch),
        promises_(promises),
        source_(annotatedLoops(firstSeed_, kLoopsInBatch, promises)),
        // Every fourth batch has too few registers, so that it spills.
        machine_(number % 4 == 3 ? orinWith({{"vpu.registers.scalar", 24}, {"vpu.slots.scalar", 3}})
                                 : orinWith()) {}

  [[nodiscard]] std::vector<std::string> native() const {
    return splitAt(nativeOutput(kNativeLoopSupport + std::string("#define ANNOTATED(...)\n") + source_),
                   '\n');
  }
  std::vector<std::string> plain() { return run("", false); }
  std::vector<std::string> annotated() { return run("__VA_ARGS__", false); }
  std::vector<std::string> underNvvpu() { return run("__VA_ARGS__", false, isa::Toolchain::Nvvpu); }
  std::vector<std::string> checked() { return run("__VA_ARGS__", true); }

  [[nodiscard]] std::string textOf(uint32_t index) const {
    return AnnotatedLoop(firstSeed_ + index, promises_).text();
  }
  [[nodiscard]] std::vector<std::string> findingsIn(uint32_t index) const {
    std::vector<std::string> kinds;
    for (const Diagnosis& found : diagnoses) {
      if (found.place.ends_with(fmt::format(" in loop{}", firstSeed_ + index))) kinds.push_back(found.kind);
    }
    return kinds;
  }

  /// Whether the last build has said that it cannot check that loop.
  [[nodiscard]] bool isUnverified(uint32_t index) const {
    const std::string text = textOf(index),
                      before = kHeading + std::string("\n") + source_.substr(0, source_.find(text));
    const auto first = std::ranges::count(before, '\n') + 1;
    for (auto line = first; line <= first + std::ranges::count(text, '\n'); ++line) {
      const std::string warning =
          fmt::format("kernel.c:{}: warning: a run pipelines this loop and check cannot", line);
      if (std::ranges::any_of(warnings_, [&](const std::string& each) { return each.starts_with(warning); }))
        return true;
    }
    return false;
  }

  std::vector<Diagnosis> diagnoses;
  size_t pipelinedLoops = 0;

 private:
  std::vector<std::string> run(const std::string& annotations, bool checks,
                               isa::Toolchain toolchain = isa::Toolchain::Chess) {
    const compiler::CompileResult compiled = compileKernel(kHeading + annotations + "\n" + source_, machine_,
                                                           {.forChecking = checks, .toolchain = toolchain});
    const isa::Executable& executable = compiled.executable;
    warnings_ = compiled.warnings;
    pipelinedLoops = static_cast<size_t>(
        std::ranges::count_if(executable.loops, [](const auto& loop) { return loop.interval != 0; }));
    SimulationOptions options{.cycleLimit = Cycles(100'000'000)};
    if (checks) options.onDiagnosis = [this](const Diagnosis& found) { diagnoses.push_back(found); };
    const Finished finished = Board(machine_, options).run(executable);
    EXPECT_EQ(finished.faultText(), "no fault");
    return splitAt(finished.printed, '\n');
  }

  uint32_t firstSeed_;
  Promises promises_;
  std::string source_;
  Machine machine_;
  std::vector<std::string> warnings_;
};

class LoopsThatKeepTheirPromises : public testing::TestWithParam<uint32_t> {};

TEST_P(LoopsThatKeepTheirPromises, MatchTheirPlainTwinsAndTheHostInSilence) {
  LoopBatch batch(GetParam(), Promises::Kept);
  const std::vector<std::string> expected = batch.native();
  ASSERT_GE(expected.size(), kLoopsInBatch);
  const std::map<std::string, std::vector<std::string>> builds{{"plain", batch.plain()},
                                                               {"nvvpu", batch.underNvvpu()},
                                                               {"checked", batch.checked()},
                                                               {"annotated", batch.annotated()}};
  for (const auto& [build, hashes] : builds) {
    for (uint32_t i = 0; i < kLoopsInBatch; ++i)
      ASSERT_EQ(hashes.at(i), expected[i]) << build << "\n" << batch.textOf(i);
  }
  for (const Diagnosis& found : batch.diagnoses) ADD_FAILURE() << describe(found);
  EXPECT_GT(batch.pipelinedLoops, kLoopsInBatch / 3);
}

INSTANTIATE_TEST_SUITE_P(Batches, LoopsThatKeepTheirPromises, testing::Range(0U, loopBatches(8)));

class LoopsThatBreakTheirPromises : public testing::TestWithParam<uint32_t> {};

TEST_P(LoopsThatBreakTheirPromises, AreRightOrAreReported) {
  LoopBatch batch(GetParam(), Promises::MayBeBroken);
  const std::vector<std::string> expected = batch.native(), actual = batch.annotated();
  batch.checked();
  int wrong = 0;
  for (uint32_t i = 0; i < kLoopsInBatch; ++i) {
    if (actual.at(i) == expected.at(i)) continue;
    ++wrong;
    if (batch.isUnverified(i)) continue;
    EXPECT_THAT(batch.findingsIn(i), testing::Contains("pipelined_alias")) << batch.textOf(i);
  }
  RecordProperty("wrong", wrong);
  if (GetParam() == 0) {
    EXPECT_GT(wrong, 0) << "the generator no longer breaks a promise that matters";
  }
}

INSTANTIATE_TEST_SUITE_P(Batches, LoopsThatBreakTheirPromises, testing::Range(0U, loopBatches(4)));
// One of its loops is wrong, and too short of registers to be pipelined beside the checkers' hooks.
INSTANTIATE_TEST_SUITE_P(ShortOfRegisters, LoopsThatBreakTheirPromises, testing::Values(23U));

}  // namespace
}  // namespace vpusim

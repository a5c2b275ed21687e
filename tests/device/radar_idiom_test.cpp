// Ways of using the intrinsics on which NVIDIA's radar operators depend.
#include <gmock/gmock.h>

#include "tests/support/reports.hpp"

namespace vpusim {
namespace {

using testing::ElementsAre;

TEST(RadarIdioms, SettingTheOptionAgainRestartsTheLeastOfTruncatedStores) {
  EXPECT_THAT(reportsOf("VMEM(B, uint32_t, rows, 32);", R"(
    agen out = init(rows);
    out.n1 = 4, out.mod1 = 32, out.round = 0x80 | 2;
    for (int row = 0; row < 2; row++) {
      out.minmax_opt = 3;
      for (int i = 0; i < 2; i++) vstore(replicatew(43 + 400 * row + 20 * i), out);
      report(out.min_val);
    })"),
              ElementsAre(10, 110));
}

TEST(RadarIdioms, ALoopThatIsRoundedUpStoresNothingBeyondItsWalk) {
  EXPECT_THAT(reportsOf("VMEM(A, int, from, 32); VMEM(B, int, to, 32); volatile int passes = 4;", R"(
    for (int i = 0; i < 32; i++) from[i] = 1 + i;
    agen in = init(from), out = init(to);
    in.n1 = out.n1 = 3, in.mod1 = out.mod1 = 32;
    const int count = passes;
    for (int i = 0; i < count; i++) chess_prepare_for_pipelining chess_unroll_loop(2) vstore(vint_load(in), out);
    for (int i = 0; i < 32; i += 8) report(to[i]);)"),
              ElementsAre(1, 9, 17, 0));
}

TEST(RadarIdioms, ALaneOf48BitsPassesThroughMemoryAsTwoWords) {
  EXPECT_THAT(reportsOf("VMEM(B, int, words, 32);", R"(
    const vintx wide = (replicatew(-300) << 32) + (replicatew(3) << 30) + 5;
    const dvintx both = {wide, wide};
    agen out = init(words), in = init(words);
    in.n1 = out.n1 = 2, in.mod1 = out.mod1 = 64;
    vstore(both, out), vstore(dvshift(both, -32), out);
    const dvintx low = dvuint_load(in), high = dvint_load(in);
    report(words[16]), report(vsumr_s(dvshiftadd(high, 32, low).hi == wide));)"),
              ElementsAre(-300, 8));
}

TEST(RadarIdioms, BitsInTheTaskInfoOfAnyTaskOfAListAreNotedAsAGuess) {
  const auto guessesAfter = [](const std::string& change) {
    const Finished run = runKernel(R"(
      VMEM(A, int, table, 4); VMEM(B, uint32_t, places, 4); VMEM(C, int, values, 4); VMEM(C, CupvaSampler, tasks, 2);
      CUPVA_VPU_MAIN() {
        const CupvaSamplerInput1D input = {.data = table, .type = SAMPLER_INPUT_TYPE_S32, .length = 4};
        const CupvaSamplerIndices1D indices = {.data = places, .type = SAMPLER_INDEX_TYPE_U32, .width = 4, .height = 1};
        const CupvaSamplerOutput output = {.data = values};
        for (int i = 0; i < 2; i++) cupvaSamplerSetup(&tasks[i], &input, &indices, &output);
        cupvaSamplerLink(&tasks[0], &tasks[1]);)" +
                                   change + R"(
        for (int i = 0; i < 2; i++) cupvaSamplerStart(tasks), cupvaSamplerWait();
        return 0;
      })");
    EXPECT_EQ(run.faultText(), "no fault");
    return std::ranges::count(run.warnings, DiagnosisKind::Guess, &Diagnosis::type);
  };
  EXPECT_EQ(guessesAfter(""), 0);
  EXPECT_EQ(guessesAfter("tasks[0].task_info |= 1;"), 1);
  EXPECT_EQ(guessesAfter("tasks[1].task_info |= 1;"), 1);
}

}  // namespace
}  // namespace vpusim

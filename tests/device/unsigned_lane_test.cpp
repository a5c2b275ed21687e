// Unsigned words in lanes that are all signed.
#include <gmock/gmock.h>

#include "tests/support/reports.hpp"

namespace vpusim {
namespace {

using testing::ElementsAre;

TEST(UnsignedLanes, AReplicatedWordIsExtendedAsItsTypeSays) {
  EXPECT_THAT(reportsOf("enum Level { kLow = 3 }; static int top(vintx v) { return smovw(v >> 32); }", R"(
    report(top(replicatew(0xFFFFFFFF))); report(top(replicatew(0x80000000UL)));
    report(top(replicatew(-1))); report(top(replicatew(-1L))); report(top(replicatew(int16_t{-1})));
    report(smovw(replicatew(kLow))); report(smovw(replicatew(int64_t{4}))); report(smovw(replicatew(5.5f)));
    report(smovw(replicatew(true)));)"),
              ElementsAre(0, 0, -1, -1, -1, 3, 4, 5, 1));
}

TEST(UnsignedLanes, ALargeWordCanSeedAMinimum) {
  EXPECT_THAT(reportsOf("VMEM(A, uint32_t, words, 8) = {4000000000, 9, 7, 3000000000, 8, 9, 9, 9};", R"(
    agen in = init(words);
    const vintx all = vuint_load(in), first = replicatew(words[0]);
    report(vminr_s(vmin(all, first))); report(vmaxr_s(vmax(all, first)) == 4000000000U);
    report(vsumr_s(all == first));)"),
              ElementsAre(7, 1, 1));
}

TEST(UnsignedLanes, AScalarOperandMatchesASignedLoadOfTheSameBits) {
  EXPECT_THAT(reportsOf("VMEM(A, uint32_t, words, 8) = {4000000000, 1, 4000000000};", R"(
    agen in = init(words);
    report(vsumr_s(vint_load(in) == words[0]));)"),
              ElementsAre(2));
}

}  // namespace
}  // namespace vpusim

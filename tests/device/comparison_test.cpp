// Comparisons that fold in a third vector of flags.
#include <gmock/gmock.h>

#include "tests/support/reports.hpp"

namespace vpusim {
namespace {

TEST(CombinedComparisons, AnyFlagThatIsNotZeroMakesAnOrHold) {
  EXPECT_THAT(reportsOf("static int bits(vintx v) { return vbitcmp_s(v, 1); }", R"(
    const vintx lane = vcollate_idx(replicatew(0)), two = replicatew(2), flags = (lane == 7) * 6;
    report(bits(vCmpLT_orL(lane, two, flags))); report(bits(vCmpLE_orL(lane, two, flags)));
    report(bits(vCmpEQ_orL(lane, two, flags))); report(bits(vCmpNE_orL(lane, two, flags)));
    const dvintx lanes = {lane, lane};
    report(bits(dvCmpNE_orL(lanes, lanes, dvintx{lane, flags}).hi));)"),
              testing::ElementsAre(0x83, 0x87, 0x84, 0xFB, 0x80));
}

}  // namespace
}  // namespace vpusim

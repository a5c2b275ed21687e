// Constructs of detection, labelling and graph kernels: each gives the right data and no false alarm.
#include <gmock/gmock.h>

#include "tests/check/findings.hpp"

namespace vpusim {
namespace {

using DetectionIdiomTest = FindingsTest;

TEST_F(DetectionIdiomTest, SurvivorsAreCompactedByOneIndexForEveryPlane) {
  const std::string kernel =
      program(R"(for (int i = 0; i < 32; i++) { kind[i] = i % 7; size[i] = i + 0.5f; }
      agen kinds = init(kind), sizes = init(size);
      kinds.n1 = sizes.n1 = 2; kinds.mod1 = 32; sizes.mod1 = 64;
      int count = 0;
      for (int i = 0; i < 2 * one; i++) {
        vshortx where; int mask;
        vcollate_idx_bits(vshort_load(kinds) == 3, where, mask);
        *(dvfloat*)(kept + count) = extract(dvfloat_load_perm(sizes, where));
        count += bitcount(mask);
      }
      for (int i = 0; i < count; i++) printf("%.1f ", kept[i]);)",
              "VMEM(A, short, kind, 32); VMEM(B, float, size, 32); VMEM(C, float, kept, 48);");
  EXPECT_EQ(check(kernel), kClean);
  EXPECT_EQ(printed, "3.5 10.5 17.5 24.5 31.5 ");
}

TEST_F(DetectionIdiomTest, NewLabelsGoToTheLanesThatNeedThemAndShiftThroughMemory) {
  const std::string kernel = program(R"(const vshortx lane = vcollate_idx(replicateh(0));
      const vshortx needs = (lane & 2) && !(lane > 6 * one);
      short row[17];
      row[0] = 9;
      *(vshort*)(row + 1) = extract(vmux(needs, vexpand_idx(needs) + 40, replicateh(0)));
      for (int i = 0; i < 9; i++) printf("%d ", vselectlane(sign_extend(*(vshort*)row), i));)");
  EXPECT_EQ(check(kernel), kClean);
  EXPECT_EQ(printed, "9 0 0 40 41 0 0 42 0 ");
}

TEST_F(DetectionIdiomTest, AnExtendedVectorReadsPairsOf12BitsFromPackedBytes) {
  const std::string kernel = program(R"(for (int i = 0; i < 16; i++) {
        const int pair = (0xf00 + i) << 12 | i * 5;
        for (int b = 0; b < 3; b++) packed[3 * i + b] = pair >> 8 * b;
      }
      mem_fence();
      const dvshortx split = vpromote_di(as_vcharx(*(vshortx*)packed)) & 0xfff;
      printf("%x %x", vselectlane(split.lo, 15), vselectlane(split.hi, 15));)",
                                     "VMEM(A, uint8_t, packed, 48);");
  EXPECT_EQ(check(kernel), kClean);
  EXPECT_EQ(printed, "4b f0f");
}

class InPlaceRowTest : public FindingsTest {
 protected:
  /// Each iteration stores one element, at lane `lane` of the next one's load. `walk` sets up both AGENs.
  Findings updating(int lane, const std::string& load, const std::string& walk) {
    return check(
        program("agen in = walking(0), out = walking(" + std::to_string(lane) + "); dvshort_load(out);\n" +
                    "const vcharx first = replicateb(zero); const int mask = one, count = 28 * one;\n"
                    "for (int i = 0; i < count; i++) chess_unroll_loop(4) chess_prepare_for_pipelining\n"
                    "vstore(" +
                    load + " + 1, out, mask);",
                "VMEM(A, short, grid, 2048) = {1}; static inline agen walking(int start) { agen a = "
                "init(grid + 800 + start); " +
                    walk + " return a; }"));
  }

  const Findings certain{"error pipelined_alias 4 grid"}, possible{"note possible_alias 4 grid"};
};

TEST_F(InPlaceRowTest, TheLastLoadOfARowReachesIntoTheNext) {
  const std::string rowsOf20 = "a.n1 = 1; a.n2 = 32; a.mod2 = -40;";
  EXPECT_EQ(updating(19, "dvshort_load(in)", rowsOf20), certain);
  EXPECT_EQ(updating(20, "dvshort_load(in)", rowsOf20), possible);
}

TEST_F(InPlaceRowTest, TheLastLoadOfAWalkReachesPastItsEnd) {
  EXPECT_EQ(updating(5, "dvshort_load(in)", "a.n1 = 3; a.mod1 = 64;"), certain);
  EXPECT_EQ(updating(5, "dvshort_load(in)", "a.n1 = 2; a.mod1 = 64;"), possible);
}

TEST_F(InPlaceRowTest, SoDoItsRepeatsWhenTheLoopOutlastsTheWalk) {
  EXPECT_EQ(
      check(program("agen in = init(grid), out = init(grid + 37); in.n1 = 2; in.mod1 = 64; out.n1 = 28;\n"
                    "const int mask = one, count = 28 * one;\n"
                    "for (int i = 0; i < count; i++) chess_unroll_loop(4) chess_prepare_for_pipelining\n"
                    "vstore(dvshort_load(in) + 1, out, mask);",
                    "VMEM(A, short, grid, 2048) = {1};")),
      possible);
}

TEST_F(InPlaceRowTest, APermutingLoadNeedNotUseItsWholeLine) {
  const std::string lines = "a.n1 = 32; a.mod1 = 64;";
  EXPECT_EQ(updating(5, "dvshort_load(in)", lines), certain);
  EXPECT_EQ(updating(5, "dvshort_load_perm(in, first)", lines), possible);
  EXPECT_EQ(updating(0, "dvshort_load_perm(in, first)", lines), certain);
}

}  // namespace
}  // namespace vpusim

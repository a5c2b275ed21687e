// A loop that is overlapped by hand, and nearly fills the vector registers.
#include <gtest/gtest.h>

#include "tests/support/kernel.hpp"

namespace vpusim {
namespace {

/// Each pass has 48 filters and 48 loads, so it needs 24 packets. Rows and sums live around the back edge.
constexpr const char* kOverlappedByHand = R"(
VMEM(A, uint8_t, upper, 8192); VMEM(B, uint8_t, lower, 8192); VMEM(C, uint8_t, out, 8192); VMEM(C, int32_t, n);
#define EACH(i, from, to) for (int i = from; i < to; i++) chess_unroll_loop(*)
#define FETCH EACH(i, 0, 12) rows[i] = i % 2 ? dvuchar_load_perm(a, order) : dvuchar_load_perm(b, order);
#define FILTER(s, side) EACH(y, 0, 3) EACH(t, 0, 4) vfilt4x2x2_bbh(rows[2 * (y + t)], rows[2 * (y + t) + 1], \
    taps[(2 * t + side + 8 * y) % 12], s[2 * y], s[2 * y + 1], t + side, s[2 * y], s[2 * y + 1]);
#define BLOCK(s) FILTER(s, 0) FETCH FILTER(s, 1)
#define STORE(s, from, to) EACH(i, from, to) vstore_i_hb(s[i], c);
CUPVA_VPU_MAIN() {
  for (int tile = 0; tile < n; tile++) {
    agen_A a = init_A(upper); agen_B b = init_B(lower); agen_C c = init_C(out);
    a.n1 = b.n1 = c.n1 = 120; a.mod1 = b.mod1 = c.mod1 = 64;
    const vcharx order = vuchar_load(a);
    dvcharx taps[12], rows[12];
    dvshortx first[6], second[6];
    EACH(i, 0, 12) taps[i] = dvuchar_load(a);
    FETCH BLOCK(first) FETCH STORE(first, 0, 3)
    for (int left = n; left > 0; left--) chess_loop_range(1, ) {
      STORE(first, 3, 6) BLOCK(second) STORE(second, 0, 6) FETCH BLOCK(first) FETCH STORE(first, 0, 3)
    }
    STORE(first, 3, 6) BLOCK(second) STORE(second, 0, 6)
  }
  return 0;
})";

TEST(Registers, ALoopIsScheduledLessEagerlyRatherThanSpilled) {
  const std::vector<isa::LoopSchedule> loops = compileKernel(kOverlappedByHand).executable.loops;
  const auto inner = std::ranges::find(loops, true, &isa::LoopSchedule::hardware);
  ASSERT_NE(inner, loops.end());
  EXPECT_LE(inner->last - inner->first + 1, 36);
}

}  // namespace
}  // namespace vpusim

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/kernel.hpp"

namespace vpusim {
namespace {

struct LoopCase {
  const char* name;
  /// `@` stands for the annotations, and `n` is the trip count.
  const char* code;
};
void PrintTo(const LoopCase& loop, std::ostream* out) { *out << loop.name; }

constexpr const char* kLoopKernel = R"(
VMEM(A, int16_t, in, 4096);
VMEM(B, int16_t, out, 4096);
VMEM(C, int32_t, total);
VMEM(C, int32_t, n);
agen walk(void* at, int bytes) { agen a = init(at); a.n1 = n; a.mod1 = bytes; return a; }
CUPVA_VPU_MAIN() {
  for (int i = 0; i < 4096; i++) in[i] = i * 37 % 501 - 250;
  int sum = 1;
  CODE
  total = sum;
  return 0;
})";

isa::Executable compileLoop(std::string code, const std::string& annotations,
                            const Machine& machine = orinWith()) {
  code.replace(code.find('@'), 1, annotations);
  std::string source = kLoopKernel;
  return compileKernel(source.replace(source.find("CODE"), 4, code), machine).executable;
}

class AnnotationTest : public testing::TestWithParam<LoopCase> {};

TEST_P(AnnotationTest, ChangesNoOutputAtAnyTripCount) {
  Board board;
  cupva::CmdProgram plain = Board::load(compileLoop(GetParam().code, ""));
  for (const auto& [annotations, least] : std::map<std::string, int>{
           {"chess_prepare_for_pipelining", 0},
           {"chess_unroll_loop(3)", 0},
           {"chess_prepare_for_pipelining chess_unroll_loop(4) chess_loop_range(1, )", 1},
           {"chess_loop_range(12, 60) chess_unroll_loop(2) chess_prepare_for_pipelining", 12}}) {
    cupva::CmdProgram annotated = Board::load(compileLoop(GetParam().code, annotations));
    for (int32_t trips = least; trips <= 44; ++trips) {
      plain["n"] = trips;
      annotated["n"] = trips;
      const Finished expected = board.run(plain);
      const Finished actual = board.run(annotated);
      ASSERT_EQ(actual.faultText(), "no fault");
      ASSERT_TRUE(actual.symbols.at("out") == expected.symbols.at("out"))
          << annotations << ", " << trips << " trips";
      ASSERT_EQ(actual.values("total"), expected.values("total")) << annotations << ", " << trips << " trips";
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Loops, AnnotationTest,
    testing::Values(
        LoopCase{"Map", "for (int i = 0; i < n; i++) @ out[i] = in[i] * 3 + in[i + 1];"},
        LoopCase{"Reduction", "for (int i = 0; i < n; i++) @ sum = sum * 3 % 1001 + in[2 * i];"},
        LoopCase{"CarriedInMemory", "for (int i = 0; i < n; i++) @ out[i + 2] = out[i] + in[i];"},
        LoopCase{"Rotation",
                 "int a = 1, b = 2; for (int i = 0; i < n; i++) @ { out[i] = a; a = b; b = sum; sum = in[i]; "
                 "} sum += a * b;"},
        LoopCase{"Histogram", "for (int i = 0; i < n; i++) @ out[in[i] & 3]++;"},
        LoopCase{"Branch",
                 "for (int i = 0; i < n; i++) @ { if (in[i] > 0) out[sum++] = in[i]; else out[100 + i] = "
                 "in[in[i] + 300]; }"},
        LoopCase{"EarlyExit",
                 "for (int i = 0; i < n; i++) @ { if (i > 20 && in[i] < 0) break; if (in[i] & 1) continue; "
                 "sum += in[i]; }"},
        LoopCase{"Restrict",
                 "int16_t* restrict to = (int16_t*)init(out).a; const int16_t* restrict from = in; for (int "
                 "i = n; i > 0; i--) @ *to++ = *from++ + i;"},
        LoopCase{
            "Nested",
            "for (int k = 0; k < 3; k++) for (int i = 0; i < n; i++) @ out[64 * k + i] = sum += in[i + k];"},
        LoopCase{"Vector",
                 "agen a = walk(in, 64), b = walk(out, 64); for (int i = 0; i < n; i++) @ { dvshortx x = "
                 "dvshort_load(a); vstore(dvmax(x * x, 9) - x, b); }"},
        LoopCase{"VectorSum",
                 "agen a = walk(in, 6), b = walk(out, 32); vshortx acc = replicateh(0), last = acc; for (int "
                 "i = 0; i < n; i++) @ { "
                 "vshortx x = vshort_load(a); acc = vmaddh(x, last, acc, VPU_ROUND_0, i % 4); vstore(acc, "
                 "b); last = x; } sum = vsumr_s(acc + last);"}));

isa::LoopSchedule pipelinedLoop(const isa::Executable& executable) {
  const auto found =
      std::ranges::find_if(executable.loops, [](const auto& loop) { return loop.interval != 0; });
  return found == executable.loops.end() ? isa::LoopSchedule{} : *found;
}

TEST(Pipelining, ReachesTheBoundThatTheMachineSets) {
  const char* const code =
      "agen a = walk(in, 64), b = walk(out, 64); for (int i = 0; i < n; i++) @ { dvshortx x = "
      "dvshort_load(a); vstore(((x + 1) ^ x) - 7, b); }";
  const isa::LoopSchedule loop = pipelinedLoop(compileLoop(code, "chess_prepare_for_pipelining"));
  EXPECT_EQ(loop.interval, 2);
  EXPECT_EQ(loop.boundBy, "the vector slots");
  EXPECT_EQ(
      pipelinedLoop(compileLoop(code, "chess_prepare_for_pipelining", orinWith({{"vpu.slots.vector", 4}})))
          .interval,
      1);
}

TEST(Pipelining, TrustsRestrictVectorPointersAndThoseOfOtherTypes) {
  const auto interval = [](const std::string& pointers, const std::string& value) {
    const std::string code = pointers + " for (int i = n; i > 0; i--) @ *to++ = extract(" + value + ");";
    return pipelinedLoop(
               compileLoop("void *a = init(in).a, *b = init(out).a;" + code, "chess_prepare_for_pipelining"))
        .interval;
  };
  EXPECT_GT(interval("vint *from = (vint*)a, *to = (vint*)b;", "sign_extend(*from++) + 1"), 5);
  EXPECT_THAT(interval("vint *from = (vint*)a, *restrict to = (vint*)b;", "sign_extend(*from++) + 1"),
              testing::AnyOf(1, 2));
  EXPECT_THAT(
      interval("vfloat* from = (vfloat*)a; vint* to = (vint*)b;", "vfp_vint_trunc(sign_extend(*from++))"),
      testing::AnyOf(1, 2));
}

TEST(Pipelining, ALoopThatBreaksItsRangeStillEnds) {
  Board board(orinWith(), {.cycleLimit = Cycles(100'000)});
  cupva::CmdProgram program = Board::load(compileLoop(
      "agen a = walk(in, 32), b = walk(out, 32); for (int i = 0; i < n; i++) @ vstore(vshort_load(a), b);",
      "chess_loop_range(24, ) chess_prepare_for_pipelining"));
  program["n"] = 1;
  EXPECT_EQ(board.run(program).faultText(), "no fault");
}

TEST(PlainLoops, LoadsOvertakeStoresOfAnotherLetter) {
  const auto cycles = [](const std::string& letter) {
    const std::string code =
        "agen_A a = init_agen_A_from_cfg(extract_agen_cfg(walk(in, 32))); agen_" + letter +
        " b = init_agen_" + letter +
        "_from_cfg(extract_agen_cfg(walk(out, 32)));"
        "for (int i = 0; i < n; i++) @ { vstore(vshort_load(a) + 1, b); vstore(vshort_load(a) + 2, b); }";
    Board board;
    cupva::CmdProgram program = Board::load(compileLoop(code, ""));
    program["n"] = 40;
    return board.run(program).cycles.count();
  };
  EXPECT_LT(cycles("B") + 100, cycles("A"));
}

TEST(Pipelining, FillsEveryMemorySlotWithLoadsThroughPointers) {
  const char* const code =
      "agen b = walk(out, 64); vuchar *u = (vuchar*)init(in).a, *v = (vuchar*)init(in + 2048).a;"
      "for (int i = n; i > 0; i--) @ { dvcharx both; both.lo = zero_extend(*u++); both.hi = "
      "zero_extend(*v++); vstore_i(both, b); }";
  EXPECT_EQ(pipelinedLoop(compileLoop(code, "chess_prepare_for_pipelining chess_unroll_loop(4)")).interval,
            4);
}

TEST(Pipelining, NamesARecurrence) {
  const isa::LoopSchedule loop = pipelinedLoop(
      compileLoop("for (int i = 0; i < n; i++) @ sum = in[sum & 255];", "chess_prepare_for_pipelining"));
  EXPECT_EQ(loop.interval, 1 + orinWith().vpu.latency.scalarLoad);
  EXPECT_EQ(loop.recurrenceBound, loop.interval);
  EXPECT_THAT(loop.boundBy, testing::HasSubstr("ld.h"));
}

TEST(Pipelining, RemovesASmallBranch) {
  EXPECT_NE(pipelinedLoop(compileLoop("for (int i = 0; i < n; i++) @ if (in[i] > 0) out[i] = in[i];",
                                      "chess_prepare_for_pipelining"))
                .interval,
            0);
}

TEST(Annotations, ThatCannotBeHonouredWarnWithTheReason) {
  const auto warnings = compileKernel(R"(VMEM(A, int, n); VMEM(A, int, a, 99);
    void visit(int i) { a[i] = 1; }
    CUPVA_VPU_MAIN() {
      for (int i = 0; i < n; i++) chess_prepare_for_pipelining visit(i);
      for (int i = 0; a[i]; i++) chess_unroll_loop(*) a[i] = 0;
      return 0;
    })")
                            .warnings;
  EXPECT_THAT(warnings,
              testing::UnorderedElementsAre(
                  "kernel.c:4: warning: this loop is not pipelined: it calls a function",
                  testing::StartsWith(
                      "kernel.c:5: warning: this loop is not unrolled: its trip count is not a constant")));
}

TEST(Annotations, UnrollFullyALoopWhoseEndsAreAConstantApart) {
  Board board;
  for (const std::string header :
       {"int i = n; i <= n + 3; i++", "int i = n; i < n + 4; i++", "int i = n + 2; i < n + 9; i += 3",
        "int i = n + 5; i >= n; i--", "int i = n + 1; n + 6 > i; i += 2"}) {
    const std::string code = "for (" + header + ") @ sum = sum * 3 + in[i + 9];";
    const isa::Executable plain = compileLoop(code, "");
    const isa::Executable unrolled = compileLoop(code, "chess_unroll_loop(*)");
    EXPECT_EQ(unrolled.loops.size() + 1, plain.loops.size()) << header;
    const auto total = [&](const isa::Executable& executable, int32_t start) {
      cupva::CmdProgram program = Board::load(executable);
      program["n"] = start;
      return board.run(program).values("total");
    };
    for (const int32_t start : {-2, 7}) EXPECT_EQ(total(unrolled, start), total(plain, start)) << header;
  }
}

TEST(HardwareLoops, AreTheInnerTwoAndLeaveLoopsAsWritten) {
  const auto loops = compileLoop(
                         "for (int a = 0; a < n; a++) for (int b = 0; b < 2; b++) for (int c = 0; c < 2; "
                         "c++) @ out[a + b + c] = 0;",
                         "")
                         .loops;
  ASSERT_EQ(loops.size(), 4);
  EXPECT_FALSE(loops[1].hardware);
  EXPECT_TRUE(loops[2].hardware && loops[3].hardware);
}

TEST(Registers, AValueThatOutlivesACallStaysInARegisterInItsLoop) {
  const isa::Executable executable = compileLoop(
      "agen a = walk(in, 32), b = walk(out, 32); for (int i = n; i > 0; i--) @ vstore(vshort_load(a), b);",
      "chess_prepare_for_pipelining");
  const isa::LoopSchedule loop = pipelinedLoop(executable);
  EXPECT_EQ(executable.functions[0].spilledValues, 1);
  EXPECT_EQ(loop.last - loop.first + 1, loop.interval * loop.kernelCopies);
}

TEST(Registers, SpillsKeepEveryValue) {
  const std::string source = R"(VMEM(A, int16_t, data, 16 * 120); VMEM(B, int32_t, total);
    __attribute__((noinline)) vshortx doubled(vshortx x) { return x + x; }
    CUPVA_VPU_MAIN() {
      for (int i = 0; i < 16 * 120; i++) data[i] = i / 16;
      agen walks[10];
      for (int w = 0; w < 10; w++) chess_unroll_loop(*) { walks[w] = init(data + 16 * w); walks[w].n1 = 12; walks[w].mod1 = 320; }
      vshortx all[120];
      for (int i = 0; i < 120; i++) chess_unroll_loop(*) all[i] = vshort_load(walks[i % 10]);
      vshortx sum = doubled(all[1]);
      for (int i = 0; i < 120; i++) chess_unroll_loop(*) sum = sum + all[i] * (i + 1);
      total = vsumr_s(sum);
      return 0;
    })";
  const isa::Executable executable = compileKernel(source).executable;
  EXPECT_GT(executable.functions[0].spilledValues, 25);
  EXPECT_EQ(Board().run(executable).values("total")[0], 16 * (2 + 119 * 120 * 121 / 3));
}

}  // namespace
}  // namespace vpusim

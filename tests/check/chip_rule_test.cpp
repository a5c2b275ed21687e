// What a board enforces is an error under `check`, and a warning under `run`.
#include "tests/check/findings.hpp"

namespace vpusim {
namespace {

using testing::HasSubstr;

class ChipRuleTest : public FindingsTest {
 protected:
  /// Each breach is "kind line symbol".
  void expectBreaches(const std::string& kernel, const Findings& breaches, const Setup& setup = {}) {
    for (const auto& [name, severity] : {std::pair("check", "error "), std::pair("run", "warning ")}) {
      Findings expected;
      for (const std::string& each : breaches) expected.push_back(severity + each);
      EXPECT_EQ(findingsOf(name, kernel, setup), expected) << kernel;
      EXPECT_EQ(std::ranges::count(last.errors, '\n'), std::ssize(breaches)) << last.errors;
    }
  }

  /// Three tiles, `step` bytes apart.
  static Setup sequenceJob(int step = 64) {
    const std::string bytes = std::to_string(step);
    return {
        "dataflows: [{kind: sequence, handler: h, transfers: [{tile: [64, 1], src: {vmem: line, dims: [[3, "
        "0]]}, "
        "dst: {buffer: a, dims: [[3, " +
            bytes + "]]}}]}]",
        "buffers: {a: {bytes: 2 * " + bytes + " + 64}}"};
  }
  static std::string triggering(int times, const std::string& first = "") {
    return program("memset(line, 1, 64); cupvaSQDFOpen(h);\n" + first + "\nfor (int i = 0; i < " +
                       std::to_string(times) +
                       "; i++) { cupvaSQDFTrig(h); cupvaSQDFSync(h); } cupvaSQDFClose(h);",
                   "VMEM(A, uint8_t, line, 64); VMEM_SEQDF_HANDLER(C, h);");
  }
};

TEST_F(ChipRuleTest, ADoubleVectorStoreNeedsAnEvenAddress) {
  const std::string buffers = "VMEM(B, uint8_t, src, 256); VMEM(C, uint8_t, dst, 256);";
  expectBreaches(program("agen in = init(src), a = init(dst + 1), b = init(dst); const dvcharx v = "
                         "dvuchar_load(in); vstore(v, a);\n"
                         "*(dvuchar*)(dst + one) = extract(v);\n"
                         "b.n1 = 4; b.mod1 = 33; for (int i = 0; i < 2 * one; i++) vstore(v, b, 3);",
                         buffers),
                 {"odd_store 1 dst", "odd_store 2 dst", "odd_store 3 dst"});
  EXPECT_THAT(last.errors, HasSubstr("warning: this double-vector store starts at byte 1 of 'dst'"));
  expectBreaches(
      program("agen in = init(src), odd = init(dst + 1), even = init(dst + 2); odd.n1 = 9; const dvcharx v = "
              "dvuchar_load(in);"
              "vstore(v.lo, odd); vstore(v, odd, zero); vstore(v, even); memcpy(dst + one, src + 3, 200);",
              buffers),
      {});
}

TEST_F(ChipRuleTest, AnOddDoubleVectorLoadIsOnlyNoted) {
  EXPECT_EQ(check(program("agen a = init(src + 1); printf(\"%d\", vsumr_s(dvuchar_load(a).hi));",
                          "VMEM(B, uint8_t, src, 256);")),
            Findings{"note odd_load 1 src"});
}

TEST_F(ChipRuleTest, ANanEndsTheTaskUnlessThatIsTurnedOff) {
  const std::string globals = "volatile float none = 0; VMEM(A, float, data, 16) = {0, 1};";
  expectBreaches(program("cupvaFloatingPointNANErrorEnabled(true);\nprintf(\"%f\", none / none);", globals),
                 {"nan 2"});
  expectBreaches(program("agen a = init(data), b = init(data);\nconst vfloatx x = vfloat_load(a); "
                         "vstore(vfrcp(x) * x, b, zero);",
                         globals),
                 {"nan 2"});
  expectBreaches(program("cupvaFloatingPointNANErrorEnabled(false); const float x = none; data[0] = x / x;\n"
                         "cupvaFloatingPointNANErrorEnabled(true); data[1] = sqrtf(none - 1);",
                         globals),
                 {"nan 2"});
}

TEST_F(ChipRuleTest, ANanThatTheSourceNeverAsksForIsNone) {
  const auto dividing = [](const std::string& test) {
    return program("for (int i = 0, count = 16 * one; i < count; i++) chess_prepare_for_pipelining q[i] = " +
                       test + " ? n[i] / d[i] : 0;",
                   "VMEM(A, float, n, 16); VMEM(B, float, d, 16); VMEM(C, float, q, 16);");
  };
  const Setup zeros{
      "params: {n: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], d: [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, "
      "1, 1, 1, 1]}",
      ""};
  expectBreaches(dividing("d[i] != 0"), {}, zeros);
  EXPECT_EQ(check(dividing("d[i] < 1"), zeros), Findings{"error nan 1"});
}

TEST_F(ChipRuleTest, ASyncOnASequenceThatWasNeverTriggered) {
  expectBreaches(triggering(3, "cupvaSQDFSync(h);"), {"idle_sync 2 h"}, sequenceJob());
  expectBreaches(triggering(2, "cupvaSQDFTrig(h); cupvaSQDFSync(h); cupvaSQDFSync(h);"), {}, sequenceJob());
}

TEST_F(ChipRuleTest, ASequenceMustBeTriggeredToItsEnd) {
  for (const int times : {2, 4})
    expectBreaches(triggering(times), {"sequence_unfinished 1 h"}, sequenceJob());
  expectBreaches(triggering(6), {}, sequenceJob());
}

TEST_F(ChipRuleTest, ASequenceThatIsNotNeededMustStillBeClosed) {
  expectBreaches(triggering(0), {}, sequenceJob());
  expectBreaches(triggering(0, "if (one) return 0;"), {"sequence_unfinished 1 h"}, sequenceJob());
}

TEST_F(ChipRuleTest, ASequenceAdvancesByAtMostFourMib) {
  expectBreaches(triggering(3), {}, sequenceJob(4 << 20));
  expectBreaches(triggering(3), {"sequence_advance 1 h"}, sequenceJob((4 << 20) + 1));
}

TEST_F(ChipRuleTest, TheStackHas4096Bytes) {
  const std::string helpers =
      "template <int kBytes> inline void use() { volatile char a[kBytes]; a[one] = 1; }\n"
      "__attribute__((noinline)) int deep(int n) { volatile char a[400]; a[one] = 1; return n ? deep(n - 1) "
      "+ "
      "a[one] : 0; }\n";
  expectBreaches(program("use<4096>(); use<4000>();", helpers), {});
  expectBreaches(program("use<4097>();", helpers), {"stack_size 3 the stack"});
  expectBreaches(program("for (int i = 0; i < 20 * one; i++) deep(8 * one);", helpers), {});
  expectBreaches(program("deep(10 * one);", helpers), {"stack_size 2 the stack"});
}

TEST_F(ChipRuleTest, GlobalsWithoutASuperbankShare2048Bytes) {
  const auto declaring = [](int bytes) {
    return program(
        "small[zero] = large[one] = placed[one] = 1; printf(\"" + std::string(3000, ' ') +
            "%f %d\", powf(2, one), large[2]);",
        "VMEM(A, char, placed, 9000); char small[44];\nstatic char large[" + std::to_string(bytes) + "];");
  };
  expectBreaches(declaring(2000), {});
  expectBreaches(declaring(2001), {"globals_size 2 large"});
}

TEST_F(ChipRuleTest, BothEnginesWarnAlike) {
  const std::string job = writeJob(
      program("agen a = init(data); a.n1 = 999; for (int i = 0; i < 900 * one; i++) { q[i & 7] = float(i - "
              "700) / (i - 700);\n"
              "if (i == 800) adv_agen_base(a, 1); vstore(dvcharx{replicateb(i), replicateb(i)}, a); }",
              "VMEM(A, char, data, 128); VMEM(B, float, q, 8);"));
  const nlohmann::json interpreted = resultOf(job, {"--engine", "interp"});
  EXPECT_EQ(interpreted["diagnoses"].size(), 2U);
  EXPECT_EQ(resultOf(job, {"--engine", "jit"}), interpreted);
}

}  // namespace
}  // namespace vpusim

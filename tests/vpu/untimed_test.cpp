// Scalar loops that host code runs untimed, and that the core times afterwards from their history.
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/board.hpp"
#include "tests/vpu/counting_jit.hpp"
#include "vpu/engine/untimed/scalar_loops.hpp"

namespace vpusim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// A loop of loops, branches, divides and accesses on r3 to r10. Its control depends on a random number that
/// it keeps in VMEM, so it cannot be replayed.
class RandomNest {
 public:
  /// `eachPass` may use r20, which counts the passes down to 0.
  RandomNest(uint64_t seed, int passes, const std::string& eachPass) : random_(seed) {
    text = fmt::format(R"(
        movi r20, {}
        movi r21, 0x40100
        top: ld.w r11, 0x100, 0, 0
        mul r11, r11, 30011
        add r11, r11, 12345 | add r20, r20, -1
        st.w r11, 0x100, 0, 0 | sar r12, r11, 13
        xor {}, r12, r3
        {}
        )",
                       passes, any(), eachPass);
    addBody(0);
    text += "bnz r20, @top\n";
    for (int number = 3; number <= 10; ++number) text += fmt::format("st.w r{0}, 0x100, {0}, 2\n", number);
  }

  std::string text;

 private:
  std::string any() { return fmt::format("r{}", 3 + random_() % 8); }
  const char* oneOf(std::initializer_list<const char*> words) {
    return std::data(words)[random_() % words.size()];
  }
  template <class... Operands>
  void add(fmt::format_string<Operands...> packets, Operands&&... operands) {
    text += fmt::format(packets, std::forward<Operands>(operands)...) + '\n';
  }

  void addBody(int depth) {
    for (uint64_t left = depth == 0 ? 10 : 1 + random_() % 4; left > 0; --left) {
      const std::string a = any(), b = any(), c = any();
      const int label = labels_++;
      switch (random_() % (depth < 2 ? 8 : 5)) {
        case 0: add("{} {}, {}, {}", oneOf({"add", "xor", "mul"}), a, b, c); break;
        case 1: add("or r13, {}, 1\n{} {}, {}, r13", b, oneOf({"div", "rem", "divu", "remu"}), a, c); break;
        case 2: add("or r13, {}, -2\ndiv r3, {}, r13 | rem r4, r12, r13", b, c); break;
        case 3:
          add("and r13, {}, 60\nld.w r5, 0x180, r13, 0 | ld.h r6, {}, r13, 0", a, oneOf({"0x140", "r21"}));
          break;
        case 4: add("and r13, {}, 127\nst.b {}, 0x180, r13, 0 | add {}, {}, r12", a, b, b, c); break;
        case 5:
          add("and r13, {}, {}\n{} r13, @past{}", a, 1 << random_() % 12, oneOf({"bz", "bnz"}), label);
          addBody(depth + 1);
          add("past{}: add {}, {}, 3", label, b, c);
          break;
        default:
          add("and r13, {}, {}\nadd r13, r13, 1\nloop r13\npass{}: sub {}, {}, r12", a, random_() % 8, label,
              b, c);
          addBody(depth + 1);
          add("endloop @pass{}", label);
      }
    }
  }

  std::mt19937_64 random_;
  int labels_ = 0;
};

/// Gives the fault.
std::string expectSameUntimed(const std::string& packets, SimulationOptions options = {}) {
  const Finished interpreted = runPackets(packets, orinWith(), options);
  options.nativeCompiler = std::make_shared<CountingJit>();
  const Finished compiled = runPackets(packets, orinWith(), options);
  EXPECT_GT(CountingJit::takeWords(), 100U) << packets;
  EXPECT_EQ(compiled.faultText(), interpreted.faultText());
  EXPECT_EQ(compiled.cycles.count(), interpreted.cycles.count());
  EXPECT_TRUE(compiled.packets == interpreted.packets && compiled.vmem == interpreted.vmem &&
              compiled.symbols == interpreted.symbols)
      << packets;
  return interpreted.faultText();
}

TEST(UntimedLoops, GiveTheInterpretersBytesAndCycles) {
  for (uint64_t seed = 0; seed < 10; ++seed)
    EXPECT_EQ(expectSameUntimed(RandomNest(seed, seed < 2 ? 30'000 : 1000, "").text), "no fault");
}

TEST(UntimedLoops, FaultInTheInterpretersCycle) {
  const std::map<std::string, std::string> faults{
      {"add r13, r20, -7\nadd r4, r4, 1\ndivu r3, r4, r13", "by zero"},
      {"add r21, r21, 64\nld.w r3, 0x100, 0, 0 | ld.w r4, r21, 0, 0\nadd r3, r3, 1", "outside VMEM"},
      {"bnz r20, @later\nback: add r4, r4, 1\nendloop @back\nlater: add r4, r4, 1",
       "outside a hardware loop"},
      {"bnz r20, @later\nloop 2\nloop 2\nloop 2\nlater: add r4, r4, 1", "hardware loops"}};
  uint64_t seed = 20;
  for (const auto& [packets, fault] : faults)
    EXPECT_THAT(expectSameUntimed(RandomNest(seed++, 3000, packets).text), HasSubstr(fault));
}

TEST(UntimedLoops, StopAtTheCycleLimit) {
  for (uint64_t seed = 30; seed < 33; ++seed) {
    EXPECT_THAT(expectSameUntimed(RandomNest(seed, 1'000'000, "").text,
                                  {.cycleLimit = Cycles(300'000 + seed), .runAheadLimit = Cycles(70'000)}),
                HasSubstr("still running"));
  }
}

TEST(UntimedLoops, KeepWhatTheCodeAfterThemReads) {
  // r4 is dead at each head, and r5 is written only on a path that the last passes do not take.
  EXPECT_EQ(expectSameUntimed(R"(
      movi r20, 20000
      top: ld.w r3, 0x100, 0, 0
      add r3, r3, 1 | add r4, r20, 77
      cmplt r6, r3, 900 | st.w r3, 0x100, 0, 0
      bz r6, @rest
      mul r5, r3, 5
      rest: add r20, r20, -1
      bnz r20, @top
      st.w r4, 0x104, 0, 0
      st.w r5, 0x108, 0, 0)"),
            "no fault");
}

TEST(UntimedLoops, AreTheOutermostThatSeldomNeedTheCore) {
  const vpu::LoweredProgram program(std::make_shared<const isa::Executable>(isa::assemble(R"(
      outer: add r3, r3, 1
      inner: bz r4, @on
      sleep 1
      on: bnz r5, @inner
      tsc.low r6
      bnz r3, @outer
      halt 0)")));
  const auto chosen = [&](uint64_t sleeps) {
    return vpu::runsOfScalarLoops(program, {0, 1, 3, 5},
                                  {{0, 10}, {1, 1000}, {2, sleeps}, {3, 1000}, {4, 10}, {5, 10}});
  };
  EXPECT_THAT(chosen(1), ElementsAre(1, 3));
  EXPECT_THAT(chosen(500), ElementsAre());
}

}  // namespace
}  // namespace vpusim

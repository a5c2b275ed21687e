// Replayed loop nests: which packets they take in, and the liberties that their host code takes with loads.
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/kernel.hpp"
#include "vpu/engine/replay/loop_nest.hpp"
#include "vpu/jit/jit.hpp"

namespace vpusim {
namespace {

/// Rows of a pipelined loop that carries its latest load into the next pass. It may store over what it has
/// just loaded, start with a value that no load gives, and leave passes over.
std::string carryingNest(uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto oneOf = [&](std::initializer_list<const char*> words) {
    return std::data(words)[random() % words.size()];
  };
  const char* const load =
      oneOf({"vuchar_dvshortx_load", "vchar_dvshortx_load", "dvshort_load", "dvushort_load"});
  const char* const target = std::array{"out", "in", "in + 32", "in - 64"}.at(seed % 4);
  const char* const first = seed % 3 == 0 ? "0" : "-70000 - row";
  const char* const carry = oneOf({"", "", "if (i & 4)"});
  const char* const annotation = oneOf({"", "chess_prepare_for_pipelining", "chess_prepare_for_pipelining"});
  // Work for the core leaves only the inner loop to be replayed.
  const char* const afterRow = seed % 3 == 1 ? "printf(\".\");" : "";
  return fmt::format(R"(
      VMEM(A, uint8_t, data, 8192); VMEM(B, uint8_t, out, 8192); VMEM(C, int, n) = {5}; VMEM(C, int, rows) = 3;
      CUPVA_VPU_MAIN() {{
        for (int i = 0; i < 8192; i++) data[i] = i * i >> 3;
        uint8_t* const in = data + 64;
        for (int tile = 0; tile < 3; tile++) {{
          mem_fence();
          for (int row = 0, height = rows, width = n; row < height; row++) {{
            agen from = init(in + row * 2), to = init({1});
            from.n1 = to.n1 = 999; from.mod1 = to.mod1 = 64;
            dvshortx before{{replicateh({2}), replicateh({2})}}, sum = before;
            int tap = 0, keeps = 0;
            for (int i = 0; i < width; i++) {4} {{
              const dvshortx now = {0}(from);
              sum = dvmaddh(now, 3001, sum, VPU_ROUND_0, keeps);
              vstore((sum >> 9) + (before >> 3), to);
              tap = mod_inc_pred_nz(tap, 6, keeps);
              {3} before = now;
            }}
            vstore(before >> 8, to);
            {6}
          }}
          printf("%d", data[tile + 100]);
        }}
        return 0;
      }})",
                     load, target, first, carry, annotation, 20 + random() % 60, afterRow);
}

TEST(Replays, GiveTheInterpretersBytesAndCyclesWhateverALoopCarries) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const isa::Executable executable = compileKernel(carryingNest(seed)).executable;
    const auto runOn = [&](vpu::Engine engine) {
      return Board(orinWith(), {.nativeCompiler = vpu::makeNativeCompiler(engine, {})}).run(executable);
    };
    const Finished interpreted = runOn(vpu::Engine::Interpreter), compiled = runOn(vpu::Engine::Jit);
    ASSERT_EQ(interpreted.faultText(), "no fault");
    EXPECT_TRUE(compiled.symbols == interpreted.symbols && compiled.packets == interpreted.packets)
        << carryingNest(seed);
  }
}

TEST(Replays, TakeInCodeThatIsOutOfLineOnlyIfItComesBack) {
  const vpu::LoweredProgram program(std::make_shared<const isa::Executable>(isa::assemble(R"(
      loop 9
      top: bz r3, @rest
      bz r4, @leaves
      bz r5, @sleeps
      back: endloop @top
      leaves: add r3, r3, 1
      halt 0
      sleeps: sleep 1
      jump @back
      rest: loop r3
      pass: add r4, r4, 1 | endloop @pass
      jump @back)")));
  EXPECT_THAT(vpu::analyseNest(program, 1)->members, testing::ElementsAre(1, 2, 3, 4, 9, 10, 11));
}

}  // namespace
}  // namespace vpusim

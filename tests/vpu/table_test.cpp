// Lookups and histograms take a shortcut once their site has been inspected. Unrolled, none of them ever has.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/kernel.hpp"
#include "vpu/jit/jit.hpp"

namespace vpusim {
namespace {

/// Tables lie at even and odd addresses and near the end of their superbank. Some indices are negative, and
/// some weights 0.
std::string tableKernel(const char* annotation) {
  return fmt::format(R"(
      VMEM(A, uint8_t, tables, 24576); VMEM(B, int16_t, indices, 6 * 32); VMEM(C, int32_t, out, 3 * 6 * 6 * 32);
      template <int Place> void use(uint8_t* table) {{
        agen from = init(indices), to = init(out + Place * 6 * 6 * 32);
        from.n1 = to.n1 = 99; from.mod1 = to.mod1 = 64;
        for (int pass = 0; pass < 6; pass++) {} {{
          const dvshortx index = dvshort_load(from), weight = (index & 7) + (pass & 1);
          const dvintx wide = vpromote_di(index.lo);
          vstore(vlookup_32h(table, index), to);
          vstore(dvshortx{{vlookup_4hu(table, index.lo), vlookup_16h(table, index.hi)}}, to);
          vstore(vlookup_16w(table, wide), to);
          vstore(dvcharx{{vlookup_8hbu(table, index.lo), vlookup_32b(table, vdemote_i(index))}}, to);
          if (Place == 2) continue;
          vstore(vhist_32h(table, index, weight), to);
          vstore(dvintx{{vhist_2w(table, wide.lo, wide.hi), vhist_8w(table, wide.hi, wide.lo | 1)}}, to);
        }}
      }}
      CUPVA_VPU_MAIN() {{
        for (int i = 0; i < 24576; i++) tables[i] = i * i >> 5;
        for (int i = 0; i < 6 * 32; i++) indices[i] = i * 29 % 101 - (i / 32 == 4 && i % 32 != 0 ? 20 : 0);
        mem_fence();
        use<0>(tables + 8194);
        use<1>(tables + 8193);
        use<2>((uint8_t*)0x20000 - 101 * 64);
        return 0;
      }})",
                     annotation);
}

TEST(Tables, GiveTheSameInALoopAsUnrolled) {
  const Finished unrolled = Board().run(compileKernel(tableKernel("chess_unroll_loop(*)")).executable);
  ASSERT_EQ(unrolled.faultText(), "no fault");
  const isa::Executable looping = compileKernel(tableKernel("")).executable;
  for (const vpu::Engine engine : {vpu::Engine::Interpreter, vpu::Engine::Jit}) {
    const Finished run =
        Board(orinWith(), {.nativeCompiler = vpu::makeNativeCompiler(engine, {})}).run(looping);
    EXPECT_TRUE(run.symbols == unrolled.symbols);
    EXPECT_EQ(run.vmem[0], unrolled.vmem[0]);
  }
}

}  // namespace
}  // namespace vpusim

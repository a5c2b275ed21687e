// What counts against the stack's size on the chip.
#include <gmock/gmock.h>

#include "tests/support/kernel.hpp"

namespace vpusim {
namespace {

uint64_t leastStackWith(int configurations, int words) {
  const std::string source = "struct Context { int words[" + std::to_string(words) + "]; AgenCFG saved[" +
                             std::to_string(configurations) + R"(]; };
    VMEM(A, int, n);
    __attribute__((noinline)) void fill(Context* context) { context->words[n] = 1; }
    CUPVA_VPU_MAIN() {
      Context context;
      fill(&context);
      return context.words[0];
    })";
  uint64_t bytes = 0;
  for (const auto& function : compileKernel(source).executable.functions)
    bytes += function.leastStackBytes.count();
  return bytes;
}

TEST(StackBudget, CountsASavedAgenAtItsLeastSize) {
  EXPECT_EQ(leastStackWith(30, 16) - leastStackWith(10, 16), 20 * 64);
  EXPECT_EQ(leastStackWith(10, 48) - leastStackWith(10, 16), 32 * 4);
}

}  // namespace
}  // namespace vpusim

// The core runs ahead on a bound for how long each access can hold a port.
#include <random>

#include <gtest/gtest.h>

#include "vpu/isa/semantics/distribution.hpp"

namespace vpusim::isa {
namespace {

TEST(Banks, ATableAccessTakesOneCycleOrAtAnOddAddressTwo) {
  std::mt19937 random(1);
  std::array<uint32_t, 2> longest{};
  for (int trial = 0; trial < 20'000; ++trial) {
    const uint32_t elementBytes = 1U << random() % 3;
    const int ways = 1 << random() % (elementBytes == 4 ? 5 : 6);
    const auto base = static_cast<uint32_t>(random() % 4096);
    std::vector<uint32_t> addresses(static_cast<size_t>(ways));
    for (int lane = 0; lane < ways; ++lane) {
      addresses[static_cast<size_t>(lane)] =
          tableAddress(base, ways, lane, static_cast<int64_t>(random() % 512), elementBytes);
    }
    longest.at(base % 2) = std::max(longest.at(base % 2), bankCycles(addresses, elementBytes));
  }
  EXPECT_EQ(longest, (std::array{1U, 2U}));
}

}  // namespace
}  // namespace vpusim::isa

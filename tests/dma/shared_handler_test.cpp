// Rasters of unequal length that share a handler.
#include <gmock/gmock.h>

#include "tests/support/flows.hpp"

namespace vpusim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SharedHandlerTest : public FlowTest {
 protected:
  /// Fills three tiles of two bytes for each of two dataflows.
  void loadWriter() {
    load(R"(
      VMEM(A, uint8_t, even, RDF_DOUBLE(uint8_t, 2, 1)); VMEM(B, uint8_t, odd, RDF_DOUBLE(uint8_t, 2, 1));
      VMEM_RDF_UNIFIED(C, rows);
      CUPVA_VPU_MAIN() {
        cupvaRasterDataFlowOpen(rows, even);
        for (int i = 0; i < 3; i++) {
          const int at = (uint8_t*)cupvaRasterDataFlowAcquire(rows) - even;
          even[at] = even[at + 1] = 100 + i;
          odd[at] = odd[at + 1] = 200 + i;
          cupvaRasterDataFlowRelease(rows);
        }
        cupvaRasterDataFlowClose(rows);
        return 0;
      })");
  }
};

TEST_F(SharedHandlerTest, TheShorterWriteSitsOutTheLastTriggers) {
  for (const bool longerIsFirst : {true, false}) {
    loadWriter();
    uint8_t* const picture = Board::allocate(std::vector<uint8_t>(12, 9));
    for (const bool isLonger : {longerIsFirst, !longerIsFirst})
      raster("rows", isLonger ? "even" : "odd")
          .dst(picture + (isLonger ? 0 : 2), 2, isLonger ? 3 : 2, 4)
          .tile(2, 1);
    const Finished run = board.run(program);
    EXPECT_EQ(run.faultText(), "no fault");
    EXPECT_THAT(Board::contents(picture, 12),
                ElementsAre(100, 100, 200, 200, 101, 101, 201, 201, 102, 102, 9, 9));
    EXPECT_EQ(std::ranges::count(run.warnings, DiagnosisKind::Guess, &Diagnosis::type), 1);
  }
}

TEST_F(SharedHandlerTest, ReadsAndLinesOfOtherLengthsAreRefused) {
  loadWriter();
  raster("rows", "even").src(counting, 2, 3, 4).tile(2, 1);
  raster("rows", "odd").src(counting, 2, 2, 4).tile(2, 1);
  EXPECT_THAT(refusal(), HasSubstr("it has 2 tiles, and shares its handler with a dataflow of 3"));
  loadWriter();
  raster("rows", "even").dst(counting, 2, 3, 4).tile(2, 1);
  raster("rows", "odd").dst(counting + 64, 4, 1, 4).tile(2, 1);
  EXPECT_THAT(refusal(), HasSubstr("it has 2 tiles, and shares its handler with a dataflow of 3"));
}

}  // namespace
}  // namespace vpusim

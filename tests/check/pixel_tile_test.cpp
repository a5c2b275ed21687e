// Ways of moving and counting pixels that image operators use: each gives the right data and no false alarm.
#include <gmock/gmock.h>

#include "tests/check/findings.hpp"

namespace vpusim {
namespace {

using PixelTileTest = FindingsTest;

TEST_F(PixelTileTest, EachWayOfAHistogramOwnsNeighbouringWordsOfALine) {
  // Way 1 counts into entry 5, and then says at which word that lies.
  const std::string kernel = program(R"(const vintx second = vcollate_idx(replicatew(0)) == 1;
      vhist_simple_2w(table, replicatew(5), second * 2);
      vhist_simple_4w(table, replicatew(5), second * 4);
      vhist_simple_8w(table, replicatew(5), second * 8);
      for (int i = 0; i < 64; i++) if (table[i] != 0) printf("%d@%d ", table[i], i);)",
                                     "VMEM(B, int, table, 64);");
  EXPECT_EQ(check(kernel), kClean);
  EXPECT_EQ(printed, "2@13 4@21 8@35 ");
}

TEST_F(PixelTileTest, ANarrowingTransposedStoreInterleavesTruncatesAndSaturates) {
  const std::string kernel = program(R"(const vshortx lane = vcollate_idx(replicateh(0));
      agen out = init(tile);
      out.n1 = 2; out.mod1 = 1; out.lane_ofst = 1; out.round = 0x80 | 2;
      out.sat_opt = 2; out.sat_lim_lo = out.sat_val_lo = 0; out.sat_lim_hi = out.sat_val_hi = 255;
      const dvshortx column = {lane * 100 - 5, lane * 4 + 43};
      vstore_transp_i_hb(column, out, -one);
      vstore_transp_i_hb(column, out, zero);
      mem_fence();
      for (int row : {0, 1, 2, 3, 30}) printf("%d,%d ", tile[66 * row], tile[66 * row + 1]);)",
                                     "VMEM(B, uint8_t, tile, 66 * 32);");
  EXPECT_EQ(check("#include <initializer_list>\n" + kernel), kClean);
  EXPECT_EQ(printed, "0,0 10,0 23,0 11,0 255,0 ");
}

TEST_F(PixelTileTest, TransposedColumnsAliasOnlyIfTheyShareBytes) {
  const auto copyingTo = [&](int column) {
    return check(program("agen from = columns(0), to = columns(" + std::to_string(column) + R"();
        for (int i = 0; i < 32; i++) chess_prepare_for_pipelining
          vstore_transp(vuchar_load_transp(from) + 1, to);)",
                         "VMEM(B, uint8_t, tile, 66 * 32); inline agen columns(int first) { "
                         "agen a = init(tile + first); a.n1 = 32; a.mod1 = 1; a.lane_ofst = 1; return a; }"));
  };
  EXPECT_EQ(copyingTo(32), kClean);
  EXPECT_THAT(copyingTo(1), testing::Contains("error pipelined_alias 3 tile"));
}

TEST_F(PixelTileTest, TilesLeaveFromTheBufferThatTheyCameInto) {
  // The region is taller than the picture, and the last read has no tile left.
  const std::string kernel = program(R"(cupvaRasterDataFlowTrig(input);
      for (int t = 0; t < 3; t++) {
        cupvaRasterDataFlowSync(input);
        cupvaRasterDataFlowTrig(input);
        cupvaRasterDataFlowTrig(output);
        cupvaRasterDataFlowSync(output);
      })",
                                     "VMEM(A, uint8_t, tiles, RDF_DOUBLE(uint8_t, 64, 16)); "
                                     "VMEM(B, RasterDataFlowHandler, input); "
                                     "VMEM(B, RasterDataFlowHandler, output);");
  const std::string tiling = "tile_buffer: tiles, tile: [64, 16], roi: [0, 0, 150, 16]}";
  std::string pixels;
  for (int i = 0; i < 150 * 5; ++i) pixels += static_cast<char>(1 + i % 113);
  const std::string picture = "{width: 150, height: 5, ", file = folder.write("pixels.raw", pixels);
  EXPECT_EQ(check(kernel, {"dataflows: [{kind: raster, handler: input, src: src, " + tiling +
                               ", {kind: raster, handler: output, dst: dst, " + tiling + "]",
                           "buffers: {src: " + picture + "file: " + file + "}, dst: " + picture +
                               "expect: " + file + "}}"}),
            kClean);
}

}  // namespace
}  // namespace vpusim

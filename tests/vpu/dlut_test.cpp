#include <cstring>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/abi/sampler_layout.h"
#include "tests/support/board.hpp"

namespace vpusim {
namespace {

using testing::ElementsAre;

/// A table of 3 x 2 signed halfwords in superbank B, indices in A, and the output in C, which starts as 99s.
class DlutTest : public testing::Test {
 protected:
  static constexpr uint32_t kTasks = 0x100, kIndices = 0x1000, kTable = 0x40000, kOutput = 0x80000;

  Finished run(const std::string& meanwhile = "nop") {
    Board board;
    cupva::CmdProgram program = Board::load(isa::assemble(fmt::format(
        ".symbol {0} 512 tasks\n.symbol {1} 32768 indices\n.symbol {2} 4096 table\n.symbol {3} 16384 output\n"
        "movi r4, {2} | movi r5, {3}\ndlut.start {0}\n{4}\ndlut.wait\nhalt 0",
        kTasks, kIndices, kTable, kOutput, meanwhile)));
    const std::vector<int16_t> background(8, 99);
    program["tasks"].set(std::array{task, next}.data(), 2);
    program["indices"].set(indices.data(), std::ssize(indices));
    program["table"].set(table.data(), std::ssize(table));
    program["output"].set(background.data(), std::ssize(background));
    return board.run(program);
  }

  std::vector<int16_t> outputs(size_t count) {
    const Finished finished = run();
    EXPECT_EQ(finished.faultText(), "no fault");
    std::vector<int16_t> values = finished.values<int16_t>("output");
    values.resize(count);
    return values;
  }
  std::vector<int16_t> lookUp(std::vector<int32_t> places) {
    indices = std::move(places);
    task.columns = static_cast<int32_t>(indices.size()) / (task.indexing == abi::kIndices1D ? 1 : 2);
    return outputs(static_cast<size_t>(task.columns));
  }

  /// 8,192 lookups, `stride` entries apart within each group of 32.
  void makeLongTask(int stride) {
    indices.clear();
    for (int i = 0; i < 8192; ++i) indices.push_back(i % 32 * stride);
    task.indexing = abi::kIndices1D;
    task.x_int_limit = 2047;
    task.columns = 8192;
  }

  std::vector<int16_t> table{100, -200, 32767, 0, -32768, 40, 7, 0};
  std::vector<int32_t> indices{0};
  abi::SamplerLayout task{.table = kTable,
                          .entryBytes = 2,
                          .entriesAreSigned = 1,
                          .x_int_limit = 2,
                          .y_int_limit = 1,
                          .tablePitch = 4,
                          .outOfRangeValue = 5,
                          .indexing = abi::kIndices2D,
                          .indices = kIndices,
                          .indexBytes = 4,
                          .rows = 1,
                          .output = kOutput};
  abi::SamplerLayout next{};
};

TEST_F(DlutTest, LooksUpAndGivesTheConstantOrNothingOutOfRange) {
  EXPECT_THAT(lookUp({2, 0, 0, 1, 3, 0, 0, 2, -1, 0}), ElementsAre(32767, -32768, 5, 5, 5));
  task.skipsOutOfRange = 1;
  EXPECT_THAT(lookUp({3, 0, 1, 1}), ElementsAre(99, 40));
}

TEST_F(DlutTest, TruncatesRoundsOrInterpolatesTheFraction) {
  const std::vector<int32_t> quarters{1, 0, 2, 0, 5, 2, 10, 0};
  task.fractionBits = 2;
  EXPECT_THAT(lookUp(quarters), ElementsAre(100, 100, -200, 32767));
  task.fraction = abi::kRound;
  EXPECT_THAT(lookUp(quarters), ElementsAre(100, -200, 40, 5));
  // The third is halfway between 8042 and 32, and the fourth a tie.
  task.fraction = abi::kInterpolate;
  EXPECT_THAT(lookUp(quarters), ElementsAre(25, -50, 4037, 16384));
  task.entriesAreSigned = 0;
  EXPECT_THAT(lookUp({2, 0}), ElementsAre((100 + 65336) / 2));
}

TEST_F(DlutTest, BlendsWithTheConstantPastATableThatHasNoSpareColumn) {
  task.fractionBits = 1;
  task.fraction = abi::kInterpolate;
  task.outOfRangeValue = static_cast<uint32_t>(-20);
  table = {10, 20, 40, 60, 80, 100, 1000, 1000, 1000, 1000, 1000, 1000};
  EXPECT_THAT(lookUp({5, 0, 0, 3}), ElementsAre(50, 540));
  task.tablePitch = 3;
  EXPECT_THAT(lookUp({5, 0, 0, 3, 5, 3, 4, 2}), ElementsAre(10, 20, 10, 100));
  task.entriesAreSigned = 0;
  EXPECT_THAT(lookUp({5, 0}), ElementsAre(static_cast<int16_t>((40 + 65516) / 2)));
}

TEST_F(DlutTest, RoundsTheBlendOfEachRowAndThenTheBlendOfTheRows) {
  task.fractionBits = 16;
  task.fraction = abi::kInterpolate;
  // One rounding would give 0 for 0.25, and -1 for -0.75.
  table = {0, 1, -2, 0, 0, 0, -2, 0};
  EXPECT_THAT(lookUp({0x8000, 0x8000, 0x18000, 0x8000}), ElementsAre(1, 0));
}

/// Rows are longer than the model's batches, and entries and fractions of every size meet in a blend.
TEST_F(DlutTest, BlendsWholeRowsExactlyAtEveryWidth) {
  constexpr int kColumns = 150;
  std::mt19937 random(1);
  table.resize(16);
  task.fraction = abi::kInterpolate;
  task.columns = kColumns;
  for (const int bytes : {1, 2, 4}) {
    for (const int bits : {0, 7, 16, 17, 24, 25, 30}) {
      for (const bool isSigned : {false, true}) {
        std::tie(task.entryBytes, task.fractionBits, task.entriesAreSigned) =
            std::tuple(bytes, bits, isSigned);
        std::ranges::generate(table, [&] { return static_cast<int16_t>(random()); });
        indices.clear();
        for (int i = 0; i < 2 * kColumns; ++i)
          indices.push_back(static_cast<int32_t>(random() % (uint32_t{i % 2 == 0 ? 2U : 1U} << bits)));
        const auto entry = [&](const void* entries, int64_t number) {
          int64_t value = 0;
          std::memcpy(&value, static_cast<const uint8_t*>(entries) + number * bytes,
                      static_cast<size_t>(bytes));
          return isSigned && value >> (8 * bytes - 1) != 0 ? value - (int64_t{1} << 8 * bytes) : value;
        };
        const auto blend = [&](int64_t from, int64_t to, int64_t index) {
          return from + (((to - from) * (index % (1 << bits)) + (1 << bits) / 2) >> bits);
        };
        const std::vector<uint8_t> output = run().values<uint8_t>("output");
        for (size_t i = 0; i < kColumns; ++i) {
          const int32_t x = indices[2 * i], y = indices[2 * i + 1];
          const auto across = [&](int start) {
            return blend(entry(table.data(), start + (x >> bits)),
                         entry(table.data(), start + (x >> bits) + 1), x);
          };
          ASSERT_EQ(entry(output.data(), static_cast<int64_t>(i)), blend(across(0), across(4), y))
              << bytes << " bytes, " << bits << " bits, lookup " << i;
        }
      }
    }
  }
}

TEST_F(DlutTest, ATransposedOutputHasEachRowsRunsSideBySide) {
  task.indexing = abi::kIndices1D;
  task.x_int_limit = 7;
  std::tie(task.rows, task.columns, task.indexPitch) = std::tuple(2, 3, 3);
  std::tie(task.transposition, task.outputPitch) = std::pair(2, 4);
  table = {10, 11, 12, 20, 21, 22};
  indices = {0, 1, 2, 3, 4, 5};
  EXPECT_THAT(outputs(8), ElementsAre(10, 11, 20, 21, 12, 99, 22, 99));
}

TEST_F(DlutTest, OffsetsHaveTheFractionBitsOfTheIndices) {
  task.fractionBits = 16;
  task.fraction = abi::kInterpolate;
  task.x_offset = -(700 << 16) + (1 << 15);
  task.y_offset = -(30 << 16);
  EXPECT_THAT(lookUp({700 << 16, 30 << 16, 699 << 16, 30 << 16}), ElementsAre(-50, 5));
}

TEST_F(DlutTest, ReadsIndicesInGroupsAndMakesThoseOfTiles) {
  task.indexing = abi::kIndices2DInGroups;
  EXPECT_THAT(lookUp({0, 1, 2, 0, 1, 2, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0}),
              ElementsAre(100, -200, 32767, -32768, 40, 7, 100, 100));
  task.indexing = abi::kTileCorners;
  task.columns = 4;
  task.tileWidth = 2;
  indices = {1, 0};
  EXPECT_THAT(outputs(4), ElementsAre(-200, 32767, 40, 7));
  task.walksColumns = 1;
  task.indexing = abi::kTileCornersAndSteps;
  indices = {0, 0, 2, 1};
  EXPECT_THAT(outputs(4), ElementsAre(100, -32768, 32767, 7));
}

TEST_F(DlutTest, ALinkedTaskSeesTheOutputOfTheOneBefore) {
  task.indexing = abi::kIndices1D;
  table = {2, 0, 1};
  next = task;
  next.indices = kOutput;
  next.indexBytes = next.columns = 2;
  next.output = kOutput + 4;
  task.next = kTasks + sizeof task;
  lookUp({0, 2});
  EXPECT_THAT(outputs(4), ElementsAre(2, 1, 1, 0));
}

TEST_F(DlutTest, RunsBesideTheVpuAndWritesOnlyWhenItIsDone) {
  makeLongTask(1);
  const Finished idle = run();
  const Finished busy =
      run("ld.h r3, r5, 0, 0\nst.h r3, 0x2f0, 0, 0\nloop 300\ntop: add r3, r3, 1 | endloop @top");
  EXPECT_EQ(busy.cycles, idle.cycles);
  EXPECT_NEAR(
      static_cast<double>((idle.breakdown[Cause::DlutWait] - busy.breakdown[Cause::DlutWait]).count()), 300,
      12);
  EXPECT_EQ(busy.values<int16_t>("tasks").at(0xf8), 99);
  EXPECT_EQ(busy.values<int16_t>("output")[0], 100);
}

TEST_F(DlutTest, EntriesInOneBankAreReadInTurn) {
  // Without conflicts the 512 lines of indices set the pace. With them each lookup takes a cycle.
  makeLongTask(1);
  EXPECT_NEAR(static_cast<double>(run().breakdown[Cause::DlutWait].count()), 512 + 40, 3);
  makeLongTask(32);
  EXPECT_NEAR(static_cast<double>(run().breakdown[Cause::DlutWait].count()), 8192 + 40, 3);
}

TEST_F(DlutTest, YieldsToTheVpuOnThePortThatItNeeds) {
  makeLongTask(32);
  const auto cyclesBeside = [this](const char* access) {
    return static_cast<double>(run(fmt::format("loop 4000\ntop: {} | endloop @top", access)).cycles.count());
  };
  const double alone = cyclesBeside("add r3, r3, 1");
  EXPECT_EQ(cyclesBeside("st.w 0, r4, 2048, 0"), alone);
  EXPECT_EQ(cyclesBeside("ld.w r3, r5, 0, 0"), alone);
  // It keeps an eighth of those cycles.
  EXPECT_NEAR(cyclesBeside("vld.h.at v1, r4, 0, 0") - alone, 3500, 150);
}

TEST_F(DlutTest, ABadTaskFaultsWithItsCause) {
  task.columns = 1;
  task.table = 0xc0000;
  EXPECT_THAT(run().faultText(), testing::HasSubstr("has its table at 0xc0000, outside VMEM"));
  task = {};
  EXPECT_THAT(run().faultText(), testing::HasSubstr("was never set up"));
}

}  // namespace
}  // namespace vpusim

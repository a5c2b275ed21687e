#include "support/input/text.hpp"
#include "tests/profile/planted.hpp"

namespace vpusim {
namespace {

using testing::HasSubstr;

class AdviceTest : public PlantedTest {
 protected:
  [[nodiscard]] nlohmann::json advised(const std::string& job, const std::vector<std::string>& flags) const {
    return resultOf(job, flags, "advise")["programs"][0];
  }

  /// The first advice is of that kind, and gains within 10% of what the real edit does.
  void expectFirst(const nlohmann::json& flawed, const std::string& kind, const std::string& job,
                   const std::vector<std::string>& mended) const {
    const nlohmann::json& advice = flawed["advise"]["advice"].at(0);
    EXPECT_EQ(advice["kind"], kind) << flawed["advise"];
    EXPECT_EQ(advice["basis"], "simulated");
    const double gain =
        flawed["cycles"].get<double>() / resultOf(job, mended)["programs"][0]["cycles"].get<double>();
    EXPECT_GT(gain, 1.2);
    EXPECT_NEAR(advice["speed_up"].get<double>(), gain, 0.1 * gain);
  }
};

TEST_F(AdviceTest, TheVectorizedUnsharpShouldBePipelined) {
  const nlohmann::json program = advised(kMainJob, {"--only", "vectorized"});
  expectFirst(program, "pipeline", kMainJob, {"--only", "pipelined"});
  EXPECT_EQ(program["advise"]["advice"][0]["place"], "vectorized.c:14");
}

TEST_F(AdviceTest, SoundKernelsHaveLittleToGain) {
  for (const nlohmann::json& program :
       {advised(kMainJob, {"--only", "pipelined"}), advised(addingJob(), {})}) {
    EXPECT_GT(program["advise"]["changes_tried"], 5);
    for (const nlohmann::json& advice : program["advise"]["advice"])
      EXPECT_LT(advice["speed_up"], 1.2) << advice;
  }
}

TEST_F(AdviceTest, APlantedConflictNamesBothBuffers) {
  const nlohmann::json program = advised(addingJob(), withDefine("BANK=A"));
  expectFirst(program, "superbank", addingJob(), {});
  const nlohmann::json& conflict = program["report"]["conflicts"].at(0);
  EXPECT_THAT((std::vector<std::string>{conflict["first"], conflict["second"]}),
              testing::UnorderedElementsAre("first", "second"));
  EXPECT_EQ(conflict["superbank"], "A");
}

TEST_F(AdviceTest, PlantedSingleBuffers) {
  expectFirst(advised(addingJob(), withDefine("BUFFER=RDF_SINGLE")), "double_buffer", addingJob(), {});
}

TEST_F(AdviceTest, PlantedTinyTilesGiveTheFlagToUse) {
  const nlohmann::json program = advised(addingJob(), {"--set", "vars.tile=16"});
  const std::string change = program["advise"]["advice"].at(0)["change"];
  expectFirst(program, "tiles", addingJob(), splitAt(change.substr(change.find("--set")), ' '));
}

TEST_F(AdviceTest, WhatCannotBeAppliedIsAnUpperBoundThatHolds) {
  const std::vector<std::string> small{"--set", "buffers.src.width=128", "--set", "buffers.src.height=128"};
  const nlohmann::json programs = resultOf(kMainJob, small, "advise")["programs"];
  const nlohmann::json& advice = programs[0]["advise"]["advice"];
  EXPECT_EQ(advice.at(0)["kind"], "vectorize");
  EXPECT_EQ(advice[0]["basis"], "upper bound");
  // The scalar form prints once more, which is not the loop's doing.
  const auto work = [](const nlohmann::json& each) {
    return each["cycles"].get<double>() - each["breakdown"]["system_call"].get<double>();
  };
  EXPECT_GT(advice[0]["speed_up"].get<double>(),
            programs[0]["cycles"].get<double>() /
                (work(programs[2]) + programs[0]["breakdown"]["system_call"].get<double>()));
  EXPECT_EQ(advice.at(1)["kind"], "divide");
  EXPECT_EQ(advice[1]["place"], "nonvectorized.c:15");
}

TEST_F(AdviceTest, ATileThatSlowsAnotherVariantIsNotOffered) {
  const auto adviceOf = [](const nlohmann::json& program) { return program["advise"]["advice"].dump(); };
  EXPECT_THAT(adviceOf(advised(kMainJob, {"--only", "pipelined"})), HasSubstr("vars.tile_width=256"));
  // The scalar form's ring is then longer, and with it each divide.
  const nlohmann::json programs = resultOf(kMainJob, {}, "advise")["programs"];
  EXPECT_EQ(adviceOf(programs[2]), "[]");
  // Its transfers are far quicker than its 25 operations a pixel, at 32 a cycle.
  EXPECT_NEAR(programs[0]["advise"]["advice"].at(0)["speed_up"].get<double>(),
              programs[0]["cycles"].get<double>() / (768.0 * 512 * 25 / 32), 0.01);
}

TEST_F(AdviceTest, SpillsAreFound) {
  const std::string job =
      writeJob(R"(VMEM(A, int16_t, in, 32 * 100); VMEM(B, int16_t, out, 32 * 100); VMEM(C, int, n);
      CUPVA_VPU_MAIN() {
        agen a = init(in), b = init(out);
        a.n1 = b.n1 = 60000;
        for (int i = 0; i < n; i++) {
          dvshortx held[48];
          for (int j = 0; j < 48; j++) chess_unroll_loop(*) held[j] = dvshort_load(a);
          for (int j = 47; j >= 0; j--) chess_unroll_loop(*) vstore(held[j] + held[47 - j], b);
        }
        return 0;
      })",
               "params: {n: 500}");
  const nlohmann::json program = advised(job, {"--set", "machine.vpu.registers.vector=64"});
  EXPECT_GT(program["report"]["loops"][0]["spills"], 0);
  EXPECT_EQ(program["advise"]["advice"].at(0)["kind"], "spills");
}

TEST_F(AdviceTest, AnEditThatChangesTheOutputIsNotOffered) {
  // Pipelining would trust the two AGENs to be apart, and each pass reads what the last one wrote.
  const std::string job =
      writeJob(R"(VMEM(A, uint8_t, data, 32 * 1025); VMEM_RDF_UNIFIED(B, out);
      CUPVA_VPU_MAIN() {
        agen from = init(data), to = init(data + 32);
        from.n1 = to.n1 = 1024; from.mod1 = to.mod1 = 32;
        for (int i = 0; i < 1024; i++) vstore(vuchar_load(from) + 1, to);
        cupvaRasterDataFlowTrig(out); cupvaRasterDataFlowSync(out);
        return 0;
      })",
               "dataflows: [{kind: raster, handler: out, dst: dst, tile_buffer: data, tile: [32, 1024]}]",
               "buffers: {dst: {width: 32, height: 1024}}");
  EXPECT_THAT(resultOf(job)["programs"][0]["advise"].dump(), HasSubstr("Pipeline"));
  const nlohmann::json advice = advised(job, {})["advise"];
  EXPECT_THAT(advice.dump(), testing::Not(HasSubstr("Pipeline")));
  // Each factor is then tried without pipelining as well.
  EXPECT_GE(advice["changes_tried"], 7);
}

TEST_F(AdviceTest, ASavedResultListsFindingsWithoutGains) {
  ASSERT_EQ(command("run", kMainJob, {"--only", "vectorized", "--json", "r.json"}).status, 0);
  const nlohmann::json advice = advised(folder.path() / "r.json", {})["advise"]["advice"].at(0);
  EXPECT_EQ(advice["kind"], "pipeline");
  EXPECT_TRUE(advice["speed_up"].is_null());
}

}  // namespace
}  // namespace vpusim

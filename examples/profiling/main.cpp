// Runs three forms of an unsharp mask as one batch, checks their outputs, and prints their times.
#include <algorithm>
#include <array>
#include <cupva_host.hpp>
#include <cupva_host_nonsafety.hpp>
#include <cupva_host_utils.hpp>
#include <cupva_platform.h>
#include <iostream>
#include <vector>

PVA_DECLARE_EXECUTABLE(nonvectorized)
PVA_DECLARE_EXECUTABLE(vectorized)
PVA_DECLARE_EXECUTABLE(pipelined)

namespace {

constexpr int32_t kWidth = 768, kHeight = 512, kTile = 64, kHalo = 2, kFractionBits = 9;
using Weights = std::array<int16_t, 25>;

/// in + 1.5 * (in - blur), with a binomial blur.
Weights unsharpWeights() {
  constexpr std::array<int, 5> kBinomial{1, 4, 6, 4, 1};
  Weights weights{};
  for (size_t i = 0; i < weights.size(); ++i)
    weights[i] = static_cast<int16_t>((i == 12 ? 1280 : 0) - 3 * kBinomial[i / 5] * kBinomial[i % 5]);
  return weights;
}

struct Picture {
  uint8_t* device = static_cast<uint8_t*>(cupva::mem::Alloc(kWidth * kHeight));
  uint8_t* host = static_cast<uint8_t*>(cupva::mem::GetHostPointer(device));
};

cupva::CmdProgram makeProgram(const void* code, int64_t size, const Picture& in, const Picture& out) {
  auto program = cupva::CmdProgram::Create(cupva::Executable::Create(code, size));
  program["tileCount"] = (kWidth / kTile) * (kHeight / kTile);
  program["fractionBits"] = kFractionBits;
  program["weights"].set(unsharpWeights().data(), 25);
  program.addDataFlowHead<cupva::RasterDataFlow>()
      .handler(program["srcHdl"])
      .src(in.device, kWidth, kHeight, kWidth)
      .tileBuffer(program["inBuf"].ptr<uint8_t>())
      .tile(kTile, kTile)
      .halo(kHalo, kHalo, cupva::PadModeType::PAD_BPE);
  program.addDataFlowHead<cupva::RasterDataFlow>()
      .handler(program["dstHdl"])
      .dst(out.device, kWidth, kHeight, kWidth)
      .tileBuffer(program["outBuf"].ptr<uint8_t>())
      .tile(kTile, kTile);
  program.compileDataFlows();
  return program;
}

std::vector<uint8_t> sharpened(const Picture& in) {
  const Weights weights = unsharpWeights();
  std::vector<uint8_t> result;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      int sum = 1 << (kFractionBits - 1);
      const auto* weight = weights.data();
      for (int down = -kHalo; down <= kHalo; ++down) {
        const uint8_t* const row = &in.host[std::clamp(y + down, 0, kHeight - 1) * ptrdiff_t{kWidth}];
        for (int across = -kHalo; across <= kHalo; ++across)
          sum += *weight++ * row[std::clamp(x + across, 0, kWidth - 1)];
      }
      result.push_back(static_cast<uint8_t>(std::clamp(sum >> kFractionBits, 0, 255)));
    }
  }
  return result;
}

bool runAndReport() {
  cupva::SetVPUPrintBufferSize(64 * 1024);
  const Picture in;
  const std::array<Picture, 3> out;
  for (int pixel = 0; pixel < kWidth * kHeight; ++pixel)
    in.host[pixel] = static_cast<uint8_t>((pixel % kWidth) ^ (pixel / kWidth));
  const std::array names{"nonvectorized", "vectorized", "pipelined"};
  const std::array programs{
      makeProgram(PVA_EXECUTABLE_DATA(nonvectorized), PVA_EXECUTABLE_SIZE(nonvectorized), in, out[0]),
      makeProgram(PVA_EXECUTABLE_DATA(vectorized), PVA_EXECUTABLE_SIZE(vectorized), in, out[1]),
      makeProgram(PVA_EXECUTABLE_DATA(pipelined), PVA_EXECUTABLE_SIZE(pipelined), in, out[2])};

  auto profile = cupva_utils::ProfilingContext::Create();
  cupva::Stream stream = cupva_utils::CreateProfilingStream(profile);
  cupva::Fence done{cupva::SyncObj::Create()};
  const cupva::CmdRequestFences request{done};
  std::array<cupva::CmdStatus, 4> status{};
  stream.submit({&programs[0], &programs[1], &programs[2], &request}, status.data());
  done.wait();

  using Program = cupva_utils::ProfilingProgramStatType;
  using Batch = cupva_utils::ProfilingBatchStatType;
  const std::vector<uint8_t> expected = sharpened(in);
  bool allRight = true;
  for (size_t i = 0; i < programs.size(); ++i) {
    allRight &= cupva::CheckCommandStatus(status[i]) == cupva::Error::None &&
                std::equal(expected.begin(), expected.end(), out[i].host);
    std::cout << "\n"
              << names[i] << " execution\n"
              << profile.getStatistics(programs[i], Program::EXECUTION_TIME) << names[i] << " setup\n"
              << profile.getStatistics(programs[i], Program::SETUP_TIME) << names[i] << " teardown\n"
              << profile.getStatistics(programs[i], Program::TEARDOWN_TIME);
    cupva::mem::Free(out[i].device);
  }
  std::cout << "\nbatch VPU execution\n"
            << profile.getStatistics(Batch::EXECUTION_TIME) << "batch task overhead\n"
            << profile.getStatistics(Batch::TASK_OVERHEAD) << "batch total\n"
            << profile.getStatistics(Batch::TOTAL_TIME)
            << (allRight ? "\nThe outputs are right.\n" : "\nAn output is WRONG.\n");
  cupva::mem::Free(in.device);
  return allRight;
}

}  // namespace

int main() {
  try {
    return runAndReport() ? 0 : 1;
  } catch (const cupva::Exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}

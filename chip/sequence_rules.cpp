#include "chip/sequence_rules.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "sim/abi/dataflow_layout.h"
#include "support/input/text.hpp"
#include "vpu/engine/places.hpp"

namespace vpusim::chip {
namespace {

constexpr int64_t kLargestSequenceAdvance = 4 << 20;

int64_t largestAdvanceOf(const dma::SequenceChannel& sequence) {
  int64_t largest = 0;
  for (const dma::Descriptor& descriptor : sequence.descriptors) {
    for (const dma::Descriptor::Side* side : {&descriptor.source, &descriptor.destination}) {
      for (const dma::Dimension& dimension : side->dimensions) {
        if (dimension.count > 1) largest = std::max(largest, std::abs(dimension.advance));
      }
    }
  }
  return largest;
}

bool isClosed(const dma::Channel& channel, const dma::VmemReader& readVmem) {
  abi::SequenceLayout handler{};
  if (channel.handlerBytes.count() != sizeof handler) return false;
  readVmem(channel.handler, &handler, sizeof handler);
  return handler.isClosed != 0;
}

}  // namespace

std::vector<Diagnosis> breachesOfSequences(const ProgramLaunch& program, const dma::Engine& engine,
                                           const dma::VmemReader& readVmem, bool hasReturned) {
  std::vector<Diagnosis> all;
  for (size_t index = 0; index < program.dataflows->channels.size(); ++index) {
    const dma::Channel& channel = program.dataflows->channels[index];
    const auto* const sequence = std::get_if<dma::SequenceChannel>(&channel.work);
    if (sequence == nullptr || sequence->kind != dma::SequenceChannel::Kind::Sequence) continue;
    const auto add = [&](DiagnosisKind kind, const std::string& message) {
      Diagnosis& found = all.emplace_back(makeDiagnosis(kind, message, channel.name));
      if (const isa::Symbol* const handler = isa::symbolAt(*program.executable, channel.handler))
        found.setPlace(vpu::placeOf(*program.executable, *handler));
    };
    if (const int64_t advance = largestAdvanceOf(*sequence); advance > kLargestSequenceAdvance) {
      add(DiagnosisKind::SequenceAdvance,
          fmt::format("dataflow '{}' advances by {} bytes, and the chip's limit is 4 MiB", channel.name,
                      formatCount(static_cast<uint64_t>(advance))));
    }
    const uint64_t triggers = engine.triggersOf(index);
    if (!hasReturned || (triggers > 0 ? engine.isAtStart(index) : isClosed(channel, readVmem))) continue;
    add(DiagnosisKind::SequenceUnfinished,
        fmt::format(
            "dataflow '{}' {}, and on the chip a program is not complete until each is triggered to its end",
            channel.name,
            triggers == 0
                ? "is neither triggered nor closed"
                : fmt::format("is left partway after {} trigger{}", triggers, triggers == 1 ? "" : "s")));
  }
  return all;
}

}  // namespace vpusim::chip

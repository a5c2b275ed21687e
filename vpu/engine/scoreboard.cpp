#include "vpu/engine/scoreboard.hpp"

#include <algorithm>

#include "vpu/isa/semantics/datapath.hpp"

namespace vpusim::vpu {
namespace {

constexpr int kDivider = -1;

int resourceOf(isa::OperandSpec spec, isa::Operand operand) {
  return isa::flatRegister(spec.file(), operand.value);
}

bool divides(const isa::Instruction& instruction) {
  return instruction.operation->latency == isa::LatencyClass::Divide;
}

Cause causeOfWaitingFor(const isa::Instruction& instruction) {
  if (divides(instruction)) return Cause::DivideWait;
  return instruction.operation->unit == isa::Unit::Memory ? Cause::LoadWait : Cause::OtherWait;
}

}  // namespace

Stall Scoreboard::stallOf(const isa::Packet& packet, const VpuParameters& vpu) const {
  Stall stall;
  const auto waitFor = [&](int resource, int slack) {
    const auto found = std::ranges::find(pending_, resource, &Pending::resource);
    if (found != pending_.end() && found->readyIn - slack > static_cast<int>(stall.cycles)) {
      stall = {static_cast<uint32_t>(found->readyIn - slack), found->cause};
    }
  };
  for (const isa::Instruction& instruction : packet.instructions) {
    const isa::Operation& operation = *instruction.operation;
    if (divides(instruction)) waitFor(kDivider, 0);
    for (size_t i = 0; i < operation.operands.size(); ++i) {
      if (!instruction.operands[i].isRegister) continue;
      const isa::OperandSpec spec = operation.operands[i];
      // A write must land after the one before it.
      const int slack = spec.reads()           ? isa::readDelay(operation, i, vpu)
                        : divides(instruction) ? isa::divideLatency(0, vpu) - 1
                                               : isa::resultLatency(operation, i, vpu) - 1;
      waitFor(resourceOf(spec, instruction.operands[i]), slack);
    }
  }
  return stall;
}

void Scoreboard::issue(const isa::Packet& packet, uint64_t dividends, const VpuParameters& vpu) {
  std::vector<int> dividendBits;
  for (auto left = std::ranges::count_if(packet.instructions, divides); left > 0; --left) {
    dividendBits.push_back(static_cast<int>(dividends % isa::kDividendSizes));
    dividends /= isa::kDividendSizes;
  }
  int dividerBusy = 0;
  for (const isa::Instruction& instruction : packet.instructions) {
    const isa::Operation& operation = *instruction.operation;
    if (divides(instruction)) {
      dividerBusy += isa::divideLatency(dividendBits.back(), vpu);
      dividendBits.pop_back();
      expect({kDivider, dividerBusy, Cause::DivideWait});
    }
    for (size_t i = 0; i < operation.operands.size(); ++i) {
      if (!operation.operands[i].writes()) continue;
      const int resource = resourceOf(operation.operands[i], instruction.operands[i]);
      if (resource == isa::kZeroRegister) continue;
      expect({resource, divides(instruction) ? dividerBusy : isa::resultLatency(operation, i, vpu),
              causeOfWaitingFor(instruction)});
    }
  }
  advance(1);
}

void Scoreboard::advance(uint32_t cycles) {
  for (Pending& each : pending_) each.readyIn -= static_cast<int>(cycles);
  std::erase_if(pending_, [](const Pending& each) { return each.readyIn <= 0; });
}

uint32_t Scoreboard::longestWait() const {
  int longest = 0;
  for (const Pending& each : pending_) longest = std::max(longest, each.readyIn);
  return static_cast<uint32_t>(longest);
}

void Scoreboard::expect(Pending result) {
  const auto place = std::ranges::lower_bound(pending_, result.resource, {}, &Pending::resource);
  if (place != pending_.end() && place->resource == result.resource) {
    *place = result;
  } else {
    pending_.insert(place, result);
  }
}

}  // namespace vpusim::vpu

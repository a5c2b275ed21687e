#include "vpu/check/twin.hpp"

#include <algorithm>
#include <cstring>

#include "vpu/check/wrap_watching.hpp"
#include "vpu/engine/handler_stream.hpp"

namespace vpusim::vpu::check {
namespace {

/// With a constant size for each file, which the host compiler turns into a few moves.
void copyRegister(void* to, const void* from, isa::RegisterFile file) {
  switch (file) {
    case isa::RegisterFile::Scalar: std::memcpy(to, from, sizeof(uint32_t)); break;
    case isa::RegisterFile::Vector: std::memcpy(to, from, sizeof(isa::AnyVector)); break;
    case isa::RegisterFile::Agen: std::memcpy(to, from, sizeof(isa::Agen)); break;
  }
}

uint32_t& wordIn(Operands::Value& value) { return *reinterpret_cast<uint32_t*>(value.bytes.data()); }

/// Calls `visit` with the value as the vector that it is, if its lanes have a size.
template <class Visitor>
void visitVector(isa::OperandType type, Operands::Value& value, Visitor visit) {
  void* const home = value.bytes.data();
  if (type == isa::OperandType::ByteVector) visit(*static_cast<isa::ByteVector*>(home));
  if (type == isa::OperandType::HalfVector) visit(*static_cast<isa::HalfVector*>(home));
  if (type == isa::OperandType::WordVector) visit(*static_cast<isa::WordVector*>(home));
}

}  // namespace

size_t registerIndex(isa::RegisterFile file, int number) {
  return static_cast<size_t>(isa::flatRegister(file, number));
}

Twin::Twin(const CoreView& core, Shadow& shadow)
    : core_(core),
      shadow_(shadow),
      bytes_(kShadowBytes),
      byteDoubts_(kShadowBytes),
      scratch_(std::make_unique<isa::Datapath>()) {
  scratch_->vmem.takeSizeOf(core.vmem);
  scratch_->cpu.loopLevels = isa::kMaxLoopLevels;
  scratch_->monitor = this;
}

uint32_t Twin::scalar(size_t index) const {
  return (differing[index] ? *registers_ : core_.registers).scalar.at(index);
}

Doubt Twin::copySources(const isa::Instruction& instruction, Operands& operands) const {
  Doubt doubt = 0;
  operands.differing = 0;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const isa::OperandSpec spec = instruction.operation->operands[i];
    const isa::Operand& operand = instruction.operands[i];
    void* const to = &operands.values.at(i);
    if (!operand.isRegister) {
      std::memcpy(to, &operand.value, sizeof operand.value);
    } else if (spec.reads()) {
      const isa::RegisterFile file = spec.file();
      const size_t index = registerIndex(file, operand.value);
      copyRegister(differing[index] ? &operands.real[i] : to, core_.registers.at(file, operand.value), file);
      if (!differing[index]) continue;
      copyRegister(to, registers_->at(file, operand.value), file);
      operands.differing |= 1U << i;
      if (doubt == 0) doubt = doubts_[index];
    }
  }
  return doubt;
}

Doubt Twin::doubtIn(uint32_t address, uint32_t bytes) const {
  const bool differs = (shadow_.within(address, bytes) & Shadow::kDiffers) != 0;
  return differs ? byteDoubts_[shadow_.find(address, Shadow::kDiffers)] : 0;
}

void Twin::setByte(uint32_t address, uint8_t value, Doubt doubt) {
  bytes_[address] = value;
  byteDoubts_[address] = doubt;
  if (value != core_.vmem[address] && doubt != 0) {
    shadow_.set(address, 1, Shadow::kDiffers);
  } else {
    shadow_.clear(address, 1, Shadow::kDiffers);
  }
}

void Twin::show(uint32_t address, uint32_t bytes) {
  std::memcpy(&scratch_->vmem[address], &core_.vmem[address], bytes);
  if ((shadow_.within(address, bytes) & Shadow::kDiffers) == 0) return;
  for (uint32_t at = address; at < address + bytes; ++at) scratch_->vmem[at] = byteAt(at);
}

void Twin::inspect(const isa::Site& /*site*/, isa::Port port, uint32_t address, uint32_t bytes,
                   uint32_t /*reach*/) {
  if (!firstAddress_) firstAddress_ = address;
  if (port == isa::Port::Write) written_.emplace_back(address, bytes);
}

void Twin::onHazard(const isa::Site& /*site*/, isa::Hazard hazard, uint32_t /*value*/) {
  hasWrapped_ |= hazard == isa::Hazard::LaneWrap;
}

bool Twin::run(const isa::Operation& operation, isa::Handler handler, bool hasSite,
               Operands::Values& values) try {
  std::array<isa::Cell, Operands::kMost + 3> cells{};
  auto* next = cells.begin();
  (next++)->handler = handler;
  for (size_t i = 0; i < operation.operands.size(); ++i) (next++)->operand = &values.at(i);
  const isa::Site site{};
  if (hasSite) *next++ = {.site = &site};
  next->handler = endOfStream;
  written_.clear();
  firstAddress_.reset();
  hasWrapped_ = false;
  scratch_->cpu.loops.depth = 0;
  handler(cells.data(), *scratch_);
  return true;
} catch (const isa::Trap&) {
  firstAddress_.reset();
  return false;
}

bool Twin::keepResults(const isa::Instruction& instruction, const Operands::Values& values, Doubt doubt) {
  bool anyDiffers = false;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const isa::OperandSpec spec = instruction.operation->operands[i];
    const int number = instruction.operands[i].value;
    const size_t index = registerIndex(spec.file(), number);
    if (!spec.writes() || index == isa::kZeroRegister ||
        std::memcmp(&values.at(i), core_.registers.at(spec.file(), number),
                    isa::Registers::bytesOfOne(spec.file())) == 0)
      continue;
    copyRegister(registers_->at(spec.file(), number), &values.at(i), spec.file());
    differing.set(index);
    ++differences;
    doubts_.at(index) = doubt;
    anyDiffers = true;
  }
  return anyDiffers;
}

void Twin::follow(const isa::Instruction& instruction, Operands& operands, std::span<const ByteRange> written,
                  Doubt doubt, bool isArbitrary) {
  const isa::Operation& operation = *instruction.operation;
  if (!run(operation, operation.handler, operation.needsSite, operands.values)) {
    scramble(instruction, doubt);
  } else if (!keepResults(instruction, operands.values, doubt) && isArbitrary) {
    tryOtherValues(instruction, operands, doubt);
  }
  // Where only the program stored, the scratch still shows the twin's earlier bytes.
  written_.insert(written_.end(), written.begin(), written.end());
  for (const auto& [address, bytes] : written_) {
    for (uint32_t at = address; at < address + bytes; ++at) setByte(at, scratch_->vmem[at], doubt);
  }
}

/// One other value seldom changes a comparison. So the bits that differ in a source are taken to be unknown,
/// and are set to their extremes, and to those of each other source.
void Twin::tryOtherValues(const isa::Instruction& instruction, Operands& operands, Doubt doubt) {
  constexpr uint32_t kSign = 1U << 31, kHugeFloat = 0x7f7fffff;
  const isa::Operation& operation = *instruction.operation;
  const auto isScalar = [](isa::OperandSpec spec) { return spec.file() == isa::RegisterFile::Scalar; };
  if (operation.memory != isa::MemoryUse::None || !std::ranges::all_of(operation.operands, isScalar)) return;

  const size_t count = operation.operands.size();
  const auto realOf = [&](size_t i) {
    return wordIn((operands.differing >> i & 1) != 0 ? operands.real.at(i) : operands.values.at(i));
  };
  for (size_t varied = 0; varied < count; ++varied) {
    if ((operands.differing >> varied & 1) == 0) continue;
    const uint32_t unknown = realOf(varied) ^ wordIn(operands.values.at(varied));
    std::vector<uint32_t> patterns{0, ~0U, kSign, ~kSign, kHugeFloat, kSign | kHugeFloat};
    for (size_t i = 0; i < count; ++i) {
      if (i != varied && operation.operands[i].reads()) patterns.push_back(realOf(i));
    }
    for (const uint32_t pattern : patterns) {
      for (size_t i = 0; i < count; ++i) {
        const bool isVaried = instruction.operands[i] == instruction.operands[varied];
        wordIn(spare_->at(i)) = isVaried ? (realOf(varied) & ~unknown) | (pattern & unknown) : realOf(i);
      }
      if (run(operation, operation.handler, operation.needsSite, *spare_) &&
          keepResults(instruction, *spare_, doubt))
        return;
    }
  }
}

void Twin::scramble(const isa::Instruction& instruction, Doubt doubt) {
  for (size_t i = 0; i < instruction.operands.size() && doubt != 0; ++i) {
    const isa::OperandSpec spec = instruction.operation->operands[i];
    if (!spec.writes()) continue;
    Operands::Value& value = spare_->at(i);
    copyRegister(&value, core_.registers.at(spec.file(), instruction.operands[i].value), spec.file());
    if (spec.file() != isa::RegisterFile::Vector) wordIn(value) = ~wordIn(value);
    if (spec.type == isa::OperandType::AnyVector) wordIn(value) ^= 1;
    visitVector(spec.type, value, [&]<class V>(V& vector) {
      for (auto& lane : vector.lanes)
        lane = V::cut(lane ^ static_cast<int64_t>(++scrambled_ * 0x9e3779b97f4a7c15 >> 16 | 1));
    });
  }
  if (doubt != 0) keepResults(instruction, *spare_, doubt);
}

bool Twin::wrapsWithoutDoubt(const isa::Instruction& instruction, const Operands& operands) {
  const isa::Operation& operation = *instruction.operation;
  for (size_t i = 0; i < operation.operands.size(); ++i) {
    Operands::Value& value = spare_->at(i) = operands.values.at(i);
    if ((operands.differing >> i & 1) == 0) continue;
    if (operation.operands[i].file() == isa::RegisterFile::Scalar) wordIn(value) = 0;
    visitVector(operation.operands[i].type, value, [&]<class V>(V& vector) {
      const V& real = *reinterpret_cast<const V*>(operands.real.at(i).bytes.data());
      for (int lane = 0; lane < V::kLanes; ++lane) {
        if (vector[lane] != real[lane]) vector[lane] = 0;
      }
    });
  }
  return run(operation, wrapWatchingHandler(operation), true, *spare_) && hasWrapped_;
}

}  // namespace vpusim::vpu::check

#include "vpu/isa/table/rows.hpp"

#include <algorithm>
#include <cassert>
#include <stdexcept>

namespace vpusim::isa::table {

namespace {

/// The operand rules that follow from a row's timing. Predicates and moves are marked on their rows.
Usage usageIn(const Operation& operation, OperandSpec operand) {
  if (operand.file() != RegisterFile::Vector) return Usage::Plain;
  if (operation.latency == LatencyClass::VectorMultiply && operand.access != Access::Read)
    return Usage::Product;
  const bool isPlainStore = operation.memory == MemoryUse::Store && !operation.firstSlotOnly;
  return isPlainStore ? Usage::Anywhere : Usage::Plain;
}

}  // namespace

Row& Row::is(Opcode opcode) {
  operation().opcode = opcode;
  return *this;
}

Row& Row::obeys(Algebra algebra) {
  operation().algebra = algebra;
  return *this;
}

Row& Row::since(int generation) {
  operation().firstGeneration = generation;
  return *this;
}

Row& Row::fills(int slots) {
  operation().slots = slots;
  return *this;
}

Row& Row::predicated() {
  auto& operands = operation().operands;
  const auto last = std::find_if(operands.rbegin(), operands.rend(), [](OperandSpec each) {
    return each.type == OperandType::Scalar && each.reads();
  });
  assert(last != operands.rend() && "a predicate is a scalar source");
  last->usage = Usage::Predicate;
  return *this;
}

Row& Row::uses(Usage usage, std::initializer_list<size_t> operands) {
  for (const size_t index : operands) operation().operands.at(index).usage = usage;
  return *this;
}

Row& Row::doubles(const Row& single) {
  operation().half = single.index_;
  return *this;
}

Rows::Rows(const Rows& other) = default;
Rows::~Rows() = default;

Rows Rows::with(std::initializer_list<Word> words) const {
  Rows rows = *this;
  rows.words_.insert(rows.words_.begin(), words);
  return rows;
}

Rows Rows::withLaneBits(int bits) const {
  if (bits == ByteVector::kBits) {
    return with({{'x', "b"}, {'V', "vcharx"}, {'T', "char"}, {'y', "h"}, {'W', "vshortx"}});
  }
  if (bits == HalfVector::kBits) {
    return with({{'x', "h"}, {'V', "vshortx"}, {'T', "short"}, {'y', "w"}, {'W', "vintx"}});
  }
  return with({{'x', "w"}, {'V', "vintx"}, {'T', "int"}});
}

std::string Rows::expand(std::string_view text) const {
  std::string result;
  for (size_t mark = text.find('$'); mark != std::string_view::npos; mark = text.find('$')) {
    const auto word = std::ranges::find(words_, text.at(mark + 1), &Word::first);
    if (word == words_.end()) throw std::logic_error("undefined word in " + std::string(text));
    result += text.substr(0, mark);
    result += expand(word->second);
    text.remove_prefix(mark + 2);
  }
  return result += text;
}

Operation& Rows::start(const char* name, Confidence confidence, const char* summary,
                       const char* intrinsics) const {
  Operation& operation = operations_->emplace_back();
  operation.name = expand(name);
  operation.confidence = confidence;
  operation.summary = summary;
  operation.group = group_;
  operation.intrinsics = expand(intrinsics);
  return operation;
}

Row Rows::add(const char* name, Timing timing, Confidence confidence, const char* summary,
              const Semantics& semantics, const char* intrinsics) const {
  Operation& operation = start(name, confidence, summary, intrinsics);
  operation.unit = timing.unit;
  operation.latency = timing.latency;
  operation.firstSlotOnly = timing.firstSlotOnly;
  operation.handler = semantics.handler;
  operation.wideHandler = semantics.wideHandler;
  for (const ParameterShape& parameter : semantics.parameters) {
    operation.operands.insert(operation.operands.end(), static_cast<size_t>(parameter.count),
                              parameter.operand);
    operation.needsSite |= parameter.needsSite;
    operation.readsAndWrites |= operation.memory != MemoryUse::None && parameter.memory != MemoryUse::None;
    operation.memory = std::max(operation.memory, parameter.memory);
    operation.mostPortCycles += std::min(parameter.portCycles, timing.mostBankCycles);
  }
  for (OperandSpec& operand : operation.operands) operand.usage = usageIn(operation, operand);
  return {*operations_, operations_->size() - 1};
}

Row Rows::add(const char* name, Action action, Confidence confidence, const char* summary,
              std::initializer_list<OperandSpec> operands, const char* intrinsics) const {
  Operation& operation = start(name, confidence, summary, intrinsics);
  operation.action = action;
  operation.operands = operands;
  if (action == Action::LoopEnd) operation.unit = Unit::None;
  return {*operations_, operations_->size() - 1};
}

}  // namespace vpusim::isa::table

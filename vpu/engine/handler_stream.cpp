#include "vpu/engine/handler_stream.hpp"

#include <utility>

#include "support/host_vectors.hpp"

namespace vpusim::vpu {

void endOfStream(const isa::Cell* /*cells*/, isa::Datapath& /*datapath*/) {}

isa::Handler handlerFor(const isa::Operation& row) {
#ifdef __x86_64__
  if (hostHasAvx2() && row.wideHandler != nullptr) return row.wideHandler;
#endif
  return row.handler;
}

void* StreamBinder::bind(const LoweredOperand& operand) {
  using enum LoweredOperand::Kind;
  if (operand.kind == Constant) return &constants_.emplace_back(operand.value);
  if (operand.kind == Discarded) return &registers_.discarded;
  void* const home = registers_.at(operand.spec.file(), operand.value);
  if (operand.kind == Register) return home;
  void* const copy = &oldValues_.emplace_back();
  prelude_.insert(
      prelude_.end(),
      {{.handler = isa::copyOperation(operand.spec.file()).handler}, {.operand = copy}, {.operand = home}});
  return copy;
}

void StreamBinder::append(std::vector<isa::Cell>& cells, const LoweredOperation& operation,
                          isa::Handler handler, const isa::Site* site) {
  cells.push_back({.handler = handler});
  for (const LoweredOperand& operand : operation.operands) cells.push_back({.operand = bind(operand)});
  if (site != nullptr) cells.push_back({.site = site});
}

std::vector<isa::Cell> StreamBinder::takePrelude() { return std::exchange(prelude_, {}); }

}  // namespace vpusim::vpu

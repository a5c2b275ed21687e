// Schedules one block at a time: longest path first, but holding back what would overfill a class of
// registers.
#pragma once

#include <vector>

#include "compiler/code/register_classes.hpp"

namespace vpusim::compiler {

/// The registers that are live on the two sides of a block, in ascending order.
struct BlockBoundary {
  const std::vector<Register>& atStart;
  const std::vector<Register>& atEnd;
};

/// The registers of each class that a schedule leaves free. Colouring cannot always use the last, and a
/// reload needs one.
inline constexpr int kUsualReserve = 2;

/// The cycle in which each instruction would issue.
std::vector<int> cyclesInBlock(const Block& block, const BlockBoundary& live, const RegisterClasses& classes,
                               const isa::Target& target, int reserve = kUsualReserve);

/// Packs each block whose cycles are out of date into packets, and proves them legal.
void scheduleBlocks(Function& function, const isa::Target& target, int reserve = kUsualReserve);

}  // namespace vpusim::compiler

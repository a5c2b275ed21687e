// Where control can go from a packet, and which registers are still wanted there.
#pragma once

#include "vpu/engine/lowered_program.hpp"

namespace vpusim::vpu {

/// For a packet whose branch does not need the core.
std::vector<isa::PacketIndex> successorsOf(const LoweredProgram& program, isa::PacketIndex index);

/// By packet: the registers that may be read from there on, before they are written. A call or a return may
/// read any.
std::vector<RegisterSet> liveRegisters(const LoweredProgram& program);

}  // namespace vpusim::vpu

// The rules that a board enforces on sequence dataflows, and the model does not.
#pragma once

#include <vector>

#include "chip/task.hpp"
#include "dma/engine.hpp"
#include "dma/handlers.hpp"
#include "sim/diagnosis.hpp"

namespace vpusim::chip {

/// Once the program has ended, and while the engine still holds it. Each is placed at its handler.
std::vector<Diagnosis> breachesOfSequences(const ProgramLaunch& program, const dma::Engine& engine,
                                           const dma::VmemReader& readVmem, bool hasReturned);

}  // namespace vpusim::chip

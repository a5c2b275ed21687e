// What the DLUT computes.
#pragma once

#include <vector>

#include "sim/abi/sampler_layout.h"
#include "vpu/dlut/read_groups.hpp"
#include "vpu/isa/semantics/vmem.hpp"

namespace vpusim::vpu {

/// What one DLUT task will write, and the cycles that it needs of the ports.
struct Sampling {
  /// In the order of their writing, and their bytes end to end.
  std::vector<VmemRange> outputs;
  std::vector<uint8_t> bytes;
  uint32_t next = 0;
  isa::ByPort<uint64_t> portCycles{};
};

/// Works out the task at `address`, without changing VMEM. Throws Fault if it is malformed or leaves VMEM.
Sampling sample(const isa::Vmem& vmem, uint32_t address, ReadGroups& reads);

}  // namespace vpusim::vpu

// Software pipelining leaves many loads in flight, each already widened to the VPU's lanes, which is more
// than the host has registers for. These passes over a replay widen a value where it is used, and load it
// there if they may.
#pragma once

namespace llvm {
class Function;
class LoadInst;
}  // namespace llvm

namespace vpusim::vpu {

/// Nothing in the replay writes these bytes.
void markStable(llvm::LoadInst& load);

/// A register that its loop only ever leaves extended, or wrapped, is carried round as it was before that.
/// The function's entry ends in a switch to the loops' heads. It now returns 0 from there if such a register
/// holds any other value.
void narrowCarries(llvm::Function& replay);

/// Moves each extension of a vector down to its users. Run it last, as LLVM would move it back.
void extendLate(llvm::Function& replay);

}  // namespace vpusim::vpu

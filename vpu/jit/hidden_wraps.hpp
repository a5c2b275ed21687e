// Wraps lanes only where that can be seen.
#pragma once

#include <cstdint>
#include <optional>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace vpusim::vpu {

/// A lane's top `spareBits` are replaced by its sign.
struct Wrap {
  llvm::Value* source = nullptr;
  uint64_t spareBits = 0;
};
std::optional<Wrap> asWrap(llvm::Value* value);

/// A sum that is wrapped for a store need not be for the next addition, which shortens the chain through an
/// accumulator. Run it before anything infers, from a wrap, that later arithmetic cannot overflow.
void bypassHiddenWraps(llvm::Function& function);

}  // namespace vpusim::vpu

// Kernels read past their data all the time, and drop those lanes. To tell that from a bug, a twin of the
// program gets other values for every doubtful byte. Only what differs in the twin is kept, and only
// operations that read such a value run twice. A doubt is a bug if the difference reaches an output.
#pragma once

#include <bitset>
#include <memory>
#include <optional>

#include "vpu/check/shadow.hpp"
#include "vpu/check/suspicions.hpp"
#include "vpu/engine/observer.hpp"

namespace vpusim::vpu::check {

size_t registerIndex(isa::RegisterFile file, int number);

/// An address and a number of bytes.
using ByteRange = std::pair<uint32_t, uint32_t>;

/// One operation's operands, apart from the core.
struct Operands {
  static constexpr size_t kMost = 20;
  struct alignas(isa::kHostVectorBytes) Value {
    std::array<uint8_t, sizeof(isa::Agen)> bytes;
  };
  using Values = std::array<Value, kMost>;
  /// The twin's.
  Values values;
  /// The program's own sources, where `differing` has their bit.
  Values real;
  uint32_t differing = 0;
};

class Twin : private isa::Monitor {
 public:
  Twin(const CoreView& core, Shadow& shadow);

  RegisterSet differing;
  /// It grows whenever a register comes to differ.
  uint64_t differences = 0;
  [[nodiscard]] uint32_t scalar(size_t index) const;
  /// Before the packet runs. Returns the doubt of a source that differs.
  Doubt copySources(const isa::Instruction& instruction, Operands& operands) const;

  /// The doubt of the first of those bytes that differs.
  [[nodiscard]] Doubt doubtIn(uint32_t address, uint32_t bytes) const;
  [[nodiscard]] uint8_t byteAt(uint32_t address) const {
    return (shadow_.at(address) & Shadow::kDiffers) != 0 ? bytes_[address] : core_.vmem[address];
  }
  void setByte(uint32_t address, uint8_t value, Doubt doubt);

  /// What the twin's operations see of VMEM. `show` makes that the twin's own bytes.
  [[nodiscard]] isa::Datapath& scratch() const { return *scratch_; }
  void show(uint32_t address, uint32_t bytes);

  /// After the packet has run: runs the operation on the twin, and keeps the results that differ. `written`
  /// is what the program's own has stored. With `isArbitrary`, a scalar operation tries other values too.
  void follow(const isa::Instruction& instruction, Operands& operands, std::span<const ByteRange> written,
              Doubt doubt, bool isArbitrary);
  /// Where the operation last followed went first in VMEM. Empty if nowhere, or if it faulted.
  [[nodiscard]] std::optional<uint32_t> firstAddress() const { return firstAddress_; }
  /// After the packet has run: gives the operation's results other values in the twin.
  void scramble(const isa::Instruction& instruction, Doubt doubt);
  /// Before `follow`: whether a lane wraps even if every doubtful lane of the sources is 0.
  bool wrapsWithoutDoubt(const isa::Instruction& instruction, const Operands& operands);

 private:
  void inspect(const isa::Site& site, isa::Port port, uint32_t address, uint32_t bytes,
               uint32_t reach) override;
  void onHazard(const isa::Site& site, isa::Hazard hazard, uint32_t value) override;

  /// Returns false if it faults.
  bool run(const isa::Operation& operation, isa::Handler handler, bool hasSite, Operands::Values& values);
  /// Returns whether any differs.
  bool keepResults(const isa::Instruction& instruction, const Operands::Values& values, Doubt doubt);
  void tryOtherValues(const isa::Instruction& instruction, Operands& operands, Doubt doubt);

  const CoreView& core_;
  Shadow& shadow_;
  std::unique_ptr<isa::Registers> registers_ = std::make_unique<isa::Registers>();
  std::array<Doubt, isa::kFlatRegisters> doubts_{};
  /// These two count where the shadow says that a byte differs.
  std::vector<uint8_t> bytes_;
  std::vector<Doubt> byteDoubts_;
  std::unique_ptr<isa::Datapath> scratch_;
  std::unique_ptr<Operands::Values> spare_ = std::make_unique<Operands::Values>();
  uint64_t scrambled_ = 0;
  /// Of the latest `run`.
  std::vector<ByteRange> written_;
  std::optional<uint32_t> firstAddress_;
  bool hasWrapped_ = false;
};

}  // namespace vpusim::vpu::check

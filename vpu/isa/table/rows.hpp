// How the files of this folder add rows to the table of operations.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vpu/isa/opcode.hpp"
#include "vpu/isa/semantics/binding.hpp"

namespace vpusim::isa::table {

using enum Confidence;

/// The slot that a row takes, and how long its results take.
struct Timing {
  Unit unit;
  LatencyClass latency;
  bool firstSlotOnly = false;
  /// The longest that the layout of its lanes lets it hold a port.
  int mostBankCycles = kMostBankCycles;
};

inline constexpr Timing kScalarAlu{Unit::Scalar, LatencyClass::ScalarAlu};
inline constexpr Timing kVectorAlu{Unit::Vector, LatencyClass::VectorAlu};
inline constexpr Timing kVectorMultiply{Unit::Vector, LatencyClass::VectorMultiply};
inline constexpr Timing kCrossLane{Unit::Vector, LatencyClass::VectorCrossLane};
inline constexpr Timing kScalarLoad{Unit::Memory, LatencyClass::ScalarLoad};
inline constexpr Timing kVectorLoad{Unit::Memory, LatencyClass::VectorLoad};
inline constexpr Timing kPermutingLoad{Unit::Memory, LatencyClass::VectorLookup};
inline constexpr Timing kStore{Unit::Memory, LatencyClass::ScalarAlu};

/// A row that has been added, to which traits may be given.
class Row {
 public:
  Row(std::vector<Operation>& operations, size_t index) : operations_(&operations), index_(index) {}

  Row& is(Opcode opcode);
  Row& obeys(Algebra algebra);
  Row& since(int generation);
  Row& fills(int slots);
  /// Its last scalar source is a predicate.
  Row& predicated();
  Row& uses(Usage usage, std::initializer_list<size_t> operands);
  /// It does what `single` does, to each half of its double vectors.
  Row& doubles(const Row& single);

 private:
  [[nodiscard]] Operation& operation() const { return (*operations_)[index_]; }

  std::vector<Operation>* operations_;
  size_t index_;
};

/// The one of three opcodes that is for lanes of `V`.
template <class V>
constexpr Opcode byWidth(Opcode bytes, Opcode halfwords, Opcode words) {
  return std::is_same_v<V, ByteVector> ? bytes : std::is_same_v<V, HalfVector> ? halfwords : words;
}

/// Adds rows under one heading. In a row's name and intrinsics, `$` and a letter stands for a word.
class Rows {
 public:
  using Word = std::pair<char, std::string>;

  Rows(std::vector<Operation>& operations, const char* group) : operations_(&operations), group_(group) {}
  Rows(const Rows& other);
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  [[nodiscard]] Rows with(std::initializer_list<Word> words) const;

  /// Defines $x (b, h or w), $V (the register type) and $T (the signed element type); and $y and $W, the
  /// letter and the register type of the next wider lanes.
  template <class V>
  [[nodiscard]] Rows withLanes() const {
    return withLaneBits(V::kBits);
  }

  /// Defines $s (empty or s) and $B, the type of a source that is a `V` or a Splat.
  template <class Source>
  [[nodiscard]] Rows withSecond() const {
    if constexpr (requires { Source::kLanes; }) return with({{'s', ""}, {'B', "$V"}});
    return with({{'s', "s"}, {'B', "int"}});
  }

  Row add(const char* name, Timing timing, Confidence confidence, const char* summary,
          const Semantics& semantics, const char* intrinsics = "") const;

  /// A row whose work the core does.
  Row add(const char* name, Action action, Confidence confidence, const char* summary,
          std::initializer_list<OperandSpec> operands, const char* intrinsics = "") const;

  /// For a row just added that has both semantics and an action.
  void setAction(Action action) const { operations_->back().action = action; }
  void setRole(Role role) const { operations_->back().role = role; }

 private:
  [[nodiscard]] Rows withLaneBits(int bits) const;
  [[nodiscard]] std::string expand(std::string_view text) const;
  Operation& start(const char* name, Confidence confidence, const char* summary,
                   const char* intrinsics) const;

  std::vector<Operation>* operations_;
  const char* group_;
  std::vector<Word> words_;
};

/// Calls `add.operator()<V>(rows)` for the three kinds of lane.
template <class Add>
void forEachWidth(const Rows& rows, Add add) {
  add.template operator()<ByteVector>(rows.withLanes<ByteVector>());
  add.template operator()<HalfVector>(rows.withLanes<HalfVector>());
  add.template operator()<WordVector>(rows.withLanes<WordVector>());
}

void addScalarOperations(std::vector<Operation>& operations);
void addControlOperations(std::vector<Operation>& operations);
void addAddressedOperations(std::vector<Operation>& operations);
void addLoadOperations(std::vector<Operation>& operations);
void addStoreOperations(std::vector<Operation>& operations);
void addLanewiseOperations(std::vector<Operation>& operations);
void addMultiplyOperations(std::vector<Operation>& operations);
void addFilterOperations(std::vector<Operation>& operations);
void addCrossLaneOperations(std::vector<Operation>& operations);
void addTableOperations(std::vector<Operation>& operations);
void addFloatOperations(std::vector<Operation>& operations);

}  // namespace vpusim::isa::table

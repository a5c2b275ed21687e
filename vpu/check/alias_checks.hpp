// Verifies the executable's alias assumptions: it finds accesses that the compiler has taken out of the
// source's order, and that touch the same bytes.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "vpu/check/objects.hpp"
#include "vpu/check/reporter.hpp"

namespace vpusim::vpu::check {

class AliasChecks {
 public:
  struct Access {
    const isa::Instruction* instruction = nullptr;
    bool writes = false;
    uint32_t address = 0, bytes = 0, elementBytes = 0;
    /// Through an AGEN whose walk has ended, as in the iterations that round a trip count up.
    bool isSurplus = false;
    /// Of a load: beyond these bytes, the way in which it is used suggests lanes that the kernel drops.
    uint32_t wantedBytes = UINT32_MAX;
  };

  AliasChecks(Reporter& reporter, const Objects& objects);

  void startLoop() { unconfirmed_.clear(); }
  /// Each time that an operation with a place in a body runs, before its packet's accesses.
  void count(const isa::Instruction& instruction);
  /// Returns false if the access is the compiler's own, and so is for no other check.
  bool onAccess(const Access& access);

 private:
  /// Where an access stands in the source's order: its iteration, and its position in the body.
  using Turn = std::pair<uint64_t, uint32_t>;
  struct Made : Access {
    Turn turn;
    /// The bytes up to where its next load starts. A wider load usually drops the rest, or reads it again.
    uint32_t stepBytes = 0;
  };
  /// A transposed access comes lane by lane, so the bounds spare most accesses a long search.
  class Window {
   public:
    void add(const Made& made);
    void dropBefore(uint64_t iteration);
    /// False if none of them has overtaken `made` at its bytes.
    [[nodiscard]] bool mayHaveOvertaken(const Made& made) const;

    [[nodiscard]] const std::deque<Made>& accesses() const { return accesses_; }

   private:
    void widen(const Made& made);

    std::deque<Made> accesses_;
    Turn latest_;
    uint32_t begin_ = UINT32_MAX, end_ = 0;
  };
  struct Body {
    /// By position.
    std::vector<uint64_t> runs;
    std::vector<uint32_t> latestAddresses;
    /// Every position has run this often, and `waiting` of them no more.
    uint64_t complete = 0;
    size_t waiting = 0;
    /// Those that an earlier access may still follow.
    Window loads, stores;
  };
  struct Swap {
    Made late, early;
  };

  void checkOrder(const Access& access);
  void judge(const Swap& swap);
  void report(const Swap& swap, bool isCertain);
  void checkWatches(const Access& store);
  /// Null if the compiler had a proof, which holds as long as both stay within their symbols.
  [[nodiscard]] const isa::AliasAssumption* assumptionBehind(const Swap& swap) const;

  Reporter& reporter_;
  const Objects& objects_;
  std::map<uint32_t, Body> bodies_;
  /// The address of each hoisted load whose loop is running, by its assumption.
  std::map<uint32_t, uint32_t> watches_;
  /// Swaps of surplus loads. They matter only if a later store takes effect.
  std::vector<Swap> unconfirmed_;
  /// Accesses with a certain finding, to which a possible one adds nothing.
  std::set<isa::LocationId> proven_;
};

}  // namespace vpusim::vpu::check

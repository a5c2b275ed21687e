#include "compiler/schedule/list_scheduler.hpp"

#include <algorithm>
#include <set>

#include "compiler/code/liveness.hpp"
#include "compiler/code/register_classes.hpp"
#include "compiler/schedule/checker.hpp"
#include "compiler/schedule/dependences.hpp"
#include "compiler/schedule/resources.hpp"

namespace vpusim::compiler {
namespace {

/// How far past the first unplaced instruction to look. It keeps the time linear in a block's length.
constexpr size_t kLookAhead = 400;

/// The virtual registers in use, as instructions are placed.
class Pressure {
 public:
  Pressure(const DependenceGraph& graph, const BlockBoundary& live, const RegisterClasses& classes,
           const isa::Target& target, int reserve)
      : reads_(graph.after.size()),
        writes_(graph.after.size()),
        room_(RegisterDemand::capacity(target, reserve)) {
    for (const Register reg : live.atStart) room_.add(classes.homesOf(reg), isVirtual(reg) ? -1 : 0);
    for (const RegisterValue& value : graph.values) {
      if (!isVirtual(value.reg)) continue;
      const bool leaves = value.isLast && std::binary_search(live.atEnd.begin(), live.atEnd.end(), value.reg);
      size_t readers = 0;
      for (const auto& read : value.reads) {
        std::vector<size_t>& ofReader = reads_[read.instruction];
        if (!ofReader.empty() && ofReader.back() == values_.size()) continue;
        ofReader.push_back(values_.size());
        ++readers;
      }
      if (value.writer) writes_[*value.writer].push_back(values_.size());
      values_.push_back({classes.homesOf(value.reg), readers + (leaves ? 1 : 0)});
    }
  }

  [[nodiscard]] bool allows(size_t instruction) const { return !changeBy(instruction).exceeds(room_); }

  void place(size_t instruction) {
    room_.add(changeBy(instruction), -1);
    for (const size_t value : reads_[instruction]) --values_[value].readersLeft;
  }

 private:
  struct Tracked {
    isa::ClassSet homes;
    size_t readersLeft;
  };

  [[nodiscard]] RegisterDemand changeBy(size_t instruction) const {
    RegisterDemand change;
    for (const size_t i : writes_[instruction])
      change.add(values_[i].homes, values_[i].readersLeft > 0 ? 1 : 0);
    for (const size_t i : reads_[instruction])
      change.add(values_[i].homes, values_[i].readersLeft == 1 ? -1 : 0);
    return change;
  }

  std::vector<Tracked> values_;
  std::vector<std::vector<size_t>> reads_, writes_;
  RegisterDemand room_;
};

class ListScheduler {
 public:
  ListScheduler(const Block& block, const BlockBoundary& live, const RegisterClasses& classes,
                const isa::Target& target, int reserve)
      : code_(block.instructions),
        graph_(code_, Repetition::Once, block.trust, target),
        heights_(graph_.heights(0).value()),
        resources_(target),
        pressure_(graph_, live, classes, target, reserve),
        earliest_(code_.size()),
        cycles_(code_.size()) {
    for (size_t i = 0; i < code_.size(); ++i) {
      needs_.push_back(resources_.needsOf(code_[i]));
      waitingFor_.push_back(graph_.before[i].size());
      if (waitingFor_[i] == 0) ready_.insert(i);
    }
  }

  std::vector<int> run() {
    for (int cycle = 0; !ready_.empty(); ++cycle) {
      Resources::Counts used{};
      while (const auto choice = choose(cycle, used)) {
        Resources::add(used, needs_[*choice]);
        place(*choice, cycle);
      }
    }
    return cycles_;
  }

 private:
  /// The first ready instruction is the first unplaced one. It may always go, so the schedule advances.
  [[nodiscard]] std::optional<size_t> choose(int cycle, const Resources::Counts& used) const {
    std::optional<size_t> best;
    for (const size_t i : ready_) {
      const size_t first = *ready_.begin();
      if (i > first + kLookAhead) break;
      if (earliest_[i] > cycle || (best && heights_[i] <= heights_[*best])) continue;
      if (resources_.fits(used, needs_[i]) && (i == first || pressure_.allows(i))) best = i;
    }
    return best;
  }

  void place(size_t i, int cycle) {
    cycles_[i] = cycle;
    ready_.erase(i);
    pressure_.place(i);
    for (const Dependence& edge : graph_.after[i]) {
      earliest_[edge.to] = std::max(earliest_[edge.to], cycle + edge.latency);
      if (--waitingFor_[edge.to] == 0) ready_.insert(edge.to);
    }
  }

  const std::vector<Instruction>& code_;
  DependenceGraph graph_;
  std::vector<int> heights_;
  Resources resources_;
  Pressure pressure_;
  std::vector<Resources::Counts> needs_;
  std::vector<int> earliest_, cycles_;
  std::vector<size_t> waitingFor_;
  std::set<size_t> ready_;
};

}  // namespace

std::vector<int> cyclesInBlock(const Block& block, const BlockBoundary& live, const RegisterClasses& classes,
                               const isa::Target& target, int reserve) {
  return ListScheduler(block, live, classes, target, reserve).run();
}

void scheduleBlocks(Function& function, const isa::Target& target, int reserve) {
  const Liveness liveness = findLiveness(function);
  const RegisterClasses classes(function, target);
  for (const BlockId id : function.layout) {
    Block& block = function.blocks[id];
    if (block.scheduled) continue;
    markOrigins(block.instructions);
    const std::vector<Instruction> source = block.instructions;
    const std::vector<int> cycles =
        cyclesInBlock(block, {liveness.atStart[id], liveness.atEnd[id]}, classes, target, reserve);
    for (Instruction& instruction : block.instructions) instruction.cycle = cycles[instruction.origin];
    std::ranges::stable_sort(block.instructions, {}, &Instruction::cycle);
    block.scheduled = true;
    const Assumptions used =
        requireLegal({.source = source, .scheduled = block.instructions, .trust = block.trust}, target);
    if (!used.empty()) function.recordAssumptions(used, block.instructions, block.loop.value());
  }
}

}  // namespace vpusim::compiler

#include "vpu/check/alias_checks.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace vpusim::vpu::check {
namespace {

bool shareBytes(uint32_t first, uint32_t firstBytes, uint32_t second, uint32_t secondBytes) {
  return first < second + secondBytes && second < first + firstBytes;
}

}  // namespace

void AliasChecks::Window::widen(const Made& made) {
  latest_ = std::max(latest_, made.turn);
  begin_ = std::min(begin_, made.address);
  end_ = std::max(end_, made.address + made.bytes);
}

void AliasChecks::Window::add(const Made& made) {
  accesses_.push_back(made);
  widen(made);
}

void AliasChecks::Window::dropBefore(uint64_t iteration) {
  std::erase_if(accesses_, [&](const Made& each) { return each.turn.first < iteration; });
  begin_ = UINT32_MAX;
  end_ = 0;
  for (const Made& each : accesses_) widen(each);
}

bool AliasChecks::Window::mayHaveOvertaken(const Made& made) const {
  return latest_ > made.turn && made.address < end_ && begin_ < made.address + made.bytes;
}

AliasChecks::AliasChecks(Reporter& reporter, const Objects& objects)
    : reporter_(reporter), objects_(objects) {
  for (const isa::Packet& packet : reporter.core.executable.packets) {
    for (const isa::Instruction& each : packet.instructions) {
      if (each.bodyPosition == 0) continue;
      Body& body = bodies_[each.body];
      body.waiting = std::max<size_t>(body.waiting, each.bodyPosition);
      body.runs.resize(body.waiting);
      body.latestAddresses.resize(body.waiting);
    }
  }
}

void AliasChecks::count(const isa::Instruction& instruction) {
  Body& body = bodies_.at(instruction.body);
  if (body.runs[instruction.bodyPosition - 1]++ != body.complete || --body.waiting > 0) return;
  // This packet may still hold accesses of the iteration that it completes.
  body.loads.dropBefore(body.complete);
  body.stores.dropBefore(body.complete);
  body.waiting = static_cast<size_t>(std::ranges::count(body.runs, ++body.complete));
}

bool AliasChecks::onAccess(const Access& access) {
  const isa::Instruction& instruction = *access.instruction;
  if (instruction.watches != 0) {
    watches_[instruction.watches] = access.address;
    if (instruction.endsWatch) watches_.erase(instruction.watches);
    return false;
  }
  if (instruction.spare != VmemAddress() &&
      objects_.at(access.address) == objects_.at(instruction.spare.value()))
    return false;
  if (instruction.bodyPosition != 0) checkOrder(access);
  if (access.writes) checkWatches(access);
  return true;
}

void AliasChecks::checkOrder(const Access& access) {
  Body& body = bodies_.at(access.instruction->body);
  const uint32_t position = access.instruction->bodyPosition - 1;
  Made made{access, {body.runs[position] - 1, position}, access.bytes};
  const uint32_t previous = std::exchange(body.latestAddresses[position], access.address);
  if (!access.writes) {
    const uint32_t step = std::max(previous, access.address) - std::min(previous, access.address);
    made.stepBytes = std::min({step != 0 ? step : access.bytes, access.bytes, access.wantedBytes});
  }

  const auto compareWith = [&](const Window& others) {
    if (!others.mayHaveOvertaken(made)) return;
    for (const Made& other : others.accesses()) {
      if (other.turn > made.turn && shareBytes(other.address, other.bytes, made.address, made.bytes))
        judge({made, other});
    }
  };
  compareWith(body.stores);
  if (access.writes) {
    compareWith(body.loads);
    for (const Swap& swap : unconfirmed_) {
      if (made.turn > swap.early.turn) report(swap, true);
    }
  }
  (access.writes ? body.stores : body.loads).add(made);
}

void AliasChecks::judge(const Swap& swap) {
  const bool hasList = !reporter_.core.executable.assumptions.empty();
  if (hasList && assumptionBehind(swap) == nullptr) return;
  if (swap.early.writes && swap.late.writes) return report(swap, true);
  const Made& load = swap.early.writes ? swap.late : swap.early;
  const Made& store = swap.early.writes ? swap.early : swap.late;
  // What a load reads beyond its own symbol is another check's to judge.
  if (objects_.at(load.address) != objects_.at(std::max(load.address, store.address))) return;
  const bool isCertain =
      shareBytes(load.address, std::max(load.stepBytes, load.elementBytes), store.address, store.bytes);
  if (load.isSurplus && !swap.early.writes) {
    if (isCertain && unconfirmed_.empty()) unconfirmed_.push_back(swap);
  } else {
    report(swap, isCertain);
  }
}

const isa::AliasAssumption* AliasChecks::assumptionBehind(const Swap& swap) const {
  const auto& all = reporter_.core.executable.assumptions;
  const auto found = std::ranges::find_if(all, [&](const isa::AliasAssumption& each) {
    return each.hoistedBytes == 0 && each.first == swap.late.instruction->location &&
           each.second == swap.early.instruction->location;
  });
  return found == all.end() ? nullptr : &*found;
}

void AliasChecks::report(const Swap& swap, bool isCertain) {
  if (isCertain) proven_.insert(swap.early.instruction->location);
  if (!isCertain && proven_.contains(swap.early.instruction->location)) return;
  const DiagnosisKind kind = isCertain ? DiagnosisKind::PipelinedAlias : DiagnosisKind::PossibleAlias;
  reporter_.report(*swap.early.instruction, kind, [&] {
    const isa::AliasAssumption* const assumption = assumptionBehind(swap);
    const std::string symbol = objects_.nameAt(std::max(swap.early.address, swap.late.address));
    const auto kindOf = [](const Made& access) { return access.writes ? "store" : "load"; };
    return Diagnosis{
        .message = fmt::format(
            "this {} runs before the {} at line {} of {} iteration, and both touch the same bytes of '{}'{}. "
            "The compiler took them to be apart, as {}",
            kindOf(swap.early), kindOf(swap.late),
            isa::userLocation(reporter_.core.executable, swap.late.instruction->location).line,
            swap.early.turn.first == swap.late.turn.first ? "its own or an earlier" : "an earlier", symbol,
            isCertain ? "" : ", in lanes that the load may not need; that is a bug unless they are dropped",
            isa::describe(assumption != nullptr ? assumption->reason
                                                : isa::AliasAssumption::Reason::Pipelining)),
        .symbol = symbol};
  });
}

void AliasChecks::checkWatches(const Access& store) {
  const isa::Executable& executable = reporter_.core.executable;
  for (const auto& [number, address] : watches_) {
    const isa::AliasAssumption& assumption = executable.assumptions[number - 1];
    if (!shareBytes(address, assumption.hoistedBytes, store.address, store.bytes)) continue;
    const std::string symbol = objects_.nameAt(address);
    reporter_.report(*store.instruction, DiagnosisKind::PipelinedAlias, [&] {
      return Diagnosis{
          .message = fmt::format(
              "this store changes the bytes of '{}' that the load at line {} reads only once, before "
              "the loop. The compiler took them to be apart, as {}",
              symbol, isa::userLocation(executable, assumption.second).line,
              isa::describe(assumption.reason)),
          .symbol = symbol};
    });
  }
}

}  // namespace vpusim::vpu::check

#include "vpu/engine/untimed/scalar_loops.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "vpu/engine/liveness.hpp"

namespace vpusim::vpu {
namespace {

/// A loop may leave host code once in so many passes, and must have one in so many of the program's.
constexpr uint64_t kPassesPerExit = 64, kLeastLoopShare = 32;
constexpr size_t kFewestWords = 4, kMostWords = 1024;
/// In words: the cost of entering host code and of a word that is new, and the bound on a loop's credit.
constexpr int64_t kEntryCost = 2, kNewWordCost = 4, kMostCredit = 16'384;

bool isScalar(const LoweredPacket& packet) {
  return !packet.needsCore() &&
         std::ranges::all_of(namesIn(packet.reads | packet.writes),
                             [](RegisterName each) { return each.file == isa::RegisterFile::Scalar; });
}

bool isScalarRun(const LoweredProgram& program, isa::PacketIndex first) {
  const isa::PacketIndex last = program[first].runEnd;
  for (isa::PacketIndex index = first; index <= last; ++index) {
    if (!isScalar(program[index])) return false;
  }
  return std::ranges::max(successorsOf(program, last)) < program.size();
}

/// Empty if the loop would leave host code too often, or is too little of the program.
RunStarts runsOfLoop(const LoweredProgram& program, isa::PacketIndex head, const RunStarts& hot,
                     const std::map<isa::PacketIndex, uint64_t>& passes, uint64_t allPasses) {
  const auto passesOf = [&](isa::PacketIndex start) { return passes.contains(start) ? passes.at(start) : 0; };
  std::set<isa::PacketIndex> reached{head};
  RunStarts members;
  uint64_t ownPasses = 0;
  for (RunStarts todo{head}; !todo.empty();) {
    const isa::PacketIndex start = todo.back();
    todo.pop_back();
    if (!std::ranges::binary_search(hot, start) || !isScalarRun(program, start)) {
      if (passesOf(start) * kPassesPerExit >= passesOf(head)) return {};
      continue;
    }
    members.push_back(start);
    ownPasses += passesOf(start);
    for (const isa::PacketIndex next : successorsOf(program, program[start].runEnd)) {
      if (next > head && next <= program[head].loopEnd && reached.insert(next).second) todo.push_back(next);
    }
  }
  if (ownPasses < allPasses / kLeastLoopShare) return {};
  std::ranges::sort(members);
  return members;
}

}  // namespace

RunStarts runsOfScalarLoops(const LoweredProgram& program, const RunStarts& hot,
                            const std::map<isa::PacketIndex, uint64_t>& passes) {
  uint64_t allPasses = 0;
  for (const auto& [start, count] : passes) allPasses += count;
  RunStarts starts;
  isa::PacketIndex next = 0;
  for (const isa::PacketIndex head : hot) {
    if (head < next || !program[head].loopEnd) continue;
    const RunStarts members = runsOfLoop(program, head, hot, passes, allPasses);
    starts.insert(starts.end(), members.begin(), members.end());
    if (!members.empty()) next = program[head].loopEnd.value() + 1;
  }
  return starts;
}

std::vector<RunStarts> splitIntoLoops(const LoweredProgram& program, const RunStarts& starts) {
  std::vector<RunStarts> loops;
  for (const isa::PacketIndex start : starts) {
    if (loops.empty() || start > program[loops.back().front()].loopEnd) loops.emplace_back();
    loops.back().push_back(start);
  }
  return loops;
}

void ScalarLoops::adopt(const NativeCode& code) {
  function_ = code.untimed();
  starts_ = code.starts;
  // The word that has only been begun comes after the others.
  words_.resize(kMostWords + 1);
  const std::vector<RunStarts> loops = splitIntoLoops(program_, starts_);
  loops_.assign(loops.size(), {.credit = kMostCredit});
  std::ranges::fill(loopOf_, nullptr);
  for (size_t i = 0; i < loops.size(); ++i) {
    Loop& loop = loops_[i];
    loop.first = loops[i].front();
    loop.last = program_[loop.first].loopEnd.value();
    for (const isa::PacketIndex start : loops[i]) {
      loopOf_[start] = &loop;
      const auto bits = static_cast<uint64_t>(historyBitsOf(program_[program_[start].runEnd]));
      const Cycles perBit(ceilDiv(graph_.mostCyclesFor(start).count(), bits));
      loop.longestWord = std::max(loop.longestWord, perBit * uint64_t{kHistoryBits});
    }
  }
  intercept();
}

void ScalarLoops::intercept() {
  std::set<isa::PacketIndex> heads;
  for (const Loop& loop : loops_) {
    if (loopOf_[loop.first] != nullptr) heads.insert(loop.first);
  }
  graph_.interceptLoops(Interceptor::ScalarLoops, std::move(heads));
}

size_t ScalarLoops::wordsThatFit(const Loop& loop, const Cursor& cursor) {
  const Cycles start = cursor.now + Cycles(cursor.run->entry->longestWait());
  if (start + loop.longestWord * kFewestWords > cursor.until) return 0;
  return std::min<size_t>((cursor.until - start).count() / loop.longestWord.count(), kMostWords);
}

bool ScalarLoops::run(Loop& loop, size_t words, Cursor& cursor, isa::Datapath& datapath,
                      const isa::Site* sites) {
  History history{words_.data(), words_.data() + words};
  const auto time = [&] {
    const int64_t whole = history.next - words_.data();
    *history.next = history.latest;
    const HistoryTimer::Timing timing =
        graph_.histories.follow(*cursor.run, {words_.data(), history.next + 1});
    cursor.run = timing.to;
    cursor.now += timing.cycles + Cycles(std::exchange(datapath.ports.frozen, 0));
    account(loop, whole - kEntryCost - kNewWordCost * static_cast<int64_t>(timing.newWords));
  };
  bool hasRun = false;
  try {
    hasRun = function_(&history, &datapath, sites, cursor.run->first);
  } catch (const isa::Trap&) {
    time();
    throw;
  }
  time();
  return hasRun;
}

void ScalarLoops::account(Loop& loop, int64_t gain) {
  loop.credit = std::min(loop.credit + gain, kMostCredit);
  if (loop.credit >= 0) return;
  std::ranges::replace(loopOf_, &loop, nullptr);
  intercept();
}

}  // namespace vpusim::vpu

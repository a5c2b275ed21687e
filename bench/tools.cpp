// What profiling, checking and sweeping cost.
#include "bench/bench.hpp"
#include "tests/support/input.hpp"

namespace vpusim::bench {

void measureTools(Scorecard& card) {
  const ScratchFolder folder;
  const auto command = [&](const char* name, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"vpusim", name, shippedJob("orin.yaml"), "--out", folder.path()});
    return flags;
  };
  const std::vector<std::string> plain = command("run");
  card.atMost("every view, trace and export but advice, time over a plain run's",
              pair(command("report", {"--json", "r.json", "--trace", "t.json", "--vcd", "t.vcd",
                                      "--callgrind", "c", "--folded", "f"}),
                   plain)
                  .ratio,
              2);
  card.atMost("advise, time over a plain run's", pair(command("advise"), plain).ratio, 5);
  card.atMost("run --html, likewise", pair(command("run", {"--html", "r.html"}), plain).ratio, 5);
  card.atMost("run --ranges, time over a plain run's", pair(command("run", {"--ranges"}), plain, 3).ratio,
              30);
  card.atMost("check, time over an interpreted run's",
              pair(command("check"), command("run", {"--engine", "interp"})).ratio, 5);
  const auto sweep = [&](const char* workers) {
    return command("sweep", {"--vary", "machine.memory.dram.latency_ns=500:1650:50", "--jobs", workers});
  };
  card.atLeast("sweep, throughput of two workers over one's", pair(sweep("1"), sweep("2"), 3).ratio, 1.7);
}

}  // namespace vpusim::bench

#include "vpu/dlut/dlut.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vpusim::vpu {
namespace {

/// The VPU's use of the ports is averaged over windows of at most this many cycles.
constexpr double kDlutWindow = 128;

}  // namespace

Dlut::Dlut(const sc_core::sc_module_name& name, Clock& clock, VpuParameters::Dlut parameters,
           isa::Datapath& datapath, Surroundings& surroundings, std::function<void(const Fault&)> onFault)
    : sc_module(name),
      clock_(clock),
      parameters_(parameters),
      datapath_(datapath),
      surroundings_(surroundings),
      onFault_(std::move(onFault)),
      wake_(clock, Phase::Dlut, [this] { wake(); }) {}

void Dlut::stop() {
  wake_.cancel();
  next_.reset();
}

void Dlut::sleepFor(uint64_t cycles) {
  next_ = clock_.now() + Cycles(std::max<uint64_t>(cycles, 1));
  wake_.set(*next_);
}

void Dlut::start(uint32_t task) try {
  task_ = sample(datapath_.vmem, task, reads_);
  left_ = 1;
  work_ += Cycles(static_cast<uint64_t>(parameters_.taskCycles + cyclesAlone()));
  sleepFor(static_cast<uint64_t>(parameters_.taskCycles));
  since_ = *next_;
} catch (const Fault& fault) {
  stop();
  onFault_(fault);
}

double Dlut::cyclesAlone() const {
  return static_cast<double>(
      std::max(std::ranges::max(task_.portCycles[0]), std::ranges::max(task_.portCycles[1])));
}

std::optional<Cycles> Dlut::nextCompletion() const {
  if (!next_) return std::nullopt;
  // Less a cycle for rounding.
  return std::max(*next_, since_ + Cycles(static_cast<uint64_t>(std::max(left_ * cyclesAlone() - 1, 0.0))));
}

void Dlut::writeOutputs() {
  const uint8_t* bytes = task_.bytes.data();
  for (const VmemRange run : task_.outputs) {
    surroundings_.beforeStore(clock_.now(), run);
    std::memcpy(&datapath_.vmem[run.start], bytes, run.end - run.start);
    bytes += run.end - run.start;
    datapath_.monitor->onDlutWrite(run.start, run.end - run.start);
  }
}

void Dlut::wake() {
  const VmemAccesses accesses = surroundings_.accessesSoFar();
  const auto span = static_cast<double>((clock_.now() - since_).count());
  // How long the whole task would take: alone, and at the pace of this window.
  const double alone = cyclesAlone();
  double crowded = 0;
  for (size_t port = 0; port < 2; ++port) {
    const auto used = port == 0 ? &SuperbankAccesses::reads : &SuperbankAccesses::writes;
    for (size_t superbank = 0; superbank < kMaxSuperbanks; ++superbank) {
      const auto needed = static_cast<double>(task_.portCycles[port][superbank]);
      const auto taken = static_cast<double>(accesses[superbank].*used - vpuAccesses_[superbank].*used);
      crowded =
          std::max(crowded, needed / std::max(1 - taken / std::max(span, 1.0), parameters_.vmemMinShare));
    }
  }
  left_ -= alone == 0 ? 1 : span / crowded;
  since_ = clock_.now();
  vpuAccesses_ = accesses;
  if (left_ * alone >= 0.5)
    return sleepFor(static_cast<uint64_t>(std::llround(std::min(left_ * alone, kDlutWindow))));

  writeOutputs();
  task_.next != 0 ? start(task_.next) : stop();
}

}  // namespace vpusim::vpu

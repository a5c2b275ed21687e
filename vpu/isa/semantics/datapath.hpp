// What operations can reach besides their registers, and the decoded form in which they run.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "vpu/isa/hazard.hpp"
#include "vpu/isa/operation.hpp"
#include "vpu/isa/semantics/cpu_state.hpp"
#include "vpu/isa/semantics/vmem.hpp"

// The JIT inlines every function that an operation calls, but for cold ones. This keeps a long one out of
// host code, without having the interpreter's copy optimised for size.
#ifdef VPUSIM_BITCODE
#define VPUSIM_STAYS_APART gnu::cold
#else
#define VPUSIM_STAYS_APART
#endif

namespace vpusim::isa {

/// What is known of an operation's use of VMEM before it runs. The JIT makes it a constant.
struct Circumstances {
  /// By Port: whether other operations of the packet may use it, before this one and after it.
  std::array<bool, 2> isPreceded{}, isFollowed{};
  /// A rehearsal has checked, counted and timed the access, so only its data is left to move.
  bool isRehearsed = false;
  /// There is no port log.
  bool isQuiet = false;
  auto operator<=>(const Circumstances&) const = default;
};

/// Where an operation stands, for one that can fault or hold up the pipeline.
struct Site {
  uint32_t packet = 0;
  uint8_t position = 0;
  Circumstances circumstances;
  /// The superbank that it last reached, and the window on that in which it needs no inspection. The monitor
  /// opens and closes the window.
  mutable uint8_t superbank = 0;
  mutable uint32_t windowStart = 0;
  mutable uint64_t windowBytes = 0;
};

/// A decoded stream is a handler, a pointer for each operand, perhaps a site, then the next handler.
union Cell {
  Handler handler;
  void* operand;
  const Site* site;
  uint32_t packet;
  /// Only the JIT gives this, after the site.
  const Circumstances* circumstances;
};

/// Thrown by an operation that cannot go on. The core turns it into a Fault that names the place.
struct Trap {
  enum class Kind { BadRead, BadWrite, DivideByZero, StackOverflow, TooManyLoops, BadField };
  Kind kind;
  uint32_t packet;
  /// An address or a field.
  uint32_t value = 0;
  uint32_t bytes = 0;
};

[[noreturn, gnu::cold]] void raiseTrap(Trap::Kind kind, uint32_t packet, uint32_t value = 0,
                                       uint32_t bytes = 0);

/// A dividend has from 0 to 32 significant bits.
inline constexpr uint64_t kDividendSizes = 33;
/// The longest that one access can hold a port: every lane in the same bank.
inline constexpr int kMostBankCycles = 64;

/// Takes the rare events of operations, which is how their usual path stays short. The core has one, and so
/// has whatever runs operations on the side.
class Monitor {
 public:
  virtual ~Monitor() = default;
  /// Before an access that is in VMEM, but not in its site's window. A vector load reads `reach` bytes, of
  /// which only the first `bytes` have to exist.
  virtual void inspect(const Site& site, Port port, uint32_t address, uint32_t bytes, uint32_t reach) = 0;
  virtual void onHazard(const Site& site, Hazard hazard, uint32_t value) = 0;
  /// Before `VmemPorts::frozen` grows by `cycles`, as `address` has collided with `rival`.
  virtual void onConflict(const Site& /*site*/, uint64_t /*cycles*/, uint32_t /*rival*/,
                          uint32_t /*address*/) {}
  /// Between packets, once the bytes are in VMEM.
  virtual void onDlutWrite(uint32_t /*address*/, uint32_t /*bytes*/) {}
};

struct Datapath {
  VmemPorts ports;
  /// The sizes of this packet's dividends, as digits in base kDividendSizes, the last lowest.
  uint64_t dividends = 0;
  /// Lanes of vector stores that wrote nothing.
  uint64_t maskedLanes = 0;
  Monitor* monitor = nullptr;
  CpuState cpu;
  Vmem vmem;

  // These call the monitor. They stay out of line, so that the host's compiler sees that it may read all
  // this.
  /// Traps if the bytes are not in VMEM.
  [[gnu::cold, gnu::noinline]] void inspect(const Site& site, Port port, uint32_t address, uint32_t bytes,
                                            uint32_t reach) const;
  [[gnu::cold, gnu::noinline]] void noteHazard(const Site& site, Hazard hazard, uint32_t value = 0) const;
  /// Freezes the pipeline for as long as the packet's load on a port has grown.
  [[gnu::cold, gnu::noinline]] void noteConflict(uint64_t loadBefore, uint64_t load, const Site& site,
                                                 uint32_t address, uint32_t rival);
};

inline constexpr uint32_t kBankBytes = 2;
inline constexpr uint32_t kBanks = kVmemLineBytes / kBankBytes;

/// The cycles that one access takes, given the address of each of its elements. A superbank has 32 banks of
/// 2 bytes, each of which serves one line a cycle.
uint32_t bankCycles(std::span<const uint32_t> addresses, uint32_t elementBytes);

/// An operation's way to the core.
struct Core {
  [[noreturn]] void trap(Trap::Kind kind, uint32_t value = 0, uint32_t bytes = 0) const {
    raiseTrap(kind, site.packet, value, bytes);
  }
  Datapath& datapath;
  const Site& site;
#ifdef VPUSIM_BITCODE
  Circumstances constants;
  [[nodiscard]] const Circumstances& known() const { return constants; }
#else
  // As two pointers it travels in the host's registers.
  [[nodiscard]] const Circumstances& known() const { return site.circumstances; }
#endif
};

/// An operation's way to VMEM. `Scattered` is for those whose lanes have addresses of their own.
template <Port Which, bool Scattered = false>
class VmemPort {
 public:
  explicit VmemPort(Core core) : core_(core) {
    if (core.known().isFollowed[kIndex] && !core.known().isPreceded[kIndex])
      core.datapath.ports.load[kIndex] = 0;
  }

  /// Checks `bytes` at `address`, and takes the port of their superbank. `reach` is as for Monitor::inspect.
  [[nodiscard]] uint8_t* access(uint32_t address, uint32_t bytes, uint32_t reach = 0) const {
    uint8_t* const data = at(address, bytes, reach);
    occupy(address, 1);
    return data;
  }

  /// Checks without taking the port.
  [[nodiscard]] uint8_t* at(uint32_t address, uint32_t bytes, uint32_t reach = 0) const {
    if (!isClear(address, bytes)) [[unlikely]]
      core_.datapath.inspect(core_.site, Which, address, bytes, std::max(bytes, reach));
    return &core_.datapath.vmem[address];
  }

  /// Whether these bytes need no inspection.
  [[nodiscard]] bool isClear(uint32_t address, uint32_t bytes) const {
    return isRehearsed() || uint64_t{address - core_.site.windowStart} + bytes <= core_.site.windowBytes;
  }
  [[nodiscard]] bool holds(uint32_t address, uint32_t bytes) const {
    return core_.datapath.vmem.holds(address, bytes);
  }
  /// For addresses that are clear.
  [[nodiscard]] uint8_t* vmem() const { return core_.datapath.vmem.bytes.data(); }
  [[nodiscard]] bool isRehearsed() const { return kIsBitcode && core_.known().isRehearsed; }

  /// At most once an operation, with an address that has been checked: the latest, unless they are scattered.
  void occupy(uint32_t address, uint32_t cycles) const {
    constexpr uint64_t kAboveOne = 0xfffefffefffefffe;
    if (isRehearsed()) return;
    VmemPorts& ports = core_.datapath.ports;
    // The site knows it before the address is ready, so the host's later loads need not wait.
    const uint32_t superbank = Scattered ? address / kSuperbankStride : core_.site.superbank;
    if (!(kIsBitcode && core_.known().isQuiet) && ports.log != nullptr) {
      *ports.log++ = {ports.runStart + ports.issueOffsets[core_.site.packet - ports.runFirst],
                      static_cast<uint32_t>(ports.frozen), kIndex, static_cast<uint8_t>(superbank),
                      static_cast<uint8_t>(cycles)};
    }
    ports.accesses[kIndex][superbank] += cycles;
    const bool isPreceded = core_.known().isPreceded[kIndex];
    const uint64_t before = isPreceded ? ports.load[kIndex] : 0;
    const uint64_t load = before + (uint64_t{cycles} << (16 * superbank));
    if ((Scattered || isPreceded) && (load & kAboveOne) != 0) [[unlikely]] {
      const uint32_t rival = cycles > 1 ? address : ports.latestAddress[kIndex][superbank];
      core_.datapath.noteConflict(before, load, core_.site, address, rival);
    }
    if (!core_.known().isFollowed[kIndex]) return;
    ports.load[kIndex] = load;
    ports.latestAddress[kIndex][superbank] = address;
  }

  /// The banks are 16 bits wide, so a line that starts at an odd address would need one of them twice.
  void requireEven(uint32_t address, uint32_t bytes) const {
    if (!isRehearsed() && bytes > kVmemLineBytes / 2 && address % 2 != 0) [[unlikely]]
      core_.datapath.noteHazard(core_.site, Hazard::OddStore, address);
  }

  void countMasked(int lanes) const {
    if (!isRehearsed()) core_.datapath.maskedLanes += static_cast<uint64_t>(lanes);
  }

 private:
  static constexpr size_t kIndex = static_cast<size_t>(Which);

  Core core_;
};

using Reader = VmemPort<Port::Read>;
using Writer = VmemPort<Port::Write>;
using Gatherer = VmemPort<Port::Read, true>;
using Scatterer = VmemPort<Port::Write, true>;

}  // namespace vpusim::isa

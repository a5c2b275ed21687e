#include "vpu/check/memory_checks.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

namespace vpusim::vpu::check {
namespace {

constexpr Shadow::Flags kUnsoundFlags =
    Shadow::kFilling | Shadow::kReleased | Shadow::kRetired | Shadow::kUndefined;

std::string placeIn(const Object* home, uint32_t address) {
  if (home == nullptr) return fmt::format("{:#x}, which is in no symbol", address);
  return fmt::format("byte {} of '{}', which has {}", int64_t{address} - home->start, home->name,
                     home->end - home->start);
}

/// `flags` has one of kUnsoundFlags.
Unsound reasonIn(Shadow::Flags flags) {
  if ((flags & Shadow::kFilling) != 0) return Unsound::Filling;
  if ((flags & Shadow::kUndefined) != 0) return Unsound::Undefined;
  return (flags & Shadow::kReleased) != 0 ? Unsound::Released : Unsound::Retired;
}

/// How much of a vector load's line the kernel may be taken to use, once its AGEN has stepped. A permuting
/// load picks its elements, and the last load of a row or of a walk runs on past its end.
uint32_t bytesWantedBy(const isa::Instruction& load, uint32_t address, const isa::Agen& agen) {
  if (load.operation->latency == isa::LatencyClass::VectorLookup) return 0;
  if (agen.exhausted != 0) return agen.n1 > 1 || agen.n2 > 1 ? 0 : UINT32_MAX;
  if (agen.i1 != 0) return UINT32_MAX;
  const uint32_t next = agen.wrapped(agen.a);
  if (next >= address) return next > address ? next - address : UINT32_MAX;
  return agen.n1 == 1 ? address - next : 0;
}

}  // namespace

MemorySite::MemorySite(const isa::Instruction& instruction, const Objects& objects)
    : instruction(instruction),
      loads(instruction.operation->memory == isa::MemoryUse::Load || instruction.operation->readsAndWrites),
      isScattered(instruction.operation->mostPortCycles > 1),
      symbol(instruction.symbol != VmemAddress() ? objects.at(instruction.symbol.value()) : nullptr) {
  const isa::Operation& operation = *instruction.operation;
  uint32_t scalars = 0;
  for (size_t i = 0; i < operation.operands.size(); ++i) {
    const isa::OperandSpec spec = operation.operands[i];
    using enum isa::OperandType;
    if (spec.access == isa::Access::Update) agen = instruction.operands[i].value;
    if (spec.type == Agen && !spec.writes()) savedAgen = instruction.operands[i].value;
    if (spec.writes() != (operation.memory == isa::MemoryUse::Load)) continue;
    const uint32_t bytes = spec.type == ByteVector   ? 1
                           : spec.type == HalfVector ? 2
                           : spec.type == WordVector ? 4
                                                     : 0;
    elements += bytes != 0 ? 32 / bytes : 0;
    largestElement = std::max(largestElement, bytes);
    scalars += spec.type == Scalar ? 1 : 0;
  }
  if (isScattered && !agen)
    tableOperand =
        std::ranges::find_if(operation.operands, &isa::OperandSpec::reads) - operation.operands.begin();
  loadsScalar = operation.memory == isa::MemoryUse::Load && scalars > 0;
  if (elements == 0 && agen) std::tie(elements, largestElement) = std::pair(std::clamp(scalars, 1U, 2U), 4U);
}

MemoryChecks::MemoryChecks(const ProgramFacts& facts, Reporter& reporter, Suspicions& suspicions,
                           Shadow& shadow, Twin& twin)
    : objects(reporter.core.executable),
      undefined(reporter.core.executable, shadow),
      transfers(shadow),
      dataflows(facts, reporter, suspicions, objects, shadow, twin),
      aliases(reporter, objects),
      reporter_(reporter),
      suspicions_(suspicions),
      shadow_(shadow),
      twin_(twin) {
  for (const Object& each : objects.all()) {
    if (!each.isStack) shadow.set(each.start, each.end - each.start, Shadow::kUnwritten);
  }
  // A list that is shorter than its symbol leaves zeros that are meant.
  const auto initialise = [&](VmemAddress address) {
    if (const Object* const object = objects.at(address.value()))
      shadow.clear(object->start, object->end - object->start, Shadow::kUnwritten);
  };
  for (const isa::Segment& segment : reporter.core.executable.segments) initialise(segment.address);
  for (const VmemAddress parameter : facts.parameters) initialise(parameter);
}

void MemoryChecks::onAgenSet(const isa::Instruction& instruction, int agen,
                             const std::optional<MemorySite>& load) {
  const auto index = static_cast<size_t>(agen);
  agenWalks_.at(index) = {};
  const uint32_t address = reporter_.core.registers.agen.at(index).a;
  Stray found;
  if (load) {
    if (const auto saved = savedStrays_.find(load->address); saved != savedStrays_.end())
      found = saved->second;
  } else if (instruction.symbol != VmemAddress()) {
    const Object* const symbol = objects.at(instruction.symbol.value());
    if (symbol != nullptr && !symbol->holds(address)) found = {symbol, address};
  } else {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const isa::OperandSpec spec = instruction.operation->operands[i];
      if (spec.type != isa::OperandType::Agen || !spec.reads()) continue;
      if (const Stray& source = strays_.at(static_cast<size_t>(instruction.operands[i].value));
          source.address == address)
        found = source;
    }
  }
  strays_.at(index) = found.address == address ? found : Stray{};
}

bool MemoryChecks::findHome(MemorySite& site, uint32_t address) {
  if (!site.agen && std::exchange(site.epoch, epoch_) != epoch_) site.walk = {};
  Walk& walk = site.agen ? agenWalks_[static_cast<size_t>(*site.agen)] : site.walk;
  const bool isNew = walk.isNew();
  if (isNew && site.agen) {
    const Stray& stray = strays_[static_cast<size_t>(*site.agen)];
    if (stray.symbol != nullptr && stray.address == address) walk.beginOutside(*stray.symbol);
  }
  site.address = address;
  site.home = walk.step(objects, address);
  // The first lane of a table's may be an unused one, with any index. A biased base lies just before its
  // table, near the end of another object.
  if (const Object* const table = site.tableOperand ? objects.at(site.table) : nullptr;
      table != nullptr && (site.table - table->start < table->end - site.table || address < table->end))
    site.home = table;
  if (site.symbol != nullptr) site.home = site.symbol;
  if (const Object* const mistaken = std::exchange(walk.mistakenHome, nullptr);
      mistaken != nullptr && site.symbol == nullptr)
    suspicions_.dismiss(DiagnosisKind::LoadOutside, mistaken->name);
  return isNew;
}

void MemoryChecks::checkAddress(const MemorySite& site, uint32_t address, uint32_t elementBytes) {
  const isa::Instruction& instruction = site.instruction;
  const uint32_t alignment = instruction.alignment != 0 ? std::min(instruction.alignment, elementBytes)
                             : site.agen                ? elementBytes
                                                        : 1;
  if ((address & (std::bit_floor(alignment) - 1)) != 0) {
    reporter_.report(instruction, DiagnosisKind::Misaligned, [&] {
      return Diagnosis{
          .message = fmt::format("elements of {} bytes are accessed at {}", std::bit_floor(alignment),
                                 placeIn(objects.at(address), address)),
          .symbol = objects.nameAt(address)};
    });
  } else if (address % 2 != 0 && site.loads && !site.isScattered &&
             site.elements * elementBytes == kVmemLineBytes) {
    reporter_.report(instruction, DiagnosisKind::OddLoad, [&] {
      return Diagnosis{
          .message = fmt::format("this double-vector load starts at {}; the chip needs an even address "
                                 "for such a store, and probably for a load too",
                                 objects.describe(address)),
          .symbol = objects.nameAt(address)};
    });
  }
  if (const int superbank = superbankOf(VmemAddress(address));
      instruction.superbankHint >= 0 && instruction.superbankHint != superbank) {
    reporter_.report(instruction, DiagnosisKind::AgenSuperbank, [&] {
      return Diagnosis{.message = fmt::format(
                           "an agen_{} points at '{}' in superbank {}, so the schedule may have conflicts",
                           superbankLetter(instruction.superbankHint), objects.nameAt(address),
                           superbankLetter(superbank)),
                       .symbol = objects.nameAt(address)};
    });
  }
}

void MemoryChecks::onAccess(MemorySite& site, isa::Port port, uint32_t address, uint32_t bytes) {
  const bool writes = port == isa::Port::Write;
  // A vector load announces only its first element.
  const bool isLine = !writes && !site.isScattered && site.elements > 2 && bytes <= 2 * site.largestElement;
  const uint32_t elementBytes =
      site.elements == 0
          ? std::min(bytes, 4U)
          : std::clamp(isLine || site.isScattered ? bytes : bytes / site.elements, 1U, site.largestElement);
  if (isLine) bytes = std::min(site.elements * bytes, kVmemLineBytes);
  AliasChecks::Access access{&site.instruction, writes, address, bytes, elementBytes, site.isSurplus};
  if (isLine && site.agen) {
    access.wantedBytes = bytesWantedBy(site.instruction, address,
                                       reporter_.core.registers.agen[static_cast<size_t>(*site.agen)]);
  }
  if (!aliases.onAccess(access)) return;
  bool isNewWalk = false;
  if (!std::exchange(site.hasAccessed, true)) {
    isNewWalk = findHome(site, address);
    checkAddress(site, address, elementBytes);
  }
  writes ? onStore(site, address, bytes) : onLoad(site, address, bytes, isNewWalk);
}

const isa::Agen* MemoryChecks::ringOf(const MemorySite& site, uint32_t address, uint32_t bytes) const {
  if (!site.agen) return nullptr;
  const isa::Agen& agen = reporter_.core.registers.agen[static_cast<size_t>(*site.agen)];
  const int64_t offset = int64_t{address} - agen.cb_start;
  const bool crosses =
      offset < agen.cb_size && offset + bytes > agen.cb_size && agen.cb_size > 0 && agen.cb_start > 0;
  return crosses ? &agen : nullptr;
}

std::string MemoryChecks::describeUndefined(uint32_t address) const {
  const isa::LocationId origin = undefined.originAt(address);
  return origin == 0 ? "bytes of the stack that hold no value"
                     : fmt::format("bytes of the variable declared at {} that have not been set",
                                   reporter_.lineOf(origin));
}

Diagnosis MemoryChecks::describe(const MemorySite& site, Unsound reason, uint32_t address) const {
  const std::string symbol = objects.nameAt(address);
  const std::string home = site.home != nullptr ? site.home->name : symbol;
  switch (reason) {
    case Unsound::Outside:
      return makeDiagnosis(DiagnosisKind::LoadOutside, "this load reads " + placeIn(site.home, address),
                           home);
    case Unsound::Filling: {
      const std::string transfer = transfers.touching(address, 1, true).name();
      return makeDiagnosis(
          DiagnosisKind::DmaRace,
          fmt::format("this load reads '{}' without having waited for {}, which fills it", symbol, transfer),
          symbol, transfer);
    }
    case Unsound::Released:
      return makeDiagnosis(
          DiagnosisKind::UseAfterRelease,
          fmt::format("this load reads a tile in '{}' after its Release, when DMA may be refilling it",
                      symbol),
          symbol);
    case Unsound::Retired: {
      Diagnosis note = makeDiagnosis(DiagnosisKind::UseAfterRelease,
                                     fmt::format("this load reads a tile in '{}' after its Release, and is "
                                                 "safe only as no tile is left to replace it",
                                                 symbol),
                                     symbol);
      note.isError = false;
      return note;
    }
    case Unsound::Undefined:
      return makeDiagnosis(DiagnosisKind::UndefinedValue, "this load reads " + describeUndefined(address),
                           symbol);
    case Unsound::PastRing: break;
  }
  return makeDiagnosis(
      DiagnosisKind::RingEnd,
      fmt::format(
          "this access runs over the end of the ring in '{}', and the bytes after it do not mirror its start",
          home),
      home);
}

Doubt MemoryChecks::suspect(MemorySite& site, Unsound reason, uint32_t address) {
  const uint32_t subject = reason == Unsound::Undefined ? undefined.originAt(address)
                           : site.home != nullptr       ? site.home->start
                                                        : 0;
  const auto [entry, isNew] = site.raised.try_emplace({reason, subject});
  if (isNew) entry->second = suspicions_.raise(site.instruction.location, describe(site, reason, address));
  return entry->second;
}

void MemoryChecks::onLoad(MemorySite& site, uint32_t address, uint32_t bytes, bool isNewWalk) {
  const isa::Agen* const ring = ringOf(site, address, bytes);
  const Shadow::Flags flags = shadow_.within(address, bytes);
  const bool isAtHome = site.home != nullptr && site.home->holds(address, bytes);
  // A program that reads what nothing has written relies on VMEM starting as zero, as a histogram may.
  if (isAtHome && (shadow_.at(address) & (Shadow::kUnwritten | Shadow::kFilling)) == Shadow::kUnwritten)
    shadow_.clear(site.home->start, site.home->end - site.home->start, Shadow::kUnwritten);
  const bool isSound = ring == nullptr && isAtHome && (flags & kUnsoundFlags) == 0;
  if (isSound && (flags & Shadow::kDiffers) == 0 && site.doubt == 0 && !site.isScattered) return;

  twin_.show(address, bytes);
  if (site.doubt == 0) site.doubt = twin_.doubtIn(address, bytes);
  if (!isSound) scrambleUnsound(site, address, bytes, ring);
  if (isNewWalk && beginsTileUnderWay(site, address))
    suspicions_.blame(suspect(site, Unsound::Filling, address), "");
}

void MemoryChecks::scrambleUnsound(MemorySite& site, uint32_t address, uint32_t bytes,
                                   const isa::Agen* ring) {
  for (uint32_t at = address; at < address + bytes; ++at) {
    uint8_t& seen = twin_.scratch().vmem[at];
    const uint8_t real = seen;
    Unsound reason = Unsound::PastRing;
    if (ring != nullptr && at >= static_cast<uint32_t>(ring->cb_start + ring->cb_size)) {
      seen = twin_.byteAt(at - static_cast<uint32_t>(ring->cb_size));
    } else if (const bool isOutside = site.home == nullptr || !site.home->holds(at);
               isOutside || (shadow_.at(at) & kUnsoundFlags) != 0) {
      reason = isOutside ? Unsound::Outside : reasonIn(shadow_.at(at));
      // Every bit of an undefined scalar differs, which marks them all as unknown. Lanes must not cancel out.
      const bool inverts = reason == Unsound::Undefined && site.loadsScalar;
      seen ^= inverts ? uint8_t{0xff} : static_cast<uint8_t>(at * 0x9e3779b1U >> 24 | 0x41);
    }
    if (seen != real && site.doubt == 0) site.doubt = suspect(site, reason, at);
  }
}

/// A walk that starts on the first byte of a tile, with no data before it, is no over-read, whatever becomes
/// of its values.
bool MemoryChecks::beginsTileUnderWay(const MemorySite& site, uint32_t address) const {
  if ((shadow_.at(address) & Shadow::kFilling) == 0 || (!site.agen && site.symbol == nullptr) ||
      site.home == nullptr || !site.home->holds(address))
    return false;
  // The library copies a ring's first line whichever tile it holds.
  if (reporter_.core.executable.locations.at(site.instruction.location).inRuntime) return false;
  const bool followsData = address > site.home->start && (shadow_.at(address - 1) & kUnsoundFlags) == 0;
  return !followsData && transfers.touching(address, 1, true).tiles.front().destination.address == address;
}

void MemoryChecks::onStore(MemorySite& site, uint32_t address, uint32_t bytes) {
  site.written.emplace_back(address, bytes);
  if (site.doubt != 0) twin_.show(address, bytes);
  if (site.home == nullptr || !site.home->holds(address, bytes)) {
    reporter_.report(site.instruction, DiagnosisKind::StoreOutside, [&] {
      const uint32_t first = site.home != nullptr && site.home->holds(address) ? site.home->end : address;
      const std::string victim = site.home != nullptr ? objects.nameAt(first) : "";
      return Diagnosis{.message = "this store writes " + placeIn(site.home, first) +
                                  (victim.empty() ? "" : ", and so changes '" + victim + "'"),
                       .symbol = site.home != nullptr ? site.home->name : ""};
    });
  }
  const Shadow::Flags flags = shadow_.within(address, bytes);
  if (flags == 0) return;
  checkOwner(site, address, flags);
  shadow_.overwrite(address, bytes);
}

/// `flags` are those of the bytes that the store writes from `address` on.
void MemoryChecks::checkOwner(const MemorySite& site, uint32_t address, Shadow::Flags flags) {
  if ((flags & (Shadow::kFilling | Shadow::kDraining)) != 0) {
    reporter_.report(site.instruction, DiagnosisKind::DmaRace, [&] {
      const bool isFilling = (flags & Shadow::kFilling) != 0;
      const uint32_t first = shadow_.find(address, isFilling ? Shadow::kFilling : Shadow::kDraining);
      const std::string transfer = transfers.touching(first, 1, isFilling).name();
      return Diagnosis{
          .message = fmt::format("this store writes '{}' without having waited for {}, which {} it",
                                 objects.nameAt(first), transfer, isFilling ? "fills" : "drains"),
          .symbol = objects.nameAt(first),
          .transfer = transfer};
    });
  } else if ((flags & Shadow::kReleased) != 0) {
    reporter_.report(site.instruction, DiagnosisKind::UseAfterRelease, [&] {
      const std::string symbol = objects.nameAt(shadow_.find(address, Shadow::kReleased));
      return Diagnosis{
          .message = fmt::format(
              "this store writes a tile in '{}' after its Release, when DMA may be refilling it", symbol),
          .symbol = symbol};
    });
  }
}

void MemoryChecks::afterStores(MemorySite& site) {
  for (const auto& [address, bytes] : site.written) {
    // The twin's store wraps.
    if (const isa::Agen* const ring = ringOf(site, address, bytes)) {
      const auto size = static_cast<uint32_t>(ring->cb_size);
      for (uint32_t at = static_cast<uint32_t>(ring->cb_start) + size; at < address + bytes; ++at)
        twin_.setByte(at - size, twin_.byteAt(at), suspect(site, Unsound::PastRing, at));
    }
    if (bytes == sizeof(uint32_t) && (shadow_.at(address) & Shadow::kTellsCalls) != 0)
      dataflows.onHandlerStore(site.instruction, address);
  }
  if (site.savedAgen) savedStrays_[site.address] = strays_.at(static_cast<size_t>(*site.savedAgen));
}

}  // namespace vpusim::vpu::check

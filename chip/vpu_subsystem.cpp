#include "chip/vpu_subsystem.hpp"

#include <bit>

#include <fmt/format.h>

#include "chip/addresses.hpp"
#include "chip/sequence_rules.hpp"
#include "support/input/text.hpp"
#include "vpu/check/chip_rules.hpp"
#include "vpu/check/packet_tracer.hpp"

namespace vpusim::chip {
namespace {

vpu::ProgramFacts factsOf(const ProgramLaunch& program) {
  vpu::ProgramFacts facts;
  for (const dma::Channel& channel : program.dataflows->channels) {
    vpu::DataflowFacts& dataflow = facts.dataflows.emplace_back(vpu::DataflowFacts{
        channel.name, channel.signal, channel.handler, channel.handlerBytes, channel.writes});
    const auto* const raster = std::get_if<dma::RasterChannel>(&channel.work);
    if (raster == nullptr) continue;
    const dma::Frame& scan = raster->frames.front();
    dataflow.isRaster = true;
    dataflow.buffer = raster->buffer;
    dataflow.isRing = raster->layout.ringBytes != 0;
    dataflow.isReversed = scan.columnMajor ? scan.reversedY : scan.reversedX;
  }
  for (const isa::Segment& parameter : program.parameters) facts.parameters.push_back(parameter.address);
  return facts;
}

}  // namespace

VpuSubsystem::VpuSubsystem(const sc_core::sc_module_name& name, int index, const SharedParts& shared)
    : sc_module(name),
      machine_(shared.machine),
      settings_(shared.settings),
      listeners_(shared.listeners),
      index_(index),
      dram_(shared.engines.dram),
      l2_(shared.l2),
      races_(shared.races),
      vpu_("vpu", shared.clock, machine_, index),
      dma_("dma", shared.engines, machine_, index, [this](const Fault& fault) {
        copyFault_ = fault;
        vpu_.abort(fault);
      }) {
  dma_.vmem.bind(vpu_.vmem);
  dma_.vpu.bind(vpu_);
  vpu_.dma.bind(dma_);
  vpu_.system.bind(*this);
  dram_.connect(vpu_.fetch, index);
}

Cycles VpuSubsystem::setupTime(const ProgramLaunch& program) const {
  Bytes loaded;
  if (program.executable) {
    loaded = isa::codeBytes(*program.executable);
    for (const isa::Segment& segment : program.executable->segments) loaded += Bytes(segment.bytes.size());
  }
  for (const isa::Segment& parameter : program.parameters) loaded += Bytes(parameter.bytes.size());
  const SystemParameters::Control& control = machine_.system.control;
  return machine_.cyclesIn(control.setupNs + control.descriptorNs * program.dataflows->descriptors +
                           control.loadNsPerKib * static_cast<double>(loaded.count()) / 1024);
}

DeviceAddress VpuSubsystem::l2Address() const {
  return DeviceAddress(kFirstAllocation) + Bytes(kAllocationSpacing) * static_cast<uint64_t>(index_);
}

void VpuSubsystem::start(const ProgramLaunch& program, Cycles cycleLimit) {
  program_ = &program;
  copyFault_.reset();
  printed_.clear();
  dma_.catchUp();
  dramContention_ = dram_.contention(index_);
  l2Contention_ = l2_.port.contention(index_);
  if (!program.l2.buffer) l2Bytes_.assign(program.l2Bytes.count(), 0);
  l2_.map(l2Address(), {program.l2.buffer ? program.l2.buffer->contents : l2Bytes_});
  dma_.load(*program.dataflows, l2Address(), this);
  std::vector<vpu::Observer*> observers = makeObservers();
  if (!program.executable) return dma_.start();

  vpu_.load(program.executable, !observers.empty());
  for (const isa::Segment& parameter : program.parameters)
    accessVmem(tlm::TLM_WRITE_COMMAND, parameter.address, parameter.bytes);
  for (const dma::HandlerContents& handler : program.dataflows->handlers)
    accessVmem(tlm::TLM_WRITE_COMMAND, handler.address, handler.bytes);
  if (const isa::Symbol* task = isa::findSymbol(*program.executable, abi::kTaskSymbol)) {
    const auto bytes = std::bit_cast<std::array<uint8_t, sizeof(abi::TaskLayout)>>(
        abi::TaskLayout{static_cast<uint32_t>(index_), static_cast<uint32_t>(program.l2Bytes.count())});
    accessVmem(tlm::TLM_WRITE_COMMAND, task->address, {bytes.begin(), bytes.end()});
  }
  if (const isa::Symbol* symbol = isa::findSymbol(*program.executable, abi::kLibrarySymbol)) {
    const SystemParameters::Library& library = machine_.system.library;
    const auto bytes = std::bit_cast<std::array<uint8_t, sizeof(abi::LibraryLayout)>>(
        std::array{library.gatherCycles, library.sequenceCycles, library.rasterCycles});
    accessVmem(tlm::TLM_WRITE_COMMAND, symbol->address, {bytes.begin(), bytes.end()});
  }

  vpu::Launch launch{.codeAddress = DeviceAddress(kCodeAddress),
                     .cycleLimit = cycleLimit,
                     .runAhead = settings_.runAheadLimit,
                     .observers = std::move(observers),
                     .nativeCompiler = settings_.nativeCompiler.get()};
  launch.onProgress = [this](Cycles elapsed) {
    listeners_.tell(&Listener::onProgress,
                    Progress{program_->name, elapsed, dma_.progress().first, dma_.progress().second});
  };
  launch.onWait = [this](Cause cause, Cycles from, Cycles until) {
    using Kind = SpanEvent::Kind;
    const Kind kind = cause == Cause::DmaSleep  ? Kind::Sleep
                      : cause == Cause::DmaPoll ? Kind::Poll
                                                : Kind::SystemCall;
    listeners_.tell(&Listener::onSpan, SpanEvent{kind, index_, program_->name, from, until});
  };
  if (settings_.debugger != nullptr)
    launch.onStop = [this](vpu::Core& core) { return settings_.debugger->onStop(index_, core); };
  vpu_.launch(std::move(launch));
  dma_.start();
}

std::vector<vpu::Observer*> VpuSubsystem::makeObservers() {
  checker_.reset();
  std::vector<vpu::Observer*> observers;
  if (settings_.checks && program_->executable) {
    checker_ = vpu::makeChecker(factsOf(*program_), [this](Diagnosis found) { report(std::move(found)); });
    observers.push_back(checker_.get());
  }
  if (settings_.tracedCycles.first < settings_.tracedCycles.second) {
    tracer_ = std::make_unique<vpu::PacketTracer>(
        settings_.tracedCycles.first, settings_.tracedCycles.second,
        [this](const std::string& line) { listeners_.tell(&Listener::onPacket, program_->name, line); });
    observers.push_back(tracer_.get());
  }
  return observers;
}

void VpuSubsystem::onTrigger(const TransferEvent& transfer) {
  listeners_.tell(&Listener::onTrigger, transfer);
  if (checker_) checker_->onTrigger(transfer);
  std::optional<Diagnosis> race = settings_.checks ? races_.add(transfer) : std::nullopt;
  if (!race) return;
  if (checker_ && transfer.signal != 0) return checker_->report(DiagnosisKind::VpuRace, std::move(*race));
  Diagnosis found = makeDiagnosis(DiagnosisKind::VpuRace, race->message, "", race->transfer);
  found.setPlace({"", 0, program_->executable ? "DMA" : "a copy"});
  report(std::move(found));
}

void VpuSubsystem::report(Diagnosis found) const {
  found.program = program_->name;
  listeners_.tell(&Listener::onDiagnosis, found);
}

/// A breach of the chip's rules is an error for the checkers, and otherwise a warning in the record.
void VpuSubsystem::diagnose(ProgramRecord& record) const {
  std::vector<Diagnosis> found = std::exchange(record.warnings, {});
  const auto add = [&](const std::vector<Diagnosis>& more) {
    found.insert(found.end(), more.begin(), more.end());
  };
  if (program_->executable) {
    const vpu::Outcome& outcome = vpu_.outcome();
    if (!checker_ && !outcome.breaches.empty())
      add(vpu::breachesOfOperations(*program_->executable, factsOf(*program_), outcome));
    add(outcome.guesses);
    add(vpu::breachesOfSizes(*program_->executable, outcome));
    const auto readVmem = [this](VmemAddress address, void* to, size_t count) {
      std::vector<uint8_t> bytes(count);
      accessVmem(tlm::TLM_READ_COMMAND, address, bytes);
      std::ranges::copy(bytes, static_cast<uint8_t*>(to));
    };
    add(breachesOfSequences(*program_, dma_, readVmem, !outcome.fault));
  }
  for (const std::string& guess : program_->dataflows->guesses)
    found.push_back(makeDiagnosis(DiagnosisKind::Guess, guess));
  if (settings_.checks) {
    if (record.fault) found.push_back(makeDiagnosis(*record.fault, record.cycles, program_->name));
    for (Diagnosis& each : found) report(std::move(each));
    return;
  }
  for (Diagnosis& each : found) {
    each.isError = false;
    each.program = program_->name;
  }
  record.warnings = std::move(found);
}

void VpuSubsystem::onTransfer(const TransferEvent& transfer) {
  listeners_.tell(&Listener::onTransfer, transfer);
  if (checker_) checker_->onTransfer(transfer);
}

bool VpuSubsystem::hasEnded() const {
  return !(program_->executable && vpu_.running()) && !dma_.isRunningAlone();
}

void VpuSubsystem::finish(ProgramRecord& record) {
  dma_.catchUp();
  if (program_->executable) static_cast<CoreRecord&>(record) = vpu_.outcome();
  if (!record.fault) record.fault = copyFault_ ? copyFault_ : dma_.unfinishedWork();
  if (program_->executable && record.fault && record.fault->kind() == FaultKind::DataflowActive)
    record.fault =
        Fault(record.fault->kind(), vpu_.outcome().exit, record.fault->cause(), record.fault->symbol());
  diagnose(record);
  record.printed = std::move(printed_);
  record.dram = dma_.traffic(Space::Dram);
  record.dram.contention = floorCycles(dram_.contention(index_) - dramContention_);
  record.l2 = dma_.traffic(Space::L2);
  record.l2.contention = floorCycles(l2_.port.contention(index_) - l2Contention_);
  record.dataflows = dma_.dataflows();
  record.copyIn = dma_.copyTime(false);
  record.copyOut = dma_.copyTime(true);
  dma_.load({});
  l2_.unmap(l2Address());
}

Cycles VpuSubsystem::print(int /*vpu*/, std::string_view text) {
  const Cycles delay =
      machine_.cyclesIn(machine_.system.control.printNs +
                        machine_.system.control.printNsPerByte * static_cast<double>(text.size()));
  if (printed_.size() + text.size() > kMostPrinted.count()) {
    vpu_.abort(Fault(FaultKind::Aborted,
                     fmt::format("the kernel printed more than the limit of {}", formatBytes(kMostPrinted))));
    return delay;
  }
  text = text.substr(0, printLimit.count() - std::min(printLimit.count(), printed_.size()));
  printed_ += text;
  listeners_.tell(&Listener::onPrint, program_->name, text);
  return delay;
}

void VpuSubsystem::accessVmem(tlm::tlm_command command, VmemAddress address,
                              const std::vector<uint8_t>& bytes) const {
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(address.value());
  payload.set_data_ptr(const_cast<uint8_t*>(bytes.data()));
  payload.set_data_length(static_cast<unsigned>(bytes.size()));
  if (!bytes.empty()) const_cast<vpu::Vpu&>(vpu_).vmem.get_base_export()->transport_dbg(payload);
}

std::vector<uint8_t> VpuSubsystem::read(std::string_view symbol) const {
  const isa::Symbol* const found = isa::findSymbol(*program_->executable, symbol);
  if (found == nullptr) throw InputError(fmt::format("the executable has no symbol '{}'", symbol));
  std::vector<uint8_t> bytes(found->size.count());
  accessVmem(tlm::TLM_READ_COMMAND, found->address, bytes);
  return bytes;
}

}  // namespace vpusim::chip

// SequenceDataFlow, which device code can redirect. Sizes and pitches are in bytes.
#pragma once

#include <vpusim/dataflow/pointers.h>
#include <vpusim/dataflow/signals.h>

typedef vpusim::abi::SequenceLayout SequenceDataFlowHandler;
#define VMEM_SEQDF_HANDLER(bank, name) VPUSIM_VMEM(VPUSIM_BANK_##bank, bank, SequenceDataFlowHandler, name)

namespace vpusim::device {

static inline abi::SequenceEntry& sequenceEntry(SequenceDataFlowHandler& handler, int32_t index) {
  if (uint32_t(index) >= uint32_t(handler.transferCount))
    __vpu_trap("the sequence dataflow has no transfer of that index");
  return handler.entries[index];
}

static inline void setAddress(abi::SequenceAddress& side, uint64_t address, MemType type) {
  constexpr int kShift = abi::kSpaceShift - 32;
  side.low = uint32_t(address);
  side.high = (uint32_t(address >> 32) & ((1U << kShift) - 1)) | uint32_t(type) << kShift;
}

}  // namespace vpusim::device

/// Begins a sequence.
static inline void cupvaSQDFOpen(SequenceDataFlowHandler& handler) {
  if (!handler.head.signal) __vpu_trap("cupvaSQDFOpen: no dataflow uses this handler");
}

/// Starts as much as the next transfer's mode says.
static inline void cupvaSQDFTrig(SequenceDataFlowHandler& handler) { vpusim::device::trigger(handler.head); }

/// Updates take effect only through this call.
static inline void cupvaSQDFFlushAndTrig(SequenceDataFlowHandler& handler) {
  vpusim::device::spendAsTheSdkDoes(__vpu_library.sequenceCycles);
  vpusim::device::trigger(handler.head, vpusim::abi::kReconfigureSignal);
}

/// On the chip a wait for a sequence that was never triggered does not return. The model warns, and goes on.
static inline void cupvaSQDFSync(SequenceDataFlowHandler& handler) {
  if (handler.head.inFlight || !handler.head.writes) {
    vpusim::device::awaitCompletion(handler.head);
  } else {
    __vpu_note_idle_wait(handler.head.signal);
  }
}

static inline void cupvaSQDFSync(SequenceDataFlowHandler** handlers, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) cupvaSQDFSync(*handlers[i]);
}

/// Waits for the last transfer. The sequence must be at its end, or never have been triggered.
static inline void cupvaSQDFClose(SequenceDataFlowHandler& handler) {
  handler.isClosed = 1;
  vpusim::device::drain(handler.head);
}

/// Gives a transfer new addresses, and perhaps pitches, from the next FlushAndTrig on.
static inline void cupvaSQDFUpdateAddr(SequenceDataFlowHandler& handler, int32_t index, uint64_t source,
                                       MemType sourceType, uint64_t destination, MemType destinationType) {
  vpusim::abi::SequenceEntry& entry = vpusim::device::sequenceEntry(handler, index);
  vpusim::device::setAddress(entry.source, source, sourceType);
  vpusim::device::setAddress(entry.destination, destination, destinationType);
}

/// Gives a transfer new addresses, and perhaps pitches, from the next FlushAndTrig on.
static inline void cupvaSQDFUpdateAddr(SequenceDataFlowHandler& handler, int32_t index, uint64_t source,
                                       MemType sourceType, int32_t sourcePitch, uint64_t destination,
                                       MemType destinationType, int32_t destinationPitch) {
  cupvaSQDFUpdateAddr(handler, index, source, sourceType, destination, destinationType);
  handler.entries[index].sourcePitch = vpusim::abi::pitchField(sourcePitch, handler.pixelShifts[index]);
  handler.entries[index].destinationPitch =
      vpusim::abi::pitchField(destinationPitch, handler.pixelShifts[index]);
}

/// Gives a transfer a new size, in bytes and rows, from the next FlushAndTrig on.
static inline void cupvaSQDFUpdateTileSize(SequenceDataFlowHandler& handler, int32_t index, int32_t width,
                                           int32_t height) {
  vpusim::abi::SequenceEntry& entry = vpusim::device::sequenceEntry(handler, index);
  const uint32_t shift = handler.pixelShifts[index], pixels = uint32_t(width) >> shift;
  if ((pixels | uint32_t(height)) > 0xffff || pixels << shift != uint32_t(width))
    __vpu_trap("cupvaSQDFUpdateTileSize: a tile has from 0 to 65535 rows of as many whole pixels");
  entry.width = pixels;
  entry.height = height;
}

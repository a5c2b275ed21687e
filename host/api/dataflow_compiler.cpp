// From a program's dataflows to the channels of a DMA engine.
#include <fmt/format.h>

#include "dma/planning.hpp"
#include "host/api/channel_builder.hpp"

namespace cupva::impl {
namespace {

void compileSequence(ChannelBuilder& builder, const SequenceDataFlow& flow) {
  vpusim::dma::Channel& channel = builder.beginChannel(Access::handlerOf(flow));
  vpusim::dma::SequenceChannel sequence;
  for (const SequenceDataFlowTransfer& transfer : Access::transfersOf(flow)) {
    const detail::TransferSettings& settings = Access::of(transfer);
    const bool movesData = settings.tile.width != 0;
    vpusim::dma::Descriptor descriptor{builder.sideOf(settings.source, 1, movesData),
                                       builder.sideOf(settings.destination, 1, movesData),
                                       {settings.tile.width, movesData ? settings.tile.height : 0},
                                       settings.pixelBytes};
    vpusim::dma::checkDescriptor(channel.name, descriptor);
    if (settings.mode > TransferModeType::DIM3) builder.refuse("a transfer has an unknown mode");
    descriptor.continues = settings.mode == TransferModeType::CONTINUOUS;
    descriptor.loopsPerTrigger = descriptor.continues ? 3
                                                      : static_cast<size_t>(settings.mode) -
                                                            static_cast<size_t>(TransferModeType::TILE);
    for (const auto& side : {descriptor.source, descriptor.destination}) {
      if (builder.checkBlockLinear({side.space, side.address}, side.pitch, descriptor.tile.y))
        builder.guess("that a sequence converts a block-linear surface, as a raster does, is our guess");
    }
    channel.writes |= descriptor.source.space == vpusim::Space::Vmem;
    sequence.descriptors.push_back(descriptor);
  }
  channel.work = std::move(sequence);
}

void compileChain(ChannelBuilder& builder, const BaseDataFlow& head) {
  if (const auto* raster = dynamic_cast<const RasterDataFlow*>(&head))
    return compileRasters(builder, *raster);
  if (const auto* sequence = dynamic_cast<const SequenceDataFlow*>(&head))
    return compileSequence(builder, *sequence);
  if (const auto* gather = dynamic_cast<const GatherScatterDataFlow*>(&head))
    return compileGather(builder, *gather);
  if (const auto* dynamic = dynamic_cast<const DynamicDataFlow*>(&head))
    return compileDynamic(builder, *dynamic);
  if (const auto* primitive = dynamic_cast<const detail::PrimitiveDataFlow*>(&head))
    return compilePrimitives(builder, *primitive);
  builder.refuse("it is of no kind that the DMA knows");
}

}  // namespace

void compileFlows(Program& program) try {
  const Context::Lock context(Access::alive(program.context));
  ChannelBuilder builder(program, *context);
  for (size_t position = 0; position < program.flows.size(); ++position) {
    if (!program.flows[position].isHead) continue;
    builder.beginChain(position);
    compileChain(builder, *program.flows[position].settings);
  }
  builder.requireAllReached();
  auto compiled = std::make_shared<vpusim::dma::Program>(
      vpusim::dma::assembleProgram(std::move(builder.channels), context->machine));
  compiled->guesses.insert(compiled->guesses.begin(), builder.guesses.begin(), builder.guesses.end());
  program.launch.dataflows = std::move(compiled);
  program.l2SlotsOfFlows = std::move(builder.l2Slots);
  if (context->capture) context->capture->afterCompiling(program, *context);
} catch (const vpusim::InputError& error) {
  fail(Error::InvalidArgument, error.what());
}

}  // namespace cupva::impl

#include "vpu/check/transfers.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace vpusim::vpu::check {
namespace {

using Pieces = std::vector<std::pair<int64_t, int64_t>>;

/// By their starts.
Pieces piecesOf(const Pending& transfer, Space space, bool writing, std::pair<int64_t, int64_t> within) {
  Pieces pieces;
  for (const TileMove& tile : transfer.tiles) {
    const Rows& rows = writing ? tile.destination : tile.source;
    if (rows.space == space && rows.span().first < within.second && rows.span().second > within.first)
      rows.forEachRun([&](int64_t start, int64_t bytes) { pieces.emplace_back(start, start + bytes); });
  }
  std::ranges::sort(pieces);
  return pieces;
}

std::optional<int64_t> firstShared(const Pieces& a, const Pieces& b) {
  for (auto left = a.begin(), right = b.begin(); left != a.end() && right != b.end();) {
    if (left->first < right->second && right->first < left->second)
      return std::max(left->first, right->first);
    ++(left->second <= right->first ? left : right);
  }
  return std::nullopt;
}

}  // namespace

std::string nameOf(const TransferEvent& transfer) {
  return fmt::format("transfer {} of dataflow '{}'", transfer.serial, transfer.dataflow);
}

std::string Pending::name() const { return nameOf({.dataflow = dataflow, .serial = serial}); }

bool Pending::touches(Space space, int64_t address, int64_t bytes, bool writing) const {
  return firstShared(piecesOf(*this, space, writing, {address, address + bytes}),
                     {{address, address + bytes}})
      .has_value();
}

Transfers::Transfers(Shadow& shadow) : shadow_(shadow), filling_(kShadowBytes), draining_(kShadowBytes) {}

void Transfers::count(const Pending& transfer, int change) {
  const auto countRows = [&](const Rows& rows, std::vector<uint16_t>& all, Shadow::Flags flag) {
    forEachVmemRun(rows, [&](uint32_t address, uint32_t bytes) {
      uint16_t* __restrict const counts = &all[address];
      Shadow::Flags* __restrict const flags = shadow_.span(address, bytes).data();
      for (uint32_t i = 0; i < bytes; ++i) {
        counts[i] = static_cast<uint16_t>(counts[i] + change);
        flags[i] = static_cast<Shadow::Flags>((flags[i] & ~flag) | (counts[i] != 0 ? flag : 0));
      }
    });
  };
  for (const TileMove& tile : transfer.tiles) {
    countRows(tile.source, draining_, Shadow::kDraining);
    countRows(tile.destination, filling_, Shadow::kFilling);
  }
}

std::optional<Diagnosis> Transfers::add(const TransferEvent& transfer, const Objects& objects) {
  const Pending& added = pending_.emplace_back(Pending{transfer.channel,
                                                       transfer.signal,
                                                       transfer.serial,
                                                       std::string(transfer.dataflow),
                                                       {transfer.tiles.begin(), transfer.tiles.end()}});
  count(added, 1);
  for (const bool writes : {true, false}) {
    for (const Space space : {Space::Vmem, Space::Dram, Space::L2}) {
      const Pieces own = piecesOf(added, space, writes, {INT64_MIN, INT64_MAX});
      if (own.empty()) continue;
      const int64_t end = std::ranges::max(own, {}, &Pieces::value_type::second).second;
      for (const Pending& other : pending_) {
        // One channel's transfers follow each other.
        for (int otherWrites = other.channel != added.channel ? 1 : -1; otherWrites >= (writes ? 0 : 1);
             --otherWrites) {
          const auto shared =
              firstShared(own, piecesOf(other, space, otherWrites != 0, {own.front().first, end}));
          if (!shared) continue;
          const std::string symbol =
              space == Space::Vmem ? objects.nameAt(static_cast<uint32_t>(*shared)) : "";
          return Diagnosis{.message = fmt::format("{} {} {}, which {} may still be {}", added.name(),
                                                  writes ? "writes" : "reads",
                                                  symbol.empty() ? spaceName(space) : "'" + symbol + "'",
                                                  other.name(), otherWrites != 0 ? "writing" : "reading"),
                           .symbol = symbol,
                           .transfer = added.name()};
        }
      }
    }
  }
  return std::nullopt;
}

void Transfers::finish(uint32_t signals) {
  std::set<int> channels;
  pending_.remove_if([&](const Pending& each) {
    const bool isDone = (each.signal & signals) != 0 && channels.insert(each.channel).second;
    if (isDone) count(each, -1);
    return isDone;
  });
}

const Pending& Transfers::touching(uint32_t address, uint32_t bytes, bool writing) const {
  return *std::ranges::find_if(
      pending_, [&](const Pending& each) { return each.touches(Space::Vmem, address, bytes, writing); });
}

}  // namespace vpusim::vpu::check

// Stores through an AGEN. Each takes a lane mask last, and steps the AGEN whatever the mask.
#include <optional>

#include "vpu/isa/semantics/elements.hpp"
#include "vpu/isa/semantics/store_path.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

/// Steps the AGEN. Gives no address if the store is masked off or its walk has ended.
std::optional<uint32_t> storeAddress(Agen& agen, uint32_t mask) {
  const bool dropped = mask == 0 || agen.exhausted != 0;
  const uint32_t address = agen.step();
  return dropped ? std::nullopt : std::optional(address);
}

/// The same for a vector. One of 64 lanes has a bit of the mask for every two.
template <int Lanes, class Port>
std::optional<uint32_t> storeAddress(Agen& agen, uint32_t mask, Port port) {
  // A replay leaves out the stores that were dropped.
  if (port.isRehearsed()) return agen.step();
  const auto address = storeAddress(agen, mask);
  if (!address) {
    port.countMasked(Lanes);
  } else if (~mask != 0) {
    port.countMasked(std::popcount(~mask << std::max(32 - Lanes, 0)) * std::max(Lanes / 32, 1));
  }
  return address;
}

template <class Source>
void spread(typename Source::Lane* values, const Source& source, bool interleaves) {
  constexpr int kLanes = Source::Single::kLanes;
  for (int part = 0; part < Source::kParts; ++part) {
    for (int lane = 0; lane < kLanes; ++lane)
      values[interleaves ? lane * Source::kParts + part : part * kLanes + lane] = source.part(part)[lane];
  }
}

template <class Source, uint32_t ElementBytes, bool Interleaves = false>
struct StoreLanes {
  void operator()(const Source& source, Agen& agen, uint32_t mask, Writer port) const {
    if (const auto address = storeAddress<Source::kLanes>(agen, mask, port))
      store(source, agen, mask, port, *address);
  }

  /// Apart, so that a store that is masked off costs the host little.
  [[gnu::noinline]] static void store(const Source& source, Agen& agen, uint32_t mask, Writer port,
                                      uint32_t address) {
    typename Source::Lane values[Source::kLanes];
    spread(values, source, Interleaves);
    storeInOrder<typename Source::Lane>({values, Source::kLanes, ElementBytes, mask}, address, agen, port);
  }
};

template <class Source, uint32_t ElementBytes>
struct StoreRows {
  void operator()(const Source& source, Agen& agen, uint32_t mask, Immediate perRow, Immediate interleaves,
                  Scatterer port) const {
    const auto address = storeAddress<Source::kLanes>(agen, mask, port);
    if (!address) return;
    typename Source::Lane values[Source::kLanes];
    spread(values, source, interleaves.value != 0);
    storeTransposed<typename Source::Lane>({values, Source::kLanes, ElementBytes, mask, perRow.value},
                                           *address, agen, port);
  }
};

/// Those whose lane of a second vector is not 0.
template <class Source, class Predicate>
struct StoreChosenLanes {
  void operator()(const Source& source, Agen& agen, const Predicate& chosen, Writer port) const {
    uint32_t mask = 0;
    for (int lane = 0; lane < Predicate::kLanes; ++lane) mask |= (chosen[lane] != 0 ? 1U : 0U) << lane;
    StoreLanes<Source, sizeof(ElementOf<typename Source::Single>)>{}(source, agen, mask, port);
  }
};

enum class FourOrder { Plain, PairsInterleaved, Interleaved };

/// Four registers, narrowed.
template <class V, FourOrder Order>
struct StoreFour {
  void operator()(const Pair<V>& a, const Pair<V>& b, Agen& agen, uint32_t mask, Writer port) const {
    const auto address = storeAddress<4 * V::kLanes>(agen, mask, port);
    if (!address) return;
    typename V::Lane values[4 * V::kLanes];
    for (int i = 0; i < 2 * V::kLanes; ++i) {
      constexpr bool kInTurn = Order != FourOrder::Interleaved;
      values[kInTurn ? i : 2 * i] = Order == FourOrder::Plain ? a[i] : a.byParity(i);
      values[kInTurn ? 2 * V::kLanes + i : 2 * i + 1] = Order == FourOrder::Plain ? b[i] : b.byParity(i);
    }
    storeInOrder<typename V::Lane>({values, 4 * V::kLanes, sizeof(ElementOf<V>) / 2, mask}, *address, agen,
                                   port);
  }
};

/// `vstore_transp$n(value, ag)` and its kin, for each number of elements in a row.
std::string transposedStores(bool isDouble) {
  std::string text;
  for (const std::string perRow : {"1", "2", "4", "8"}) {
    for (int interleaves = 0; interleaves <= (isDouble ? 1 : 0); ++interleaves) {
      const std::string start = "void vstore_transp" + (perRow == "1" ? "" : perRow) +
                                (interleaves != 0 ? "_i" : "") + "$n($A value, agen& ag";
      const std::string end = ", " + perRow + ", " + std::to_string(interleaves) + ";";
      text.append(start)
          .append(", int mask) = value, ag, mask")
          .append(end)
          .append(start)
          .append(") = value, ag, -1")
          .append(end);
    }
  }
  return text;
}

/// Declares `$n(value, ag)` for values of type $A, with and without a mask.
constexpr const char* kStoreIntrinsics =
    "void $n($A value, agen& ag, int mask); void $n($A value, agen& ag) = value, ag, -1";

template <class V>
void addStoresOfWidth(const Rows& rows) {
  constexpr uint32_t kBytes = sizeof(ElementOf<V>);
  const auto named = [&rows](const char* intrinsic, const char* type) {
    return rows.with({{'n', intrinsic}, {'A', type}});
  };
  const char* const plain = "Rounds, saturates and stores the lanes in order[, where {c} has their bits]";
  named("vstore", "$V")
      .add("vst.$x", kStore, Confirmed, plain, does(StoreLanes<V, kBytes>{}), kStoreIntrinsics)
      .predicated();
  named("vstore", "d$V")
      .add("dvst.$x", kStore, Confirmed, plain, does(StoreLanes<Pair<V>, kBytes>{}), kStoreIntrinsics)
      .predicated();
  const char* const interleaved =
      "Rounds, saturates and stores lanes from the low and the high register in turn[, where {c} has their "
      "bits]";
  const char* const transposed =
      "Rounds, saturates and stores runs of length {d}, placed as for a transposed load[, where {c} has "
      "their bits]. The _i forms take lanes from the low and the high register in turn";
  named("vstore_i", "d$V")
      .add("dvst.$x.i", kStore, Commented, interleaved, does(StoreLanes<Pair<V>, kBytes, true>{}),
           kStoreIntrinsics)
      .predicated();
  named("", "$V")
      .add("vst.$x.t", kStore, Commented, transposed, does(StoreRows<V, kBytes>{}),
           transposedStores(false).c_str())
      .predicated();
  named("", "d$V")
      .add("dvst.$x.t", kStore, Commented, transposed, does(StoreRows<Pair<V>, kBytes>{}),
           transposedStores(true).c_str())
      .predicated();
  rows.add("st.$x.ag2", kStore, Commented, "Stores two scalars side by side",
           does([](int32_t first, int32_t second, Agen& agen, Writer port) {
             const auto address = storeAddress(agen, 1);
             if (!address) return;
             uint8_t* const data = port.access(*address, 2 * sizeof(ElementOf<V>));
             writeElement<ElementOf<V>>(data, 0, first);
             writeElement<ElementOf<V>>(data, 1, second);
           }),
           "void $T_store(int a, int b, agen& ag); void u$T_store(int a, int b, agen& ag)");
  if constexpr (kBytes < 4) {
    using W = Wider<V>;
    const char* const four =
        "void $n(d$W a, d$W b, agen& ag, int mask); void $n(d$W a, d$W b, agen& ag) = a, b, ag, -1";
    named("vstore_i_$y$x", "d$W")
        .add("dvst.$y$x.i", kStore, Commented, interleaved, does(StoreLanes<Pair<W>, kBytes, true>{}),
             kStoreIntrinsics)
        .predicated();
    named("_$y$x", "d$W")
        .add("dvst.$y$x.t", kStore, Commented, transposed, does(StoreRows<Pair<W>, kBytes>{}),
             transposedStores(true).c_str())
        .predicated();
    named("vstore", "")
        .add("qvst.$y$x", kStore, Inferred, "Narrows and stores two double vectors in order",
             does(StoreFour<W, FourOrder::Plain>{}), four)
        .predicated();
    const char* const chosen = "Rounds, saturates and stores the lanes for which that of {c} is not 0";
    rows.add("vst.$y.p", kStore, Inferred, chosen, does(StoreChosenLanes<W, W>{}),
             "void vstore($W value, agen& ag, $W chosen)");
    rows.add("dvst.$y.p", kStore, Inferred, chosen, does(StoreChosenLanes<Pair<W>, V>{}),
             "void vstore(d$W value, agen& ag, $V chosen)");
    named("vstore_i2", "")
        .add("qvst.$y$x.i2", kStore, Confirmed, "Narrows and stores one pair interleaved, then the other",
             does(StoreFour<W, FourOrder::PairsInterleaved>{}), four)
        .predicated();
    named("vstore_i", "")
        .add("qvst.$y$x.i", kStore, Inferred,
             "Narrows and stores {a}.lo, {b}.lo, {a}.hi and {b}.hi interleaved",
             does(StoreFour<W, FourOrder::Interleaved>{}), four)
        .predicated();
    named("vstore_$y$x", "d$W")
        .add("dvst.$y$x", kStore, Inferred,
             "Rounds, saturates and stores the lanes in order, as elements of the next narrower size[, where "
             "{c} has their bits]",
             does(StoreLanes<Pair<Wider<V>>, kBytes>{}), kStoreIntrinsics)
        .predicated();
    named("vstore_$x$y", "$V")
        .add("vst.$x$y", kStore, Inferred,
             "Rounds, saturates and stores the lanes in order, as elements of the next wider size[, where "
             "{c} has their bits]",
             does(StoreLanes<V, 2 * kBytes>{}), kStoreIntrinsics)
        .predicated();
  }
  rows.add("st.$x.ag", kStore, Commented,
           "Stores a scalar, with no rounding or saturation[, unless {c} is 0]",
           does([](int32_t value, Agen& agen, uint32_t mask, Writer port) {
             if (const auto address = storeAddress(agen, mask))
               writeElement<ElementOf<V>>(port.access(*address, kBytes), 0, value);
           }),
           "void $T_store(int value, agen& ag, int pred); void $T_store(int value, agen& ag) = value, ag, -1;"
           "void u$T_store(int value, agen& ag, int pred); void u$T_store(int value, agen& ag) = value, ag, "
           "-1")
      .predicated();
}

}  // namespace

void addStoreOperations(std::vector<Operation>& operations) {
  const Rows rows(operations, "Stores through an AGEN");
  forEachWidth(rows, []<class V>(const Rows& sized) { addStoresOfWidth<V>(sized); });
  rows.add("dvst.wb.r", kStore, Unknown,
           "Stores bytes, after each lane is shifted right by that of {b} and rounded",
           does([](const Pair<WordVector>& source, const HalfVector& shifts, Agen& agen, uint32_t mask,
                   Writer port) {
             Double<WordVector> rounded;
             for (int lane = 0; lane < HalfVector::kLanes; ++lane) {
               rounded[lane] = WordVector::wrap(
                   shiftRounding(source[lane], std::clamp(shifts[lane], 0, WordVector::kBits)));
             }
             StoreLanes<Pair<WordVector>, 1>{}({rounded.lo, rounded.hi}, agen, mask, port);
           }),
           "void vstore_wb_plround(vshortx shifts, dvintx value, agen& ag, int mask) = value, shifts, ag, "
           "mask;"
           "void vstore_wb_plround(vshortx shifts, dvintx value, agen& ag) = value, shifts, ag, -1")
      .predicated();
}

}  // namespace vpusim::isa::table

// Filters and dot products. Each reads groups of lanes, and accumulates into wider lanes: even outputs in
// the low register, odd ones in the high. A predicate of 0 drops the accumulator's old value.
#include "vpu/isa/semantics/elements.hpp"
#include "vpu/isa/semantics/products.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

constexpr int kTaps = 4;

/// A term's factors are chosen by functions of an even output, the term and the number of lanes, for that
/// output (part 0) or the next. They count through two vectors, one after the other. They are constants, so
/// that the host can shuffle whole vectors. What they give for an odd output is not used, and is whatever
/// shuffles best.
using Choice = int (*)(int output, int part, int term, int lanes);

template <Choice Chosen, int Output, int Part, int Term, int Lanes>
constexpr int kChosen = Chosen(Output, Part, Term, Lanes);

/// One term's factors, in the even lanes.
template <Choice Chosen, int Part, int Term, class V>
[[gnu::always_inline]] inline V choose(const V& a, const V& b) {
  V chosen;
  [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
#ifdef VPUSIM_BITCODE
    using Whole = HostChunk<typename V::Lane, V::kLanes>;
    Whole::at(chosen.lanes) = __builtin_shufflevector(Whole::at(a.lanes), Whole::at(b.lanes),
                                                      kChosen<Chosen, Lane, Part, Term, V::kLanes>...);
    for (int lane = 0; lane < V::kLanes; ++lane) chosen[lane] = factor(chosen[lane]);
#else
    chosen = {factor(Pair<V>{a, b}[kChosen<Chosen, Lane, Part, Term, V::kLanes>])...};
#endif
  }(std::make_integer_sequence<int, V::kLanes>());
  return chosen;
}

/// Lane `2 * pair`, widened. For the JIT it is half of a wide lane, which takes no shuffle.
template <class V, class Wide = typename Wider<V>::Lane>
Wide widened(const V& vector, int pair) {
  if constexpr (!kIsBitcode) return vector[2 * pair];
  return static_cast<typename V::Lane>(
      readElement<Wide>(reinterpret_cast<const uint8_t*>(vector.lanes), pair));
}

/// Sets `d` to the accumulator plus the products of `Terms` values and weights. `sourceOf(term)` holds its
/// values.
template <int Terms, Choice Value, Choice Weight, class V, class W = Wider<V>>
void accumulateTerms(Double<W>& d, const auto& sourceOf, const V& weights, const Pair<W>& sum,
                     int32_t predicate) {
  const auto keep = keepMask<typename W::Lane>(predicate);
  std::array<W, 2> totals;
  for (int part = 0; part < 2; ++part) {
    for (int lane = 0; lane < W::kLanes; ++lane)
      totals[static_cast<size_t>(part)][lane] = sum.part(part)[lane] & keep;
  }
  const auto addTerm = [&]<int Term>(std::integral_constant<int, Term>) {
    const Pair<V> source = sourceOf(Term);
    const V even = choose<Value, 0, Term>(source.lo, source.hi),
            odd = choose<Value, 1, Term>(source.lo, source.hi);
    // A pair shares its weight.
    const V factors = choose<Weight, 0, Term>(weights, weights);
    for (int lane = 0; lane < W::kLanes; ++lane) {
      totals[0][lane] += widened(even, lane) * widened(factors, lane);
      totals[1][lane] += widened(odd, lane) * widened(factors, lane);
    }
  };
  [&]<int... Term>(std::integer_sequence<int, Term...>) {
    (addTerm(std::integral_constant<int, Term>()), ...);
  }(std::make_integer_sequence<int, Terms>());
  for (int part = 0; part < 2; ++part) {
    for (int lane = 0; lane < W::kLanes; ++lane)
      d.part(part)[lane] = W::wrap(totals[static_cast<size_t>(part)][lane]);
  }
}

/// Within each group of lanes, the window is that group of the first vector and then that of the second.
template <int Group>
constexpr int inWindow(int output, int part, int term, int lanes) {
  // So one tap's odd outputs have the same values as the next tap's even ones.
  const int tap = term % kTaps + part;
  return output % Group + tap < Group ? output + tap : lanes + output + tap - Group;
}
template <int Group>
constexpr int inGroup(int output, int /*part*/, int term, int /*lanes*/) {
  return output / Group * Group + term;
}
constexpr int inSameLane(int output, int part, int term, int lanes) {
  return term % 2 * lanes + (output | part);
}

template <class V>
[[gnu::noinline]] void filter4(Double<Wider<V>>& d, const V& a, const V& b, const V& c,
                               const Pair<Wider<V>>& sum, int32_t predicate) {
  accumulateTerms<kTaps, inWindow<kTaps>, inGroup<kTaps>>(
      d, [&](int) { return Pair<V>{a, b}; }, c, sum, predicate);
}

template <class V>
[[gnu::noinline]] void filter4x2(Double<Wider<V>>& d, const Pair<V>& top, const Pair<V>& bottom, const V& c,
                                 const Pair<Wider<V>>& sum, int32_t predicate) {
  accumulateTerms<2 * kTaps, inWindow<2 * kTaps>, inGroup<2 * kTaps>>(
      d, [&](int term) { return term < kTaps ? top : bottom; }, c, sum, predicate);
}

template <class V>
[[gnu::noinline]] void dot4(Double<Wider<V>>& d, const Pair<V>& a, const Pair<V>& b, const V& weights,
                            const Pair<Wider<V>>& sum, int32_t predicate) {
  accumulateTerms<kTaps, inSameLane, inGroup<kTaps>>(
      d, [&](int term) { return term < 2 ? a : b; }, weights, sum, predicate);
}

template <class V>
[[gnu::noinline]] void dot2(Double<Wider<V>>& d, const V& a, const V& b, const V& weights,
                            const Pair<Wider<V>>& sum, int32_t predicate) {
  accumulateTerms<2, inSameLane, inGroup<2>>(d, [&](int) { return Pair<V>{a, b}; }, weights, sum, predicate);
}

template <class V, class Source, auto Filter>
struct OneFilter {
  using W = Wider<V>;
  void operator()(Double<W>& d, const Source& a, const Source& b, const V& c, Accumulator<Pair<W>> sum,
                  int32_t predicate) const {
    Filter(d, a, b, c, sum.value, predicate);
  }
};

template <class V, class Source, auto Filter>
struct TwoFilters {
  using W = Wider<V>;
  void operator()(Double<W>& first, Double<W>& second, const Source& a, const Source& b, const Pair<V>& c,
                  Accumulator<Pair<W>> sum0, Accumulator<Pair<W>> sum1, int32_t predicate) const {
    Filter(first, a, b, c.lo, sum0.value, predicate);
    Filter(second, a, b, c.hi, sum1.value, predicate);
  }
};

template <class V>
void addFiltersOfWidth(const Rows& rows) {
  const char* const one = "d$W $n_$x$x$y($A a, $A b, $V c, d$W acc, int pred)";
  const char* const two =
      "void $n_$x$x$y($A a, $A b, d$V c, d$W acc0, d$W acc1, int pred, d$W& out0, d$W& out1)";
  const auto named = [&](const char* name, const char* source) {
    return rows.with({{'n', name}, {'A', source}});
  };
  const char* const fir =
      "A filter of 4 taps, or two. Each group of 4 lanes has a window, which is its lanes of {a} and then of "
      "{b}. Its output i is the accumulator, or 0 if the predicate is, plus the sum over k of window(i + k) "
      "* {c}(k), from the same group of {c}. Even outputs are low, odd ones high";
  named("vfilt4", "$V")
      .add("$n.$x", kVectorMultiply, Inferred, fir, does(OneFilter<V, V, filter4<V>>{}), one)
      .predicated();
  named("vfilt4x2", "$V")
      .add("$n.$x", kVectorMultiply, Inferred, fir, does(TwoFilters<V, V, filter4<V>>{}), two)
      .predicated();
  // On halfwords it does 256 multiply-adds, which is all that the data sheet gives a VPU in a cycle.
  named("vfilt4x2x2", "d$V")
      .add("$n.$x", kVectorMultiply, V::kBits == 12 ? Confirmed : Inferred,
           "Two filters of 4 by 2 taps, from {c}.lo and {c}.hi, on the rows {a} and {b}. In each group of 8 "
           "lanes, a row's window is its lanes of .lo and then of .hi; taps 0 to 3 meet {a}, and 4 to 7 {b}. "
           "The sums go onto the accumulators, or onto 0 if the predicate is 0. Even outputs are low, odd "
           "ones high",
           does(TwoFilters<V, Pair<V>, filter4x2<V>>{}), two)
      .fills(std::is_same_v<V, HalfVector> ? 2 : 1)
      .predicated();
  const char* const pair =
      "The same lane of {a} and {b}, weighted by that lane's pair in {c}; or two such sums";
  named("vdotp2", "$V")
      .add("$n.$x", kVectorMultiply, Inferred, pair, does(OneFilter<V, V, dot2<V>>{}), one)
      .predicated();
  named("vdotp2x2", "$V")
      .add("$n.$x", kVectorMultiply, Inferred, pair, does(TwoFilters<V, V, dot2<V>>{}), two)
      .predicated();
  const char* const dot =
      "The same lane of {a}.lo, {a}.hi, {b}.lo and {b}.hi, weighted by that lane's group of 4 in {c}; or two "
      "such sums";
  named("vdotp4", "d$V")
      .add("$n.$x", kVectorMultiply, Inferred, dot, does(OneFilter<V, Pair<V>, dot4<V>>{}), one)
      .predicated();
  named("vdotp4x2", "d$V")
      .add("$n.$x", kVectorMultiply, Inferred, dot, does(TwoFilters<V, Pair<V>, dot4<V>>{}), two)
      .predicated();
}

}  // namespace

void addFilterOperations(std::vector<Operation>& operations) {
  const Rows rows(operations, "Filters and dot products");
  addFiltersOfWidth<ByteVector>(rows.withLanes<ByteVector>());
  addFiltersOfWidth<HalfVector>(rows.withLanes<HalfVector>());
}

}  // namespace vpusim::isa::table

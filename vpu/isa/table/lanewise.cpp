// Integer operations in which each lane depends only on the same lane of the sources.
#include <algorithm>
#include <bit>

#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

template <class V>
const V& halfOf(const Pair<V>& source, int part) {
  return source.part(part);
}
template <class V>
const Splat<V>& halfOf(const Splat<V>& source, int /*part*/) {
  return source;
}

template <class Function, class V, class... Sources>
struct BothHalves {
  void operator()(Double<V>& d, const Sources&... sources) const {
    const auto apply = [](V& half, const auto&... halves) {
      Lanewise<Function, V, std::remove_cvref_t<decltype(halves)>...>{}(half, halves...);
    };
    apply(d.lo, halfOf(sources, 0)...);
    apply(d.hi, halfOf(sources, 1)...);
  }
};

/// As `lanewise`, on a double vector in one operation. Each source is a Pair or a Splat.
template <class V, class... Sources, class Function>
constexpr Semantics pairwise(Function /*lane*/) {
  return doesWide(BothHalves<Function, V, Sources...>{});
}

/// Whether a double vector takes one operation, or one for each half.
enum class Doubles { Whole, ByHalves };

/// Adds `name`.b, .h and .w, each again with a scalar second source, and all again for double vectors.
/// $o is its operator, $f its function, and $d empty or d.
template <Doubles Width = Doubles::Whole, class Function>
void addBinary(const Rows& rows, const char* name, const char* symbol, const char* function,
               const char* summary, Function lane) {
  const std::string start = Width == Doubles::Whole ? "$d$V " : "twin $V ";
  const std::string intrinsics =
      start + "$d$f($d$V a, $B b);" + (*symbol == 0 ? "" : start + "operator$o($d$V a, $B b)");
  forEachWidth(rows.with({{'n', name}, {'o', symbol}, {'f', function}}), [&]<class V>(const Rows& sized) {
    const auto add = [&](const char* twice, bool splats, const Semantics& semantics) {
      return sized.with({{'d', twice}, {'s', splats ? "s" : ""}, {'B', splats ? "int" : "$d$V"}})
          .add("$d$n.$x$s", kVectorAlu, Inferred, summary, semantics, intrinsics.c_str());
    };
    const Row byVector = add("", false, lanewise<V, V, V>(lane));
    const Row byScalar = add("", true, lanewise<V, V, Splat<V>>(lane));
    if constexpr (Width == Doubles::Whole) {
      add("d", false, pairwise<V, Pair<V>, Pair<V>>(lane)).doubles(byVector);
      add("d", true, pairwise<V, Pair<V>, Splat<V>>(lane)).doubles(byScalar);
    }
  });
}

template <class Function>
void addUnary(const Rows& rows, const char* name, const char* intrinsics, const char* summary,
              Function /*lane*/) {
  forEachWidth(rows, [&]<class V>(const Rows& sized) {
    sized.add(name, kVectorAlu, Inferred, summary, lanewise<V, V>(Function{}), intrinsics);
  });
}

void addOperators(const Rows& rows) {
  addBinary(rows, "vadd", "+", "vadd", "{a} + {b}", [](auto a, auto b) { return a + b; });
  addBinary(rows, "vsub", "-", "vsub", "{a} - {b}", [](auto a, auto b) { return a - b; });
  addBinary(rows, "vand", "&", "vand", "Bitwise AND", [](auto a, auto b) { return a & b; });
  addBinary(rows, "vor", "|", "vor", "Bitwise OR", [](auto a, auto b) { return a | b; });
  addBinary(rows, "vxor", "^", "vxor", "Bitwise exclusive OR", [](auto a, auto b) { return a ^ b; });
  addBinary(rows, "vandl", "&&", "vandL", "1 if neither is 0",
            [](auto a, auto b) { return (a != 0) & (b != 0); });
  addBinary(rows, "vorl", "||", "vorL", "1 if either is not 0", [](auto a, auto b) { return (a | b) != 0; });
  addBinary<Doubles::ByHalves>(rows, "vshl", "<<", "vshift",
                               "Shifts {a} left by {b}, or right by -{b}, keeping the sign",
                               [](auto a, auto b) { return shiftLeft(a, b); });
  addBinary<Doubles::ByHalves>(rows, "vsra", ">>", "vsra",
                               "Shifts right by {b}, keeping the sign, or left by -{b}",
                               [](auto a, auto b) { return shiftLeft(a, static_cast<decltype(b)>(-b)); });

  const char* const compare = "1 if the comparison holds, else 0";
  addBinary(rows, "vcmpeq", "==", "vCmpEQ", compare, [](auto a, auto b) { return a == b; });
  addBinary(rows, "vcmpne", "!=", "vCmpNE", compare, [](auto a, auto b) { return a != b; });
  addBinary(rows, "vcmplt", "<", "vCmpLT", compare, [](auto a, auto b) { return a < b; });
  addBinary(rows, "vcmple", "<=", "vCmpLE", compare, [](auto a, auto b) { return a <= b; });
  addBinary(rows, "vcmpgt", ">", "vCmpGT", compare, [](auto a, auto b) { return a > b; });
  addBinary(rows, "vcmpge", ">=", "vCmpGE", compare, [](auto a, auto b) { return a >= b; });

  addBinary(rows, "vmin", "", "vmin", "The smaller of {a} and {b}",
            [](auto a, auto b) { return a < b ? a : b; });
  addBinary(rows, "vmax", "", "vmax", "The larger of {a} and {b}",
            [](auto a, auto b) { return a < b ? b : a; });

  addUnary(rows, "vneg.$x", "twin $V operator-($V a)", "-{a}", [](auto a) { return -a; });
  addUnary(rows, "vnot.$x", "twin $V operator~($V a); twin $V vnot($V a)", "Inverts each bit",
           [](auto a) { return ~a; });
  addUnary(rows, "vnotl.$x", "twin $V operator!($V a); twin $V vnotL($V a)", "1 if {a} is 0, else 0",
           [](auto a) { return a == 0; });
  addUnary(rows, "vabs.$x", "twin $V vabs($V a)", "The magnitude of {a}",
           [](auto a) { return a < 0 ? -a : +a; });
}

/// Adds `name`.b, .h and .w, and each again with a scalar in the middle and with one at the end.
template <class Function>
void addTernary(const Rows& rows, const char* name, const char* function, const char* summary,
                Function /*lane*/) {
  forEachWidth(rows.with({{'n', name}, {'f', function}}), [&]<class V>(const Rows& sized) {
    using S = Splat<V>;
    sized.add("$n.$x", kVectorAlu, Commented, summary, lanewise<V, V, V, V>(Function{}),
              "twin $V $f($V a, $V b, $V c)");
    sized.add("$n.$xsv", kVectorAlu, Commented, summary, does(Lanewise<Function, V, V, S, V>{}),
              "twin $V $f($V a, int b, $V c)");
    sized.add("$n.$xvs", kVectorAlu, Commented, summary, does(Lanewise<Function, V, V, V, S>{}),
              "twin $V $f($V a, $V b, int c)");
  });
}

void addCompounds(const Rows& rows) {
  addBinary(rows, "vabsdif", "", "vabsdif", "The magnitude of {a} - {b}",
            [](auto a, auto b) { return a < b ? b - a : a - b; });
  forEachWidth(rows, []<class V>(const Rows& sized) {
    constexpr auto kRound = [](auto a, auto b) {
      return shiftRounding(+a, static_cast<int>(std::clamp<decltype(b)>(b, 0, V::kBits)));
    };
    const char* const summary = "Shifts right by {b}, with ties rounded up";
    sized.add("vround.$x", kVectorAlu, Inferred, summary, lanewise<V, V, V>(kRound),
              "twin $V vround($V a, $V b)");
    sized.add("vround.$xs", kVectorAlu, Inferred, summary, lanewise<V, V, Splat<V>>(kRound),
              "twin $V vround($V a, int b)");
  });
  addUnary(rows, "vmsbd.$x", "twin $V vmsbd($V a)", "The position of the highest bit that is set; -1 for 0",
           [](auto a) {
             return static_cast<int>(std::bit_width(static_cast<uint64_t>(a) &
                                                    ((uint64_t{1} << kLaneBits<decltype(a)>)-1))) -
                    1;
           });
  addTernary(rows, "vmin3", "vmin3", "The smallest of three",
             [](auto a, auto b, auto c) { return std::min(std::min(a, b), c); });
  addTernary(rows, "vmid3", "vmid3", "The median of three",
             [](auto a, auto b, auto c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); });
  addTernary(rows, "vmax3", "vmax3", "The largest of three",
             [](auto a, auto b, auto c) { return std::max(std::max(a, b), c); });
  addTernary(rows, "vadd3", "vadd3", "{a} + {b} + {c}", [](auto a, auto b, auto c) { return a + b + c; });
  addTernary(rows, "vadd2sub", "vadd2sub", "{a} + {b} - {c}",
             [](auto a, auto b, auto c) { return a + b - c; });
  addTernary(rows, "vand3", "vand3", "Bitwise AND of three",
             [](auto a, auto b, auto c) { return a & b & c; });
  addTernary(rows, "vor3", "vor3", "Bitwise OR of three", [](auto a, auto b, auto c) { return a | b | c; });
  addTernary(rows, "vshiftadd", "vshiftadd", "Shifts {a} left by {b}, or right by -{b}, and adds {c}",
             [](auto a, auto b, auto c) { return shiftLeft(a, b) + c; });
  addTernary(rows, "vshiftor", "vshiftor", "Shifts {a} left by {b}, or right by -{b}, and ORs {c}",
             [](auto a, auto b, auto c) { return shiftLeft(a, b) | c; });
}

void addCombinedComparisons(const Rows& rows) {
  const char* const either = "1 if the comparison of {a} and {b} holds, or {c} is not 0";
  const char* const both = "1 if the comparison of {a} and {b} holds, and {c} is not 0";
  addTernary(rows, "vcmpltor", "vCmpLT_orL", either,
             [](auto a, auto b, auto c) { return (a < b) | (c != 0); });
  addTernary(rows, "vcmpleor", "vCmpLE_orL", either,
             [](auto a, auto b, auto c) { return (a <= b) | (c != 0); });
  addTernary(rows, "vcmpeqor", "vCmpEQ_orL", either,
             [](auto a, auto b, auto c) { return (a == b) | (c != 0); });
  addTernary(rows, "vcmpneor", "vCmpNE_orL", either,
             [](auto a, auto b, auto c) { return (a != b) | (c != 0); });
  addTernary(rows, "vcmpltand", "vCmpLT_andL", both,
             [](auto a, auto b, auto c) { return (a < b) & (c != 0); });
  addTernary(rows, "vcmpleand", "vCmpLE_andL", both,
             [](auto a, auto b, auto c) { return (a <= b) & (c != 0); });
  addTernary(rows, "vcmpeqand", "vCmpEQ_andL", both,
             [](auto a, auto b, auto c) { return (a == b) & (c != 0); });
  addTernary(rows, "vcmpneand", "vCmpNE_andL", both,
             [](auto a, auto b, auto c) { return (a != b) & (c != 0); });
}

template <class Combine>
void addAccumulation(const Rows& rows, const char* name, Combine /*combine*/) {
  forEachWidth(rows.with({{'n', name}}), []<class V>(const Rows& sized) {
    sized
        .add("$nca.$x", kVectorAlu, Inferred,
             "As vadd3, vmin3 or vmax3, leaving {c} out if the predicate {d} is 0",
             does([](V& d, const V& a, const V& b, const V& c, int32_t predicate) {
               for (int lane = 0; lane < V::kLanes; ++lane) {
                 const auto both = Combine{}(int64_t{a[lane]}, int64_t{b[lane]});
                 d[lane] = V::wrap(predicate != 0 ? Combine{}(both, int64_t{c[lane]}) : both);
               }
             }),
             "twin $V $n_ca($V a, $V b, $V acc, int pred)")
        .predicated();
  });
}

template <class Function, class V, class... Sources>
struct TwoResults {
  void operator()(V& first, V& second, const Sources&... sources) const {
    for (int lane = 0; lane < V::kLanes; ++lane) {
      const auto [x, y] = Function{}(sources[lane]...);
      first[lane] = V::wrap(x);
      second[lane] = V::wrap(y);
    }
  }
};

template <class V, class... Sources, class Function>
Semantics twoResults(Function /*lane*/) {
  return does(TwoResults<Function, V, Sources...>{});
}

template <class V>
void addPairedResults(const Rows& rows) {
  using Lane = typename V::Lane;
  rows.add("vsort2.$x", kVectorAlu, Commented, "The smaller and the larger of {a} and {b}",
           twoResults<V, V, V>([](Lane a, Lane b) { return std::pair(std::min(a, b), std::max(a, b)); }),
           "twin void vsort2($V a, $V b, $V& least, $V& most)");
  rows.add("vminlt.$x", kVectorAlu, Inferred, "The smaller of {a} and {b}, and 1 if that is {a} alone",
           twoResults<V, V, V>([](Lane a, Lane b) { return std::pair(std::min(a, b), a < b); }),
           "twin void vminLT($V a, $V b, $V& least, $V& flag)");
  rows.add("vsignmag.$x", kVectorAlu, Inferred, "1 if {a} is negative, else 0; and its magnitude",
           twoResults<V, V>([](Lane a) { return std::pair(a < 0, a < 0 ? -a : +a); }),
           "twin void vsignmag($V a, $V& sign, $V& size)");
  rows.add("vsort2pl.$x", kVectorAlu, Commented,
           "The smaller and the larger of {a} and {b} in the even lanes, each of which takes the next lane "
           "with it. Equal ones stay in place",
           does([](V& least, V& most, const V& a, const V& b) {
             for (int lane = 0; lane < V::kLanes; ++lane) {
               const bool swaps = b[lane & ~1] < a[lane & ~1];
               least[lane] = (swaps ? b : a)[lane];
               most[lane] = (swaps ? a : b)[lane];
             }
           }),
           "twin void vsort2pl($V a, $V b, $V& least, $V& most)");
  rows.add("vaddsub.$x", kVectorAlu, Inferred, "{a} + {b} and {a} - {b}",
           twoResults<V, V, V>([](Lane a, Lane b) { return std::pair(a + b, a - b); }),
           "twin void vaddsub($V a, $V b, $V& sum, $V& difference)");
  rows.add("vaddsub4.$x0", kVectorAlu, Inferred, "{a} + {b} + {c} + {d} and {a} - {b} + {c} - {d}",
           twoResults<V, V, V, V, V>(
               [](Lane a, Lane b, Lane c, Lane d) { return std::pair(a + b + c + d, a - b + c - d); }),
           "void vaddsub4x2_0($V a, $V b, $V c, $V d, $V& x, $V& y)");
  rows.add("vaddsub4.$x1", kVectorAlu, Inferred, "{a} + {b} - {c} - {d} and {a} - {b} - {c} + {d}",
           twoResults<V, V, V, V, V>(
               [](Lane a, Lane b, Lane c, Lane d) { return std::pair(a + b - c - d, a - b - c + d); }),
           "void vaddsub4x2_1($V a, $V b, $V c, $V d, $V& x, $V& y)");
  const auto addExtraction = [&]<class B>() {
    rows.withSecond<B>().add("vsplitbits.$x$s", kVectorAlu, Inferred,
                             "{a} shifted right by {b}, and the bits that this drops",
                             twoResults<V, V, B>([](Lane a, Lane b) {
                               const int bits = static_cast<int>(std::clamp<Lane>(b, 0, V::kBits));
                               return std::pair(a >> bits, a - (a >> bits << bits));
                             }),
                             "twin void vsplitbits($V a, $B n, $V& high, $V& low)");
    rows.withSecond<B>().add(
        "vextract.$x$s", kVectorAlu, Inferred,
        "Shifts {a} left by {b}, or right by -{b}, and keeps bits LL to HH, where {c} is 0xHHLL",
        does([](V& d, const V& a, const B& shift, int32_t range) {
          const int64_t mask = ((int64_t{2} << std::min(range >> 8 & 0xff, 61)) - 1) &
                               -(int64_t{1} << std::min(range & 0xff, 61));
          for (int lane = 0; lane < V::kLanes; ++lane)
            d[lane] = V::cut(shiftBits(a[lane], shift[lane]) & mask);
        }),
        "twin $V vextract_bits($V a, $B shift, int range)");
  };
  addExtraction.template operator()<V>();
  addExtraction.template operator()<Splat<V>>();
  rows.add("vsumhd.$x", kVectorAlu, Inferred,
           "{c}, or 0 if the predicate is, plus the bits of an element in which {a} and {b} differ",
           does([](V& d, const V& a, int32_t b, const V& sum, int32_t predicate) {
             for (int lane = 0; lane < V::kLanes; ++lane) {
               d[lane] = V::wrap((predicate != 0 ? sum[lane] : 0) +
                                 std::popcount(static_cast<std::make_unsigned_t<ElementOf<V>>>(a[lane] ^ b)));
             }
           }),
           "twin $V vSumHD_ca($V a, int b, $V sum, int pred)")
      .predicated();
  rows.add("voctant.$x", kVectorAlu, Unknown,
           "The eighth of the circle, from 0 to 7 anticlockwise, that holds the point ({b}, {a})",
           does([](V& d, const V& y, const V& x) {
             for (int lane = 0; lane < V::kLanes; ++lane) {
               const int quadrant = y[lane] >= 0 ? (x[lane] >= 0 ? 0 : 1) : (x[lane] < 0 ? 2 : 3);
               const bool isSteep = std::abs(y[lane]) > std::abs(x[lane]);
               d[lane] = V::wrap(2 * quadrant + (isSteep == (quadrant % 2 == 0) ? 1 : 0));
             }
           }),
           "twin $V voct_detect($V y, $V x)");
}

template <class V>
void addSelections(const Rows& rows) {
  using S = Splat<V>;
  constexpr auto kSelect = [](auto condition, auto a, auto b) { return condition != 0 ? a : b; };
  const auto add = [&]<class A, class B>(const char* kinds) {
    using DoubleA = std::conditional_t<std::is_same_v<A, V>, Pair<V>, S>;
    using DoubleB = std::conditional_t<std::is_same_v<B, V>, Pair<V>, S>;
    const Rows named = rows.with({{'k', kinds},
                                  {'A', std::is_same_v<A, V> ? "$d$V" : "int"},
                                  {'B', std::is_same_v<B, V> ? "$d$V" : "int"}});
    const auto addRow = [&](const char* twice, const Semantics& semantics) {
      return named.with({{'d', twice}})
          .add("$dvmux.$x$k", kVectorAlu, Commented, "{b} where {a} is not 0, else {c}", semantics,
               "$d$V $dvmux($d$V c, $A a, $B b)");
    };
    const Row single = addRow("", lanewise<V, V, A, B>(kSelect));
    addRow("d", pairwise<V, Pair<V>, DoubleA, DoubleB>(kSelect)).doubles(single);
  };
  add.template operator()<V, V>("");
  add.template operator()<S, V>("sv");
  add.template operator()<V, S>("vs");
  add.template operator()<S, S>("ss");
  rows.add("replicate.$x", kVectorAlu, Inferred, "{a} in every lane",
           lanewise<V, S>([](auto a) { return a; }), "$V replicate$x(int a)")
      .is(byWidth<V>(Opcode::ReplicateB, Opcode::ReplicateH, Opcode::ReplicateW))
      .uses(Usage::Anywhere, {0});
  // Only a word's lane is wider than a scalar.
  if constexpr (sizeof(ElementOf<V>) == sizeof(uint32_t)) {
    rows.add("replicateu.w", kVectorAlu, Inferred,
             "{a} in every lane, zero-extended, as NVIDIA's minmaxloc and NCI operators need",
             does([](V& d, uint32_t a) { std::ranges::fill(d.lanes, V::wrap(int64_t{a})); }),
             "vintx replicatew(unsigned a)")
        .uses(Usage::Anywhere, {0});
  }
}

}  // namespace

void addLanewiseOperations(std::vector<Operation>& operations) {
  const Rows rows(operations, "Lane by lane");
  rows.add("vmov", kVectorAlu, Modelled, "Copies a register",
           doesWide([](AnyVector& d, const AnyVector& a) { binding::copyLanes(d, a); }))
      .is(Opcode::Vmov)
      .uses(Usage::Anywhere, {0, 1});
  rows.add("vsel", kVectorAlu, Modelled, "{b} if the scalar {a} is not 0, else {c}",
           doesWide([](AnyVector& d, int32_t a, const AnyVector& b, const AnyVector& c) {
             binding::copyLanes(d, a != 0 ? b : c);
           }))
      .is(Opcode::Vsel);
  rows.setRole(Role::Selection);
  addOperators(rows);
  forEachWidth(rows, []<class V>(const Rows& sized) { addSelections<V>(sized); });
  addCompounds(rows);
  addCombinedComparisons(rows);
  addAccumulation(rows, "vadd3", std::plus<int64_t>());
  addAccumulation(rows, "vmin3", [](int64_t a, int64_t b) { return std::min(a, b); });
  addAccumulation(rows, "vmax3", [](int64_t a, int64_t b) { return std::max(a, b); });
  forEachWidth(rows, []<class V>(const Rows& sized) { addPairedResults<V>(sized); });
}

}  // namespace vpusim::isa::table

// FP32 in word lanes and FP16 in halfword lanes. Arithmetic is IEEE 754's, rounding to nearest even.
#include "vpu/isa/semantics/floats.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

constexpr Timing kVectorFloat{Unit::Vector, LatencyClass::VectorFloat};

/// A lane's number. FP16 is worked out in doubles, which round only once on the way back.
float numberIn(int64_t lane) { return std::bit_cast<float>(static_cast<int32_t>(lane)); }
double numberIn(int32_t lane) { return fromHalf(lane); }
int64_t laneOf(float number) { return std::bit_cast<int32_t>(canonical(number)); }
int32_t laneOf(double number) { return toHalf(number); }
int32_t laneOf(bool holds) { return holds ? 1 : 0; }

/// A scalar source is FP32 at either width.
template <class V>
auto sourceAt(const V& vector, int lane) {
  return numberIn(vector[lane]);
}
template <class V>
auto sourceAt(float scalar, int /*lane*/) {
  return numberIn(laneOf(static_cast<decltype(numberIn(typename V::Lane{}))>(scalar)));
}

void noteNan(Core core) {
  if (core.datapath.cpu.nanIsError) core.datapath.noteHazard(core.site, Hazard::Nan);
}

/// Of a result, in which every NaN is the canonical one.
template <class V>
void watchForNan(const V& result, Core core) {
  constexpr int32_t kNan = std::is_same_v<V, WordVector> ? 0x7fc00000 : 0x7e00;
  int nans = 0;
  for (int lane = 0; lane < V::kLanes; ++lane) nans |= static_cast<int32_t>(result[lane]) == kNan ? 1 : 0;
  if (nans != 0) [[unlikely]]
    noteNan(core);
}

template <class Function, class V, class... Sources>
struct FloatLanes {
  void operator()(V& d, Sources... sources, Core core) const {
    if constexpr (std::is_same_v<decltype(Function{}(sourceAt<V>(sources, 0)...)), float>) {
      // One test serves both for the NaN's bits and for the hazard.
      int nans = 0;
      for (int lane = 0; lane < V::kLanes; ++lane) {
        const float number = Function{}(sourceAt<V>(sources, lane)...);
        d[lane] = laneOf(number);
        nans |= std::isnan(number) ? 1 : 0;
      }
      if (nans != 0) [[unlikely]]
        noteNan(core);
    } else {
      for (int lane = 0; lane < V::kLanes; ++lane)
        d[lane] = laneOf(Function{}(sourceAt<V>(sources, lane)...));
      watchForNan(d, core);
    }
  }
};

template <class V, class Function>
void addFloatBinary(const Rows& rows, const char* name, const std::string& intrinsics, const char* summary,
                    Function /*lane*/) {
  const Rows named = rows.with({{'n', name}});
  named.with({{'B', "$F"}})
      .add("$n.$f", kVectorFloat, Inferred, summary, does(FloatLanes<Function, V, const V&, const V&>{}),
           intrinsics.c_str());
  named.with({{'B', "float"}})
      .add("$n.$fs", kVectorFloat, Inferred, summary, does(FloatLanes<Function, V, const V&, float>{}),
           intrinsics.c_str());
}

template <class Function, class V, class B>
struct FloatLanesIf {
  void operator()(V& d, const V& a, B b, const V& sum, int32_t predicate, Core core) const {
    V kept;
    for (int lane = 0; lane < V::kLanes; ++lane) kept[lane] = predicate != 0 ? sum[lane] : 0;
    FloatLanes<Function, V, const V&, B, const V&>{}(d, a, b, kept, core);
  }
};

template <class V, int Sign>
void addFusedProduct(const Rows& rows, const char* name) {
  const auto fused = [](auto a, auto b, auto c) { return std::fma(Sign < 0 ? -a : a, b, c); };
  const char* const summary = "{c} plus or minus {a} * {b}, rounded once";
  const Rows named = rows.with({{'n', name}});
  named
      .add("$n.$f", kVectorFloat, Inferred, summary,
           does(FloatLanes<decltype(fused), V, const V&, const V&, const V&>{}),
           "twin $F $n$f($F a, $F b, $F c)")
      .uses(Usage::FloatSum, {0, 3});
  named
      .add("$n.$fs", kVectorFloat, Inferred, summary,
           does(FloatLanes<decltype(fused), V, const V&, float, const V&>{}),
           "twin $F $n$f($F a, float b, $F c)")
      .uses(Usage::FloatSum, {0, 3});
  const char* const predicated = "{c} plus or minus {a} * {b}, rounded once; {c} counts as 0 if {d} is 0";
  named
      .add("$n.$f.if", kVectorFloat, Inferred, predicated, does(FloatLanesIf<decltype(fused), V, const V&>{}),
           "twin $F $n$f($F a, $F b, $F c, int pred)")
      .uses(Usage::FloatSum, {0, 3})
      .predicated();
  named
      .add("$n.$fs.if", kVectorFloat, Inferred, predicated, does(FloatLanesIf<decltype(fused), V, float>{}),
           "twin $F $n$f($F a, float b, $F c, int pred)")
      .uses(Usage::FloatSum, {0, 3})
      .predicated();
}

template <class V>
void addFloatArithmetic(const Rows& rows) {
  const auto arithmetic = [](const std::string& symbol) {
    return "twin $F operator" + symbol + "($F a, $B b); twin $F $n$f($F a, $B b)";
  };
  const auto comparison = [](const std::string& symbol) {
    return "twin $V operator" + symbol + "($F a, $B b)";
  };
  const char* const plain = "{a} + {b}, {a} - {b} or {a} * {b}";
  addFloatBinary<V>(rows, "vadd", arithmetic("+"), plain, [](auto a, auto b) { return a + b; });
  addFloatBinary<V>(rows, "vsub", arithmetic("-"), plain, [](auto a, auto b) { return a - b; });
  addFloatBinary<V>(rows, "vmul", arithmetic("*"), plain, [](auto a, auto b) { return a * b; });
  const char* const extreme = "The smaller or larger of {a} and {b}, ignoring a NaN";
  const char* const extremes = "twin $F $n$f($F a, $B b); twin $F $n($F a, $B b)";
  addFloatBinary<V>(rows, "vmin", extremes, extreme, [](auto a, auto b) -> decltype(a) {
    return minimumOf(static_cast<float>(a), static_cast<float>(b));
  });
  addFloatBinary<V>(rows, "vmax", extremes, extreme, [](auto a, auto b) -> decltype(a) {
    return maximumOf(static_cast<float>(a), static_cast<float>(b));
  });
  const char* const compare = "1 if the comparison holds, else 0";
  addFloatBinary<V>(rows, "vcmpeq", comparison("=="), compare, [](auto a, auto b) { return a == b; });
  addFloatBinary<V>(rows, "vcmpne", comparison("!="), compare, [](auto a, auto b) { return a != b; });
  addFloatBinary<V>(rows, "vcmplt", comparison("<"), compare, [](auto a, auto b) { return a < b; });
  addFloatBinary<V>(rows, "vcmple", comparison("<="), compare, [](auto a, auto b) { return a <= b; });
  addFloatBinary<V>(rows, "vcmpgt", comparison(">"), compare, [](auto a, auto b) { return a > b; });
  addFloatBinary<V>(rows, "vcmpge", comparison(">="), compare, [](auto a, auto b) { return a >= b; });
  addFusedProduct<V, 1>(rows, "vmadd");
  addFusedProduct<V, -1>(rows, "vmsub");
}

template <class Function>
void addWordFunction(const Rows& rows, const char* name, Confidence confidence, const char* summary,
                     const char* intrinsics, Function /*lane*/) {
  rows.add(name, kVectorFloat, confidence, summary, does(Lanewise<Function, WordVector, WordVector>{}),
           intrinsics);
}

/// One whose result is a float, from a float.
template <class Function>
void addCurve(const Rows& rows, const char* name, const char* summary, const char* intrinsics,
              Function /*lane*/) {
  rows.add(name, kVectorFloat, Unknown, summary, does(FloatLanes<Function, WordVector, const WordVector&>{}),
           intrinsics);
}

template <int Bits>
void addIntegerConversions(const Rows& rows) {
  constexpr int64_t kMost = (int64_t{1} << (Bits - 1)) - 1;
  const char* const toFloat = "The low 32 bits, or all 48, to the nearest float";
  const char* const toInteger =
      "To an integer of 32 or 48 bits, saturating: towards 0, or to the nearest even. A NaN gives 0";
  addWordFunction(rows, "v$i2f", Inferred, toFloat, "vfloatx v$I_vfp(vintx a)",
                  [](int64_t a) { return laneOf(static_cast<float>(signExtend<Bits>(a))); });
  addWordFunction(rows, "vf2$i.trunc", Inferred, toInteger, "vintx vfp_v$I_trunc(vfloatx a)",
                  [](int64_t a) { return truncateInto(numberIn(a), -kMost - 1, kMost); });
  addWordFunction(rows, "vf2$i.round", Inferred, toInteger, "vintx vfp_v$I_round(vfloatx a)",
                  [](int64_t a) { return truncateInto(std::nearbyint(numberIn(a)), -kMost - 1, kMost); });
}

template <bool Rounds>
struct HalvesToFixedPoint {
  void operator()(HalfVector& d, const HalfVector& a, int32_t fractionBits) const {
    constexpr int64_t kMost = (1 << (HalfVector::kBits - 1)) - 1;
    for (int lane = 0; lane < HalfVector::kLanes; ++lane) {
      const float scaled = std::ldexp(fromHalf(a[lane]), fractionBits & 31);
      d[lane] =
          static_cast<int32_t>(truncateInto(Rounds ? std::nearbyint(scaled) : scaled, -kMost - 1, kMost));
    }
  }
};

void addFixedPointConversions(const Rows& rows) {
  rows.add("vq2h", kVectorFloat, Inferred, "A number with {b} bits of fraction to the nearest FP16",
           does([](HalfVector& d, const HalfVector& a, int32_t fractionBits) {
             for (int lane = 0; lane < HalfVector::kLanes; ++lane)
               d[lane] = toHalf(std::ldexp(a[lane], -(fractionBits & 31)));
           }),
           "vhfloatx vint24_vfp16(vshortx a, int bits)");
  const char* const summary =
      "FP16 to 24 bits with {b} of fraction, saturating: towards 0, or to the nearest even";
  rows.add("vh2q.trunc", kVectorFloat, Inferred, summary, does(HalvesToFixedPoint<false>{}),
           "vshortx vfp16_vint24_trunc(vhfloatx a, int bits)");
  rows.add("vh2q.round", kVectorFloat, Inferred, summary, does(HalvesToFixedPoint<true>{}),
           "vshortx vfp16_vint24_round(vhfloatx a, int bits)");
}

}  // namespace

void addFloatOperations(std::vector<Operation>& operations) {
  const Rows rows(operations, "Vector floating point");
  addFloatArithmetic<WordVector>(rows.withLanes<WordVector>().with({{'f', "f"}, {'F', "vfloatx"}}));
  addFloatArithmetic<HalfVector>(rows.withLanes<HalfVector>().with({{'f', "hf"}, {'F', "vhfloatx"}}));

  const char* const exact =
      "The square root, the reciprocal, or the reciprocal of the root. Silicon's may be less exact";
  addCurve(rows, "vsqrt.f", exact, "twin vfloatx vfsqrt(vfloatx a)", [](float a) { return std::sqrt(a); });
  addCurve(rows, "vrcp.f", exact, "twin vfloatx vfrcp(vfloatx a)", [](float a) { return 1 / a; });
  addCurve(rows, "vrsq.f", exact, "twin vfloatx vfrsq(vfloatx a)",
           [](float a) { return static_cast<float>(1 / std::sqrt(double{a})); });
  const char* const curve =
      "2 to the power {a}, its inverse, or the sine or cosine of {a} whole turns. Silicon's may be less "
      "exact";
  addCurve(rows, "vexp2.f", curve, "twin vfloatx vfexp2(vfloatx a)", [](float a) { return powerOfTwo(a); });
  addCurve(rows, "vlog2.f", curve, "twin vfloatx vflog2(vfloatx a)",
           [](float a) { return logarithmOfTwo(a); });
  addCurve(rows, "vsin.f", curve, "twin vfloatx vfsin(vfloatx a)", [](float a) { return sineOfTurns(a); });
  addCurve(rows, "vcos.f", curve, "twin vfloatx vfcos(vfloatx a)", [](float a) { return cosineOfTurns(a); });
  addIntegerConversions<32>(rows.with({{'i', "i"}, {'I', "int"}}));
  addIntegerConversions<48>(rows.with({{'i', "x"}, {'I', "intx"}}));
  addFixedPointConversions(rows);

  const char* const widths =
      "Between FP16 and FP32, whose even lanes are in the low register and odd ones in the high";
  rows.add("vh2f", kVectorFloat, Inferred, widths,
           does([](Double<WordVector>& d, const HalfVector& a, Core core) {
             for (int lane = 0; lane < HalfVector::kLanes; ++lane)
               d.byParity(lane) = laneOf(fromHalf(a[lane]));
             watchForNan(d.lo, core);
             watchForNan(d.hi, core);
           }),
           "dvfloatx vfp16_dvfp(vhfloatx a)");
  rows.add("vf2h", kVectorFloat, Inferred, widths,
           does([](HalfVector& d, const Pair<WordVector>& a, Core core) {
             for (int lane = 0; lane < HalfVector::kLanes; ++lane)
               d[lane] = toHalf(numberIn(a.byParity(lane)));
             watchForNan(d, core);
           }),
           "vhfloatx dvfp_vfp16(dvfloatx a)");
}

}  // namespace vpusim::isa::table

// Scalar integer and floating-point arithmetic.
#include <bit>
#include <cmath>
#include <functional>

#include "vpu/isa/semantics/floats.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

using Int = int32_t;
using Uint = uint32_t;

constexpr Timing kScalarMultiply{Unit::Scalar, LatencyClass::ScalarMultiply};
constexpr Timing kScalarDivide{Unit::Scalar, LatencyClass::Divide};
constexpr Timing kScalarFloat{Unit::Scalar, LatencyClass::ScalarFloat};
constexpr Timing kScalarFloatDivide{Unit::Scalar, LatencyClass::ScalarFloatDivide};

constexpr Algebra kSum{.commutes = true, .identity = 0};
constexpr Algebra kShift{.identity = 0, .keepsZero = true};

Uint magnitude(Int value) { return static_cast<Uint>(value < 0 ? -value : value); }

void noteDividend(Core core, Uint dividend) {
  // The extra bit spares a test for 0.
  const auto bits = static_cast<uint64_t>(std::bit_width(uint64_t{dividend} * 2 + 1) - 1);
  core.datapath.dividends = core.datapath.dividends * kDividendSizes + bits;
}

template <class Operator>
void divideUnsigned(Uint& d, Uint a, Uint b, Core core) {
  if (b == 0) core.trap(Trap::Kind::DivideByZero);
  d = Operator()(a, b);
  noteDividend(core, a);
}

/// The host's own divide may trap at -1. One test finds that and 0.
template <class Operator>
void divideSigned(Int& d, Int a, Int b, Core core) {
  if (static_cast<Uint>(b) + 1 > 1) [[likely]] {
    d = Operator()(a, b);
  } else {
    if (b == 0) core.trap(Trap::Kind::DivideByZero);
    d = static_cast<Int>(Operator()(int64_t{a}, int64_t{b}));
  }
  noteDividend(core, magnitude(a));
}

Int nextModulo(Int count, Int last) { return count == last ? 0 : count + 1; }

void addMovesAndLogic(const Rows& rows) {
  const auto alu = [&rows](const char* name, const char* summary, const Semantics& semantics) {
    return rows.add(name, kScalarAlu, Modelled, summary, semantics);
  };
  alu("mov", "{a}", does([](Int& d, Int a) { d = a; })).is(Opcode::Mov).uses(Usage::Anywhere, {0, 1});
  alu("movi", "A 21-bit constant", does([](Int& d, Immediate a) { d = a.value; }))
      .is(Opcode::Movi)
      .uses(Usage::Anywhere, {0});
  alu("orhi", "The low half of {a}, with {b} as the high half",
      does([](Int& d, Int a, Immediate b) { d = (a & 0xffff) | (b.value << 16); }))
      .is(Opcode::Orhi);
  alu("add", "{a} + {b}", does([](Int& d, Int a, Int b) { d = a + b; })).is(Opcode::Add).obeys(kSum);
  alu("sub", "{a} - {b}", does([](Int& d, Int a, Int b) { d = a - b; }))
      .is(Opcode::Sub)
      .obeys({.identity = 0});
  rows.setRole(Role::Difference);
  alu("and", "Bitwise AND", does([](Int& d, Int a, Int b) { d = a & b; }))
      .is(Opcode::And)
      .obeys({.commutes = true, .identity = -1, .keepsZero = true});
  alu("or", "Bitwise OR", does([](Int& d, Int a, Int b) { d = a | b; })).is(Opcode::Or).obeys(kSum);
  alu("xor", "Bitwise exclusive OR", does([](Int& d, Int a, Int b) { d = a ^ b; }))
      .is(Opcode::Xor)
      .obeys(kSum);

  const char* const shift = "Shifts left, right, or right keeping the sign, by the low 5 bits of {b}";
  alu("shl", shift, does([](Uint& d, Uint a, Uint b) { d = a << (b & 31); })).is(Opcode::Shl).obeys(kShift);
  alu("shr", shift, does([](Uint& d, Uint a, Uint b) { d = a >> (b & 31); })).is(Opcode::Shr).obeys(kShift);
  alu("sar", shift, does([](Int& d, Int a, Uint b) { d = a >> (b & 31); })).is(Opcode::Sar).obeys(kShift);

  const char* const extend = "Extends the low {b} bits of {a}, signed or unsigned; {b} is from 1 to 32";
  alu("sext", extend, does([](Int& d, Int a, Uint b) { d = (a << (-b & 31)) >> (-b & 31); }))
      .is(Opcode::Sext);
  alu("zext", extend, does([](Uint& d, Uint a, Uint b) { d = (a << (-b & 31)) >> (-b & 31); }))
      .is(Opcode::Zext);

  const char* const zeros = "Leading or trailing zero bits; 32 for 0";
  alu("clz", zeros, does([](Int& d, Uint a) { d = std::countl_zero(a); })).is(Opcode::Clz);
  alu("ctz", zeros, does([](Int& d, Uint a) { d = std::countr_zero(a); })).is(Opcode::Ctz);

  const char* const extreme = "The smaller or larger of {a} and {b}, signed or unsigned";
  alu("min", extreme, does([](Int& d, Int a, Int b) { d = std::min(a, b); })).is(Opcode::Min);
  alu("max", extreme, does([](Int& d, Int a, Int b) { d = std::max(a, b); })).is(Opcode::Max);
  alu("minu", extreme, does([](Uint& d, Uint a, Uint b) { d = std::min(a, b); })).is(Opcode::Minu);
  alu("maxu", extreme, does([](Uint& d, Uint a, Uint b) { d = std::max(a, b); })).is(Opcode::Maxu);
  alu("abs", "The magnitude of {a}", does([](Uint& d, Int a) { d = magnitude(a); })).is(Opcode::Abs);

  const char* const compare = "1 if the comparison holds, else 0";
  alu("cmpeq", compare, does([](Int& d, Int a, Int b) { d = a == b; })).is(Opcode::CmpEq);
  alu("cmpne", compare, does([](Int& d, Int a, Int b) { d = a != b; })).is(Opcode::CmpNe);
  alu("cmplt", compare, does([](Int& d, Int a, Int b) { d = a < b; })).is(Opcode::CmpLt);
  alu("cmple", compare, does([](Int& d, Int a, Int b) { d = a <= b; })).is(Opcode::CmpLe);
  alu("cmpltu", compare, does([](Int& d, Uint a, Uint b) { d = a < b; })).is(Opcode::CmpLtu);
  alu("cmpleu", compare, does([](Int& d, Uint a, Uint b) { d = a <= b; })).is(Opcode::CmpLeu);
}

void addScalarIntrinsics(const Rows& rows) {
  rows.add("mux", kScalarAlu, Inferred, "{b} if {a} is not 0, else {c}",
           does([](Int& d, Int a, Int b, Int c) { d = a != 0 ? b : c; }), "int mux(int c, int a, int b)")
      .is(Opcode::Mux);
  rows.setRole(Role::Selection);
  rows.add("slladd", kScalarAlu, Inferred, "({a} << {b}) + {c}",
           does([](Int& d, Int a, Uint b, Int c) { d = (a << (b & 31)) + c; }),
           "int slladd(int a, int n, int b)")
      .is(Opcode::Slladd);
  rows.add("bitcount", kScalarAlu, Inferred, "Bits set in {a}",
           does([](Int& d, Uint a) { d = std::popcount(a); }), "int bitcount(int a)")
      .is(Opcode::Bitcount);
  rows.add("modinc", kScalarAlu, Inferred, "0 if {a} equals {b}, else {a} + 1",
           does([](Int& d, Int a, Int b) { d = nextModulo(a, b); }), "int mod_inc(int x, int last)");

  const char* const withPredicate =
      "0 if {a} equals {b}, else {a} + 1; and a predicate of all ones if that result is zero (z) or not (nz)";
  rows.add("modinc.z", kScalarAlu, Inferred, withPredicate, does([](Int& d, Int& predicate, Int a, Int b) {
             d = nextModulo(a, b);
             predicate = d == 0 ? -1 : 0;
           }),
           "int mod_inc_pred_z(int x, int last, int& pred); int mod_inc_pred_z(int x, int last, unsigned& "
           "pred)")
      .uses(Usage::Predicate, {1});
  rows.add("modinc.nz", kScalarAlu, Inferred, withPredicate, does([](Int& d, Int& predicate, Int a, Int b) {
             d = nextModulo(a, b);
             predicate = d != 0 ? -1 : 0;
           }),
           "int mod_inc_pred_nz(int x, int last, int& pred);"
           "int mod_inc_pred_nz(int x, int last, unsigned& pred)")
      .uses(Usage::Predicate, {1});
}

void addMultiplyAndDivide(const Rows& rows) {
  rows.add("mul", kScalarMultiply, Modelled, "The low word of {a} * {b}",
           does([](Int& d, Int a, Int b) { d = a * b; }))
      .is(Opcode::Mul)
      .obeys({.commutes = true, .identity = 1, .keepsZero = true});
  rows.add("mulhu", kScalarMultiply, Modelled, "The high word of {a} * {b}, unsigned",
           does([](Uint& d, Uint a, Uint b) { d = static_cast<Uint>(uint64_t{a} * b >> 32); }))
      .is(Opcode::Mulhu)
      .obeys({.commutes = true, .keepsZero = true});
  rows.add("madd", kScalarMultiply, Modelled, "{a} * {b} + {c}",
           does([](Int& d, Int a, Int b, Accumulator<Int> c) { d = a * b + c.value; }))
      .is(Opcode::Madd);

  const char* const divide = "Quotient or remainder, as in C. A zero divisor faults; INT_MIN / -1 wraps";
  rows.add("div", kScalarDivide, Modelled, divide,
           does([](Int& d, Int a, Int b, Core core) { divideSigned<std::divides<>>(d, a, b, core); }))
      .is(Opcode::Div);
  rows.add("rem", kScalarDivide, Modelled, divide,
           does([](Int& d, Int a, Int b, Core core) { divideSigned<std::modulus<>>(d, a, b, core); }))
      .is(Opcode::Rem);
  rows.add("divu", kScalarDivide, Modelled, divide,
           does([](Uint& d, Uint a, Uint b, Core core) { divideUnsigned<std::divides<>>(d, a, b, core); }))
      .is(Opcode::Divu);
  rows.add("remu", kScalarDivide, Modelled, divide,
           does([](Uint& d, Uint a, Uint b, Core core) { divideUnsigned<std::modulus<>>(d, a, b, core); }))
      .is(Opcode::Remu);
}

void addScalarFloat(const Rows& rows) {
  const auto fpu = [&rows](const char* name, const char* summary, const Semantics& semantics,
                           const char* intrinsics = "") {
    return rows.add(name, kScalarFloat, Modelled, summary, semantics, intrinsics);
  };
  const char* const arithmetic = "IEEE 754 arithmetic, rounding to nearest even";
  fpu("fadd", arithmetic, does([](float& d, float a, float b) { d = canonical(a + b); })).is(Opcode::Fadd);
  fpu("fsub", arithmetic, does([](float& d, float a, float b) { d = canonical(a - b); })).is(Opcode::Fsub);
  fpu("fmul", arithmetic, does([](float& d, float a, float b) { d = canonical(a * b); })).is(Opcode::Fmul);
  fpu("fmadd", "{a} * {b} + {c}, rounded once",
      does([](float& d, float a, float b, float c) { d = canonical(std::fma(a, b, c)); }),
      "float fmadd(float a, float b, float c)")
      .is(Opcode::Fmadd);
  fpu("fmsub", "{c} - {a} * {b}, rounded once",
      does([](float& d, float a, float b, float c) { d = canonical(std::fma(-a, b, c)); }),
      "float fmsub(float a, float b, float c)");
  const auto curve = [&rows](const char* name, const Semantics& semantics) {
    rows.with({{'n', name}})
        .add("$n", kScalarFloat, Unknown,
             "2 to the power {a}, its inverse, or the sine or cosine of {a} whole turns. Silicon's may be "
             "less exact",
             semantics, "float $n(float a)");
  };
  curve("fexp2", does([](float& d, float a) { d = powerOfTwo(a); }));
  curve("flog2", does([](float& d, float a) { d = logarithmOfTwo(a); }));
  curve("fsin", does([](float& d, float a) { d = sineOfTurns(a); }));
  curve("fcos", does([](float& d, float a) { d = cosineOfTurns(a); }));
  rows.add("fdiv", kScalarFloatDivide, Modelled, "{a} / {b}",
           does([](float& d, float a, float b) { d = canonical(a / b); }))
      .is(Opcode::Fdiv);
  rows.add("fsqrt", kScalarFloatDivide, Modelled, "The square root of {a}",
           does([](float& d, float a) { d = canonical(std::sqrt(a)); }))
      .is(Opcode::Fsqrt);

  const char* const extreme = "The smaller or larger of {a} and {b}, ignoring a NaN";
  fpu("fmin", extreme, does([](float& d, float a, float b) { d = minimumOf(a, b); })).is(Opcode::Fmin);
  fpu("fmax", extreme, does([](float& d, float a, float b) { d = maximumOf(a, b); })).is(Opcode::Fmax);

  const char* const compare = "1 if the comparison holds, else 0; `un` holds if either is a NaN";
  fpu("fcmpeq", compare, does([](Int& d, float a, float b) { d = a == b; })).is(Opcode::FcmpEq);
  fpu("fcmplt", compare, does([](Int& d, float a, float b) { d = a < b; })).is(Opcode::FcmpLt);
  fpu("fcmple", compare, does([](Int& d, float a, float b) { d = a <= b; })).is(Opcode::FcmpLe);
  fpu("fcmpun", compare, does([](Int& d, float a, float b) { d = std::isunordered(a, b); }))
      .is(Opcode::FcmpUn);

  const char* const half = "Between FP16, in the low 16 bits, and FP32";
  fpu("h2f", half, does([](float& d, Int a) { d = fromHalf(a); }));
  fpu("f2h", half, does([](Int& d, float a) { d = toHalf(a); }));

  const char* const toFloat = "A signed or unsigned integer to the nearest float";
  fpu("i2f", toFloat, does([](float& d, Int a) { d = static_cast<float>(a); }), "float int_fp(int a)")
      .is(Opcode::I2f);
  fpu("u2f", toFloat, does([](float& d, Uint a) { d = static_cast<float>(a); })).is(Opcode::U2f);
  const char* const toInteger = "To a signed or unsigned integer, truncating and saturating; a NaN gives 0";
  fpu("f2i", toInteger,
      does([](Int& d, float a) { d = static_cast<Int>(truncateInto(a, INT32_MIN, INT32_MAX)); }),
      "int fp_int_trunc(float a)")
      .is(Opcode::F2i);
  fpu("f2i.round", "To the nearest integer, with ties to even, saturating; a NaN gives 0",
      does([](Int& d, float a) {
        d = static_cast<Int>(truncateInto(std::nearbyint(a), INT32_MIN, INT32_MAX));
      }),
      "int fp_int_round(float a)");
  fpu("f2u", toInteger, does([](Uint& d, float a) { d = static_cast<Uint>(truncateInto(a, 0, UINT32_MAX)); }))
      .is(Opcode::F2u);
}

}  // namespace

void addScalarOperations(std::vector<Operation>& operations) {
  const Rows integer(operations, "Scalar integers");
  addMovesAndLogic(integer);
  addScalarIntrinsics(integer);
  addMultiplyAndDivide(integer);
  addScalarFloat(Rows(operations, "Scalar floating point"));
}

}  // namespace vpusim::isa::table

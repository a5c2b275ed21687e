// Intrinsics that are made of other operations, or of none.
#pragma once

#include <stdint.h>
#include <vpusim/builtin.h>

/// How a multiply shifts its product.
enum {
  VPU_ROUND_0,
  VPU_ROUND_7,
  VPU_ROUND_15,
  VPU_ROUND_16,
  VPU_TRUNC_0,
  VPU_TRUNC_7,
  VPU_TRUNC_15,
  VPU_TRUNC_16,
};

// Functions, not templates or macros, as kernels add overloads for floats.
#define VPUSIM_EXTREMES(Result, A, B)                                                       \
  VPUSIM_INTRINSIC constexpr Result min(A a, B b) { return Result(a) < Result(b) ? a : b; } \
  VPUSIM_INTRINSIC constexpr Result max(A a, B b) { return Result(a) < Result(b) ? b : a; }
VPUSIM_EXTREMES(int, int, int)
VPUSIM_EXTREMES(unsigned, unsigned, unsigned)
VPUSIM_EXTREMES(unsigned, unsigned, int)
VPUSIM_EXTREMES(unsigned, int, unsigned)

/// The whole product of two signed words.
VPUSIM_INTRINSIC int64_t mulwl(int32_t a, int32_t b) { return int64_t{a} * b; }
/// The whole product of two unsigned words.
VPUSIM_INTRINSIC uint64_t mulwl_u(uint32_t a, uint32_t b) { return uint64_t{a} * b; }
/// The whole product of a signed and an unsigned word.
VPUSIM_INTRINSIC int64_t mulwl_su(int32_t a, uint32_t b) { return int64_t{a} * b; }

/// Zero-extended, like an `unsigned`.
VPUSIM_INTRINSIC vintx replicatew(unsigned long a) { return replicatew(static_cast<unsigned>(a)); }
/// Any other scalar is converted to an `int`.
template <class Scalar>
VPUSIM_INTRINSIC vintx replicatew(const Scalar& a) {
  return replicatew(static_cast<int>(a));
}

#include <vpusim/memory_types.h>

namespace __vpu {
VPUSIM_INTRINSIC vcharx splat(vcharx, int value) { return replicateb(value); }
VPUSIM_INTRINSIC vshortx splat(vshortx, int value) { return replicateh(value); }
VPUSIM_INTRINSIC vintx splat(vintx, int value) { return replicatew(value); }
VPUSIM_INTRINSIC vfloatx splat(vfloatx, float value) { return replicatef(value); }
VPUSIM_INTRINSIC vhfloatx splat(vhfloatx, float value) { return replicatehf(value); }
template <class Double, class Scalar>
VPUSIM_INTRINSIC auto splat(const Double& like, Scalar value) -> decltype(like.lo, Double()) {
  return {splat(like.lo, value), splat(like.lo, value)};
}
}  // namespace __vpu

// A scalar on the left changes sides where it can, and is otherwise replicated.
#define VPUSIM_MIRRORED(Vector, Scalar, symbol, mirror) \
  VPUSIM_INTRINSIC auto operator symbol(Scalar a, Vector b) { return b mirror a; }
#define VPUSIM_REPLICATED(Vector, Scalar, symbol) \
  VPUSIM_INTRINSIC Vector operator symbol(Scalar a, Vector b) { return __vpu::splat(b, a) symbol b; }
#define VPUSIM_ASSIGNING(Vector, symbol)                                     \
  template <class Other>                                                     \
  VPUSIM_INTRINSIC Vector& operator symbol##=(Vector & a, const Other & b) { \
    return a = a symbol b;                                                   \
  }

#define VPUSIM_NUMBER_OPERATORS(Vector, Scalar) \
  VPUSIM_MIRRORED(Vector, Scalar, +, +)         \
  VPUSIM_MIRRORED(Vector, Scalar, *, *)         \
  VPUSIM_MIRRORED(Vector, Scalar, ==, ==)       \
  VPUSIM_MIRRORED(Vector, Scalar, !=, !=)       \
  VPUSIM_MIRRORED(Vector, Scalar, <, >)         \
  VPUSIM_MIRRORED(Vector, Scalar, <=, >=)       \
  VPUSIM_MIRRORED(Vector, Scalar, >, <)         \
  VPUSIM_MIRRORED(Vector, Scalar, >=, <=)       \
  VPUSIM_REPLICATED(Vector, Scalar, -)          \
  VPUSIM_ASSIGNING(Vector, +)                   \
  VPUSIM_ASSIGNING(Vector, -)                   \
  VPUSIM_ASSIGNING(Vector, *)

#define VPUSIM_INTEGER_OPERATORS(Vector) \
  VPUSIM_NUMBER_OPERATORS(Vector, int)   \
  VPUSIM_MIRRORED(Vector, int, &, &)     \
  VPUSIM_MIRRORED(Vector, int, |, |)     \
  VPUSIM_MIRRORED(Vector, int, ^, ^)     \
  VPUSIM_MIRRORED(Vector, int, &&, &&)   \
  VPUSIM_MIRRORED(Vector, int, ||, ||)   \
  VPUSIM_REPLICATED(Vector, int, <<)     \
  VPUSIM_REPLICATED(Vector, int, >>)     \
  VPUSIM_ASSIGNING(Vector, &)            \
  VPUSIM_ASSIGNING(Vector, |)            \
  VPUSIM_ASSIGNING(Vector, ^)            \
  VPUSIM_ASSIGNING(Vector, <<)           \
  VPUSIM_ASSIGNING(Vector, >>)

// Copies are left to the register allocator.
#define VPUSIM_MOVES(Vector)                                                                    \
  /** A copy. */                                                                                \
  static VPUSIM_MEMBER Vector vmov(Vector a) { return a; }                                      \
  /** Copies two registers. */                                                                  \
  static VPUSIM_MEMBER d##Vector dvmov(d##Vector a) { return a; }                               \
  /** Copies two registers. */                                                                  \
  static VPUSIM_MEMBER void dvmov(Vector a, Vector b, Vector& x, Vector& y) { x = a, y = b; }   \
  /** The pair with another low half. */                                                        \
  static VPUSIM_MEMBER d##Vector update_lo(d##Vector pair, Vector lo) { return {lo, pair.hi}; } \
  /** The pair with another high half. */                                                       \
  static VPUSIM_MEMBER d##Vector update_hi(d##Vector pair, Vector hi) { return {pair.lo, hi}; }

#define VPUSIM_INTEGER_HELPERS(Vector) \
  VPUSIM_INTEGER_OPERATORS(Vector)     \
  VPUSIM_INTEGER_OPERATORS(d##Vector)  \
  VPUSIM_MOVES(Vector)
#define VPUSIM_FLOAT_HELPERS(Vector)        \
  VPUSIM_NUMBER_OPERATORS(Vector, float)    \
  VPUSIM_NUMBER_OPERATORS(d##Vector, float) \
  VPUSIM_MOVES(Vector)
VPUSIM_INTEGER_HELPERS(vcharx)
VPUSIM_INTEGER_HELPERS(vshortx)
VPUSIM_INTEGER_HELPERS(vintx)
VPUSIM_FLOAT_HELPERS(vfloatx)
VPUSIM_FLOAT_HELPERS(vhfloatx)

// A widening multiply-add for each half of a double vector.
#define VPUSIM_DOUBLE_WIDENING(name, Narrow, Wide)                                                           \
  /** The widening multiply-add of that name, on each half. */                                               \
  static VPUSIM_MEMBER void d##name(Narrow a, Narrow b, Wide accLo, Wide accHi, int rnd, int pred,           \
                                    Wide& outLo, Wide& outHi) {                                              \
    outLo = name(a.lo, b.lo, accLo, rnd, pred), outHi = name(a.hi, b.hi, accHi, rnd, pred);                  \
  }                                                                                                          \
  /** The widening multiply-add of that name, on each half. */                                               \
  static VPUSIM_MEMBER void d##name(Narrow a, int b, Wide accLo, Wide accHi, int rnd, int pred, Wide& outLo, \
                                    Wide& outHi) {                                                           \
    outLo = name(a.lo, b, accLo, rnd, pred), outHi = name(a.hi, b, accHi, rnd, pred);                        \
  }
VPUSIM_DOUBLE_WIDENING(vmaddbh, dvcharx, dvshortx)
VPUSIM_DOUBLE_WIDENING(vmsubbh, dvcharx, dvshortx)
VPUSIM_DOUBLE_WIDENING(vmaddhw, dvshortx, dvintx)
VPUSIM_DOUBLE_WIDENING(vmsubhw, dvshortx, dvintx)

#define VPUSIM_HISTOGRAM(form, Vector)                                                            \
  /** Each lane adds its weight to an entry of its own table. */                                  \
  static VPUSIM_MEMBER void vhist_simple_##form(const void* table, Vector index, Vector weight) { \
    vhist_##form(table, index, weight);                                                           \
  }                                                                                               \
  /** Each lane adds its weight to an entry of its own table. */                                  \
  static VPUSIM_MEMBER void vhist_simple_##form(const void* table, Vector index, int weight) {    \
    vhist_##form(table, index, __vpu::splat(index, weight));                                      \
  }
#define VPUSIM_HISTOGRAMS(lane, Vector) \
  VPUSIM_HISTOGRAM(1##lane, Vector)     \
  VPUSIM_HISTOGRAM(2##lane, Vector)     \
  VPUSIM_HISTOGRAM(4##lane, Vector)     \
  VPUSIM_HISTOGRAM(8##lane, Vector)
VPUSIM_HISTOGRAMS(h, vshortx)
VPUSIM_HISTOGRAM(16h, vshortx)
VPUSIM_HISTOGRAM(32h, dvshortx)
VPUSIM_HISTOGRAMS(w, vintx)
VPUSIM_HISTOGRAM(16w, dvintx)

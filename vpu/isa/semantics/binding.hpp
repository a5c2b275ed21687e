// Turns a plain function of registers into a row's operand list and its handlers.
//
//   parameter                              operand
//   int32_t, uint32_t, float, Splat<V>     a scalar source          (by reference, the first three: a result)
//   Immediate                              a constant
//   const V&, const Pair<V>&               one or two vector sources
//   V&, Double<V>&                         one or two vector results
//   Accumulator<S>                         the source S, read late
//   const Agen&, Agen&, NewAgen&           an AGEN that is read, updated or written
//   Core, Reader, Writer...                none: these reach the rest of the machine
//
// Results are written after the function returns, so it may assume that they are none of its sources.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <utility>

#include "vpu/isa/semantics/agen.hpp"
#include "vpu/isa/semantics/datapath.hpp"
#include "vpu/isa/semantics/lanes.hpp"

#if defined(__x86_64__) && !defined(VPUSIM_BITCODE) && !defined(VPUSIM_WATCHES_WRAPS)
#define VPUSIM_WIDE_HANDLERS
#endif

namespace vpusim::isa {

/// What one parameter adds to a row.
struct ParameterShape {
  OperandSpec operand{};
  int count = 0;
  bool needsSite = false;
  MemoryUse memory = MemoryUse::None;
  int portCycles = 0;
};

struct Semantics {
  std::span<const ParameterShape> parameters;
  Handler handler = nullptr;
  Handler wideHandler = nullptr;
};

namespace binding {

template <class V>
inline constexpr OperandType kVectorType = std::is_same_v<V, ByteVector>   ? OperandType::ByteVector
                                           : std::is_same_v<V, HalfVector> ? OperandType::HalfVector
                                           : std::is_same_v<V, WordVector> ? OperandType::WordVector
                                                                           : OperandType::AnyVector;

template <class T>
T& at(const Cell* cell) {
  return *static_cast<T*>(cell->operand);
}

/// In chunks as wide as the arithmetic, so that the next operation can take them from the host's store
/// buffer.
template <class V>
void copyLanes(V& to, const V& from) {
  using Chunk = HostChunk<typename V::Lane>;
  for (int lane = 0; lane < V::kLanes; lane += Chunk::kLanes)
    Chunk::at(to.lanes + lane) = Chunk::at(from.lanes + lane);
}

/// Each binding is made from its first cell and the core. `value` is the argument; `commit` stores a result.
struct Source {
  void commit() const {}
};

template <class Parameter>
struct Binding : Source {
  static_assert(sizeof(Parameter) == 4);
  static constexpr ParameterShape kShape{
      {std::is_same_v<Parameter, Immediate> ? OperandType::Immediate : OperandType::Scalar, Access::Read}, 1};
  Binding(const Cell* cell, Core /*core*/) : value(at<Parameter>(cell)) {}
  Parameter value;
};

template <class Scalar>
  requires std::is_arithmetic_v<Scalar>
struct Binding<Scalar&> {
  static_assert(sizeof(Scalar) == 4);
  static constexpr ParameterShape kShape{{OperandType::Scalar, Access::Write}, 1};
  Binding(const Cell* first, Core /*core*/) : cell(first) {}
  void commit() const { at<Scalar>(cell) = value; }
  const Cell* cell;
  Scalar value{};
};

template <>
struct Binding<float&> {
  static constexpr ParameterShape kShape{{OperandType::Scalar, Access::Write}, 1, true};
  Binding(const Cell* first, Core core) : cell(first), core(core) {}
  void commit() const {
    at<float>(cell) = value;
    if (std::isnan(value) && core.datapath.cpu.nanIsError) [[unlikely]]
      core.datapath.noteHazard(core.site, Hazard::Nan);
  }
  const Cell* cell;
  Core core;
  float value = 0;
};

template <class V>
struct Binding<const Splat<V>&> : Source {
  static constexpr ParameterShape kShape{{OperandType::Scalar, Access::Read}, 1};
  Binding(const Cell* cell, Core /*core*/) : value{V::cut(at<int32_t>(cell))} {
    // It may be a mask, and so counts as signed or as unsigned.
    if constexpr (kWatchesWraps)
      noteLoss(value.value != at<int32_t>(cell) && int64_t{at<int32_t>(cell)} >> V::kBits != 0);
  }
  Splat<V> value;
};

template <class Lane>
struct Binding<const Vector<Lane>&> : Source {
  static constexpr ParameterShape kShape{{kVectorType<Vector<Lane>>, Access::Read}, 1};
  Binding(const Cell* cell, Core /*core*/) : value(at<Vector<Lane>>(cell)) {}
  const Vector<Lane>& value;
};

template <class V>
struct Binding<const Pair<V>&> : Source {
  static constexpr ParameterShape kShape{{kVectorType<V>, Access::Read}, 2};
  Binding(const Cell* cell, Core /*core*/) : value{at<V>(cell), at<V>(cell + 1)} {}
  Pair<V> value;
};

template <class Lane>
struct Binding<Vector<Lane>&> {
  static constexpr ParameterShape kShape{{kVectorType<Vector<Lane>>, Access::Write}, 1};
  Binding(const Cell* first, Core /*core*/) : cell(first) {}
  void commit() const { copyLanes(at<Vector<Lane>>(cell), value); }
  const Cell* cell;
  alignas(kHostChunkBytes) Vector<Lane> value;
};

template <class V>
struct Binding<Double<V>&> {
  static constexpr ParameterShape kShape{{kVectorType<V>, Access::Write}, 2};
  Binding(const Cell* first, Core /*core*/) : cell(first) {}
  void commit() const {
    copyLanes(at<V>(cell), value.lo);
    copyLanes(at<V>(cell + 1), value.hi);
  }
  const Cell* cell;
  alignas(kHostChunkBytes) Double<V> value;
};

template <class S>
struct Binding<Accumulator<S>> : Source {
  using Inner = Binding<std::conditional_t<std::is_arithmetic_v<S>, S, const S&>>;
  static constexpr ParameterShape kShape{{Inner::kShape.operand.type, Access::Accumulate},
                                         Inner::kShape.count};
  Binding(const Cell* cell, Core core) : inner(cell, core) {}
  Inner inner;
  Accumulator<S> value{inner.value};
};

template <class A>
  requires std::is_base_of_v<Agen, A>
struct Binding<A&> : Source {
  static constexpr Access kAccess = std::is_const_v<A>           ? Access::Read
                                    : std::is_same_v<A, NewAgen> ? Access::Write
                                                                 : Access::Update;
  static constexpr ParameterShape kShape{{OperandType::Agen, kAccess}, 1};
  Binding(const Cell* cell, Core /*core*/) : value(at<A>(cell)) {}
  A& value;
};

template <>
struct Binding<Core> : Source {
  static constexpr ParameterShape kShape{.needsSite = true};
  Binding(const Cell* /*cell*/, Core core) : value(core) {}
  Core value;
};

template <Port Which, bool Scattered>
struct Binding<VmemPort<Which, Scattered>> : Source {
  static constexpr ParameterShape kShape{.needsSite = true,
                                         .memory = Which == Port::Read ? MemoryUse::Load : MemoryUse::Store,
                                         .portCycles = Scattered ? kMostBankCycles : 1};
  Binding(const Cell* /*cell*/, Core core) : value(core) {}
  VmemPort<Which, Scattered> value;
};

template <class Indices, class... Parameters>
struct Signature;

template <size_t... Index, class... Parameters>
struct Signature<std::index_sequence<Index...>, Parameters...> {
  static constexpr ParameterShape kShapes[] = {Binding<Parameters>::kShape...};

  static constexpr int cellOf(size_t parameter) {
    int cell = 1;
    for (size_t i = 0; i < parameter; ++i) cell += kShapes[i].count;
    return cell;
  }
  template <size_t Parameter>
  static constexpr int kCell = cellOf(Parameter);
  static constexpr int kSiteCell = cellOf(sizeof...(Parameters));
  static constexpr bool kNeedsSite = (Binding<Parameters>::kShape.needsSite || ...);
  static constexpr int kNextCell = kSiteCell + (kNeedsSite ? 1 : 0);

  template <class Function>
  static void apply(Binding<Parameters>&&... bound) {
    Function{}(bound.value...);
    (bound.commit(), ...);
  }

#ifdef VPUSIM_BITCODE
  // For the JIT, which gives the circumstances as a constant, and goes on by itself.
  template <class Function>
  [[gnu::section("vpusim_handlers")]] static void run(const Cell* cells, Datapath& datapath) {
    const Core core{datapath, *cells[kSiteCell].site, *cells[kSiteCell + 1].circumstances};
    apply<Function>({cells + kCell<Index>, core}...);
  }
#elif defined(VPUSIM_WATCHES_WRAPS)
  // For a watched program, in whose stream each of these has a site.
  template <class Function>
  [[gnu::flatten]] static void run(const Cell* cells, Datapath& datapath) {
    const Core core{datapath, *cells[kSiteCell].site};
    hasLostBits = 0;
    apply<Function>({cells + kCell<Index>, core}...);
    if (hasLostBits != 0) [[unlikely]]
      datapath.noteHazard(core.site, Hazard::LaneWrap);
    cells[kSiteCell + 1].handler(cells + kSiteCell + 1, datapath);
  }
#else
  // The last call becomes a jump. Where it does not, a stream is short enough for the stack.
  template <class Function>
  [[gnu::flatten]] static void run(const Cell* cells, Datapath& datapath) {
    const Core core{datapath, *cells[kSiteCell].site};
    apply<Function>({cells + kCell<Index>, core}...);
    cells[kNextCell].handler(cells + kNextCell, datapath);
  }
#endif

#ifdef VPUSIM_WIDE_HANDLERS
  template <class Function>
  [[gnu::flatten, gnu::target("avx2,bmi2")]] static void runWide(const Cell* cells, Datapath& datapath) {
    const Core core{datapath, *cells[kSiteCell].site};
    apply<Function>({cells + kCell<Index>, core}...);
    cells[kNextCell].handler(cells + kNextCell, datapath);
  }
#endif
};

template <class Function, class... Parameters>
Signature<std::index_sequence_for<Parameters...>, Parameters...> signatureOf(void (Function::*)(Parameters...)
                                                                                 const);
template <class Function>
using SignatureOf = decltype(signatureOf(&Function::operator()));

}  // namespace binding

/// The semantics of a lambda or function object without state.
template <class Function>
constexpr Semantics does(Function /*function*/) {
  using Signature = binding::SignatureOf<Function>;
  return {Signature::kShapes, &Signature::template run<Function>};
}

/// The same, for one that gains from the host's wide vector unit, at the price of compiling it twice.
template <class Function>
constexpr Semantics doesWide(Function function) {
  Semantics semantics = does(function);
#ifdef VPUSIM_WIDE_HANDLERS
  semantics.wideHandler = &binding::SignatureOf<Function>::template runWide<Function>;
#endif
  return semantics;
}

template <class Function, class V, class... Sources>
struct Lanewise {
  void operator()(V& d, const Sources&... sources) const {
    for (int lane = 0; lane < V::kLanes; ++lane) d[lane] = V::wrap(Function{}(sources[lane]...));
  }
};

/// Each lane of a `V` is `function` of the same lane of each source, cut to the lane's width.
template <class V, class... Sources, class Function>
constexpr Semantics lanewise(Function /*function*/) {
  return doesWide(Lanewise<Function, V, Sources...>{});
}

}  // namespace vpusim::isa

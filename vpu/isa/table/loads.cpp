// Loads through an AGEN.
#include "vpu/isa/semantics/distribution.hpp"
#include "vpu/isa/semantics/elements.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

template <class Result, class Element>
struct LoadInOrder {
  void operator()(Result& d, Agen& agen, Reader port) const {
    readInOrder<Element>(d, readLine<Element>(port, agen.step(), Result::kLanes));
  }
};

/// Repeats the first `Period` elements across the lanes.
template <class V, class Element, int Period>
struct LoadRepeating {
  void operator()(V& d, Agen& agen, Reader port) const {
    const uint8_t* const data = port.access(agen.step(), Period * sizeof(Element));
    for (int lane = 0; lane < V::kLanes; lane += Period) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): the element is a number.
      for (int i = 0; i < Period; ++i) d[lane + i] = readElement<Element>(data, i);
    }
  }
};

/// Even elements go to the low register, odd ones to the high.
template <class V, class Element>
struct LoadDeinterleaved {
  void operator()(Double<V>& d, Agen& agen, Reader port) const {
    const uint8_t* const data = readLine<Element>(port, agen.step(), 2 * V::kLanes);
    for (int lane = 0; lane < V::kLanes; ++lane) {
      d.lo[lane] = +readElement<Element>(data, 2 * lane);
      d.hi[lane] = +readElement<Element>(data, 2 * lane + 1);
    }
  }
};

template <class Result, class Element>
struct LoadTransposed {
  void operator()(Result& d, Agen& agen, Immediate perRow, Immediate deinterleaves, Gatherer port) const {
    Elements elements;
    gather(elements, {agen.step(), agen, perRow.value, sizeof(Element), Result::kLanes}, port);
    constexpr size_t kLanes = Result::Single::kLanes;
    for (size_t part = 0; part < Result::kParts; ++part) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const size_t element = deinterleaves.value != 0 ? lane * Result::kParts + part : part * kLanes + lane;
        d.part(static_cast<int>(part))[static_cast<int>(lane)] = +static_cast<Element>(elements[element]);
      }
    }
  }
};

/// Bytes move in pairs, as the banks are 16 bits wide.
template <class Result, class Element, class Pattern>
struct LoadPermuted {
  void operator()(Result& d, Agen& agen, const Pattern& pattern, Reader port) const {
    const uint8_t* const data = readLine<Element>(port, agen.step());
    constexpr int kGroup = Result::kLanes / Pattern::kLanes;
    constexpr int kGroups = kVmemLineBytes / sizeof(Element) / kGroup;
    for (int lane = 0; lane < Result::kLanes; ++lane) {
      const auto index = pattern[lane / kGroup];
      const int element = static_cast<int>(index) * kGroup + lane % kGroup;
      d[lane] = index >= 0 && index < kGroups
                    ? static_cast<typename Result::Lane>(+readElement<Element>(data, element))
                    : 0;
    }
  }
};

template <class V, class Element, class Pattern>
struct LoadTransposedAndPermuted {
  void operator()(Double<V>& d, Agen& agen, const Pattern& pattern, Immediate perRow, Gatherer port) const {
    Double<V> rows;
    LoadTransposed<Double<V>, Element>{}(rows, agen, perRow, {0}, port);
    for (int lane = 0; lane < Pattern::kLanes; ++lane)
      d[lane] = pattern[lane] >= 0 && pattern[lane] < Pattern::kLanes ? rows[pattern[lane]] : 0;
  }
};

template <class Load, class Result, class Source>
struct LoadIf {
  void operator()(Result& d, const Source& old, Agen& agen, int32_t predicate, Reader port) const {
    if (predicate != 0) return Load{}(d, agen, port);
    agen.step();
    for (int part = 0; part < Result::kParts; ++part) d.part(part) = old.part(part);
  }
};

/// `$R $n_transp(agen&)` and its kin, for each number of elements in a row.
std::string transposedLoads(bool isDouble) {
  std::string text;
  for (const std::string perRow : {"1", "2", "4", "8"}) {
    const std::string start = "$R $n_transp" + (perRow == "1" ? "" : perRow);
    text.append(start).append("(agen& ag) = return, ag, ").append(perRow).append(", 0;");
    if (isDouble) text.append(start).append("_di(agen& ag) = return, ag, ").append(perRow).append(", 1;");
  }
  return text;
}

template <class V, class Element>
void addDistributingLoads(const Rows& rows) {
  const char* const interleaved =
      "Loads consecutive elements: even ones to the low register, odd ones to the high";
  const char* const transposed =
      "Loads runs of length {b}, whose starts are 64 * lane_ofst bytes and one run (at least 2 bytes) apart. "
      "The _di forms put even elements in the low register, odd ones in the high";
  rows.add("dvld.$e.di", kVectorLoad, Commented, interleaved, doesWide(LoadDeinterleaved<V, Element>{}),
           "d$V dv$E_load_di(agen& ag)");
  rows.with({{'R', "$V"}, {'n', "v$E_load"}})
      .add("vld.$e.t", kVectorLoad, Commented, transposed, does(LoadTransposed<V, Element>{}),
           transposedLoads(false).c_str());
  rows.with({{'R', "d$V"}, {'n', "dv$E_load"}})
      .add("dvld.$e.t", kVectorLoad, Commented, transposed, does(LoadTransposed<Double<V>, Element>{}),
           transposedLoads(true).c_str());
  if constexpr (sizeof(Element) < 4) {
    rows.add("dvld.$e.$y.di", kVectorLoad, Commented, interleaved,
             does(LoadDeinterleaved<Wider<V>, Element>{}), "d$W v$E_d$W_load_di(agen& ag)");
    rows.with({{'R', "d$W"}, {'n', "v$E_d$W_load"}})
        .add("dvld.$e.$y.t", kVectorLoad, Commented, transposed,
             does(LoadTransposed<Double<Wider<V>>, Element>{}), transposedLoads(true).c_str());
  }
  if constexpr (sizeof(Element) == 1) {
    rows.add("dvld.$e.w", kVectorLoad, Inferred, "Loads consecutive bytes into word lanes",
             does(LoadInOrder<Double<WordVector>, Element>{}), "dvintx v$E_dvintx_load(agen& ag)");
    rows.add("dvld.$e.w.di", kVectorLoad, Commented, interleaved,
             does(LoadDeinterleaved<WordVector, Element>{}), "dvintx v$E_dvintx_load_di(agen& ag)");
    rows.with({{'R', "dvintx"}, {'n', "v$E_dvintx_load"}})
        .add("dvld.$e.w.t", kVectorLoad, Commented, transposed,
             does(LoadTransposed<Double<WordVector>, Element>{}), transposedLoads(true).c_str());
  }
}

template <class V, class Element>
void addPermutingLoads(const Rows& rows) {
  constexpr bool kIsWord = sizeof(Element) == 4;
  const char* const permuted =
      "Of the 64 bytes at the AGEN's address, the element, or pair of bytes, that each lane of {b} names; 0 "
      "if that is not among them";
  rows.with({{'P', kIsWord ? "vshortx" : "vcharx"}})
      .add("dvld.$e.perm", kPermutingLoad, Confirmed, permuted,
           does(LoadPermuted<Double<V>, Element, std::conditional_t<kIsWord, HalfVector, ByteVector>>{}),
           "d$V dv$E_load_perm(agen& ag, $P pattern)");
  rows.with({{'P', kIsWord ? "vintx" : "vshortx"}})
      .add("vld.$e.perm", kPermutingLoad, Inferred, permuted,
           does(LoadPermuted<V, Element, std::conditional_t<kIsWord, WordVector, HalfVector>>{}),
           "$V v$E_load_perm(agen& ag, $P pattern)");
  if constexpr (sizeof(Element) > 1) {
    rows.with({{'P', kIsWord ? "vshortx" : "vcharx"}})
        .add(
            "dvld.$e.t.perm", kPermutingLoad, Inferred,
            "Loads runs of length {c} as a transposed load does, and gives the element of those that each "
            "lane of {b} names, or 0",
            does(
                LoadTransposedAndPermuted<V, Element, std::conditional_t<kIsWord, HalfVector, ByteVector>>{}),
            "d$V dv$E_load_perm_transp(agen& ag, $P pattern) = return, ag, pattern, 1;"
            "d$V dv$E_load_perm_transp2(agen& ag, $P pattern) = return, ag, pattern, 2");
  }
}

template <class V, class Element>
void addRarerLoads(const Rows& rows) {
  rows.add("vld.$e.c2", kVectorLoad, Inferred, "Loads two elements, and repeats them across the lanes",
           does(LoadRepeating<V, Element, 2>{}), "$V v$E_load_c2(agen& ag)");
  const char* const conditional =
      "Loads if {c} is not 0, and else keeps the old value. The AGEN steps either way";
  rows.add("vld.$e.if", kVectorLoad, Inferred, conditional, does(LoadIf<LoadInOrder<V, Element>, V, V>{}),
           "void v$E_load($V& d, agen& ag, int pred) = d, d, ag, pred")
      .predicated();
  rows.add("dvld.$e.if", kVectorLoad, Inferred, conditional,
           does(LoadIf<LoadInOrder<Double<V>, Element>, Double<V>, Pair<V>>{}),
           "void dv$E_load(d$V& d, agen& ag, int pred) = d, d, ag, pred")
      .predicated();
  rows.add("dvld.$e.di.if", kVectorLoad, Inferred, conditional,
           does(LoadIf<LoadDeinterleaved<V, Element>, Double<V>, Pair<V>>{}),
           "void dv$E_load_di(d$V& d, agen& ag, int pred) = d, d, ag, pred")
      .predicated();
  rows.add("ld.$e.ag2", kScalarLoad, Commented, "Loads two neighbouring elements into scalar registers",
           does([](int32_t& first, int32_t& second, Agen& agen, Reader port) {
             const uint8_t* const data = port.access(agen.step(), 2 * sizeof(Element));
             first = static_cast<int32_t>(+readElement<Element>(data, 0));
             second = static_cast<int32_t>(+readElement<Element>(data, 1));
           }),
           "void $E_load(agen& ag, int& a, int& b); void $E_load(agen& ag, unsigned& a, unsigned& b)");
}

/// $e is the element's letters in an operation's name, and $E its C type.
template <class V, class Element>
void addLoadsOfElement(const Rows& rows) {
  const char* const plain = "Loads consecutive elements, signed or unsigned, one to a lane";
  rows.add("vld.$e", kVectorLoad, Confirmed, plain, doesWide(LoadInOrder<V, Element>{}),
           "$V v$E_load(agen& ag)");
  rows.add("dvld.$e", kVectorLoad, Confirmed, plain, doesWide(LoadInOrder<Double<V>, Element>{}),
           "d$V dv$E_load(agen& ag)");
  if constexpr (sizeof(Element) < 4) {
    rows.add("dvld.$e.$y", kVectorLoad, Inferred,
             "Loads consecutive elements into lanes of the next wider size",
             doesWide(LoadInOrder<Double<Wider<V>>, Element>{}), "d$W v$E_d$W_load(agen& ag)");
  }
  rows.add("vld.$e.s", kVectorLoad, Commented, "Loads one element into every lane",
           doesWide(LoadRepeating<V, Element, 1>{}), "$V v$E_load_$xs(agen& ag)");
  rows.add("ld.$e.ag", kScalarLoad, Commented, "Loads one element into a scalar register",
           doesWide([](int32_t& d, Agen& agen, Reader port) {
             // NOLINTNEXTLINE(bugprone-signed-char-misuse): the element is a number.
             d = static_cast<int32_t>(readElement<Element>(port.access(agen.step(), sizeof(Element))));
           }),
           "$S $E_load(agen& ag)");
  addDistributingLoads<V, Element>(rows);
  addPermutingLoads<V, Element>(rows);
  addRarerLoads<V, Element>(rows);
}

}  // namespace

void addLoadOperations(std::vector<Operation>& operations) {
  forEachWidth(Rows(operations, "Loads through an AGEN"), []<class V>(const Rows& rows) {
    using Element = ElementOf<V>;
    addLoadsOfElement<V, Element>(rows.with({{'e', "$x"}, {'E', "$T"}, {'S', "int"}}));
    addLoadsOfElement<V, std::make_unsigned_t<Element>>(
        rows.with({{'e', "$xu"}, {'E', "u$T"}, {'S', sizeof(Element) == 4 ? "unsigned" : "int"}}));
  });
}

}  // namespace vpusim::isa::table

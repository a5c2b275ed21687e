// Lookups, histograms and scatters, in which each of some lanes has a table of its own.
#include <bit>

#include "vpu/isa/semantics/distribution.hpp"
#include "vpu/isa/semantics/elements.hpp"
#include "vpu/isa/table/rows.hpp"

namespace vpusim::isa::table {
namespace {

/// Each table has banks of its own. At an odd address, it shares one with its neighbour.
constexpr Timing kTableAccess{Unit::Memory, LatencyClass::VectorLookup, true, 2};

template <class Source>
int waysOf(Immediate ways) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(ways.value, 1, Source::kLanes))));
}

template <class Element, class Source>
Addresses entriesOf(uint32_t table, const Source& index, int ways) {
  Addresses addresses;
  for (int part = 0; part < Source::kParts; ++part) {
    for (int within = 0; within < Source::Single::kLanes; ++within) {
      const int lane = part * Source::Single::kLanes + within;
      addresses[static_cast<size_t>(lane)] =
          tableAddress(table, ways, lane, index.part(part)[within], sizeof(Element));
    }
  }
  return addresses;
}

/// A bound on the bytes of the tables that these lanes reach.
template <class Element, class Source>
uint64_t reachOf(const Source& index, int ways) {
  uint32_t most = 0;
  for (int part = 0; part < Source::kParts; ++part) {
    for (int within = 0; within < std::min(ways - part * Source::Single::kLanes, Source::Single::kLanes);
         ++within)
      most |= static_cast<uint32_t>(index.part(part)[within]);
  }
  return uint64_t{most} * sizeof(Element) * static_cast<uint32_t>(ways) + kVmemLineBytes;
}

/// Whether each table has banks of its own, and no entry needs a look of its own.
bool isPlain(uint32_t table, uint64_t reach, const auto& port) {
  return table % kBankBytes == 0 && reach < kSuperbankStride &&
         port.isClear(table, static_cast<uint32_t>(reach)) && port.holds(table, static_cast<uint32_t>(reach));
}

template <class Element>
Elements readEach(const Addresses& addresses, int ways, const uint8_t* vmem) {
  Elements entries;
  for (size_t lane = 0; lane < static_cast<size_t>(ways); ++lane)
    entries[lane] = static_cast<int32_t>(+readElement<Element>(vmem + addresses[lane]));
  return entries;
}

/// It takes a copy, which lets the original stay in the host's registers.
[[gnu::noinline, VPUSIM_STAYS_APART]] Elements gatherAny(Addresses addresses, int ways, uint32_t elementBytes,
                                                         Gatherer port) {
  Elements entries{};
  gather(entries, addresses, ways, elementBytes, port);
  return entries;
}

template <class Element, class Result>
void takeEntries(Result& d, const Elements& entries, int ways) {
  for (int part = 0; part < Result::kParts; ++part) {
    for (int within = 0; within < Result::Single::kLanes; ++within) {
      const int lane = part * Result::Single::kLanes + within;
      const auto entry = static_cast<Element>(lane < ways ? entries[static_cast<size_t>(lane)] : 0);
      d.part(part)[within] = static_cast<typename Result::Lane>(+entry);
    }
  }
}

template <class Result, class Source, class Element>
struct LookUp {
  void operator()(Result& d, uint32_t table, const Source& index, Immediate count, Gatherer port) const {
    const int ways = waysOf<Source>(count);
    Addresses addresses = entriesOf<Element>(table, index, ways);
    if (isPlain(table, reachOf<Element>(index, ways), port)) [[likely]] {
      takeEntries<Element>(d, readEach<Element>(addresses, ways, port.vmem()), ways);
      port.occupy(addresses[0], 1);
    } else {
      // Lanes that a kernel does not use may hold any index.
      if (!port.holds(addresses[0], sizeof(Element))) addresses[0] = table;
      takeEntries<Element>(d, gatherAny(addresses, ways, sizeof(Element), port), ways);
    }
  }
};

template <class Element>
void addToEach(const Addresses& addresses, const Elements& weights, int ways, uint8_t* vmem) {
  for (size_t lane = 0; lane < static_cast<size_t>(ways); ++lane)
    writeElement<Element>(vmem + addresses[lane], 0,
                          readElement<Element>(vmem + addresses[lane]) + weights[lane]);
}

template <class Result, class Source>
struct CountInto {
  using Element = ElementOf<typename Source::Single>;
  void operator()(Result& old, uint32_t table, const Source& index, const Source& weight, Immediate count,
                  Gatherer reader, Scatterer writer) const {
    const int ways = waysOf<Source>(count);
    const Addresses addresses = entriesOf<Element>(table, index, ways);
    Elements weights;
    uint32_t zeros = 0;
    for (int part = 0; part < Source::kParts; ++part) {
      const int first = part * Source::Single::kLanes;
      for (int within = 0; within < std::min(ways - first, Source::Single::kLanes); ++within) {
        const int lane = first + within;
        weights[static_cast<size_t>(lane)] = static_cast<int32_t>(weight.part(part)[within]);
        zeros |= weight.part(part)[within] == 0 ? 1U : 0U;
      }
    }
    const uint64_t reach = reachOf<Element>(index, ways);
    if (zeros == 0 && isPlain(table, reach, reader) && isPlain(table, reach, writer)) [[likely]] {
      takeEntries<Element>(old, readEach<Element>(addresses, ways, reader.vmem()), ways);
      addToEach<Element>(addresses, weights, ways, writer.vmem());
      reader.occupy(addresses[0], 1);
      writer.occupy(addresses[0], 1);
    } else {
      takeEntries<Element>(old, countAny(table, index, weight, ways, reader, writer), ways);
    }
  }

  [[gnu::noinline, VPUSIM_STAYS_APART]] static Elements countAny(uint32_t table, const Source& index,
                                                                 const Source& weight, int ways,
                                                                 Gatherer reader, Scatterer writer) {
    Addresses addresses = entriesOf<Element>(table, index, ways);
    if (weight[0] == 0 && !reader.holds(addresses[0], sizeof(Element))) addresses[0] = table;
    const Elements old = gatherAny(addresses, ways, sizeof(Element), reader);
    Elements entries = old;
    uint64_t changed = 0;
    for (int lane = 0; lane < ways; ++lane) {
      entries[static_cast<size_t>(lane)] += static_cast<int32_t>(weight[lane]);
      changed |= uint64_t{weight[lane] != 0} << lane;
    }
    scatter(entries, addresses, ways, sizeof(Element), changed, writer);
    return old;
  }
};

/// One declaration for each number of ways from `least` to `most`, which replaces `#`.
std::string forWays(int least, int most, const std::string& declaration) {
  std::string text;
  for (int ways = least; ways <= most; ways *= 2) {
    for (const char letter : declaration)
      text += letter == '#' ? std::to_string(ways) : std::string(1, letter);
    text += ';';
  }
  return text;
}

/// The most ways fill a double vector, and fewer a single one.
template <class Result, class Source>
void addTablesOf(const Rows& rows) {
  using Element = ElementOf<typename Source::Single>;
  const int least = Source::kParts == 2 ? Source::kLanes : 1;
  const auto declared = [&](const char* declaration) { return forWays(least, Source::kLanes, declaration); };
  const char* const lookUp =
      "Lane i gets the entry of table i that its lane of {b} names, signed or unsigned, of {c} interleaved "
      "at {a}; 0 in the other lanes";
  rows.add("$dvlookup.$x", kTableAccess, Commented, lookUp, does(LookUp<Result, Source, Element>{}),
           declared("$d$V vlookup_#$x(const void* table, $d$V index) = return, table, index, #").c_str());
  rows.add("$dvlookup.$xu", kTableAccess, Commented, lookUp,
           does(LookUp<Result, Source, std::make_unsigned_t<Element>>{}),
           declared("$d$V vlookup_#$xu(const void* table, $d$V index) = return, table, index, #").c_str());
  if constexpr (std::is_same_v<Source, HalfVector>) {
    const char* const bytes =
        "Lane i gets the byte of table i that its halfword lane of {b} names, of {c} interleaved at {a}; 0 "
        "in the other lanes";
    rows.add("vlookup.b.h", kTableAccess, Inferred, bytes, does(LookUp<ByteVector, Source, int8_t>{}),
             declared("vcharx vlookup_#hb(const void* table, $V index) = return, table, index, #").c_str());
    rows.add("vlookup.bu.h", kTableAccess, Commented, bytes, does(LookUp<ByteVector, Source, uint8_t>{}),
             declared("vcharx vlookup_#hbu(const void* table, $V index) = return, table, index, #").c_str());
  }
  if constexpr (sizeof(Element) > 1) {
    rows.add(
        "$dvhist.$x", kTableAccess, Commented,
        "Lane i adds {c} to entry {b} of table i, of {d} interleaved at {a}, and gets the old entry",
        does(CountInto<Result, Source>{}),
        declared(
            "$d$V vhist_#$x(const void* table, $d$V index, $d$V weight) = return, table, index, weight, #")
            .c_str());
  }
  if constexpr (Source::kParts == 2) {
    rows.add(
            "dvscatter.$x", kTableAccess, Commented,
            "Stores {c} as entry {b} of each lane's table at {a}, where the mask {d} has its bit",
            does([](uint32_t table, const Source& index, const Source& value, uint32_t mask, Scatterer port) {
              Elements entries{};
              for (int lane = 0; lane < Source::kLanes; ++lane)
                entries[static_cast<size_t>(lane)] = static_cast<int32_t>(value[lane]);
              scatter(entries, entriesOf<Element>(table, index, Source::kLanes), Source::kLanes,
                      sizeof(Element), mask, port);
            }),
            declared("void vast_#$x(const void* table, d$V index, d$V value, int mask)").c_str())
        .predicated();
  }
}

}  // namespace

void addTableOperations(std::vector<Operation>& operations) {
  forEachWidth(Rows(operations, "Lookups, histograms and scatters"), []<class V>(const Rows& rows) {
    addTablesOf<V, V>(rows.with({{'d', ""}}));
    if constexpr (!std::is_same_v<V, ByteVector>) addTablesOf<Double<V>, Pair<V>>(rows.with({{'d', "d"}}));
  });
}

}  // namespace vpusim::isa::table

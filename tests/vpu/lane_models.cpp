// Integer operations on scalars, on lanes, and across lanes.
#include <algorithm>
#include <bitset>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/vpu/trial.hpp"

namespace vpusim::model {
namespace {

/// The sources of one lane. `whole` has a scalar before it is cut to the lane's width.
struct Lane {
  int64_t a, b, c, d, bits;
  Lanes whole;
};
using LaneModel = Lanes (*)(const Lane&);

void applyToLanes(Trial& trial, LaneModel model) {
  const isa::OperandType type = trial.operation.operands[0].type;
  const int64_t bits = laneBits(type);
  std::vector<Lanes> sources;
  while (trial.findSource())
    sources.push_back(trial.take(laneCount(trial.sourceType()) == 1 ? 1 : trial.registers()));
  sources.resize(4, Lanes{0});
  std::vector<Lanes> results;
  for (size_t lane = 0; lane < laneCount(type) * trial.registers(); ++lane) {
    Lanes x;
    for (const Lanes& source : sources) x.push_back(source[lane % source.size()]);
    const Lanes values = model(
        {signedIn(x[0], bits), signedIn(x[1], bits), signedIn(x[2], bits), signedIn(x[3], bits), bits, x});
    results.resize(values.size());
    for (size_t i = 0; i < values.size(); ++i) results[i].push_back(values[i]);
  }
  for (const Lanes& result : results) trial.give(result);
}

int64_t word(int64_t value) { return unsignedIn(value, 32); }
int64_t ones(int64_t value) {
  return static_cast<int64_t>(std::bitset<64>(static_cast<uint64_t>(value)).count());
}
int64_t highestBit(int64_t value) { return value == 0 ? -1 : 1 + highestBit(value / 2); }
int64_t shifted(int64_t value, int64_t left) {
  return signedIn(left >= 0 ? value * power(std::min<int64_t>(left, 60))
                            : floorShift(value, std::min<int64_t>(-left, 60)),
                  60);
}
int64_t nextCount(const Lane& x) { return x.a == x.b ? 0 : signedIn(x.a + 1, 32); }

/// Points on a diagonal belong to the octant nearer the x axis, and those on an axis count as positive.
int64_t octant(int64_t y, int64_t x) {
  const long double angle = std::atan2(y + (y > 0 ? -0.25L : 0.125L), x + (x < 0 ? 0 : 0.25L));
  return static_cast<int64_t>(std::floor(angle * 4 / std::numbers::pi_v<long double>) + 8) % 8;
}

// NOLINTBEGIN(readability-implicit-bool-conversion): comparisons give 1 or 0.
#define LANE(...) [](const Lane& x) -> Lanes { return {__VA_ARGS__}; }

/// Those without a `v` serve both the scalar operation and the vector one.
const std::map<std::string, LaneModel> kLaneModels{
    {"mov", LANE(x.a)},
    {"add", LANE(x.a + x.b)},
    {"sub", LANE(x.a - x.b)},
    {"and", LANE(x.a & x.b)},
    {"or", LANE(x.a | x.b)},
    {"xor", LANE(x.a ^ x.b)},
    {"min", LANE(std::min(x.a, x.b))},
    {"max", LANE(std::max(x.a, x.b))},
    {"abs", LANE(std::abs(x.a))},
    {"cmpeq", LANE(x.a == x.b)},
    {"cmpne", LANE(x.a != x.b)},
    {"cmplt", LANE(x.a < x.b)},
    {"cmple", LANE(x.a <= x.b)},
    {"mux", LANE(x.a != 0 ? x.b : x.c)},
    {"movi", LANE(x.a)},
    {"orhi", LANE(unsignedIn(x.a, 16) + x.b * 65536)},
    {"shl", LANE(shifted(x.a, unsignedIn(x.b, 5)))},
    {"shr", LANE(shifted(word(x.a), -unsignedIn(x.b, 5)))},
    {"sar", LANE(shifted(x.a, -unsignedIn(x.b, 5)))},
    {"sext", LANE(signedIn(x.a, unsignedIn(x.b - 1, 5) + 1))},
    {"zext", LANE(unsignedIn(x.a, unsignedIn(x.b - 1, 5) + 1))},
    {"clz", LANE(31 - highestBit(word(x.a)))},
    {"ctz", LANE(ones(word(~x.a&(x.a - 1))))},
    {"minu", LANE(std::min(word(x.a), word(x.b)))},
    {"maxu", LANE(std::max(word(x.a), word(x.b)))},
    {"cmpltu", LANE(word(x.a) < word(x.b))},
    {"cmpleu", LANE(word(x.a) <= word(x.b))},
    {"slladd", LANE(shifted(x.a, unsignedIn(x.b, 5)) + x.c)},
    {"bitcount", LANE(ones(word(x.a)))},
    {"modinc", LANE(nextCount(x))},
    {"modinc.z", LANE(nextCount(x), nextCount(x) == 0 ? -1 : 0)},
    {"modinc.nz", LANE(nextCount(x), nextCount(x) == 0 ? 0 : -1)},
    {"mul", LANE(x.a* x.b)},
    {"mulhu", LANE(static_cast<int64_t>(Wide{word(x.a)} * word(x.b) / power(32)))},
    {"madd", LANE(x.a* x.b + x.c)},
    {"div", LANE(x.a / x.b)},
    {"rem", LANE(x.a % x.b)},
    {"divu", LANE(word(x.a) / word(x.b))},
    {"remu", LANE(word(x.a) % word(x.b))},

    {"replicate", LANE(x.a)},
    {"replicateu", LANE(word(x.a))},
    {"vsel", LANE(x.a != 0 ? x.b : x.c)},
    {"vandl", LANE(x.a != 0 && x.b != 0)},
    {"vorl", LANE(x.a != 0 || x.b != 0)},
    {"vshl", LANE(shifted(x.a, x.b))},
    {"vsra", LANE(shifted(x.a, -x.b))},
    {"vcmpgt", LANE(x.a > x.b)},
    {"vcmpge", LANE(x.a >= x.b)},
    {"vneg", LANE(-x.a)},
    {"vnot", LANE(-x.a - 1)},
    {"vnotl", LANE(x.a == 0)},
    {"vabsdif", LANE(std::abs(x.a - x.b))},
    {"vround", LANE(static_cast<int64_t>(roundShift(x.a, std::clamp<int64_t>(x.b, 0, 60))))},
    {"vmsbd", LANE(highestBit(unsignedIn(x.a, x.bits)))},
    {"vmin3", LANE(std::min({x.a, x.b, x.c}))},
    {"vmax3", LANE(std::max({x.a, x.b, x.c}))},
    {"vmid3", LANE(x.a + x.b + x.c - std::min({x.a, x.b, x.c}) - std::max({x.a, x.b, x.c}))},
    {"vadd3", LANE(x.a + x.b + x.c)},
    {"vadd2sub", LANE(x.a + x.b - x.c)},
    {"vadd3ca", LANE(x.a + x.b + (x.whole[3] != 0 ? x.c : 0))},
    {"vmin3ca", LANE(std::min({x.a, x.b, x.whole[3] != 0 ? x.c : x.a}))},
    {"vmax3ca", LANE(std::max({x.a, x.b, x.whole[3] != 0 ? x.c : x.a}))},
    {"vcmpeqand", LANE(x.a == x.b && x.c != 0)},
    {"vcmpneand", LANE(x.a != x.b && x.c != 0)},
    {"vand3", LANE(x.a & x.b & x.c)},
    {"vor3", LANE(x.a | x.b | x.c)},
    {"vshiftadd", LANE(shifted(x.a, x.b) + x.c)},
    {"vshiftor", LANE(shifted(x.a, x.b) | x.c)},
    {"vcmpeqor", LANE(x.a == x.b || x.c != 0)},
    {"vcmpneor", LANE(x.a != x.b || x.c != 0)},
    {"vcmpltor", LANE(x.a < x.b || x.c != 0)},
    {"vcmpleor", LANE(x.a <= x.b || x.c != 0)},
    {"vcmpltand", LANE(x.a < x.b && x.c != 0)},
    {"vcmpleand", LANE(x.a <= x.b && x.c != 0)},
    {"vsort2", LANE(std::min(x.a, x.b), std::max(x.a, x.b))},
    {"vminlt", LANE(std::min(x.a, x.b), x.a < x.b)},
    {"vsignmag", LANE(x.a < 0, std::abs(x.a))},
    {"vsplitbits",
     LANE(shifted(x.a, -std::max<int64_t>(x.b, 0)), unsignedIn(x.a, std::clamp<int64_t>(x.b, 0, 60)))},
    {"vaddsub", LANE(x.a + x.b, x.a - x.b)},
    {"vaddsub4.0", LANE(x.a + x.b + x.c + x.d, x.a - x.b + x.c - x.d)},
    {"vaddsub4.1", LANE(x.a + x.b - x.c - x.d, x.a - x.b - x.c + x.d)},
    {"vextract", LANE(unsignedIn(shifted(x.a, x.b), x.whole[2] / 256 + 1) -
                      unsignedIn(shifted(x.a, x.b), x.whole[2] % 256))},
    {"vsumhd", LANE((x.whole[3] != 0 ? x.c : 0) + ones(unsignedIn(x.a ^ x.whole[1], x.bits * 2 / 3)))},
    {"voctant", LANE(octant(x.a, x.b))},
};
#undef LANE
// NOLINTEND(readability-implicit-bool-conversion)

std::function<void(Trial&)> reduction(int64_t (*combine)(int64_t, int64_t)) {
  return [combine](Trial& trial) {
    const Lanes a = trial.take();
    trial.give(Lanes(trial.resultLanes(), std::accumulate(a.begin() + 1, a.end(), a[0], combine)));
  };
}

void addReductionModels(Models& models) {
  models["vsumr"] = models["vsumrv"] = reduction([](int64_t a, int64_t b) { return a + b; });
  models["vminr"] = models["vminrv"] = reduction([](int64_t a, int64_t b) { return a < b ? a : b; });
  models["vmaxr"] = models["vmaxrv"] = reduction([](int64_t a, int64_t b) { return a > b ? a : b; });
  models["vandr"] = models["vandrv"] = reduction([](int64_t a, int64_t b) { return a & b; });
  models["vorr"] = models["vorrv"] = reduction([](int64_t a, int64_t b) { return a | b; });
  models["smov"] = reduction([](int64_t a, int64_t) { return a; });
  models["vminrid"] = models["vmaxrid"] = [](Trial& trial) {
    const Lanes a = trial.take();
    const int64_t best = trial.operation.name.starts_with("vmin") ? std::ranges::min(a) : std::ranges::max(a);
    trial.give({best, std::ranges::find(a, best) - a.begin()});
  };
  models["vlane"] = [](Trial& trial) {
    const Lanes a = trial.take();
    const int64_t lane = trial.takeWithin(-1, std::ssize(a));
    trial.give({lane == -1 || lane == std::ssize(a) ? 0 : a[static_cast<size_t>(lane)]});
  };
  models["vbitcmp"] = [](Trial& trial) {
    const Lanes a = trial.take();
    const Lanes b = trial.takeOrRepeat(a.size());
    int64_t bits = 0;
    for (size_t lane = a.size(); lane-- > 0;) bits = 2 * bits + (a[lane] >= b[lane] ? 1 : 0);
    trial.give({bits});
  };
}

void collate(Trial& trial) {
  const Lanes a = trial.take();
  Lanes order(a.size());
  std::iota(order.begin(), order.end(), 0);
  const auto zeros =
      std::ranges::stable_partition(order, [&](int64_t lane) { return a[static_cast<size_t>(lane)] != 0; });
  const int64_t bits = std::accumulate(order.begin(), zeros.begin(), int64_t{0},
                                       [](int64_t sum, int64_t lane) { return sum + shifted(1, lane); });
  trial.give(order);
  trial.give({bits});
}

void reinterpretBits(Trial& trial) {
  const Lanes a = trial.take();
  Lanes result(trial.resultLanes());
  const size_t from = 384 / a.size();
  const size_t to = 384 / result.size();
  for (size_t bit = 0; bit < 384; ++bit) result[bit / to] |= (a[bit / from] >> bit % from & 1) << bit % to;
  trial.give(result);
}

}  // namespace

void addLaneModels(Models& models) {
  for (const auto& [name, model] : kLaneModels) {
    models[name] = [model](Trial& trial) { applyToLanes(trial, model); };
    models.try_emplace("v" + name, models[name]);
  }
  for (const char* name : {"vshl", "vsra"})
    models[name] = [name](Trial& trial) { applyToLanes(trial, kLaneModels.at(name)); };
  for (const char* name : {"div", "rem", "divu", "remu"}) {
    models[name] = [name](Trial& trial) {
      if (trial.before[2][0] == 0) trial.before[2][0] = -1;
      applyToLanes(trial, kLaneModels.at(name));
    };
  }
  models["modinc"] = [](Trial& trial) { applyToLanes(trial, kLaneModels.at(trial.operation.name)); };
  models["vaddsub4"] = [](Trial& trial) {
    applyToLanes(trial, kLaneModels.at("vaddsub4." + trial.suffix().substr(1)));
  };
  models["vextract"] = [](Trial& trial) {
    const int64_t highest = trial.pick(0, laneBits(trial.operation.operands[0].type) - 1);
    trial.before[3][0] = 256 * highest + trial.pick(0, highest);
    applyToLanes(trial, kLaneModels.at("vextract"));
  };
}

void addCrossLaneModels(Models& models) {
  addReductionModels(models);
  models["vcast"] = reinterpretBits;
  models["vcollate"] = collate;
  models["vshuffle"] = [](Trial& trial) { trial.give(interleaved(trial.take())); };
  models["vpromote"] = [](Trial& trial) {
    trial.give(trial.has("di") ? evensThenOdds(trial.take()) : trial.take());
  };
  models["vdemote"] = [](Trial& trial) {
    trial.give(trial.has("i") ? interleaved(trial.take(2)) : trial.take(2));
  };
  models["vbitunpack"] = [](Trial& trial) {
    Lanes lanes;
    for (int64_t bits = word(trial.take()[0]); lanes.size() < trial.resultLanes(); bits /= 2)
      lanes.push_back(bits % 2);
    trial.give(lanes);
  };
  models["vpermute"] = [](Trial& trial) {
    const Lanes a = trial.take();
    Lanes lanes = trial.take();
    for (int64_t& lane : lanes) lane = lane >= 0 && lane < std::ssize(a) ? a[static_cast<size_t>(lane)] : 0;
    trial.give(lanes);
  };
  models["vsort2pl"] = [](Trial& trial) {
    Lanes a = trial.take();
    Lanes b = trial.take();
    for (size_t key = 0; key < a.size(); key += 2) {
      if (a[key] <= b[key]) continue;
      std::swap(a[key], b[key]);
      std::swap(a[key + 1], b[key + 1]);
    }
    trial.give(a);
    trial.give(b);
  };
  models["vexpand"] = [](Trial& trial) {
    const Lanes a = trial.take();
    Lanes lanes;
    for (auto lane = a.begin(); lane != a.end(); ++lane)
      lanes.push_back(*lane == 0 ? 0 : lane - a.begin() - std::count(a.begin(), lane, 0));
    trial.give(lanes);
  };
}

}  // namespace vpusim::model

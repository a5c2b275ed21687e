#include "sim/machine/description.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <type_traits>
#include <utility>

#include <fmt/format.h>

#include "sim/machine/file_format.hpp"
#include "support/errors.hpp"
#include "support/input/text.hpp"

namespace vpusim {
namespace {

constexpr int kMaxBaseDepth = 16;
/// The one machine that has no base, and so states every key.
constexpr std::string_view kRootMachine = "orin";

struct ShippedFile {
  std::string_view name;
  std::string_view text;
};
constexpr ShippedFile kShippedMachines[] = {
#include "shipped_machines.inc"
};

std::vector<std::string> provenanceNames() { return {"documented", "inferred", "fitted", "assumed"}; }

std::vector<MachineKey> blankKeys() {
  std::vector<MachineKey> keys;
  Machine().visitKeys([&keys](std::string_view name, auto& member, double least, double most) {
    keys.push_back({.name = std::string(name),
                    .least = least,
                    .most = most,
                    .whole = std::is_integral_v<std::remove_reference_t<decltype(member)>>});
  });
  return keys;
}

/// Lays the keys of one file over a machine.
class KeyReader {
 public:
  explicit KeyReader(MachineDescription& machine) : machine_(machine) {}

  void read(const Setting& setting, const std::string& name) {
    const auto key = std::ranges::find(machine_.keys, name, &MachineKey::name);
    if (key != machine_.keys.end()) {
      if (!seen_.insert(name).second) setting.fail(fmt::format("duplicate key '{}'", name));
      readKey(setting, *key);
      return;
    }
    const auto isBelow = [&name](const MachineKey& other) { return other.name.starts_with(name + "."); };
    if (std::ranges::none_of(machine_.keys, isBelow))
      setting.failAsKey(unknownWord("key", name, validNames()));
    for (const Setting& child : setting.entries()) read(child, name + "." + child.key);
  }

 private:
  static void readKey(const Setting& setting, MachineKey& key) {
    Setting value = setting;
    key.provenance = Provenance::Assumed;
    key.changedAt = setting.place();
    key.source = "Set at " + key.changedAt;
    if (setting.isMap()) {
      static const std::vector<std::string> kFields = machineKeyFields(shape::number()).keyNames();
      setting.allowKeys(kFields);
      value = setting.require("value");
      if (const Setting* unit = setting.find("unit")) {
        if (key.description.empty()) key.unit = unit->text();
        if (lowerCase(unit->text()) != lowerCase(key.unit)) unit->failExpecting("'" + key.unit + "'");
      }
      if (const Setting* provenance = setting.find("provenance")) {
        key.provenance = static_cast<Provenance>(provenance->choice(provenanceNames()));
      }
      if (const Setting* description = setting.find("description")) key.description = description->text();
      if (const Setting* source = setting.find("source")) key.source = source->text();
      if (const Setting* effect = setting.find("effect"))
        key.effect = static_cast<Effect>(effect->choice({"slows", "speeds", "none"}));
      if (key.provenance == Provenance::Documented) key.range.reset();
      if (const Setting* range = setting.find("range")) key.range = rangeOf(*range, key);
    }
    value.key = key.name;
    key.value = valueOf(value, key);
  }

  static double valueOf(const Setting& value, const MachineKey& key) {
    if (!key.whole) return value.number(key.least, key.most);
    return static_cast<double>(
        value.integer(static_cast<int64_t>(key.least), static_cast<int64_t>(key.most)));
  }

  static Range rangeOf(const Setting& list, const MachineKey& key) {
    if (!list.isList() || list.children.size() != 2)
      list.fail(fmt::format("the range of '{}' must be two numbers, as in [2, 8]", key.name));
    const Range range{valueOf(list.children[0], key), valueOf(list.children[1], key)};
    if (range.low > range.high)
      list.fail(fmt::format("the range of '{}' must start at its lower end", key.name));
    return range;
  }

  /// Every key, and every group of keys.
  [[nodiscard]] std::vector<std::string> validNames() const {
    std::set<std::string> names{"base", "name", "format", "barely_calibrated"};
    for (const MachineKey& key : machine_.keys) {
      names.insert(key.name);
      for (size_t dot = key.name.find('.'); dot != std::string::npos; dot = key.name.find('.', dot + 1)) {
        names.insert(key.name.substr(0, dot));
      }
    }
    return {names.begin(), names.end()};
  }

  MachineDescription& machine_;
  std::set<std::string> seen_;
};

void applyOverrides(const Setting& map, MachineDescription& machine) {
  KeyReader reader(machine);
  for (const Setting& entry : map.entries()) {
    if (entry.key == "name") {
      machine.name = entry.text();
    } else if (entry.key == "barely_calibrated") {
      machine.isBarelyCalibrated = entry.flag();
    } else if (entry.key != "base" && entry.key != "format") {
      reader.read(entry, entry.key);
    }
  }
}

MachineDescription rootMachine(const Setting& file) {
  MachineDescription machine{.keys = blankKeys()};
  applyOverrides(file, machine);
  for (MachineKey& key : machine.keys) {
    if (key.description.empty()) file.fail(fmt::format("'{}' is missing, or has no description", key.name));
    key.changedAt.clear();
  }
  return machine;
}

/// A fit to one generation's silicon is only a guess at another's.
void demoteInheritedFits(const MachineDescription& base, MachineDescription& machine) {
  for (size_t i = 0; i < machine.keys.size(); ++i) {
    MachineKey& key = machine.keys[i];
    if (key.provenance != Provenance::Fitted || key.changedAt != base.keys[i].changedAt) continue;
    key.provenance = Provenance::Assumed;
    key.source = fmt::format("As on {}. {}", base.name, key.source);
  }
}

MachineDescription resolveMachine(const Setting& setting, int depth);

MachineDescription overriddenMachine(const Setting& map, const std::string& defaultName, int depth) {
  map.requireFormat(kMachineFormat);
  const Setting* base = map.find("base");
  const MachineDescription inherited =
      resolveMachine(base != nullptr ? *base : literalSetting(std::string(kRootMachine), {}), depth + 1);
  MachineDescription machine = inherited;
  if (!defaultName.empty()) machine.name = defaultName;
  applyOverrides(map, machine);
  if (machine.machine().generation != inherited.machine().generation) demoteInheritedFits(inherited, machine);
  return machine;
}

/// Once for each, as trials and sweeps read a job many times.
const Setting& parsed(const ShippedFile& shipped) {
  static std::mutex mutex;
  static std::map<const ShippedFile*, Setting> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(&shipped))
    known[&shipped] = parseYaml(std::string(shipped.text), {std::string(shipped.name) + ".yaml", {}});
  return known[&shipped];
}

MachineDescription resolveMachine(const Setting& setting, int depth) {
  if (depth > kMaxBaseDepth) {
    setting.fail(fmt::format("'base' leads in a circle, or through more than {} files", kMaxBaseDepth));
  }
  if (setting.isMap()) return overriddenMachine(setting, "", depth);

  const std::string name = lowerCase(trimmed(setting.text()));
  for (const ShippedFile& shipped : kShippedMachines) {
    if (shipped.name != name) continue;
    const Setting& file = parsed(shipped);
    MachineDescription machine =
        name == kRootMachine ? rootMachine(file) : overriddenMachine(file, name, depth);
    machine.shippedBase = name;
    return machine;
  }
  const std::filesystem::path path = setting.path();
  std::error_code error;
  if (!std::filesystem::exists(path, error)) {
    setting.fail(fmt::format("'{}' is neither a file nor a shipped machine ({})", path.string(),
                             fmt::join(shippedMachineNames(), ", ")));
  }
  const Setting file = readYamlFile(path, setting.origin->root);
  if (file.entries().empty()) file.fail("the file is empty");
  return overriddenMachine(file, path.stem().string(), depth);
}

std::string quotedForYaml(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : printable(text)) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + "'";
}

}  // namespace

std::string provenanceName(Provenance provenance) {
  return provenanceNames()[static_cast<size_t>(provenance)];
}

Machine MachineDescription::machine() const {
  Machine result;
  result.name = name;
  result.isBarelyCalibrated = isBarelyCalibrated;
  auto next = keys.begin();
  result.visitKeys([&next](std::string_view /*name*/, auto& member, double /*least*/, double /*most*/) {
    member = static_cast<std::remove_reference_t<decltype(member)>>((next++)->value);
  });
  return result;
}

MachineKey& MachineDescription::key(std::string_view keyName) {
  return const_cast<MachineKey&>(std::as_const(*this).key(keyName));
}

const MachineKey& MachineDescription::key(std::string_view keyName) const {
  std::vector<std::string> names;
  for (const MachineKey& candidate : keys) {
    if (candidate.name == keyName) return candidate;
    names.push_back(candidate.name);
  }
  throw InputError(unknownWord("machine key", keyName, names));
}

std::vector<std::string> MachineDescription::warnings() const {
  std::vector<std::string> found;
  for (const MachineKey& each : keys) {
    if (!each.range || each.range->holds(each.value)) continue;
    found.push_back(fmt::format("{}{} is {}, outside its plausible range of {} to {}",
                                each.changedAt.empty() ? "" : each.changedAt + ": ", each.name, each.value,
                                each.range->low, each.range->high));
  }
  return found;
}

MachineDescription readMachine(const Setting& setting) { return resolveMachine(setting, 0); }

MachineDescription loadMachine(const std::string& nameOrPath) {
  return readMachine(literalSetting(nameOrPath, {"machine", {}}));
}

std::string machineFileText(const MachineDescription& machine) {
  const MachineDescription base =
      loadMachine(machine.shippedBase.empty() ? std::string(kRootMachine) : machine.shippedBase);
  std::string text = fmt::format("format: {}\nbase: {}\n", kMachineFormat, base.name);
  if (machine.isBarelyCalibrated != base.isBarelyCalibrated)
    text += fmt::format("barely_calibrated: {}\n", machine.isBarelyCalibrated);
  std::vector<std::string> open;
  for (const MachineKey& key : machine.keys) {
    const MachineKey& inherited = base.key(key.name);
    if (key.value == inherited.value && key.provenance == inherited.provenance &&
        key.range == inherited.range && key.source == inherited.source)
      continue;
    const std::vector<std::string> parts = splitAt(key.name, '.');
    open.erase(std::ranges::mismatch(open, parts).in1, open.end());
    for (; open.size() + 1 < parts.size(); open.push_back(parts[open.size()]))
      text += fmt::format("{:{}}{}:\n", "", 2 * open.size(), parts[open.size()]);
    const std::string range =
        key.range ? fmt::format(", range: [{}, {}]", key.range->low, key.range->high) : "";
    text += fmt::format("{:{}}{}: {{value: {}, provenance: {}{}, source: {}}}\n", "", 2 * open.size(),
                        parts.back(), key.value, provenanceName(key.provenance), range,
                        quotedForYaml(key.source));
  }
  return text;
}

std::vector<std::string> shippedMachineNames() {
  std::vector<std::string> names;
  for (const ShippedFile& shipped : kShippedMachines) names.emplace_back(shipped.name);
  std::ranges::sort(names);
  return names;
}

Machine shippedMachine(const std::string& name) {
  const std::vector<std::string> names = shippedMachineNames();
  if (std::ranges::find(names, name) == names.end()) throw InputError(unknownWord("machine", name, names));
  return loadMachine(name).machine();
}

}  // namespace vpusim

#include "jobs/advice/trial.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

#include "jobs/job/footprint.hpp"
#include "profile/analysis/attribution.hpp"
#include "support/checksum.hpp"
#include "support/digest.hpp"
#include "support/parallel.hpp"
#include "vpu/engine/native_code.hpp"

namespace vpusim::jobs {

namespace {

/// Between processes of one program.
std::string encodeTrial(const std::optional<TrialResult>& trial) {
  if (!trial) return "";
  return nlohmann::json{trial->nanoseconds, trial->frameNanoseconds, trial->outputDigest}.dump();
}

std::optional<TrialResult> decodeTrial(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const auto fields = nlohmann::json::parse(text);
  return TrialResult{fields[0], fields[1], fields[2]};
}

bool isOneOrderedStream(const JobSpec& job) {
  return job.streams.size() == 1 && job.streams.front().order == cupva::IN_ORDER;
}

}  // namespace

Trials::Trials(const JobSpec& job, const profile::Result& result,
               std::shared_ptr<vpu::NativeCompiler> nativeCompiler)
    : job_(job), result_(result), nativeCompiler_(std::move(nativeCompiler)) {}

Variation Trials::editing(ProgramIndex program, const SourceEdits& edits) const {
  Variation variation{.edits = {{program, edits}}};
  const isa::Executable& own = *result_.programs[program].executable;
  for (ProgramIndex other = 0; other < job_.programs.size(); ++other) {
    if (other == program) continue;
    const isa::Executable& theirs = *result_.programs[other].executable;
    const auto isOneFile = [&](const std::string& ownName, const std::string& theirName) {
      std::error_code ignored;
      return std::filesystem::equivalent(job_.programs[program].request.sourceFolder() / ownName,
                                         job_.programs[other].request.sourceFolder() / theirName, ignored);
    };
    const auto isShared = [&](const auto& entry) {
      const isa::Symbol *const a = isa::findSymbol(own, entry.first), *const b = isa::findSymbol(theirs,
                                                                                                 entry.first);
      return a != nullptr && b != nullptr &&
             isOneFile(profile::lineOf(own, a->location).file, profile::lineOf(theirs, b->location).file);
    };
    SourceEdits shared;
    for (const LoopEdit& loop : edits.loops) {
      for (const isa::SourceText& source : theirs.sources) {
        if (isOneFile(loop.file, source.file)) shared.loops.emplace_back(loop).file = source.file;
      }
    }
    std::ranges::copy_if(edits.superbanks, std::inserter(shared.superbanks, shared.superbanks.end()),
                         isShared);
    std::ranges::copy_if(edits.growth, std::inserter(shared.growth, shared.growth.end()), isShared);
    if (shared != SourceEdits()) variation.edits[other] = std::move(shared);
  }
  return variation;
}

std::vector<std::string> Trials::neededFor(const std::set<ProgramIndex>& programs) const {
  std::vector<std::string> names;
  for (ProgramIndex other = 0; other < job_.programs.size(); ++other) {
    // An earlier variant of a program is not its source.
    const bool isNeeded = std::ranges::any_of(programs, [&](ProgramIndex program) {
      return other == program ||
             (other < program && !areVariants(job_.programs[other], job_.programs[program]));
    });
    if (isNeeded || job_.listsStreams) names.push_back(job_.programs[other].listedName);
  }
  return names;
}

std::optional<TrialResult> Trials::tryOn(const std::set<ProgramIndex>& programs, const Variation& variation) {
  const std::optional<TrialResult> base = run(programs, {});
  std::optional<TrialResult> trial = base ? run(programs, variation) : std::nullopt;
  if (trial && trial->outputDigest != base->outputDigest) trial.reset();
  return trial;
}

std::set<ProgramIndex> Trials::allPrograms() const {
  std::set<ProgramIndex> all;
  for (ProgramIndex program = 0; program < job_.programs.size(); ++program) all.insert(program);
  return all;
}

std::optional<TrialResult> Trials::tryOnAll(const Variation& variation) {
  return tryOn(allPrograms(), variation);
}

bool Trials::runsInTurn() const { return isOneOrderedStream(job_); }

std::vector<std::set<ProgramIndex>> Trials::partsOfFrame() const {
  std::vector<std::set<ProgramIndex>> parts;
  for (const ProgramIndex program : allPrograms()) {
    if (!runsInTurn() || neededFor({program}).size() > 1) return {allPrograms()};
    parts.push_back({program});
  }
  std::ranges::stable_sort(parts, std::greater(), [&](const std::set<ProgramIndex>& part) {
    return result_.programs[*part.begin()].record.cycles;
  });
  return parts;
}

const Trials::Made* Trials::find(const std::vector<std::string>& only, const Variation& variation) const {
  const auto known = std::ranges::find_if(
      made_, [&](const Made& each) { return each.only == only && each.variation == variation; });
  return known != made_.end() ? &*known : nullptr;
}

void Trials::runAhead(const std::vector<Request>& requests) {
  const size_t first = made_.size();
  for (const auto& [programs, variation] : requests) {
    std::vector<std::string> only = neededFor(programs);
    if (find(only, variation) == nullptr) made_.push_back({std::move(only), variation});
  }
  const std::span fresh = std::span(made_).subspan(first);
  const std::vector<std::string> results = mapOnAllCores(
      fresh.size(),
      [&](size_t index) { return encodeTrial(runAnew(fresh[index].only, fresh[index].variation)); },
      [this] {
        if (nativeCompiler_) nativeCompiler_->settle();
      });
  for (size_t index = 0; index < fresh.size(); ++index) fresh[index].result = decodeTrial(results[index]);
}

std::optional<TrialResult> Trials::run(const std::set<ProgramIndex>& programs, const Variation& variation) {
  const std::vector<std::string> only = neededFor(programs);
  if (const Made* const known = find(only, variation)) return known->result;
  made_.push_back({only, variation, runAnew(only, variation)});
  return made_.back().result;
}

std::optional<TrialResult> Trials::runAnew(const std::vector<std::string>& only,
                                           const Variation& variation) const try {
  JobSpec job = readJob(job_.source, {.settings = variation.settings, .only = only});
  const double clock = job.machine.key("vpu.clock_mhz").value;
  for (const auto& [key, value] : variation.machineKeys) job.machine.key(key).value = value;
  job.cycleLimit =
      job.cycleLimit * static_cast<uint64_t>(std::ceil(job.machine.key("vpu.clock_mhz").value / clock));
  for (const auto& [index, edits] : variation.edits) {
    const auto program = std::ranges::find(job.programs, job_.programs[index].name, &ProgramSpec::name);
    if (program != job.programs.end()) program->request.edits = edits;
  }

  TrialResult trial;
  RunOptions options{.checksOutputs = false};
  options.simulation.nativeCompiler = nativeCompiler_;
  options.onBuffer = [&](const Buffer&, const Image& image, const Miss*) {
    trial.outputDigest = digestOf(asText(image.bytes), trial.outputDigest);
  };
  // A later variant writes over what an earlier one made. Beside other programs, a buffer's state depends on
  // time.
  if (isOneOrderedStream(job))
    options.onOutput = [&](uint64_t digest) { trial.outputDigest = trial.outputDigest * 31 + digest; };
  const profile::Result result = runJob(job, compileJob(job), options);
  if (!result.allFailures().empty()) return std::nullopt;
  for (ProgramIndex index = 0; index < job_.programs.size(); ++index) {
    const auto ran = std::ranges::find(result.programs, job_.programs[index].name,
                                       [](const profile::ProgramResult& each) { return each.record.name; });
    if (ran != result.programs.end()) {
      trial.nanoseconds[index] = result.machine.nanosecondsIn(ran->record.cycles);
    } else if (std::ranges::find(only, job_.programs[index].listedName) != only.end()) {
      // A setting has renamed it, or taken it away.
      return std::nullopt;
    }
  }
  trial.frameNanoseconds = profile::ratio(result.frames.elapsed(), 1);
  return trial;
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace vpusim::jobs

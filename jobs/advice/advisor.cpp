#include "jobs/advice/advisor.hpp"

#include <cmath>
#include <list>

#include <fmt/format.h>

#include "jobs/advice/choices.hpp"
#include "jobs/advice/upper_bound.hpp"

namespace vpusim::jobs {
namespace {

/// What a less simple change must gain over a simpler one.
constexpr double kWorthwhile = 1.03;
/// A change to a program that is not on the critical path still moves the frame a little, either way.
constexpr double kFrameNoise = 1.005;

class Advisor {
 public:
  Advisor(const JobSpec& job, ProgramIndex program, const profile::Analysis& analysis, Trials& trials,
          const std::function<void(const std::string&)>& onTrial)
      : job_(job),
        program_(program),
        analysis_(analysis),
        trials_(trials),
        onTrial_(onTrial),
        frame_(trials.partsOfFrame()),
        leads_(gatherLeads()) {}

  /// The trials that `run` is sure to need.
  void addRequests(std::vector<Trials::Request>& requests) const {
    for (const Lead& lead : leads_) {
      requests.push_back({{program_}, {}});
      for (const Option& option : lead.options) {
        if (!option.firstStep && !option.better) requests.push_back({{program_}, option.variation});
      }
      if (lead.options.empty() && lead.bound && lead.bound->ideal)
        requests.push_back({{program_}, *lead.bound->ideal});
    }
  }

  /// Once those have run: the ones that they show a need for.
  void addFurtherRequests(std::vector<Trials::Request>& requests) {
    for (Lead& lead : leads_) {
      std::erase_if(lead.options, [&](const Option& each) {
        return (each.firstStep && changesLittle(*each.firstStep)) || (each.better && gainOf(*each.better));
      });
      for (const Option& option : lead.options) requests.push_back({{program_}, option.variation});
    }
  }

  /// And after those, for each change that gains: one part of the frame, unless those before it have shown
  /// that the frame grows.
  void addFrameRequests(size_t part, std::vector<Trials::Request>& requests) {
    for (const Lead& lead : leads_) {
      for (const Option& option : lead.options) {
        if (!mayHinderOthers(option.variation) ||
            gainOf(option.variation).value_or(0) < 1 + profile::kLeastShare)
          continue;
        for (const std::set<ProgramIndex>& each : frame_) requests.push_back({each, {}});
        if (fitsInFrame(option.variation, part)) requests.push_back({frame_[part], option.variation});
      }
    }
  }

  /// Empty if the job fails as it stands, so that there is nothing to compare with.
  std::optional<std::vector<profile::Advice>> run() {
    std::vector<profile::Advice> all;
    if (leads_.empty()) return all;
    const std::optional<TrialResult> base = trials_.run({program_}, {});
    if (!base) return std::nullopt;
    before_ = base->nanoseconds.at(program_);
    for (const Lead& lead : leads_) {
      const profile::Advice advice = measure(lead);
      if (advice.speedUp >= 1 + profile::kLeastShare) all.push_back(advice);
    }
    std::ranges::stable_sort(all, std::greater(), &profile::Advice::speedUp);
    // Larger tiles and double buffers are the ways to reach that bound, so they come before it.
    std::ranges::stable_partition(all,
                                  [](const profile::Advice& each) { return each.kind != "dma_latency"; });
    return all;
  }

  [[nodiscard]] uint64_t changesTried() const { return tried_; }

 private:
  /// What becomes at most one piece of advice.
  struct Lead {
    profile::Advice advice;
    std::vector<profile::Subject> subjects;
    /// The simplest first. The first `ownCount` are those that the finding itself asks for.
    std::vector<Option> options;
    size_t ownCount = 0;
    /// It serves if none of its own can be made.
    std::optional<UpperBound> bound;
  };

  /// Empty if the variation fails, or changes an output.
  std::optional<double> gainOf(const Variation& variation) {
    const std::optional<TrialResult> trial = trials_.tryOn({program_}, variation);
    if (!trial) return std::nullopt;
    return trials_.run({program_}, {}).value().nanoseconds.at(program_) / trial->nanoseconds.at(program_);
  }

  bool changesLittle(const Variation& variation) {
    return std::abs(gainOf(variation).value_or(0) - 1) < profile::kLeastShare / 4;
  }

  [[nodiscard]] std::vector<Lead> gatherLeads() const {
    std::vector<Lead> leads;
    for (const profile::Finding& finding : profile::findingsOf(analysis_)) {
      const std::vector<Option> options = optionsOf(finding);
      leads.push_back(
          {finding.advice, finding.subjects, options, options.size(), upperBoundOf(finding, analysis_)});
    }
    for (Choice& choice : choicesOf(job_, program_, analysis_, trials_)) {
      if (std::erase_if(choice.options, std::mem_fn(&Option::isMinor)) > 0 && choice.options.empty())
        continue;
      // All sides of the tiles make one piece of advice.
      if (choice.subject.kind == profile::Subject::Kind::Tiles) choice.subject.name.clear();
      auto lead = std::ranges::find_if(leads, [&](const Lead& each) {
        return std::ranges::find(each.subjects, choice.subject) != each.subjects.end();
      });
      if (lead == leads.end()) lead = leads.insert(lead, {choice.advice, {choice.subject}});
      for (Option& option : choice.options) {
        if (std::ranges::find(lead->options, option.variation, &Option::variation) != lead->options.end())
          continue;
        option.change[0] = static_cast<char>(option.change[0] & ~0x20);
        lead->options.push_back(std::move(option));
      }
    }
    return leads;
  }

  profile::Advice measure(const Lead& lead) {
    std::vector<std::pair<const Option*, double>> gains;
    bool ownCanBeMade = false;
    for (size_t i = 0; i < lead.options.size(); ++i) {
      announce(lead.options[i].change);
      const std::optional<double> gain = gainOf(lead.options[i].variation);
      if (!gain) continue;
      ownCanBeMade |= i < lead.ownCount;
      if (*gain >= 1 + profile::kLeastShare) gains.emplace_back(&lead.options[i], *gain);
    }
    profile::Advice advice = lead.advice;
    while (!gains.empty()) {
      auto best = gains.begin();
      for (auto other = best; other != gains.end(); ++other) {
        if (other->second > best->second * kWorthwhile) best = other;
      }
      if (const Variation& variation = best->first->variation;
          !mayHinderOthers(variation) || fitsInFrame(variation, frame_.size())) {
        advice.change = best->first->change;
        advice.speedUp = best->second;
        return advice;
      }
      gains.erase(best);
    }
    if (ownCanBeMade || !lead.bound) return advice;
    advice.isUpperBound = true;
    if (!lead.bound->ideal) {
      advice.speedUp = lead.bound->mostSpeedUp;
      return advice;
    }
    announce(advice.change);
    if (const std::optional<TrialResult> trial = trials_.run({program_}, *lead.bound->ideal))
      advice.speedUp = std::min(before_ / trial->nanoseconds.at(program_), lead.bound->mostSpeedUp);
    return advice;
  }

  void announce(const std::string& change) {
    ++tried_;
    onTrial_(analysis_.record.name + ": " + change);
  }

  /// A faster program with the same output can only help those that wait for it.
  [[nodiscard]] bool mayHinderOthers(const Variation& variation) const {
    return !trials_.runsInTurn() || !variation.settings.empty() || variation.edits.size() != 1;
  }

  /// Whether the first `parts` of the frame keep their output, and take no longer than all of it did.
  bool fitsInFrame(const Variation& variation, size_t parts) {
    double after = 0;
    for (const std::set<ProgramIndex>& part : std::span(frame_).first(parts)) {
      const std::optional<TrialResult> trial = trials_.tryOn(part, variation);
      if (!trial) return false;
      after += trial->frameNanoseconds;
      if (after > frameBefore() * kFrameNoise) return false;
    }
    return true;
  }

  double frameBefore() {
    double sum = 0;
    for (const std::set<ProgramIndex>& part : frame_)
      sum += trials_.run(part, {}).value_or(TrialResult()).frameNanoseconds;
    return sum;
  }

  [[nodiscard]] std::vector<Option> optionsOf(const profile::Finding& finding) const {
    std::vector<Option> options;
    for (const profile::Experiment& each : finding.experiments)
      options.push_back({each.change, trials_.editing(program_, each.edits)});
    const std::vector<TileVar> vars = tileVars(job_.programs[program_], finding.smallTilesOf);
    for (int64_t factor = 2; factor <= 16 && !vars.empty(); factor *= 2) {
      // Longer rows alone, and then every side.
      for (const size_t count : std::set<size_t>{1, vars.size()}) {
        Variation larger;
        for (const TileVar& var : std::span(vars).first(count))
          larger.settings.push_back(fmt::format("vars.{}={}", var.name, factor * var.value));
        options.push_back(
            {fmt::format("Use larger tiles: --set {}", fmt::join(larger.settings, " --set ")), larger});
      }
    }
    return options;
  }

  const JobSpec& job_;
  ProgramIndex program_;
  const profile::Analysis& analysis_;
  Trials& trials_;
  const std::function<void(const std::string&)>& onTrial_;
  std::vector<std::set<ProgramIndex>> frame_;
  std::vector<Lead> leads_;
  double before_ = 0;
  uint64_t tried_ = 0;
};

}  // namespace

void advise(const JobSpec& job, profile::Result& result, std::shared_ptr<vpu::NativeCompiler> nativeCompiler,
            const std::function<void(const std::string&)>& onTrial) {
  Trials trials(job, result, std::move(nativeCompiler));
  std::list<profile::Analysis> analyses;
  std::map<ProgramIndex, Advisor> advisors;
  std::vector<Trials::Request> requests;
  for (ProgramIndex index = 0; index < job.programs.size(); ++index) {
    const profile::ProgramResult& program = result.programs.at(index);
    if (program.record.fault || program.execution.count() == 0) continue;
    const profile::Analysis& analysis = analyses.emplace_back(program, result.machine);
    advisors.try_emplace(index, job, index, analysis, trials, onTrial).first->second.addRequests(requests);
  }
  onTrial(fmt::format("{} changes", requests.size()));
  trials.runAhead(requests);
  for (auto& [index, advisor] : advisors) advisor.addFurtherRequests(requests);
  trials.runAhead(requests);
  for (size_t part = 0, parts = trials.partsOfFrame().size(); part < parts; ++part) {
    for (auto& [index, advisor] : advisors) advisor.addFrameRequests(part, requests);
    trials.runAhead(requests);
  }
  for (auto& [index, advisor] : advisors) {
    result.programs[index].advice = advisor.run();
    result.programs[index].changesTried = advisor.changesTried();
  }
}

}  // namespace vpusim::jobs

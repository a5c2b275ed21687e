// The single changes that can be tried on any program. `advise` tries each alone, and `tune` combines them.
#pragma once

#include <optional>

#include "jobs/advice/trial.hpp"
#include "profile/analysis/findings.hpp"

namespace vpusim::jobs {

struct Option {
  /// What the user would do.
  std::string change;
  Variation variation;
  /// A smaller step the same way. If that changes next to nothing, this cannot gain much.
  std::optional<Variation> firstStep;
  /// One that gains at least as much, if it can be made.
  std::optional<Variation> better;
  /// The profile shows that it cannot gain enough to be advice.
  bool isMinor = false;
};

/// Options that exclude each other.
struct Choice {
  profile::Subject subject;
  /// The advice that it would make, without a change or a gain.
  profile::Advice advice;
  std::vector<Option> options;
};

/// One for each hot innermost loop, for each buffer that those use, and for each var that sizes a tile.
std::vector<Choice> choicesOf(const JobSpec& job, ProgramIndex program, const profile::Analysis& analysis,
                              const Trials& trials);

Option settingOption(const std::vector<std::string>& settings);

/// The job's vars that the size of a dataflow's tile is written with.
std::vector<TileVar> tileVars(const ProgramSpec& program, const std::string& handler);

}  // namespace vpusim::jobs

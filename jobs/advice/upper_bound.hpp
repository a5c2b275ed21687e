// For a change that needs a programmer: the most that it could gain.
#pragma once

#include "jobs/advice/trial.hpp"
#include "profile/analysis/findings.hpp"

namespace vpusim::jobs {

struct UpperBound {
  /// A machine without the cause. It is empty where the bound needs no trial.
  std::optional<Variation> ideal;
  /// That machine may pass the real one's speed of light, which no programmer can.
  double mostSpeedUp = 1;
};

/// Empty if the finding names no way to take its cause away.
std::optional<UpperBound> upperBoundOf(const profile::Finding& finding, const profile::Analysis& analysis);

}  // namespace vpusim::jobs

// Runs a job again with something changed, and tells whether every output stayed the same.
#pragma once

#include "jobs/run/runner.hpp"

namespace vpusim::jobs {

/// Programs are counted as in JobSpec::programs.
using ProgramIndex = size_t;

struct Variation {
  /// KEY=VALUE, as for --set.
  std::vector<std::string> settings;
  std::map<ProgramIndex, SourceEdits> edits;
  /// These may lie outside what a machine file allows.
  std::map<std::string, double> machineKeys;
  bool operator==(const Variation&) const = default;
};

struct TrialResult {
  /// Of the programs that ran.
  std::map<ProgramIndex, double> nanoseconds;
  double frameNanoseconds = 0;
  uint64_t outputDigest = 0;
};

/// A result is empty if the variation does not compile, does not fit, or faults.
class Trials {
 public:
  /// `result` is that of the job as it stands. Both must outlive this.
  Trials(const JobSpec& job, const profile::Result& result,
         std::shared_ptr<vpu::NativeCompiler> nativeCompiler);

  /// An edit to a file reaches every program that is built from that file.
  [[nodiscard]] Variation editing(ProgramIndex program, const SourceEdits& edits) const;

  struct Request {
    std::set<ProgramIndex> programs;
    Variation variation;
  };
  /// Runs these on all cores, so that asking for one of them afterwards takes no time.
  void runAhead(const std::vector<Request>& requests);
  [[nodiscard]] std::set<ProgramIndex> allPrograms() const;

  /// Runs these programs, and those that they may need. It is also empty if an output changes.
  std::optional<TrialResult> tryOn(const std::set<ProgramIndex>& programs, const Variation& variation);
  std::optional<TrialResult> tryOnAll(const Variation& variation);
  /// One program starts when the one before it has ended.
  [[nodiscard]] bool runsInTurn() const;
  /// Trials that together take as long as a frame, the longest first. Programs that run in turn and need
  /// nothing of each other are parts of their own, as other trials have often run those already.
  [[nodiscard]] std::vector<std::set<ProgramIndex>> partsOfFrame() const;
  /// Whatever becomes of the outputs.
  std::optional<TrialResult> run(const std::set<ProgramIndex>& programs, const Variation& variation);

 private:
  struct Made {
    std::vector<std::string> only;
    Variation variation;
    std::optional<TrialResult> result;
  };

  [[nodiscard]] const Made* find(const std::vector<std::string>& only, const Variation& variation) const;
  [[nodiscard]] std::vector<std::string> neededFor(const std::set<ProgramIndex>& programs) const;
  [[nodiscard]] std::optional<TrialResult> runAnew(const std::vector<std::string>& only,
                                                   const Variation& variation) const;

  const JobSpec& job_;
  const profile::Result& result_;
  std::shared_ptr<vpu::NativeCompiler> nativeCompiler_;
  std::vector<Made> made_;
};

}  // namespace vpusim::jobs

#include "jobs/job/compilation.hpp"

#include <future>
#include <sched.h>
#include <thread>

#include "compiler/cache.hpp"
#include "support/installation.hpp"

namespace vpusim::jobs {
namespace {

CompiledProgram compileProgram(const compiler::CompileRequest& request, const Machine& machine) {
  const auto start = std::chrono::steady_clock::now();
  compiler::CompileResult result = compiler::compileCached(request, machine, installation().cacheFolder);
  return {std::make_shared<isa::Executable>(std::move(result.executable)), std::move(result.warnings),
          std::move(result.filesRead), std::chrono::steady_clock::now() - start, result.wasCached};
}

}  // namespace

std::vector<CompiledProgram> compileJob(const JobSpec& job) {
  constexpr size_t kAtOnce = 4;
  const Machine machine = job.machine.machine();
  std::vector<std::shared_future<CompiledProgram>> results;
  for (const ProgramSpec& program : job.programs) {
    const auto isTwin = [&](const ProgramSpec& other) {
      return &other == &program ||
             (other.request == program.request && !other.compileFor && !program.compileFor);
    };
    const auto twin = std::ranges::find_if(job.programs, isTwin) - job.programs.begin();
    if (results.size() >= kAtOnce) results[results.size() - kAtOnce].wait();
    results.push_back(twin < std::ssize(results)
                          ? results[static_cast<size_t>(twin)]
                          : std::async(job.programs.size() > 1 ? std::launch::async : std::launch::deferred,
                                       compileProgram, program.request,
                                       program.compileFor ? program.compileFor->first : machine)
                                .share());
  }
  std::vector<CompiledProgram> compiled;
  for (size_t i = 0; i < results.size(); ++i)
    withinProgram(job.programs[i].name, job.hasSeveralPrograms(),
                  [&] { compiled.push_back(results[i].get()); });
  return compiled;
}

int usableProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  // The host has more processors than the set has bits.
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace vpusim::jobs

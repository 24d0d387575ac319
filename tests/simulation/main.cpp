// Runs whole clusters under faults, a seed each, and checks Henge's promises. docs/testing.md has the method.
#include <CLI/CLI.hpp>

#include "base/log_output.hpp"
#include "tests/simulation/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::simulation {
namespace {

struct Options {
  std::uint64_t first = 1;
  std::uint64_t seeds = 1;
  bool replays = false;
  bool traces = false;
  bool stopsEarly = false;
};

int runSeeds(const Options& options) {
  const test::TemporaryFolder folder;
  log::setOutput({.file = options.traces ? "" : folder.path() / "log"});
  log::setLevel(options.traces ? log::Level::Info : log::Level::Error);
  Tally total;
  std::uint64_t failures = 0;
  for (auto seed = options.first; seed < options.first + options.seeds; ++seed) {
    // First, so that a crash shows its seed.
    fmt::print("seed {}: ", seed);
    std::fflush(stdout);
    auto outcome = runSeed(seed, options.traces);
    if (options.replays && runSeed(seed, false).fingerprint != outcome.fingerprint) {
      outcome.problem = "in a second run, which went another way";
    }
    fmt::print("{:016x} {}\n", outcome.fingerprint, outcome.problem ? "FAILED " + *outcome.problem : "ok");
    for (const auto& [what, count] : outcome.tally) {
      total[what] += count;
    }
    ++total["seeds"];
    failures += outcome.problem ? 1 : 0;
    if (failures > 0 && options.stopsEarly) {
      break;
    }
  }
  for (const auto& [what, count] : total) {
    fmt::print("{:>12} {}\n", count, what);
  }
  fmt::print("{:>12} seeds failed\n", failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace henge::simulation

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int count, char** arguments) {
  henge::simulation::Options options;
  CLI::App app("Runs simulated clusters under faults, and checks their answers");
  app.add_option("--first", options.first, "The first seed");
  app.add_option("--seeds", options.seeds, "How many seeds to run");
  app.add_flag("--replay", options.replays, "Run each seed twice, which must go the same way");
  app.add_flag("--trace", options.traces, "Print each message, fault, answer and log line");
  app.add_flag("--until-failure", options.stopsEarly, "Stop at the first seed that fails");
  CLI11_PARSE(app, count, arguments);
  return henge::simulation::runSeeds(options);
}

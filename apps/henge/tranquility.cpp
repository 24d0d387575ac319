#include "apps/henge/tranquility.hpp"

#include <fstream>

#include "apps/http/push/leaders.hpp"
#include "base/log.hpp"
#include "ingest/tranquility/changes.hpp"
#include "ingest/tranquility/yaml.hpp"

namespace henge {
namespace {

/// Reads just past the limit, for the YAML reader to refuse. The file may be a pipe.
std::string readConfigText(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxYamlBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    fail(ErrorKind::InvalidInput, "Cannot read it: {}", std::generic_category().message(errno));
  }
  text.resize(file.gcount());
  return text;
}

/// After a failure that may pass, it starts over from what the cluster has by then.
class TranquilityStarter : public std::enable_shared_from_this<TranquilityStarter> {
 public:
  TranquilityStarter(http::Gateway& gateway, TranquilityPlan plan)
      : gateway_(gateway), plan_(std::move(plan)) {}

  void start() {
    overlord_ = gateway_.directory().find(&NodeInfo::overlord);
    gateway_.request(overlord_, ListSupervisors{},
                     std::bind_front(&TranquilityStarter::compare, shared_from_this()));
  }

 private:
  void startOver() { gateway_.after(100ms, std::bind_front(&TranquilityStarter::start, shared_from_this())); }

  void compare(Result<std::vector<SupervisorEntry>> stored) {
    if (!stored.ok()) {
      startOver();
      return;
    }
    changes_ = changesFor(plan_.file, plan_.supervisors, stored.value());
    change(0);
  }

  void change(std::size_t step) {
    const auto next = std::bind_front(&TranquilityStarter::hear, shared_from_this(), step);
    if (step < changes_.ended.size()) {
      log::info("Terminating supervisor [{}], which is no longer in the Tranquility config",
                changes_.ended[step].value);
      gateway_.request(overlord_, TerminateSupervisor{changes_.ended[step]}, next);
    } else if (const auto at = step - changes_.ended.size(); at < changes_.posted.size()) {
      gateway_.request(overlord_, PostSupervisor{changes_.posted[at]}, next);
    } else {
      finish();
    }
  }

  void hear(std::size_t step, const Result<Done>& done) {
    if (!done.ok() && isTransient(done.error())) {
      startOver();
      return;
    }
    if (!done.ok()) {
      changes_.warnings.emplace_back(done.error().what());
    }
    change(step + 1);
  }

  void finish() {
    gateway_.pushLeaders().expectSupervisors(false);
    for (const auto& note : plan_.notes) {
      log::info("{}", note);
    }
    for (const auto& warning : changes_.warnings) {
      log::warning("{}", warning);
    }
    log::info("Applied the Tranquility config [{}]", plan_.file);
  }

  http::Gateway& gateway_;
  const TranquilityPlan plan_;
  Ref<OverlordProtocol> overlord_;
  TranquilityChanges changes_;
};

}  // namespace

TranquilityPlan readTranquilityFile(const std::string& path) {
  try {
    // Links are not followed: deployments swap their targets.
    const auto name = excerpt(std::filesystem::absolute(path).lexically_normal().string(), 4 * kKiB);
    auto plan = translateTranquility(readConfigText(path), name);
    checkSupervisors(plan.supervisors);
    return plan;
  } catch (const Error& error) {
    auto line = fmt::format("The Tranquility config [{}] cannot run. {}", excerpt(path, kKiB), error.what());
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    throw Error(ErrorKind::InvalidInput, line);
  }
}

void startTranquility(http::Gateway& gateway, TranquilityPlan plan) {
  gateway.pushLeaders().expectSupervisors(true);
  std::make_shared<TranquilityStarter>(gateway, std::move(plan))->start();
}

}  // namespace henge

#include "apps/henge/tranquility.hpp"

#include <fstream>

#include "actors/stream/topic_watch.hpp"
#include "apps/http/push/leaders.hpp"
#include "base/log.hpp"
#include "ingest/tranquility/changes.hpp"
#include "ingest/tranquility/yaml.hpp"

namespace henge {
namespace {

constexpr Millis kFamilySurveyPeriod = 2s;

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

/// Makes the changes one by one. After a failure that may pass, it decides anew from what the cluster has
/// then.
class SupervisorChanger : public std::enable_shared_from_this<SupervisorChanger> {
 public:
  using Decide = std::function<TranquilityChanges(const std::vector<SupervisorEntry>& stored)>;

  SupervisorChanger(http::Gateway& gateway, Decide decide, std::function<void()> done)
      : gateway_(gateway), decide_(std::move(decide)), done_(std::move(done)) {}

  void start() {
    overlord_ = gateway_.directory().find(&NodeInfo::overlord);
    gateway_.request(overlord_, ListSupervisors{},
                     std::bind_front(&SupervisorChanger::compare, shared_from_this()));
  }

 private:
  void startOver() { gateway_.after(100ms, std::bind_front(&SupervisorChanger::start, shared_from_this())); }

  void compare(Result<std::vector<SupervisorEntry>> stored) {
    if (!stored.ok()) {
      startOver();
      return;
    }
    changes_ = decide_(stored.value());
    change(0);
  }

  void change(std::size_t step) {
    const auto next = std::bind_front(&SupervisorChanger::hear, shared_from_this(), step);
    if (step < changes_.ended.size()) {
      log::info("Terminating supervisor [{}], which is no longer in the Tranquility config",
                changes_.ended[step].value);
      gateway_.request(overlord_, TerminateSupervisor{changes_.ended[step]}, next);
    } else if (const auto at = step - changes_.ended.size(); at < changes_.posted.size()) {
      log::info("Posting supervisor [{}] of the Tranquility config",
                changes_.posted[at].stream.supervisor.value);
      gateway_.request(overlord_, PostSupervisor{changes_.posted[at]}, next);
    } else {
      for (const auto& warning : changes_.warnings) {
        log::warning("{}", warning);
      }
      done_();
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

  http::Gateway& gateway_;
  const Decide decide_;
  const std::function<void()> done_;
  Ref<OverlordProtocol> overlord_;
  TranquilityChanges changes_;
};

/// Gives each topic of a family its supervisor, once in this node's run.
class FamilyWatch : public std::enable_shared_from_this<FamilyWatch> {
 public:
  FamilyWatch(http::Gateway& gateway, TopicFamily family, Subscriptions earlier)
      : gateway_(gateway), family_(std::move(family)), earlier_(std::move(earlier)) {}

  /// Its timer keeps it alive for as long as the gateway is, since a survey's callback must not own the
  /// client.
  void tick() {
    gateway_.after(kFamilySurveyPeriod, std::bind_front(&FamilyWatch::tick, shared_from_this()));
    if (!std::exchange(isBusy_, true)) {
      client_ ? survey() : connect();
    }
  }

 private:
  void connect() {
    const auto& services = gateway_.services();
    gateway_.offload(services.runtime.io(), std::bind_front(services.connectToKafka, family_.topics()),
                     std::bind_front(&FamilyWatch::connected, this));
  }

  /// The first does not wait for the node's next round: until it is done, no topic is read.
  void survey() {
    client_->survey(hasSurveyed_ ? kFamilySurveyPeriod : 0ms,
                    onThreadOf<TopicSurvey>(gateway_, std::bind_front(&FamilyWatch::hear, this)));
  }

  void connected(Result<std::shared_ptr<KafkaClient>> client) {
    if (!client.ok()) {
      hearError(client.error());
      return;
    }
    client_ = std::move(client.value());
    survey();
  }

  void hearError(const Error& error) {
    if (!std::exchange(isFailing_, true)) {
      log::warning("Cannot look for the topics of useTopicAsDataSource. {}", error.what());
    }
    client_.reset();
    isBusy_ = false;
  }

  void hear(Result<TopicSurvey> seen) {
    if (!seen.ok()) {
      hearError(seen.error());
      return;
    }
    isFailing_ = false;
    std::set<std::string> found;
    const auto note = [&](const auto& entry) {
      if (known_.insert(entry.first.topic).second) {
        found.insert(entry.first.topic);
      }
    };
    std::ranges::for_each(seen.value().partitions, note);
    std::ranges::for_each(seen.value().unreachable, note);
    const auto decide = [this, found, areNew = std::exchange(hasSurveyed_, true)](const auto& stored) {
      return changesFor(family_, found, areNew, earlier_, stored);
    };
    const auto done = [this] { isBusy_ = false; };
    found.empty() ? done() : std::make_shared<SupervisorChanger>(gateway_, decide, done)->start();
  }

  http::Gateway& gateway_;
  const TopicFamily family_;
  const Subscriptions earlier_;
  std::shared_ptr<KafkaClient> client_;
  std::set<std::string> known_;
  bool isBusy_ = false;
  bool hasSurveyed_ = false;
  bool isFailing_ = false;
};

}  // namespace

TranquilityPlan readTranquilityFile(const std::string& path) {
  try {
    // Links are not followed: deployments swap their targets.
    const auto name = excerpt(std::filesystem::absolute(path).lexically_normal().string(), 4 * kKiB);
    return translateTranquility(readConfigText(path), name);
  } catch (const Error& error) {
    auto line = fmt::format("The Tranquility config [{}] cannot run. {}", excerpt(path, kKiB), error.what());
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    throw Error(ErrorKind::InvalidInput, line);
  }
}

void startTranquility(http::Gateway& gateway, const TranquilityPlan& plan) {
  gateway.pushLeaders().expectSupervisors(true);
  // Noted before the changes, which may end the supervisors that tell of them.
  const auto earlier = std::make_shared<std::set<std::string>>();
  const auto decide = [plan, earlier](const auto& stored) {
    earlier->merge(familySubscriptionsOf(plan, stored));
    return changesFor(plan, stored);
  };
  const auto done = [&gateway, plan, earlier] {
    gateway.pushLeaders().expectSupervisors(false);
    for (const auto& note : plan.notes) {
      log::info("{}", note);
    }
    log::info("Applied the Tranquility config [{}]", plan.file);
    for (const auto& family : plan.families) {
      std::make_shared<FamilyWatch>(gateway, family, Subscriptions(*earlier))->tick();
    }
  };
  std::make_shared<SupervisorChanger>(gateway, decide, done)->start();
}

}  // namespace henge

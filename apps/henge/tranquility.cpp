#include "apps/henge/tranquility.hpp"

#include <fstream>

#include "apps/http/push/leaders.hpp"
#include "base/log.hpp"
#include "ingest/tranquility/changes.hpp"
#include "ingest/tranquility/yaml.hpp"

namespace henge {
namespace {

constexpr Millis kTopicListPeriod = 5s;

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
class TopicWatcher : public std::enable_shared_from_this<TopicWatcher> {
 public:
  TopicWatcher(http::Gateway& gateway, TopicFamily family) : gateway_(gateway), family_(std::move(family)) {}

  void list() {
    const auto work = [client = client_, connect = gateway_.services().connectToKafka,
                       topics = family_.topics()] {
      *client = *client ? *client : connect(topics);
      return (*client)->partitions();
    };
    gateway_.offload(gateway_.services().runtime.drivers(), work,
                     std::bind_front(&TopicWatcher::hear, shared_from_this()));
  }

 private:
  void listLater() {
    gateway_.after(kTopicListPeriod, std::bind_front(&TopicWatcher::list, shared_from_this()));
  }

  void hear(Result<std::vector<Partition>> partitions) {
    if (const bool wasFailing = std::exchange(isFailing_, !partitions.ok()); isFailing_) {
      if (!wasFailing) {
        log::warning("Cannot look for the topics of useTopicAsDataSource. {}", partitions.error().what());
      }
      listLater();
      return;
    }
    std::set<std::string> found;
    for (const auto& partition : partitions.value()) {
      if (known_.insert(partition.topic).second) {
        found.insert(partition.topic);
      }
    }
    const auto decide = [this, found, areNew = std::exchange(hasListed_, true)](const auto& stored) {
      return changesFor(family_, found, areNew, stored);
    };
    const auto done = std::bind_front(&TopicWatcher::listLater, shared_from_this());
    found.empty() ? done() : std::make_shared<SupervisorChanger>(gateway_, decide, done)->start();
  }

  http::Gateway& gateway_;
  const TopicFamily family_;
  /// Only the executor uses it, one listing at a time.
  const std::shared_ptr<std::shared_ptr<KafkaClient>> client_ =
      std::make_shared<std::shared_ptr<KafkaClient>>();
  std::set<std::string> known_;
  bool hasListed_ = false;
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
  const auto decide = [plan](const auto& stored) { return changesFor(plan, stored); };
  const auto done = [&gateway, plan] {
    gateway.pushLeaders().expectSupervisors(false);
    for (const auto& note : plan.notes) {
      log::info("{}", note);
    }
    log::info("Applied the Tranquility config [{}]", plan.file);
    for (const auto& family : plan.families) {
      std::make_shared<TopicWatcher>(gateway, family)->list();
    }
  };
  std::make_shared<SupervisorChanger>(gateway, decide, done)->start();
}

}  // namespace henge

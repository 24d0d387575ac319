// Reads the chronicles of all nodes as one.
#include "actors/node/directory.hpp"
#include "apps/client/terminal.hpp"
#include "apps/repl/actor_list.hpp"
#include "apps/repl/commands/command.hpp"
#include "apps/repl/forms/traits.hpp"
#include "base/iso_time.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

constexpr Millis kWatchPause = 100ms;
constexpr std::size_t kDefaultEvents = 100;

class EventReader {
 public:
  /// Of the nodes in contact now, it leaves out the past unless it `hasPast`.
  EventReader(const Arguments& arguments, bool hasPast) : match_(arguments.option("match").value_or("")) {
    for (std::size_t place = 0; arguments.has(place); ++place) {
      auto plural = topicNames_;
      for (const auto& name : topicNames_) {
        plural.push_back(name + "s");
      }
      topics_.insert((std::ranges::find(plural, arguments.choice(place, plural)) - plural.begin()) %
                     topicNames_.size());
    }
    if (!hasPast) {
      for (const auto& node : arguments.cluster.directory().nodes) {
        next_[node.id] = std::nullopt;
      }
      readOn(arguments.cluster, true);
    }
  }

  /// Oldest first, by each node's own clock. A silent node holds it up only if it `waitsForAll`.
  std::vector<Json> readOn(const Cluster& cluster, bool waitsForAll) {
    std::vector<Json> events;
    for (bool hasMore = true; std::exchange(hasMore, false);) {
      const auto nodes = cluster.directory().nodes;
      for (const auto& node : nodes) {
        if (!asked_.contains(node.id)) {
          const auto from = next_.try_emplace(node.id, 0).first->second;
          asked_.emplace(node.id, cluster.begin(node.chronicle, ReadEvents{from}, ActorList::kPatience));
        }
      }
      const auto until = std::chrono::steady_clock::now() + kWatchPause;
      for (const auto& node : nodes) {
        if (waitsForAll || asked_.at(node.id).wait_until(until) == std::future_status::ready) {
          hasMore = take(node, cluster.await(std::move(asked_.extract(node.id).mapped())), events) || hasMore;
        }
      }
    }
    std::ranges::stable_sort(events, {}, [](const Json& event) { return event["time"].text; });
    return events;
  }

 private:
  /// Says whether the node has more.
  bool take(const NodeInfo& node, Result<EventPage> page, std::vector<Json>& events) {
    if (!page.ok()) {
      if (silent_.insert(node.id).second) {
        Session::note(
            fmt::format("Node [{}] does not answer, so its events are late or missing", nameOf(node)));
      }
      return false;
    }
    if (std::exchange(next_[node.id], page.value().next) > 0 && page.value().missed > 0) {
      Session::note(fmt::format("{} of node [{}] came too fast to be seen",
                                counted(page.value().missed, "event"), nameOf(node)));
    }
    for (const auto& event : page.value().events) {
      const auto topic = static_cast<std::size_t>(event.topic);
      const bool matches =
          (event.what + " " + event.subject + " " + event.detail).find(match_) != std::string::npos;
      if (matches && (topics_.empty() || topics_.contains(topic))) {
        events.push_back(objectOf({{"time", textOf(formatTime(event.time))},
                                   {"topic", textOf(topicNames_.at(topic))},
                                   {"what", textOf(event.what)},
                                   {"subject", textOf(event.subject)},
                                   {"detail", textOf(event.detail)},
                                   {"node", textOf(nameOf(node))}}));
      }
    }
    return page.value().hasMore;
  }

  const std::vector<std::string> topicNames_ = enumeratorsOf<EventTopic>();
  std::set<std::size_t> topics_;
  std::string match_;
  std::map<NodeId, std::optional<std::uint64_t>> next_;
  std::map<NodeId, Cluster::Pending<EventPage>> asked_;
  std::set<NodeId> silent_;
};

std::string drawEvent(const Json& event, std::size_t /*columns*/) {
  const auto& detail = event["detail"].text;
  const auto line =
      fmt::format("{} {} {:<10} {:<10} {}{}", event["time"].text, event["node"].text, event["topic"].text,
                  event["what"].text, event["subject"].text, detail.empty() ? "" : " (" + detail + ")");
  return client::printable(line) + "\n";
}

std::string drawEvents(const Json& events, std::size_t columns) {
  std::string lines = events.items.empty() ? "No events\n" : "";
  for (const auto& event : events.items) {
    lines += drawEvent(event, columns);
  }
  return lines;
}

std::size_t countOption(const Arguments& arguments, std::size_t fallback) {
  const auto given = arguments.option("count");
  if (given && parseLong(*given).value_or(0) < 1) {
    fail(ErrorKind::InvalidInput, "count= takes a number from 1, not [{}]", *given);
  }
  return given ? *parseLong(*given) : fallback;
}

Json listEvents(const Arguments& arguments) {
  auto events = EventReader(arguments, true).readOn(arguments.cluster, true);
  events.erase(events.begin(),
               events.end() - std::min(events.size(), countOption(arguments, kDefaultEvents)));
  return listOf(std::move(events));
}

Json watchEvents(const Arguments& arguments) {
  auto left = countOption(arguments, SIZE_MAX);
  const auto limit = arguments.duration("for", 10'000h);
  EventReader reader(arguments, false);
  Session::note("Watching; Ctrl-C ends it");
  const SystemClock clock;
  for (const auto until = clock.steady() + limit; left > 0 && clock.steady() < until;) {
    arguments.cluster.pause(kWatchPause);
    auto events = reader.readOn(arguments.cluster, false);
    events.resize(std::min(events.size(), left));
    left -= events.size();
    for (const auto& event : events) {
      arguments.session.print(event, drawEvent);
    }
  }
  return {};
}

}  // namespace

CommandGroup eventCommands() {
  return {"Events",
          {{"watch", "[TOPIC...] [match=TEXT] [count=N] [for=DURATION]",
            "Print what happens to a segment, task, supervisor or node", watchEvents, drawValue,
            "watch segment task match=clicks for=1m"},
           {"events", "[TOPIC...] [match=TEXT] [count=N]", "List the latest such events", listEvents,
            drawEvents, R"(wait until (events segment match=clicks).what contains "released")"}}};
}

}  // namespace henge::repl

#include "tests/simulation/ledger.hpp"

#include <bit>

#include "base/error.hpp"

namespace henge::simulation {
namespace {

constexpr std::size_t kEventsPerBlock = 40;

bool has(const Seen& seen, std::size_t source, std::size_t number) {
  const auto events = seen.find(source);
  return events != seen.end() && events->second.contains(number);
}

/// One past the last.
std::size_t endOf(const Seen& seen, std::size_t source) {
  const auto events = seen.find(source);
  return events == seen.end() ? 0 : *events->second.rbegin() + 1;
}

/// Rows that were streamed after it began stay, and so do those of a later task.
bool mayHide(const Source& replace, const Source& source, const Event& event) {
  return event.sent < (source.isLoad() ? replace.submitted : replace.begun);
}

}  // namespace

std::string Ledger::schema(const std::string& intervals) const {
  return fmt::format(R"("dataSchema": {{"dataSource": "{}", "timestampSpec": {{"column": "t"}},
      "dimensionsSpec": {{"dimensions": [{{"type": "long", "name": "source"}}, {{"type": "long", "name": "block"}}]}},
      "metricsSpec": [{{"type": "count", "name": "events"}}, {{"type": "longSum", "name": "bits", "fieldName": "bit"}}],
      "granularitySpec": {{"segmentGranularity": "hour", "queryGranularity": "minute", "intervals": {}}}}})",
                     datasource_, intervals);
}

std::string Ledger::query() const {
  return fmt::format(R"({{"queryType": "groupBy", "dataSource": "{}", "intervals": "1970/1971",
      "dimensions": [{{"dimension": "source", "outputType": "LONG"}}, {{"dimension": "block", "outputType": "LONG"}}],
      "aggregations": [{{"type": "longSum", "name": "events", "fieldName": "events"}},
                       {{"type": "longSum", "name": "bits", "fieldName": "bits"}}]}})",
                     datasource_);
}

void Ledger::readInto(Seen& seen, const Table& rows) {
  const auto column = [&](std::string_view name) { return rows.find(name)->readAll(); };
  const auto sources = column("source");
  const auto blocks = column("block");
  const auto counts = column("events");
  const auto sums = column("bits");
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const auto first = blocks.longs[row] * kEventsPerBlock;
    auto bits = static_cast<std::uint64_t>(sums.longs[row]);
    // A bit that is added twice carries, which leaves fewer bits than events.
    if (std::popcount(bits) != counts.longs[row]) {
      fail(ErrorKind::Internal, "An event of source {} counts twice, among the {} from number {}",
           sources.longs[row], kEventsPerBlock, first);
    }
    for (; bits != 0; bits &= bits - 1) {
      seen[sources.longs[row]].insert(first + std::countr_zero(bits));
    }
  }
}

std::size_t Ledger::addSource(Source::Kind kind) {
  sources_.push_back({kind});
  return sources_.size() - 1;
}

std::string Ledger::addEvent(std::size_t source, int hour) {
  auto& events = sources_.at(source).events;
  const auto number = events.size();
  events.push_back({hour, tick()});
  return fmt::format(R"({{"t": {}, "source": {}, "block": {}, "bit": {}}})",
                     Millis((hour * 1h) + (number % 3 * 1min)).count(), source, number / kEventsPerBlock,
                     std::uint64_t{1} << (number % kEventsPerBlock));
}

void Ledger::noteAllPublished() {
  const auto now = tick();
  for (auto& source : sources_) {
    for (auto& event : source.events) {
      event.acknowledged = source.kind == Source::Kind::Partition ? now : event.acknowledged;
    }
  }
}

std::string Ledger::describe(std::size_t source, std::size_t number) const {
  constexpr std::array kKinds{"partition", "pusher", "append", "replace"};
  return fmt::format("Event {} of source {} ({}) in hour {} of [{}]", number, source,
                     kKinds.at(static_cast<std::size_t>(sources_[source].kind)),
                     sources_[source].events[number].hour, datasource_);
}

bool Ledger::mustHide(const Source& replace, const Source& source, const Event& event) const {
  const auto posted = replace.events.front().sent;
  if (source.kind == Source::Kind::Partition) {
    return event.shown < posted && !losesLiveRows_;
  }
  return (source.kind == Source::Kind::Replace ? source.submitted : event.acknowledged) < posted;
}

void Ledger::checkSource(std::size_t source, const Seen& seen, const Asking& asking) const {
  const auto& sender = sources_[source];
  const bool keepsShown = !losesLiveRows_ && !asking.isStale;
  const auto prefix = std::max(endOf(seen, source), keepsShown ? endOf(asking.floor, source) : 0);
  for (std::size_t number = 0; number < sender.events.size(); ++number) {
    const auto& event = sender.events[number];
    bool mayBeHidden = false;
    bool mustBeHidden = false;
    for (std::size_t other = 0; other < sources_.size(); ++other) {
      const auto& replace = sources_[other];
      if (other != source && replace.kind == Source::Kind::Replace && has(seen, other, 0) &&
          replace.events.back().hour == event.hour) {
        mayBeHidden = mayBeHidden || mayHide(replace, sender, event);
        mustBeHidden = mustBeHidden || mustHide(replace, sender, event);
      }
    }
    const bool isThere = has(seen, source, number);
    const bool isMissing = !isThere && !mayBeHidden;
    const auto require = [&](bool holds, std::string_view otherwise) {
      if (!holds) {
        fail(ErrorKind::Internal, "{} {}", describe(source, number), otherwise);
      }
    };
    require(!isThere || !event.isRefused, "was refused or its task failed, but it counts");
    require(!isThere || !mustBeHidden, "has outlasted a later overwrite");
    require(!isMissing || asking.isStale || event.acknowledged > asking.began,
            "was acknowledged, but is missing");
    if (sender.isLoad()) {
      require(has(seen, source, 0) ? !isMissing : !isThere,
              "was not published together with the rest of its load");
    } else if (sender.kind == Source::Kind::Partition) {
      require(!isMissing || number >= prefix, "is missing, although a later message has been shown");
    }
  }
}

void Ledger::check(const Seen& seen, const Asking& asking) {
  const auto now = tick();
  for (const auto& [source, numbers] : seen) {
    for (const auto number : numbers) {
      if (source >= sources_.size() || number >= sources_[source].events.size()) {
        fail(ErrorKind::Internal, "Event {} of source {} was never sent to [{}]", number, source,
             datasource_);
      }
      auto& shown = sources_[source].events[number].shown;
      shown = std::min(shown, now);
    }
  }
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    checkSource(source, seen, asking);
  }
}

}  // namespace henge::simulation

// A datasource that is loaded and compacted without a catalog, and read back as text.
#pragma once

#include "tests/ingest/loading.hpp"

namespace henge::test {

struct StoredDatasource {
  explicit StoredDatasource(std::size_t memoryBytes = kGiB) : loader(memoryBytes) {}

  void append(std::string schema, std::string events) {
    publish(loader.run({std::move(schema), R"("appendToExisting": true)"}, std::move(events)));
  }

  /// Returns the time that was replaced.
  Intervals overwrite(std::string schema, std::string events) {
    const auto outcome = loader.run({std::move(schema)}, std::move(events));
    for (auto& segment : segments) {
      hide(segment, outcome.replaced);
    }
    publish(outcome);
    return outcome.replaced;
  }

  /// `members` are those of the task but for its type and datasource. Returns the error, if it fails.
  std::string compact(std::string_view members) {
    LoadOrder order{fmt::format(R"({{"type": "compact", "dataSource": "events", {}}})", members),
                    {fromMillis(++loader.versions)}};
    const auto choice = describeTask(order.spec, 100).reads.at(0);
    auto after = segments;
    for (auto& segment : after) {
      const auto read = intersect(segment.visible(), choice.intervals);
      if (!read.empty() && (choice.ids.empty() || choice.ids.contains(segment.file.id))) {
        order.inputs.emplace_back(segment).hidden = subtract({segment.interval}, read);
        hide(segment, read);
      }
    }
    const auto outcome = runTask(order, loader.context());
    report = outcome.rows;
    if (!outcome.error) {
      segments = std::move(after);
      publish(outcome);
    }
    return outcome.error.value_or("");
  }

  std::string compactAll(const std::string& members = "") {
    return compact(R"("interval": "1969/1975")" + (members.empty() ? "" : "," + members));
  }

  /// The visible rows of each segment.
  std::vector<Table> tables() {
    std::vector<Table> visible;
    for (const auto& entry : segments) {
      const auto table =
          openSegment(loader.deepStorage->read(entry.file.key).value(), "", loader.memory).table;
      for (const auto& part : entry.visible()) {
        const auto rows = rowsWithin(table, part);
        visible.push_back(table.take(sequence(rows.size(), rows.begin)));
      }
    }
    return visible;
  }

  /// Sorted as text.
  Lines rows() {
    Lines lines;
    for (const auto& table : tables()) {
      std::ranges::move(linesOf(table), std::back_inserter(lines));
    }
    std::ranges::sort(lines);
    return lines;
  }

  [[nodiscard]] std::vector<Interval> intervals() const {
    std::vector<Interval> all;
    std::ranges::transform(segments, std::back_inserter(all), &SegmentEntry::interval);
    std::ranges::sort(all);
    return all;
  }

  static void hide(SegmentEntry& segment, const Intervals& time) {
    segment.hidden = subtract({segment.interval}, subtract(segment.visible(), time));
  }

  void publish(const LoadOutcome& outcome) {
    REQUIRE(outcome.error.value_or("").empty());
    std::erase_if(segments, [](const SegmentEntry& segment) { return segment.visible().empty(); });
    segments.insert(segments.end(), outcome.segments.begin(), outcome.segments.end());
  }

  Loader loader;
  std::vector<SegmentEntry> segments;
  RowReport report;
};

}  // namespace henge::test

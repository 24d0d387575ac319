// Runs loads with deep storage in memory, and gives their rows as text, so that a test states both as data.
#pragma once

#include <fstream>

#include "ingest/task/batch_load.hpp"
#include "segment/format/verification.hpp"
#include "segment/segment_reader.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/columns.hpp"
#include "tests/support/memory_file_system.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge::test {

using Lines = std::vector<std::string>;

/// Members to add to the parts of a spec. A key given here overrides the default.
struct SpecParts {
  std::string schema{};
  std::string io{};
  std::string tuning{};
  std::string root{};

  [[nodiscard]] std::string json(std::string_view type, std::string_view source) const {
    const auto more = [](const std::string& members) { return members.empty() ? "" : "," + members; };
    return fmt::format(R"({{"type": "{}", "spec": {{
        "dataSchema": {{"dataSource": "events", "timestampSpec": {{"column": "t"}} {}}},
        "ioConfig": {{"inputFormat": {{"type": "json"}}, {} {}}}, "tuningConfig": {{{}}}}} {}}})",
                       type, more(schema), source, more(io), tuning, more(root));
  }

  [[nodiscard]] BatchSpec batch() const {
    return readBatchSpec(
        JsonDocument(json("index", R"("inputSource": {"type": "inline", "data": ""})")).root());
  }

  [[nodiscard]] StreamSpec stream() const {
    return readStreamSpec(json("kafka", R"("topic": "t", "consumerProperties": {"bootstrap.servers": "b"})"));
  }
};

/// Each row as "__time=0 name=a|b size=1.5", without its nulls.
inline Lines linesOf(const Table& table) {
  Lines lines(table.rows);
  for (const auto& [name, column] : table.columns) {
    const auto cells = rowsOf(*column);
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (cells[row] == ValueList{Value()}) {
        continue;
      }
      auto separator = (lines[row].empty() ? "" : " ") + name + "=";
      for (const auto& value : cells[row]) {
        lines[row] += std::exchange(separator, "|");
        lines[row] += isNull(value) ? "null" : std::get<std::string>(convert(value, ValueType::String));
      }
    }
  }
  return lines;
}

inline Path writeFile(const Path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

inline InputSource localFiles(const std::vector<Path>& files) {
  std::string names;
  for (const auto& file : files) {
    names += fmt::format(R"({}"{}")", names.empty() ? "" : ",", file.string());
  }
  return readInputSource(JsonDocument(fmt::format(R"({{"type": "local", "files": [{}]}})", names)).root());
}

struct Loader {
  explicit Loader(std::size_t memoryBytes = kGiB) : memory(memoryBytes) { createFolders(files, "/spill"); }

  IngestContext context() { return {{memory, threads, clock}, files, "/spill", *deepStorage}; }

  LoadOutcome run(const BatchSpec& spec) {
    LoadOutcome outcome;
    try {
      runBatchLoad(spec, {"", {fromMillis(++versions)}}, context(), outcome);
    } catch (const Error& error) {
      outcome.error = error.what();
    }
    return outcome;
  }

  LoadOutcome run(const SpecParts& parts, std::string events) {
    auto spec = parts.batch();
    spec.input = inlineSource(std::move(events));
    return run(spec);
  }

  Lines read(const std::vector<SegmentEntry>& segments) {
    Lines lines;
    for (const auto& entry : segments) {
      const auto bytes = deepStorage->read(entry.file.key).value();
      format::verifySegment(bytes, entry.file.key);
      const auto segment = openSegment(bytes, entry.file.key, memory);
      std::ranges::move(linesOf(segment.table), std::back_inserter(lines));
    }
    return lines;
  }

  /// The stored rows, or the load's error. Leaves the counts in `report`.
  Lines load(std::string schema, std::string events) {
    const auto outcome = run({std::move(schema)}, std::move(events));
    report = outcome.rows;
    return outcome.error ? Lines{*outcome.error} : read(outcome.segments);
  }

  MemoryBudget memory;
  MemoryFileSystem files;
  std::unique_ptr<DeepStorage> deepStorage = openFolderStorage(files, "/deep");
  SystemClock clock;
  ThreadPool threads{2};
  std::int64_t versions = 0;
  RowReport report;
};

}  // namespace henge::test

// Druid's batch task and supervisor specs. The readers throw InvalidInput, naming the field.
#pragma once

#include "ingest/format/input_format.hpp"
#include "ingest/kafka/source.hpp"
#include "ingest/spec/stored_input.hpp"
#include "ingest/spec/tuning.hpp"
#include "ingest/stream/arrival_window.hpp"
#include "storage/lookups.hpp"
#include "storage/stream_entry.hpp"
#include "storage/stream_policy.hpp"

namespace henge {

/// How much of the input one peon takes at a time.
struct SplitHint {
  /// Null for a size that gives every peon something.
  std::optional<std::uint64_t> maxBytes{};
  std::uint64_t maxFiles = 1000;
};

struct BatchSpec {
  DataSchema schema;
  /// Both are null if the input is `stored`.
  InputSource input{};
  InputFormatPtr format{};
  std::optional<StoredInput> stored{};
  SplitHint splits{};
  std::uint32_t maxPeons = 1;
  Tuning tuning{};
  bool appends = false;
  /// Whether all of the schema's intervals are replaced, not only the buckets that get rows.
  bool dropsExisting = false;
};

BatchSpec readBatchSpec(const JsonField& root);

/// The registered lookups that its expressions name.
std::set<std::string> lookupsOf(const BatchSpec& spec);

/// Throws InvalidInput for a name that is not among the lookups.
void fillLookups(BatchSpec& spec, const NamedLookups& lookups);

/// From a spec's ioConfig.inputFormat, or from an older one's dataSchema.parser.
InputFormatPtr readFormatOfSpec(const JsonField& body, FormatUse use);

struct StreamSpec {
  /// What the catalog keeps of it.
  SupervisorEntry supervisor;
  DataSchema schema;
  /// Empty for pushes.
  KafkaSource source{};
  InputFormatPtr format{};
  /// For the events of a push that says it is JSON.
  InputFormatPtr jsonFormat{};
  ArrivalWindow window{};
  Tuning tuning{};
  StreamLimits limits{};
  /// How often a leader logs what became of its events. Zero for never.
  Millis countsPeriod{};
};

StreamSpec readStreamSpec(std::string_view json);

/// What holds the dataSchema, ioConfig and tuningConfig. Older specs have no "spec" around these.
inline JsonField bodyOfSpec(const JsonField& root) {
  return root["spec"].present() ? root["spec"] : root;
}

}  // namespace henge

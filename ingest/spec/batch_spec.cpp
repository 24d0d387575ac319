// Druid's index, index_parallel and index_hadoop tasks.

#include "ingest/parse/transform_lookups.hpp"
#include "ingest/spec/specs.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kMaxPeons = 1000;

SplitHint readSplitHint(const JsonField& field) {
  field["type"].allowOnly({"maxSize", "segments"});
  return {
      field["maxSplitSize"].present() ? std::optional(readByteCount(field["maxSplitSize"])) : std::nullopt,
      readCountOr(field["maxNumFiles"], SplitHint().maxFiles)};
}

void readNativeInput(const JsonField& body, BatchSpec& spec) {
  const auto io = body["ioConfig"];
  if (io["firehose"].present() && io["inputSource"].present()) {
    io["firehose"].reject("cannot go with inputSource; give only one of them");
  }
  const auto source = io["firehose"].present() ? io["firehose"] : io["inputSource"].required();
  if (const auto type = lowerCase(source["type"].textOr("")); type == "druid" || type == "ingestsegment") {
    spec.stored = readStoredInput(source, spec.schema);
    spec.stored->allowsMissingColumns = io["allowMissingColumns"].flagOr(false);
    return;
  }
  spec.input = readInputSource(source);
  spec.format = readFormatOfSpec(body, FormatUse::Files);
}

void readHadoopInput(const JsonField& body, BatchSpec& spec) {
  const auto input = body["ioConfig"]["inputSpec"].required();
  input["type"].required().allowOnly({"static"});
  const auto reader = input["inputFormat"].textOr(".TextInputFormat");
  if (!std::ranges::any_of(std::array{".TextInputFormat", ".CombineTextInputFormat", ".AvroValueInputFormat"},
                           [&](const char* name) { return reader.ends_with(name); })) {
    input["inputFormat"].reject(
        fmt::format("[{}] is not supported; only text and Avro files can be read", excerpt(reader)));
  }
  for (const auto* readerSchema : {"avro.schema.input.value", "avro.schema.input.value.path"}) {
    body["tuningConfig"]["jobProperties"][readerSchema].refuseIfSet();
  }
  spec.input = hadoopPathsSource(input["paths"]);
  spec.format = readFormatOfSpec(body, FormatUse::Files);
}

/// A Hadoop job rolls up perfectly, and fails on a bad row unless it is told not to.
Tuning hadoopDefaults(const JsonField& tuning) {
  return {.maxBadRows = tuning["ignoreInvalidRows"].flagOr(false) ? UINT64_MAX : 0,
          .partitioning = {PartitionBounds::Kind::Hashed}};
}

void checkPartitionDimensions(const JsonField& tuning, const BatchSpec& spec) {
  const auto& schema = spec.schema;
  for (const auto& name : spec.tuning.partitioning.dimensions) {
    const bool isListed =
        std::ranges::find(schema.dimensions, name, &DimensionSpec::name) != schema.dimensions.end();
    if (!isListed && name != kTimeColumn &&
        (!schema.discoversDimensions || schema.notDimensions.contains(name))) {
      tuning["partitionsSpec"].reject(fmt::format("names [{}], which is not a dimension", excerpt(name)));
    }
  }
}

}  // namespace

BatchSpec readBatchSpec(const JsonField& root) {
  static const Choices<bool> kIsHadoop{{"index", false}, {"index_parallel", false}, {"index_hadoop", true}};
  const bool isHadoop = root["type"].choose(kIsHadoop);
  const auto body = root["spec"].required();
  const auto io = body["ioConfig"].required();
  const auto tuning = body["tuningConfig"];
  for (const auto& part : {io, tuning}) {
    if (isHadoop) {
      part["type"].allowOnly({"hadoop"});
    } else {
      part["type"].allowOnly({"index", "index_parallel"});
    }
  }
  tuning["appendableIndexSpec"]["preserveExistingMetrics"].refuseIfSet();

  BatchSpec spec{.schema = readDataSchema(body["dataSchema"]),
                 .splits = readSplitHint(tuning["splitHintSpec"]),
                 .tuning = readTuning(tuning, root["context"], isHadoop ? hadoopDefaults(tuning) : Tuning()),
                 .appends = io["appendToExisting"].flagOr(false),
                 .dropsExisting = io["dropExisting"].flagOr(false)};
  (isHadoop ? readHadoopInput : readNativeInput)(body, spec);
  if (lowerCase(root["type"].text()) == "index_parallel" && !spec.stored) {
    spec.maxPeons = static_cast<std::uint32_t>(
        std::min(kMaxPeons,
                 readCountOr(tuning["maxNumConcurrentSubTasks"], readCountOr(tuning["maxNumSubTasks"], 1))));
  }
  checkPartitionDimensions(tuning, spec);
  if (spec.dropsExisting && (spec.appends || !spec.schema.intervals)) {
    io["dropExisting"].reject("needs granularitySpec.intervals, and cannot go with appendToExisting");
  }
  if (io["dropAll"].flagOr(false)) {
    if (spec.appends || spec.schema.intervals) {
      io["dropAll"].reject("cannot go with appendToExisting or granularitySpec.intervals");
    }
    spec.dropsExisting = true;
  }
  return spec;
}

std::set<std::string> lookupsOf(const BatchSpec& spec) {
  auto names = spec.schema.transform.lookups;
  if (spec.stored && spec.stored->filter) {
    addLookupsOf(*spec.stored->filter, names);
  }
  return names;
}

void fillLookups(BatchSpec& spec, const NamedLookups& lookups) {
  fillLookups(spec.schema.transform, lookups);
  if (spec.stored && spec.stored->filter) {
    fillLookups(*spec.stored->filter, lookups);
  }
}

}  // namespace henge

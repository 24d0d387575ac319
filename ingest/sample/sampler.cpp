#include "ingest/sample/sampler.hpp"

#include "base/json_copy.hpp"
#include "ingest/parse/stored_events.hpp"
#include "ingest/sample/sample_reading.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {
namespace {

constexpr std::int64_t kMaxSampledRows = 5000;
constexpr Millis kMaxSampleTime = 60s;

SampleLimits readSampleLimits(const JsonField& field) {
  const auto lower = [](std::size_t& limit, const JsonField& given) {
    limit = given.textOr("0") == "0" ? limit : std::min<std::size_t>(limit, readByteCount(given));
  };
  SampleLimits limits;
  limits.rows = field["numRows"].integerOr(static_cast<std::int64_t>(limits.rows), 1, kMaxSampledRows);
  const Millis time{field["timeoutMs"].integerOr(limits.time.count(), INT64_MIN, kMaxSampleTime.count())};
  // To Druid that means no limit.
  limits.time = time <= 0ms ? kMaxSampleTime : time;
  lower(limits.memoryBytes, field["maxBytesInMemory"]);
  lower(limits.answerBytes, field["maxClientResponseBytes"]);
  return limits;
}

/// The request with the schema that Druid assumes when it has none.
std::string withDefaultSchema(const JsonField& root) {
  JsonWriter out;
  out.beginObject().key("type").text(root["type"].text()).key("spec").beginObject();
  out.key("dataSchema").token(R"({"dataSource": "sampler", "timestampSpec": {"column": "timestamp"}})");
  return copyJson(out.key("ioConfig"), root["spec"]["ioConfig"]).endObject().endObject().take();
}

bool hasJsonEvents(const JsonField& body) {
  const auto parser = body["dataSchema"]["parser"];
  return std::ranges::any_of(
      std::array{body["ioConfig"]["inputFormat"]["type"], parser["type"], parser["parseSpec"]["format"]},
      [](const JsonField& field) {
        const auto name = lowerCase(field.textOr(""));
        return name == "json" || name.starts_with("avro");
      });
}

void fillSampleLookups(SampleRequest& request) {
  NamedLookups named;
  for (const auto& name : lookupsOf(request.spec)) {
    if (const auto* lookup = findLookup(request.lookups, name)) {
      named.emplace(name, lookup->contents);
    }
  }
  fillLookups(request.spec, named);
}

/// Earliest first.
std::vector<SegmentEntry> chosenSegments(std::vector<SegmentEntry> segments, const SegmentChoice& choice) {
  const auto wanted = condense(choice.intervals);
  std::erase_if(segments, [&](const SegmentEntry& segment) {
    return intersect(segment.visible(), wanted).empty() ||
           !(choice.ids.empty() || choice.ids.contains(segment.file.id));
  });
  std::ranges::stable_sort(segments, {}, [](const SegmentEntry& segment) { return segment.interval.start; });
  return segments;
}

void sampleStoredRows(const BatchSpec& spec, const std::vector<SegmentEntry>& segments,
                      EventRecorder& recorder, const IngestContext& context) {
  if (segments.empty()) {
    fail(ErrorKind::InvalidInput, "Datasource [{}] has no segment in that time",
         spec.stored->choice.datasource);
  }
  for (const auto& segment : segments) {
    if (!sampleBlocks(readStoredEvents(*spec.stored, segment, kSampleBlockBytes, context), recorder,
                      context.work)) {
      return;
    }
  }
}

}  // namespace

SampleRequest readSampleRequest(std::string_view json) {
  static const Choices<bool> kIsStream{
      {"index", false}, {"index_parallel", false}, {"index_hadoop", false}, {"kafka", true}};
  const JsonDocument document(json);
  const auto root = document.root();
  const bool isStream = root["type"].choose(kIsStream);
  const auto body = bodyOfSpec(root);
  const auto whole = body["dataSchema"].present() ? std::string(json) : withDefaultSchema(root);
  SampleRequest request{
      .spec = {}, .limits = readSampleLimits(root["samplerConfig"]), .eventsAreJson = hasJsonEvents(body)};
  if (isStream) {
    auto stream = readStreamSpec(whole);
    request.spec = {.schema = std::move(stream.schema), .format = std::move(stream.format)};
    request.topic = std::move(stream.source);
  } else {
    request.spec = readBatchSpec(JsonDocument(whole).root());
  }
  // As in Druid, so that the start of the input is shown even if the load would skip it.
  request.spec.schema.intervals.reset();
  return request;
}

std::string runSampler(SampleRequest request, IngestContext context, const KafkaConnector& connectToKafka) {
  fillSampleLookups(request);
  const auto& spec = request.spec;
  context.work.deadline = context.work.clock.steady() + request.limits.time;
  const auto formatContext = formatContextOf(spec.schema, context.work);
  Preview preview(spec.schema, request.limits, request.eventsAreJson, context.work.memory);
  EventRecorder recorder([&](RecordedEvent event) {
    const bool hasRoom = preview.add(std::move(event));
    return hasRoom && context.work.clock.steady() < context.work.deadline;
  });
  if (request.topic) {
    const auto parse = spec.format->readMessages(recorder, formatContext);
    sampleTopic(connectToKafka, *request.topic, context.work,
                [&](std::string_view message, const EventPlace& place) {
                  parse(message, place);
                  return recorder.wantsMore();
                });
  } else if (spec.stored) {
    sampleStoredRows(spec, chosenSegments(std::move(request.segments), spec.stored->choice), recorder,
                     context);
  } else {
    sampleFiles(spec.input(context), *spec.format, formatContext, recorder);
  }
  return preview.answer();
}

}  // namespace henge

// Previews a spec, and proposes one. Both read the input on the node that was asked.
#include <atomic>

#include "apps/http/access/specs.hpp"
#include "apps/http/inquiry.hpp"
#include "ingest/sample/proposal.hpp"
#include "ingest/sample/sampler.hpp"
#include "ingest/spec/specs.hpp"

namespace henge::http {
namespace {

/// A sample may wait long for its input, on a thread that tasks need too.
constexpr int kMaxSamplesAtOnce = 8;

/// Runs `sample(context, connectToKafka)`, and answers with its JSON or with what `explain` makes of its
/// error.
template <class Sample>
void answerWithSample(const Call& call, Sample sample, Response (*explain)(const Error&)) {
  static std::atomic<int> running = 0;
  const std::shared_ptr<void> place(nullptr, [](void*) { --running; });
  if (++running > kMaxSamplesAtOnce) {
    call.respond(
        errorResponse(429, fmt::format("This node takes at most {} samples at once", kMaxSamplesAtOnce)));
    return;
  }
  const auto& services = call.gateway.services();
  call.gateway.offload(
      services.runtime.drivers(),
      [&services, place, sample = std::move(sample), context = services.ingestion(call.abandoned)] {
        return sample(context, services.connectToKafka);
      },
      [respond = call.respond, explain](Result<std::string> answer) {
        if (answer.ok()) {
          respond({std::move(answer.value())});
        } else if (answer.error().kind() == ErrorKind::Timeout) {
          respond(explain({ErrorKind::Timeout, "The input gave no event within the time limit"}));
        } else {
          respond(explain(answer.error()));
        }
      });
}

/// Druid's sampler has a shape of its own for a failure to read.
Response samplerErrorResponse(const Error& error) {
  if (error.kind() == ErrorKind::Internal) {
    return errorResponse(error);
  }
  const auto message = fmt::format("Failed to sample data: {}", excerpt(error.what(), 4 * kKiB));
  return {JsonWriter().beginObject().key("error").text(message).endObject().take(), 400};
}

using SampleRequestPtr = std::shared_ptr<SampleRequest>;

void runSample(const Call& call, const SampleRequestPtr& request) {
  const auto sample = [request](const IngestContext& context, const KafkaConnector& connect) {
    return runSampler(std::move(*request), context, connect);
  };
  answerWithSample(call, sample, samplerErrorResponse);
}

void fetchSampleLookups(const Call& call, const SampleRequestPtr& request) {
  if (lookupsOf(request->spec).empty()) {
    runSample(call, request);
    return;
  }
  call.gateway.request(call.gateway.metadata(), ListLookups{.withTables = true},
                       call.unlessFailed([request](const Call& same, Lookups lookups) {
                         request->lookups = std::move(lookups);
                         runSample(same, request);
                       }));
}

void fetchSampleSegments(const Call& call, const SampleRequestPtr& request) {
  if (!request->spec.stored) {
    fetchSampleLookups(call, request);
    return;
  }
  call.gateway.request(call.gateway.metadata(), FindSegments{{request->spec.stored->choice.datasource}, true},
                       call.unlessFailed([request](const Call& same, std::vector<SegmentEntry> segments) {
                         request->segments = std::move(segments);
                         fetchSampleLookups(same, request);
                       }));
}

/// A sample of stored rows is a query in all but name.
void admitStoredSample(const Call& call, std::shared_ptr<const std::string> text,
                       const SegmentChoice& choice) {
  Inquiry inquiry(call, "sampler", std::move(text));
  auto admitted = attempt([&] { inquiry.admit(DatasourceReads{{choice.datasource, choice.intervals}}); });
  inquiry.finish(admitted.ok() ? std::nullopt : std::optional(admitted.error()));
  admitted.value();
}

void postSample(const Call& call, std::string&& body) {
  call.caller->requireSomeWrite();
  const auto text = std::make_shared<const std::string>(std::move(body));
  const auto read = [caller = call.caller, text] {
    return std::make_shared<SampleRequest>(readAs(*caller, [&] { return readSampleRequest(*text); }));
  };
  const auto admit = [text](const Call& same, const SampleRequestPtr& request) {
    if (request->spec.stored) {
      admitStoredSample(same, text, request->spec.stored->choice);
    }
    fetchSampleSegments(same, request);
  };
  call.offload(read, admit);
}

void postProposal(const Call& call, std::string&& body) {
  call.caller->requireSomeWrite();
  auto propose = [caller = call.caller, body = std::move(body), name = call.parameter("file")](
                     const IngestContext& context, const KafkaConnector& connect) {
    return name ? proposeSpecForFile(*name, body, context)
                : readAs(*caller, [&] { return proposeSpec(body, context, connect); });
  };
  answerWithSample(call, std::move(propose), errorResponse);
}

}  // namespace

std::vector<Route> samplerRoutes() {
  return {{"POST", "/druid/indexer/v1/sampler", postSample, Need::IngestToken},
          {"POST", "/henge/v1/propose", postProposal, Need::IngestToken, false, true}};
}

}  // namespace henge::http

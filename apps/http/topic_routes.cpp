// Writes posted events into a Kafka topic, for producers that have only HTTP.
#include "apps/http/gateway.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "ingest/produce/topic_owner.hpp"
#include "ingest/produce/topic_writers.hpp"

namespace henge::http {
namespace {

struct TopicPost {
  std::shared_ptr<TopicWriters::Room> room;
  PostedBody body;
};

Response topicErrorResponse(const Error& error, const ErrorContext& context = {}) {
  auto response = errorResponse(error, context);
  if (error.kind() == ErrorKind::ResourceLimit) {
    response.status = 413;
  } else if (error.kind() == ErrorKind::Unavailable) {
    response.headers.emplace_back("Retry-After", "1");
  }
  return response;
}

Response deliveryResponse(const Delivery& delivery) {
  using enum Delivery::Fate;
  const auto received = delivery.fates.size();
  const auto sent = delivery.count(Sent);
  if (!delivery.cause) {
    JsonWriter out;
    out.beginObject().key("result").beginObject().key("received").count(received).key("sent").count(sent);
    return {out.endObject().endObject().take()};
  }
  const auto message =
      fmt::format("{}. Of {}, {} were written, {} were not, and {} may have been", delivery.cause->what(),
                  counted(received, "event"), sent, delivery.count(Unsent), delivery.count(Uncertain));
  return topicErrorResponse({delivery.cause->kind(), message},
                            {{"sentEvents", delivery.numbersOf(Sent)},
                             {"unsentEvents", delivery.numbersOf(Unsent)},
                             {"uncertainEvents", delivery.numbersOf(Uncertain)}});
}

/// The events go to every datasource that reads the topic.
void requireWriteOnReaders(const Caller& caller, std::vector<SupervisorEntry> supervisors,
                           const std::string& topic) {
  std::erase_if(supervisors, [&](const SupervisorEntry& entry) { return !readsTopic(entry, topic); });
  const auto isWritable = [&](const SupervisorEntry& entry) {
    return caller.may(Right::Write, entry.stream.datasource);
  };
  if (supervisors.empty() || !std::ranges::all_of(supervisors, isWritable)) {
    fail(ErrorKind::Forbidden,
         "Token [{}] may write only to a topic that is read into datasources on which it has the write "
         "right, and [{}] is none",
         caller.name, excerpt(topic));
  }
}

void keepChosenSupervisor(std::vector<SupervisorEntry>& supervisors, const Call& call) {
  if (const auto chosen = call.parameter("supervisor")) {
    std::erase_if(supervisors, [&](const auto& entry) { return entry.stream.supervisor.value != *chosen; });
    if (supervisors.empty()) {
      fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(*chosen));
    }
  }
}

void writeToTopic(const Call& call, const std::shared_ptr<TopicPost>& post,
                  std::vector<SupervisorEntry> supervisors) {
  const auto write = [writers = call.gateway.topicWriters(), post, supervisors = std::move(supervisors),
                      call]() mutable {
    const auto& topic = call.id;
    if (!call.caller->rights.isClusterAdmin()) {
      requireWriteOnReaders(*call.caller, supervisors, topic);
    }
    keepChosenSupervisor(supervisors, call);
    const auto properties = propertiesForTopic(supervisors, topic);
    const auto room = std::move(post->room);
    writers->write(
        properties, topic, readPostedEvents(std::move(post->body)), room,
        [respond = call.respond](const Delivery& delivery) { respond(deliveryResponse(delivery)); });
  };
  call.gateway.offload(call.gateway.services().runtime.drivers(), write, [call](const Result<Done>& begun) {
    if (begun.ok()) {
      call.gateway.closeIdleProducersLater();
    } else {
      call.respond(topicErrorResponse(begun.error()));
    }
  });
}

void postToTopic(const Call& call, std::string&& body) {
  if (!call.idempotencyKey.empty()) {
    fail(ErrorKind::InvalidInput,
         "Idempotency-Key is not supported for a topic; a push supervisor honours it");
  }
  const auto begin = [&] {
    auto room = std::make_shared<TopicWriters::Room>(*call.gateway.topicWriters(), body.size());
    const auto post = std::make_shared<TopicPost>(
        TopicPost{std::move(room), {std::move(body), call.contentType, call.contentEncoding}});
    call.gateway.request(
        call.gateway.overlord(), ListSupervisors{},
        call.unlessFailed([post](const Call& same, std::vector<SupervisorEntry> supervisors) {
          writeToTopic(same, post, std::move(supervisors));
        }));
  };
  if (const auto begun = attempt(begin); !begun.ok()) {
    call.respond(topicErrorResponse(begun.error()));
  }
}

}  // namespace

void Gateway::closeIdleProducersLater() {
  if (std::exchange(watchesProducers_, true)) {
    return;
  }
  after(5s, [this] {
    watchesProducers_ = false;
    offload(
        services_.runtime.drivers(), [writers = topicWriters_] { return writers->closeIdle(); },
        [this](Result<std::size_t> left) {
          if (!left.ok() || left.value() > 0) {
            closeIdleProducersLater();
          }
        });
  });
}

std::vector<Route> topicRoutes() {
  return {{"POST", "/henge/v1/topics/*", postToTopic, Need::IngestToken, true}};
}

}  // namespace henge::http

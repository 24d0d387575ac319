#include "ingest/produce/producer.hpp"

namespace henge {
namespace {

constexpr int kReportWaitMillis = 1000;

KafkaProperties producerPropertiesOf(const KafkaProperties& given) {
  auto properties = resolveKafkaProperties(given);
  properties.insert({{"acks", "all"},
                     {"enable.idempotence", "true"},
                     {"linger.ms", "1"},
                     // Kafka holds a whole batch to its topic's limit on one message, and refuses it whole.
                     {"batch.size", "16384"},
                     {"message.timeout.ms", std::to_string(TopicWriters::kDeliveryTime.count())},
                     {"message.max.bytes", std::to_string(TopicWriters::kMaxEventBytes + kKiB)},
                     // How long a topic that was just made may stay unknown.
                     {"topic.metadata.propagation.max.ms", "2000"},
                     // The limit is TopicWriters', which refuses a post whole.
                     {"queue.buffering.max.messages", "10000000"}});
  return properties;
}

bool isFaultOfMessage(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
         error == RD_KAFKA_RESP_ERR_INVALID_RECORD;
}

ErrorKind kindOfProduceError(rd_kafka_resp_err_t error) {
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || error == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC) {
    return ErrorKind::NotFound;
  }
  return isFaultOfMessage(error) || error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED
             ? ErrorKind::InvalidInput
             : ErrorKind::Unavailable;
}

}  // namespace

Producer::Producer(const KafkaProperties& properties)
    : brokers_(properties.at("bootstrap.servers")),
      client_(RD_KAFKA_PRODUCER, producerPropertiesOf(properties),
              [](rd_kafka_conf_t* configuration) { rd_kafka_conf_set_dr_msg_cb(configuration, takeReport); }),
      reports_(rd_kafka_queue_get_main(client_.get()), rd_kafka_queue_destroy),
      thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested() || isBusy()) {
          rd_kafka_poll(client_.get(), kReportWaitMillis);
          finishSettledWrites();
        }
      }) {}

Producer::~Producer() {
  thread_.request_stop();
  rd_kafka_purge(client_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  rd_kafka_queue_yield(reports_.get());
}

void Producer::write(std::string topic, PostedEvents posted, DeliveryCallback whenDone) {
  std::list<Write> added;
  auto& write = added.emplace_back(Write{this, std::move(topic), std::move(posted), std::move(whenDone)});
  const auto& events = write.posted.events;
  write.tags.resize(events.size(), {&write});
  write.delivery.fates.resize(events.size());
  // The one more keeps the write alive through the loop.
  write.unsettled = events.size() + 1;
  {
    const std::scoped_lock lock(mutex_);
    writes_.splice(writes_.end(), added);
  }
  for (std::size_t at = 0; at < events.size(); ++at) {
    const auto error =
        rd_kafka_producev(client_.get(), RD_KAFKA_V_TOPIC(write.topic.c_str()),
                          RD_KAFKA_V_VALUE(const_cast<char*>(events[at].data()), events[at].size()),
                          RD_KAFKA_V_OPAQUE(&write.tags[at]), RD_KAFKA_V_END);
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      settle(write.tags[at], error, Delivery::Fate::Unsent);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (--write.unsettled == 0) {
    rd_kafka_queue_yield(reports_.get());
  }
}

bool Producer::isBusy() const {
  const std::scoped_lock lock(mutex_);
  return !writes_.empty();
}

void Producer::settle(Tag& tag, rd_kafka_resp_err_t error, Delivery::Fate fate) {
  auto& write = *tag.write;
  const std::scoped_lock lock(write.producer->mutex_);
  write.delivery.fates[&tag - write.tags.data()] = fate;
  if (write.firstError == RD_KAFKA_RESP_ERR_NO_ERROR) {
    write.firstError = error;
  }
  // A report may have been taken by a poll other than the thread's own.
  if (--write.unsettled == 0) {
    rd_kafka_queue_yield(write.producer->reports_.get());
  }
}

void Producer::takeReport(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* /*handle*/) {
  using enum Delivery::Fate;
  const bool isAbsent = rd_kafka_message_status(message) == RD_KAFKA_MSG_STATUS_NOT_PERSISTED;
  const auto failure = isAbsent ? Unsent : Uncertain;
  settle(*static_cast<Tag*>(message->_private), message->err,
         message->err == RD_KAFKA_RESP_ERR_NO_ERROR ? Sent : failure);
}

void Producer::finishSettledWrites() {
  std::list<Write> settled;
  {
    const std::scoped_lock lock(mutex_);
    for (auto next = writes_.begin(); next != writes_.end();) {
      if (const auto write = next++; write->unsettled == 0) {
        settled.splice(settled.end(), writes_, write);
      }
    }
  }
  for (auto& write : settled) {
    if (const auto error = write.firstError; error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      isSpent_ = isSpent_ || !isFaultOfMessage(error) ||
                 rd_kafka_fatal_error(client_.get(), nullptr, 0) != RD_KAFKA_RESP_ERR_NO_ERROR;
      write.delivery.cause.emplace(kindOfProduceError(error),
                                   fmt::format("Cannot write to topic [{}] at [{}]: {}", write.topic,
                                               brokers_, client_.explain(error)));
    }
    // Its room is free before the client hears, and so can post again.
    write.posted = {};
    write.whenDone(write.delivery);
  }
}

}  // namespace henge

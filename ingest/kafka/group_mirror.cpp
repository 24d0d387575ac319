#include "ingest/kafka/group_mirror.hpp"

#include "ingest/kafka/offset_list.hpp"

namespace henge {
namespace {

constexpr int kCommitTimeoutMillis = 2000;

/// The answer carries `outcome`.
void sendCommit(const KafkaHandle& client, const GroupMirror::Request& request, rd_kafka_queue_t& answers,
                rd_kafka_resp_err_t& outcome) {
  const KafkaOwned<rd_kafka_AdminOptions_t> options(
      rd_kafka_AdminOptions_new(client.get(), RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS),
      rd_kafka_AdminOptions_destroy);
  rd_kafka_AdminOptions_set_opaque(options.get(), &outcome);
  // librdkafka 2.0 crashes if it finds the group's coordinator after the request has timed out. So the
  // request gets the longest time there is, and ends with the client if it is not answered.
  rd_kafka_AdminOptions_set_request_timeout(options.get(), static_cast<int>(Millis(1h).count()), nullptr, 0);
  const KafkaOwned<rd_kafka_AlterConsumerGroupOffsets_t> change(
      rd_kafka_AlterConsumerGroupOffsets_new(request.group.c_str(), offsetListOf(request.offsets).get()),
      rd_kafka_AlterConsumerGroupOffsets_destroy);
  std::array changes{change.get()};
  rd_kafka_AlterConsumerGroupOffsets(client.get(), changes.data(), changes.size(), options.get(), &answers);
}

rd_kafka_resp_err_t errorOfCommit(rd_kafka_event_t& answer) {
  if (const auto error = rd_kafka_event_error(&answer); error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return error;
  }
  std::size_t groups = 0;
  const auto* group = *rd_kafka_AlterConsumerGroupOffsets_result_groups(
      rd_kafka_event_AlterConsumerGroupOffsets_result(&answer), &groups);
  for (const auto& entry : entriesOf(*rd_kafka_group_result_partitions(group))) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return entry.err;
    }
  }
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace

GroupMirror::GroupMirror(KafkaProperties properties)
    : properties_(std::move(properties)), rounds_([this](const auto& requests) { serve(requests); }) {}

void GroupMirror::serve(const std::vector<Request>& requests) {
  auto outcomes = attempt([&] { return commit(requests); });
  bool allSucceeded = true;
  for (std::size_t index = 0; const auto& request : requests) {
    const auto outcome = outcomes.ok() ? outcomes.value()[index++] : RD_KAFKA_RESP_ERR__FAIL;
    if (outcome == RD_KAFKA_RESP_ERR_NO_ERROR) {
      request.then(Done());
      continue;
    }
    allSucceeded = false;
    request.then(
        Error(ErrorKind::Unavailable,
              fmt::format("Cannot mirror offsets to consumer group [{}]: {}", request.group,
                          outcome == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ? "Other consumers are using it"
                                                                         : rd_kafka_err2str(outcome))));
  }
  if (!allSucceeded) {
    // A client never forgets a coordinator that has moved.
    client_.reset();
  }
}

std::vector<rd_kafka_resp_err_t> GroupMirror::commit(const std::vector<Request>& requests) {
  if (!client_) {
    client_ = std::make_unique<KafkaHandle>(RD_KAFKA_CONSUMER, properties_);
  }
  client_->poll();
  const KafkaOwned<rd_kafka_queue_t> answers(rd_kafka_queue_new(client_->get()), rd_kafka_queue_destroy);
  std::vector outcomes(requests.size(), RD_KAFKA_RESP_ERR__TIMED_OUT);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    sendCommit(*client_, requests[index], *answers, outcomes[index]);
  }
  for (auto awaited = requests.size(); awaited > 0; --awaited) {
    const KafkaOwned<rd_kafka_event_t> answer(rd_kafka_queue_poll(answers.get(), kCommitTimeoutMillis),
                                              rd_kafka_event_destroy);
    if (!answer) {
      break;
    }
    *static_cast<rd_kafka_resp_err_t*>(rd_kafka_event_opaque(answer.get())) = errorOfCommit(*answer);
  }
  return outcomes;
}

}  // namespace henge

#include "ingest/sample/sample_reading.hpp"

#include <semaphore>

#include "ingest/kafka/findings.hpp"
#include "ingest/task/input_blocks.hpp"

namespace henge {
namespace {

/// How soon a wait for messages notices that the work was stopped.
constexpr Millis kTopicPause{100};

struct TopicCursor {
  std::unique_ptr<PartitionQueue> queue;
  Offset next;
  /// When the sample began.
  Offset end;
  std::string place;
};

/// Says whether more is wanted.
bool handOver(const MessageBatch& batch, const std::string& source, const MessageTaker& take) {
  std::size_t begin = 0;
  return std::ranges::all_of(batch.messages, [&](const MessageBatch::Message& message) {
    begin += message.bytes;
    return take(batch.payloads.bytes().substr(begin - message.bytes, message.bytes),
                {source, message.offset.value});
  });
}

void takeInTurn(std::vector<TopicCursor>& cursors, std::counting_semaphore<>& arrivals,
                const WorkContext& work, const MessageTaker& take) {
  const auto isBehind = [](const TopicCursor& cursor) { return cursor.next < cursor.end; };
  const bool hadMessages = std::ranges::any_of(cursors, isBehind);
  while (!hadMessages || std::ranges::any_of(cursors, isBehind)) {
    bool isIdle = true;
    for (auto& cursor : cursors) {
      const auto batch = cursor.queue->take(kSampleBlockBytes);
      if (!handOver(batch, cursor.place, take)) {
        return;
      }
      cursor.next = batch.to;
      isIdle = isIdle && batch.messages.empty();
    }
    work.throwIfStopped();
    if (isIdle) {
      std::ignore = arrivals.try_acquire_for(kTopicPause);
    }
  }
}

}  // namespace

bool sampleBlocks(const BlockReader& blocks, EventRecorder& recorder, const WorkContext& work) {
  try {
    while (recorder.wantsMore()) {
      work.throwIfStopped();
      const auto block = blocks();
      if (!block) {
        return true;
      }
      block->parse(recorder);
    }
  } catch (const Error& error) {
    // A fault past the last event that was wanted is outside the sample.
    if (recorder.wantsMore() && !(error.kind() == ErrorKind::Timeout && recorder.hasSeenAny())) {
      throw;
    }
  }
  return false;
}

bool sampleFiles(std::vector<InputFile> files, const InputFormat& format, const FormatContext& context,
                 EventRecorder& recorder) {
  InputBlocks blocks(std::move(files), format, context, kSampleBlockBytes);
  return sampleBlocks([&] { return blocks.next(); }, recorder, context.work);
}

void sampleTopic(const KafkaConnector& connect, const KafkaSource& source, const WorkContext& work,
                 const MessageTaker& take) {
  const auto client = connect(source);
  const auto survey = surveyNow(*client);
  if (survey.partitions.empty()) {
    const auto noMatch =
        fmt::format("No topic at [{}] matches [{}]", source.servers(), source.subscription());
    throw Error(ErrorKind::Unavailable,
                describeUnreachable(survey.unreachable)
                    .value_or(describeMissingTopic(survey, source).value_or(noMatch)));
  }
  const auto arrivals = std::make_shared<std::counting_semaphore<>>(0);
  std::vector<TopicCursor> cursors;
  for (const auto& [partition, marks] : survey.partitions) {
    const auto start = source.startsAtEarliest ? marks.earliest : marks.latest;
    cursors.push_back({client->read(partition, {start}, [arrivals] { arrivals->release(); }), start,
                       marks.latest, source.placeIn(partition)});
  }
  try {
    takeInTurn(cursors, *arrivals, work, take);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Timeout) {
      throw;
    }
  }
}

}  // namespace henge

// Reads the start of an input, until there is enough or the work's deadline comes. Everything here blocks.
#pragma once

#include "ingest/kafka/client.hpp"
#include "ingest/sample/recorded_event.hpp"
#include "ingest/spec/specs.hpp"

namespace henge {

/// Small, since a block is read whole however few of its events are wanted.
inline constexpr std::size_t kSampleBlockBytes = 64 * kKiB;

/// Says whether the input ended. The deadline is an error only if it comes before the first event.
bool sampleBlocks(const BlockReader& blocks, EventRecorder& recorder, const WorkContext& work);

bool sampleFiles(std::vector<InputFile> files, const InputFormat& format, const FormatContext& context,
                 EventRecorder& recorder);

/// Gets a message, which kInputPadding follows, and says whether it wants more.
using MessageTaker = std::function<bool(std::string_view message, const EventPlace& place)>;

/// Takes from the partitions in turn. From the earliest offsets it ends with the messages that the topic
/// had, if it had any; otherwise it waits for new ones.
void sampleTopic(const KafkaConnector& connect, const KafkaSource& source, const WorkContext& work,
                 const MessageTaker& take);

}  // namespace henge

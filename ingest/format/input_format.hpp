// How bytes become events. A file is cut into blocks by one thread, and the blocks are parsed on many.
#pragma once

#include <set>

#include "ingest/format/event_sink.hpp"
#include "ingest/format/message_envelope.hpp"
#include "ingest/source/input_source.hpp"

namespace henge {

/// Whole events of one file.
struct EventBlock {
  /// Of the input that it holds.
  std::size_t bytes = 0;
  /// Runs on any thread, also after the reader has gone. The block must live until the sink finishes. Bad
  /// events go to the sink; it throws only for what must fail the whole load.
  std::function<void(EventSink&)> parse;
};

/// Gives null at the end. The same bytes and block size always give the same blocks. Throws InvalidInput,
/// naming the file and the remedy, if the file is not of the format. Called by one thread at a time.
using BlockReader = std::function<std::optional<EventBlock>()>;

/// Parses one message of a stream, which kInputPadding follows. Made, called and destroyed on one thread.
using MessageParser = std::function<void(std::string_view message, const EventPlace& place)>;

/// What a format needs to know of the spec around it.
struct FormatContext {
  WorkContext work;
  /// The field that each event should have its time in, which helps to find a header. May be empty.
  std::string timeField{};
  /// All that the spec names, by which a header is told from other lines. Empty if there is no spec yet.
  std::set<std::string, std::less<>> fields{};
  /// Nothing computes another time from `timeField`.
  bool storesTimeField = false;
};

struct DataSchema;
FormatContext formatContextOf(const DataSchema& schema, const WorkContext& work);

/// Immutable, so safe to share between threads.
class InputFormat {
 public:
  virtual ~InputFormat() = default;

  /// Blocks are of about `blockBytes`. The stream and this format must outlive the reader, and the format its
  /// blocks.
  [[nodiscard]] virtual BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                             const FormatContext& context) const = 0;

  [[nodiscard]] virtual MessageParser readMessages(EventSink& sink, const FormatContext& context) const = 0;

  /// What each message that is not empty must begin with.
  [[nodiscard]] virtual EnvelopeRequest envelopeRequest() const { return {}; }
};

using InputFormatPtr = std::shared_ptr<const InputFormat>;

enum class FormatUse : std::uint8_t { Files, Messages };

/// Druid's inputFormat, whose `type` names the format, or the older parseSpec, whose `format` does.
InputFormatPtr readInputFormat(const JsonField& field, FormatUse use);
/// The same, but one that names no format is tsv.
InputFormatPtr readParseSpec(const JsonField& field, FormatUse use);

inline bool isParseSpec(const JsonField& format) {
  return format["format"].present() || !format["type"].present();
}

}  // namespace henge

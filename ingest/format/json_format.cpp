#include "ingest/format/json_format.hpp"

#include "ingest/format/json_events.hpp"
#include "ingest/format/line_blocks.hpp"

namespace henge {
namespace {

class JsonFormat final : public InputFormat {
 public:
  explicit JsonFormat(bool messagesAreLines) : messagesAreLines_(messagesAreLines) {}

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& /*context*/) const override {
    const auto source = excerpt(name, 1000) + ", line";
    return [source, lines = std::make_shared<LineBlocks>(stream, std::move(name),
                                                         blockBytes)]() -> std::optional<EventBlock> {
      auto next = lines->next();
      if (!next) {
        return std::nullopt;
      }
      const auto block = std::make_shared<const LineBlock>(std::move(*next));
      return EventBlock{block->text().size(), [source, block](EventSink& sink) {
                          JsonEvents(sink).readLines(block->text(), {source, block->firstLine});
                        }};
    };
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& /*context*/) const override {
    return [this, events = std::make_shared<JsonEvents>(sink)](std::string_view message,
                                                               const EventPlace& place) {
      messagesAreLines_ ? events->readLines(message, place, 0) : events->readRecord(message, place);
    };
  }

 private:
  /// Whether each line of a message stands alone, so that a bad one spoils no other.
  bool messagesAreLines_;
};

}  // namespace

InputFormatPtr readJsonFormat(const JsonField& field, FormatUse /*use*/) {
  // It keeps the good objects before a bad one in a message, which is how Henge always reads.
  if (field["useJsonNodeReader"].flagOr(false) && field["assumeNewlineDelimited"].flagOr(false)) {
    field["useJsonNodeReader"].reject("cannot go with assumeNewlineDelimited");
  }
  field["flattenSpec"]["fields"].refuseIfSet();
  if (!field["flattenSpec"]["useFieldDiscovery"].flagOr(true)) {
    field["flattenSpec"].reject("is not supported");
  }
  for (const auto& feature : field["featureSpec"].keys()) {
    field["featureSpec"][feature].refuseIfSet();
  }
  return std::make_shared<JsonFormat>(field["assumeNewlineDelimited"].flagOr(false));
}

}  // namespace henge

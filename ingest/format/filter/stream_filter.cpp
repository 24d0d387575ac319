#include "ingest/format/filter/stream_filter.hpp"

#include "base/bytes.hpp"

namespace henge {
namespace {

class FilteredFormat final : public InputFormat {
 public:
  FilteredFormat(InputFormatPtr format, StreamFilter filter)
      : format_(std::move(format)), filter_(std::move(filter)) {}

  [[nodiscard]] BlockReader readFile(ByteStream& stream, std::string name, std::size_t blockBytes,
                                     const FormatContext& context) const override {
    const std::shared_ptr filtered = filter_(stream, name);
    return [filtered, next = format_->readFile(*filtered, std::move(name), blockBytes, context)] {
      return next();
    };
  }

  [[nodiscard]] MessageParser readMessages(EventSink& sink, const FormatContext& context) const override {
    return format_->readMessages(sink, context);
  }

 private:
  InputFormatPtr format_;
  StreamFilter filter_;
};

}  // namespace

std::size_t FilteredStream::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && (given_ < converted_.size() || !hasEnded_)) {
    if (given_ == converted_.size()) {
      std::string piece(64 * kKiB, '\0');
      const auto count = source_.read(piece);
      hasEnded_ = count < piece.size();
      converted_ = convert({piece.data(), count}, hasEnded_);
      given_ = 0;
    }
    const auto count = converted_.copy(&buffer[filled], buffer.size() - filled, given_);
    given_ += count;
    filled += count;
  }
  return filled;
}

InputFormatPtr withFilter(InputFormatPtr format, StreamFilter filter, const JsonField& option,
                          FormatUse use) {
  if (use == FormatUse::Messages) {
    option.reject("is only for files");
  }
  return std::make_shared<FilteredFormat>(std::move(format), std::move(filter));
}

}  // namespace henge

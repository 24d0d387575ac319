#include "ingest/format/filter/decoding.hpp"

#include <array>

#include <iconv.h>

namespace henge {
namespace {

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

Converter openConverter(const std::string& encoding) {
  auto* opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    fail(ErrorKind::InvalidInput, "[{}] is no known encoding; `iconv -l` lists them", excerpt(encoding));
  }
  return {opened, iconv_close};
}

class DecodedStream final : public FilteredStream {
 public:
  DecodedStream(ByteStream& source, std::string name, std::string encoding)
      : FilteredStream(source), name_(std::move(name)), encoding_(std::move(encoding)) {}

 private:
  std::string convert(std::string_view piece, bool isLast) override {
    if (!converter_) {
      const auto declared = declaredEncoding(piece);
      encoding_ = declared.empty() ? encoding_ : declared;
      converter_ = openConverter(encoding_);
    }
    held_ += piece;
    // No byte gives more than four letters of three bytes.
    std::string text(12 * held_.size(), '\0');
    auto* from = held_.data();
    auto* to = text.data();
    auto left = held_.size();
    auto room = text.size();
    iconv(converter_.get(), &from, &left, &to, &room);
    const bool isInvalid = left > 0 && (errno != EINVAL || isLast);
    text.resize(text.size() - room);
    line_ += std::ranges::count(text, '\n');
    if (isInvalid) {
      fail(ErrorKind::InvalidInput, "Line {} of [{}] is not text in the encoding {}", line_, name_,
           encoding_);
    }
    held_.erase(0, held_.size() - left);
    return text;
  }

  std::string name_;
  std::string encoding_;
  Converter converter_{nullptr, iconv_close};
  /// The start of a letter that the last piece cut.
  std::string held_;
  std::int64_t line_ = 1;
};

}  // namespace

std::string declaredEncoding(std::string_view start) {
  using namespace std::string_view_literals;
  for (const auto& [mark, encoding] :
       std::to_array<std::pair<std::string_view, const char*>>({{"\xEF\xBB\xBF", "UTF-8"},
                                                                {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                {"\xFF\xFE", "UTF-16LE"},
                                                                {"\xFE\xFF", "UTF-16BE"}})) {
    if (start.starts_with(mark)) {
      return encoding;
    }
  }
  return "";
}

StreamFilter decodingFilter(const std::string& encoding) {
  openConverter(encoding);
  return [encoding](ByteStream& source, const std::string& name) {
    return std::make_unique<DecodedStream>(source, name, encoding);
  };
}

}  // namespace henge

#include "ingest/format/line_blocks.hpp"

#include <array>

namespace henge {
namespace {

constexpr std::size_t kSignatureBytes = 512;

bool isWideText(std::string_view start) {
  const auto hasZerosFrom = [&](std::size_t at) {
    return start.size() >= 4 && start[at] == 0 && start[at + 2] == 0 && start[1 - at] != 0;
  };
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || hasZerosFrom(0) ||
         hasZerosFrom(1) || start.starts_with(std::string_view("\0\0\xFE\xFF", 4));
}

/// A workbook is a zip file, so what arrives here is its first member.
bool isWorkbookMember(std::string_view start) {
  return start.starts_with("application/vnd.oasis.opendocument") ||
         (start.starts_with('<') && start.find("//schemas.openxmlformats.org/") != std::string_view::npos);
}

/// Such files would load in part or not at all, with errors that miss the cause.
void refuseOtherFormats(std::string_view start, const std::string& name) {
  constexpr std::string_view kWorkbook = "is a spreadsheet; save it as CSV in UTF-8";
  constexpr auto kSignatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"PAR1\x15", "is a Parquet file, which is not supported; export it as JSON, CSV or Avro"},
      {"Obj\x01", "is an Avro file; set the inputFormat's type to avro_ocf"},
      {"\xD0\xCF\x11\xE0", kWorkbook},
  });
  if (isWideText(start)) {
    fail(ErrorKind::InvalidInput, "[{}] is UTF-16 or UTF-32 text; save it as UTF-8", name);
  }
  if (isWorkbookMember(withoutByteOrderMark(start))) {
    fail(ErrorKind::InvalidInput, "[{}] {}", name, kWorkbook);
  }
  if (start.starts_with("ORC") && start.find('\0') != std::string_view::npos) {
    fail(ErrorKind::InvalidInput,
         "[{}] is an ORC file, which is not supported; export it as JSON, CSV or Avro", name);
  }
  for (const auto& [signature, problem] : kSignatures) {
    if (start.starts_with(signature)) {
      fail(ErrorKind::InvalidInput, "[{}] {}", name, problem);
    }
  }
}

}  // namespace

std::string_view LineBlock::text() const {
  return {padded.data(), padded.size() - kInputPadding};
}

LineBlocks::LineBlocks(ByteStream& stream, std::string name, std::size_t blockBytes)
    : stream_(&stream), name_(std::move(name)), blockBytes_(blockBytes) {
  const auto start = peekBytes(kSignatureBytes);
  refuseOtherFormats(start, name_);
  skip(start.size() - withoutByteOrderMark(start).size());
}

std::string_view LineBlocks::peekBytes(std::size_t bytes) {
  if (const auto before = rest_.size(); stream_ != nullptr && before < bytes) {
    rest_.reserve(bytes + kInputPadding);
    rest_.resize(bytes);
    rest_.resize(before + stream_->read(std::span(rest_).subspan(before)));
    stream_ = rest_.size() == bytes ? stream_ : nullptr;
  }
  return {rest_.data(), std::min(bytes, rest_.size())};
}

std::string_view LineBlocks::wholeRecords(std::size_t bytes, const RecordRule& rule) {
  for (;; bytes = std::min(2 * bytes, kMaxLineBytes)) {
    const auto text = peekBytes(bytes);
    if (text.size() < bytes) {
      if (rule.checkLast && !text.empty()) {
        rule.checkLast(text, line_);
      }
      return text;
    }
    if (const auto length = rule.wholeLength(text, line_); length > 0) {
      return text.substr(0, length);
    }
    if (bytes >= kMaxLineBytes) {
      const auto blankLines = countLineEnds(text.substr(0, text.find_first_not_of(",\t\r\n ")));
      fail(ErrorKind::InvalidInput,
           "Line {} of [{}] starts an event that is longer than the limit of {} MiB{}", line_ + blankLines,
           name_, kMaxLineBytes / kMiB, rule.hint);
    }
  }
}

std::string_view LineBlocks::peek(std::size_t bytes) {
  return wholeRecords(bytes, {});
}

void LineBlocks::skip(std::size_t bytes) {
  line_ += countLineEnds({rest_.data(), bytes});
  rest_.erase(rest_.begin(), rest_.begin() + static_cast<std::ptrdiff_t>(bytes));
}

std::optional<LineBlock> LineBlocks::next(const RecordRule& rule) {
  const auto text = wholeRecords(blockBytes_, rule);
  if (text.empty()) {
    return std::nullopt;
  }
  const auto first = std::exchange(line_, line_ + countLineEnds(text));
  auto bytes = std::exchange(rest_, {});
  rest_.assign(bytes.begin() + std::ssize(text), bytes.end());
  bytes.resize(text.size());
  bytes.resize(text.size() + kInputPadding, ' ');
  return LineBlock{std::move(bytes), first};
}

BlockReader readBlocks(LineBlocks lines, RecordRule rule, BlockParser parse) {
  auto source = excerpt(lines.name(), 1000) + ", line";
  return [source = std::move(source), lines = std::make_shared<LineBlocks>(std::move(lines)),
          rule = std::move(rule), parse = std::move(parse)]() -> std::optional<EventBlock> {
    auto next = lines->next(rule);
    if (!next) {
      return std::nullopt;
    }
    const auto block = std::make_shared<const LineBlock>(std::move(*next));
    return EventBlock{block->text().size(), [source, block, parse](EventSink& sink) {
                        parse(block->text(), {source, block->firstLine}, sink);
                      }};
  };
}

}  // namespace henge

#include "ingest/sample/format_guess.hpp"

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "ingest/format/avro/container.hpp"
#include "ingest/format/filter/decoding.hpp"
#include "ingest/format/line_blocks.hpp"
#include "ingest/format/text_lines.hpp"
#include "ingest/sample/table_guess.hpp"
#include "ingest/source/peeked_stream.hpp"
#include "ingest/source/unpack.hpp"

namespace henge {
namespace {

constexpr std::size_t kGuessBytes = 256 * kKiB;

bool looksLikeJson(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
}

std::string_view withoutLeadingComments(std::string_view text) {
  for (text = trim(text); text.starts_with("//") || text.starts_with("/*") || text.starts_with('#') ||
                          text.starts_with("```");) {
    takeLine(text);
    text = trim(text);
  }
  return text;
}

/// As when a comment or a banner comes first.
bool hasMostlyJsonLines(std::string_view text) {
  std::int64_t lead = 0;
  while (!text.empty()) {
    if (const auto line = trim(takeLine(text)); !line.empty()) {
      lead += line.starts_with('{') && line.ends_with('}') ? 1 : -1;
    }
  }
  return lead >= 0;
}

/// Such as [["a", 1], ["b", 2]] or [1, 2], whose commas would pass for a table's.
bool looksLikeListOfValues(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && (trim(text.substr(1)).substr(0, 1).find_first_of("[\"") == 0 ||
                                   text.find_first_not_of("[]0123456789-., \t\r\n") == text.npos);
}

std::optional<FormatGuess> guessFormatOfText(ByteStream& stream, const std::string& name,
                                             const FormatHints& hints, Ambiguities& ambiguities) {
  LineBlocks lines(stream, name, kGuessBytes);
  const bool mayBeJson = hints.type.empty() && hints.delimiter.empty();
  // A JSON list may be one line of any length.
  const auto start = trim(lines.peekBytes(kKiB));
  if ((hints.type == "json" && !start.empty()) || (mayBeJson && (looksLikeJson(start) || start == "[]"))) {
    return FormatGuess{"json"};
  }
  if (mayBeJson && looksLikeListOfValues(start)) {
    fail(ErrorKind::InvalidInput,
         "[{}] is a JSON list of other things than objects, so its values have no names", name);
  }
  const auto text = lines.peek(kGuessBytes);
  if (trim(text).empty()) {
    return std::nullopt;
  }
  return hints.type == "json" ||
                 (mayBeJson && (looksLikeJson(withoutLeadingComments(text)) || hasMostlyJsonLines(text)))
             ? FormatGuess{"json"}
             : guessTable(text, name, hints, ambiguities);
}

void writeAnyTexts(JsonWriter& out, std::string_view key, const std::vector<std::string>& texts) {
  if (!texts.empty()) {
    out.key(key).texts(texts);
  }
}

void writeRelaxedFeatures(JsonWriter& out) {
  out.key("featureSpec").beginObject();
  for (const auto* feature :
       {"ALLOW_COMMENTS", "ALLOW_YAML_COMMENTS", "ALLOW_SINGLE_QUOTES", "ALLOW_UNQUOTED_FIELD_NAMES",
        "ALLOW_UNQUOTED_CONTROL_CHARS", "ALLOW_NON_NUMERIC_NUMBERS", "ALLOW_TRAILING_COMMA"}) {
    out.key(feature).flag(true);
  }
  out.endObject();
}

}  // namespace

std::optional<FormatGuess> guessFormatOfFile(ByteStream& stream, const std::string& name,
                                             const FormatHints& hints, Ambiguities& ambiguities) {
  PeekedStream whole(stream, kKiB);
  const auto start = whole.head();
  if (hints.type.empty() ? start.starts_with(avro::kMagic) : hints.type == "avro_ocf") {
    return FormatGuess{"avro_ocf"};
  }
  auto encoding = hints.encoding.empty() ? declaredEncoding(start) : hints.encoding;
  encoding = lowerCase(encoding) == "utf-8" ? "" : encoding;
  const auto decoded = encoding.empty() ? nullptr : decodingFilter(encoding)(whole, name);
  auto guess = guessFormatOfText(decoded ? *decoded : whole, name, hints, ambiguities);
  if (guess) {
    guess->encoding = encoding;
  }
  return guess;
}

std::string FormatGuess::json() const {
  JsonWriter out;
  out.beginObject().key("type").text(type);
  if (!delimiter.empty() && delimiter != (type == "csv" ? "," : "\t")) {
    out.key("delimiter").text(delimiter);
  }
  for (const auto& [key, text] :
       {std::pair{"encoding", encoding}, {"decimalSeparator", decimalSeparator}, {"eventsAt", eventsAt}}) {
    if (!text.empty()) {
      out.key(key).text(text);
    }
  }
  // As in Hive, whose delimiter is what parts lists by default.
  if (delimiter == "\x01") {
    out.key("listDelimiter").text("\x02");
  }
  if (linesToSkip > 0) {
    out.key("skipHeaderRows").integer(linesToSkip);
  }
  if (!delimiter.empty()) {
    out.key("findColumnsFromHeader").flag(columns.empty());
  }
  writeAnyTexts(out, "columns", columns);
  writeAnyTexts(out, "nullValues", nullTexts);
  if (isRelaxed) {
    writeRelaxedFeatures(out);
  }
  if (type == "avro_ocf") {
    out.key("timesAsText").flag(true);
  }
  if (!paths.empty()) {
    out.key("flattenSpec").beginObject().key("fields").beginArray();
    for (const auto& [name, path] : paths) {
      out.beginObject().key("type").text("path").key("name").text(name).key("expr").text(path).endObject();
    }
    out.endArray().endObject();
  }
  return out.endObject().take();
}

FormatGuess guessFormatOfFiles(const std::vector<InputFile>& files, Ambiguities& ambiguities) {
  for (const auto& file : files) {
    const auto unpacked = unpack(file);
    while (const auto name = unpacked->nextMember()) {
      if (auto guess = guessFormatOfFile(*unpacked, *name, {}, ambiguities)) {
        return std::move(*guess);
      }
    }
  }
  fail(ErrorKind::InvalidInput, "The input is empty");
}

FormatGuess guessFormatOfMessages(const std::vector<std::string>& messages, Ambiguities& ambiguities) {
  const auto most = [&](auto isSo) {
    return 2 * std::ranges::count_if(messages, isSo) >= std::ssize(messages);
  };
  if (most([](const auto& message) { return message.starts_with(avro::kMagic); })) {
    return {"avro_ocf"};
  }
  if (most([](const auto& message) { return looksLikeJson(withoutByteOrderMark(message)); })) {
    return {"json"};
  }
  std::string text;
  for (const auto& message : std::span(messages).first(std::min(messages.size(), kGuessRows))) {
    text.append(message).append("\n");
  }
  return guessTable(text, "The topic", {.hasHeader = false, .linesToSkip = 0}, ambiguities);
}

}  // namespace henge

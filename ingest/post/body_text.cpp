#include "ingest/post/body_text.hpp"

#include <set>

#include "ingest/source/input_source.hpp"
#include "ingest/source/packing/decompress.hpp"

namespace henge {
namespace {

constexpr std::string_view kGzipSignature = "\x1F\x8B";

void checkPostedSize(std::size_t bytes, std::size_t roomBytes) {
  if (bytes > roomBytes && roomBytes < kMaxPostedBytes) {
    throw pastRoomError(roomBytes);
  }
  if (bytes > kMaxPostedBytes) {
    fail(ErrorKind::ResourceLimit, "Unpacked, the body is larger than the limit of {} MiB; post it in parts",
         kMaxPostedBytes / kMiB);
  }
}

std::string gunzipped(std::string packed, std::size_t roomBytes) {
  if (!packed.starts_with(kGzipSignature)) {
    fail(ErrorKind::InvalidInput, "The Content-Encoding is gzip, but the body is not{}",
         packed.starts_with(kGzipSignature[0]) ? "; curl needs --data-binary to send it whole" : "");
  }
  const auto stream = decompress(Packing::Gzip, inlineFile(std::move(packed)).open(), "The body");
  std::string text;
  std::size_t size = 0;
  while (size == text.size()) {
    checkPostedSize(size, roomBytes);
    text.resize(std::min(std::max(2 * size, 16 * kKiB), std::min(roomBytes, kMaxPostedBytes) + 1));
    size += stream->read(std::span(text).subspan(size));
  }
  text.resize(size);
  return text;
}

std::string charsetOf(std::string_view contentType) {
  constexpr std::string_view kName = "charset=";
  auto lower = lowerCase(contentType);
  std::erase_if(lower, [](char letter) { return letter == '"' || letter == ' '; });
  const auto at = lower.find(kName);
  return at == std::string::npos ? "utf-8"
                                 : lower.substr(at + kName.size(), lower.find(';', at) - at - kName.size());
}

void checkIsText(std::string_view text, const std::string& charset) {
  if (text.starts_with(kGzipSignature)) {
    fail(ErrorKind::InvalidInput, "The body is packed with gzip; say so with Content-Encoding: gzip");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 8).find('\0') != std::string_view::npos) {
    fail(ErrorKind::InvalidInput, "The body is UTF-16, UTF-32 or no text at all; send UTF-8");
  }
  // Java's clients announce ISO-8859-1 by default, which does no harm while the text is ASCII.
  const auto isAscii = [](unsigned char byte) { return byte < 0x80; };
  if (charset != "utf-8" && charset != "utf8" && !std::ranges::all_of(text, isAscii)) {
    fail(ErrorKind::InvalidInput, "The charset [{}] is not supported; send UTF-8, with charset=utf-8 or none",
         excerpt(charset));
  }
}

}  // namespace

bool isJsonContentType(std::string_view contentType) {
  static const std::set<std::string, std::less<>> kJsonTypes{
      "application/json",  "application/ndjson",    "application/x-ndjson",
      "application/jsonl", "application/jsonlines", "application/x-jsonlines"};
  constexpr std::string_view kRemedy = "send Content-Type: application/json, or text/plain for lines of text";
  const auto type = lowerCase(trim(contentType.substr(0, contentType.find(';'))));
  if (kJsonTypes.contains(type) || type == "text/plain") {
    return type != "text/plain";
  }
  if (type.empty()) {
    fail(ErrorKind::InvalidInput, "The request has no Content-Type; {}", kRemedy);
  }
  if (type == "application/x-www-form-urlencoded") {
    fail(ErrorKind::InvalidInput,
         "The Content-Type is [{}], which curl sends unless told otherwise; add "
         "-H 'Content-Type: application/json', or text/plain for lines of text, and use --data-binary",
         type);
  }
  if (type.ends_with("smile")) {
    fail(ErrorKind::InvalidInput, "Smile is not supported; {}", kRemedy);
  }
  fail(ErrorKind::InvalidInput, "The Content-Type [{}] is not supported; {}", excerpt(type), kRemedy);
}

std::string textOfBody(PostedBody body) {
  const auto encoding = lowerCase(trim(body.contentEncoding));
  const bool isGzip = encoding == "gzip" || encoding == "x-gzip";
  if (!isGzip && !encoding.empty() && encoding != "identity") {
    fail(ErrorKind::InvalidInput, "The Content-Encoding [{}] is not supported; use gzip, or none",
         excerpt(encoding));
  }
  auto text = isGzip ? gunzipped(std::move(body.bytes), body.roomBytes) : std::move(body.bytes);
  checkPostedSize(text.size(), body.roomBytes);
  checkIsText(text, charsetOf(body.contentType));
  return text;
}

}  // namespace henge

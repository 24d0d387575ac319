#include "ingest/format/message_envelope.hpp"

namespace henge {
namespace {

void writeNullableText(ByteWriter& out, std::optional<std::string_view> text) {
  out.varint(text ? text->size() + 1 : 0);
  out.raw(text.value_or(""));
}

std::optional<std::string_view> readNullableText(ByteReader& in) {
  const auto size = in.varint();
  return size == 0 ? std::nullopt : std::optional(in.raw(size - 1));
}

}  // namespace

std::string MessageEnvelope::bytes() const {
  ByteWriter out;
  out.sized(topic);
  out.fixed(partition);
  out.fixed(offset);
  out.fixed<std::int64_t>(time ? toMillis(*time) : INT64_MIN);
  writeNullableText(out, key);
  out.varint(headers.size());
  for (const auto& [name, value] : headers) {
    out.sized(name);
    writeNullableText(out, value);
  }
  return out.take();
}

std::string_view MessageEnvelope::open(std::string_view message) {
  ByteReader in(message);
  topic = in.sized();
  partition = in.fixed<std::int32_t>();
  offset = in.fixed<std::int64_t>();
  const auto millis = in.fixed<std::int64_t>();
  time = millis == INT64_MIN ? std::nullopt : std::optional(fromMillis(millis));
  key = readNullableText(in);
  headers.clear();
  for (auto count = in.varint(); count > 0; --count) {
    headers.push_back({in.sized(), readNullableText(in)});
  }
  return in.raw(in.remaining());
}

}  // namespace henge

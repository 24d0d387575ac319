#include "apps/http/avatica/failures.hpp"

#include "base/json_writer.hpp"
#include "base/log.hpp"

namespace henge::http::avatica {
namespace {

constexpr unsigned kFailureStatus = 500;
constexpr int kUnknownErrorCode = -1;
constexpr int kMissingConnectionCode = 1;
constexpr std::string_view kProtobufPackage = "org.apache.calcite.avatica.proto.";
constexpr std::string_view kNotSupportedState = "0A000";

std::string_view sqlStateOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::InvalidInput:
      return "42000";
    case ErrorKind::NotFound:
    case ErrorKind::Conflict:
      return "24000";
    case ErrorKind::Unauthenticated:
      return "28000";
    case ErrorKind::Forbidden:
      return "42501";
    case ErrorKind::ResourceLimit:
    case ErrorKind::TooMany:
      return "53000";
    case ErrorKind::Timeout:
      return "HYT00";
    case ErrorKind::Cancelled:
      return "HY008";
    default:
      return "HY000";
  }
}

/// The message is also given as the server's stack trace, which is all that the driver keeps of a failure to
/// prepare.
Response failureOf(std::string_view message, int code, std::string_view sqlState) {
  const auto shown = excerpt(message, 4 * kKiB);
  JsonWriter out;
  out.beginObject().key("response").text("error").key("exceptions").beginArray().text(shown).endArray();
  out.key("errorMessage").text(shown).key("errorCode").integer(code);
  out.key("sqlState").text(sqlState).key("severity").text("ERROR");
  return {out.endObject().take(), kFailureStatus};
}

/// A protobuf field of bytes: its number and wire type, its length as a varint, and the bytes.
std::string protobufField(unsigned number, std::string_view bytes) {
  ByteWriter field;
  field.varint((number << 3U) | 2U);
  field.sized(bytes);
  return field.take();
}

}  // namespace

Response failureResponse(const Error& error) {
  if (error.kind() == ErrorKind::Internal || error.kind() == ErrorKind::Corrupt) {
    log::error("A JDBC request failed: {}", error.what());
  }
  return failureOf(error.what(), kUnknownErrorCode, sqlStateOf(error.kind()));
}

Response missingConnectionResponse(const Error& error) {
  return failureOf(error.what(), kMissingConnectionCode, "08003");
}

bool isProtobuf(std::string_view body) {
  // A message starts with the tag and the length of its class's name.
  return body.size() > 2 && body.substr(2).starts_with(kProtobufPackage);
}

Response protobufRefusal(std::string_view body) {
  constexpr std::string_view kRefusal =
      "Avatica's protobuf serialization is not supported; use /druid/v2/sql/avatica/ with serialization=json";
  if (!isProtobuf(body)) {
    return failureOf(kRefusal, kUnknownErrorCode, kNotSupportedState);
  }
  // Field 7 is true. Without it the driver fails to print the error.
  constexpr std::string_view kHasExceptions = "\x38\x01";
  const auto error =
      (protobufField(2, kRefusal) + protobufField(5, kNotSupportedState)).append(kHasExceptions);
  return {
      protobufField(1, fmt::format("{}Responses$ErrorResponse", kProtobufPackage)) + protobufField(2, error),
      kFailureStatus};
}

}  // namespace henge::http::avatica

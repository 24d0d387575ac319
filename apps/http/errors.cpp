#include "apps/http/errors.hpp"

#include "base/json_writer.hpp"
#include "base/log.hpp"

namespace henge::http {
namespace {

struct ErrorShape {
  unsigned status;
  std::string_view code;
  std::string_view persona;
  std::string_view category;
  /// Druid still gives some failures of a query an older name, by which clients decide whether to retry.
  std::string_view legacyName{};
};

ErrorShape legacyShape(unsigned status, std::string_view category, std::string_view name) {
  return {status, "legacyQueryException", "OPERATOR", category, name};
}

ErrorShape shapeOf(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::InvalidInput:
      return {400, "invalidInput", "USER", "INVALID_INPUT"};
    case ErrorKind::NotFound:
      return {404, "notFound", "USER", "NOT_FOUND"};
    case ErrorKind::Conflict:
      return {409, "conflict", "USER", "CONFLICT"};
    case ErrorKind::ResourceLimit:
      return {400, "resourceLimit", "USER", "INVALID_INPUT"};
    case ErrorKind::Timeout:
      return {504, "timeout", "USER", "TIMEOUT"};
    case ErrorKind::Cancelled:
      return {500, "cancelled", "USER", "CANCELED"};
    case ErrorKind::Unavailable:
      return {503, "unavailable", "OPERATOR", "SERVICE_UNAVAILABLE"};
    case ErrorKind::Corrupt:
      return {500, "corrupt", "OPERATOR", "RUNTIME_FAILURE"};
    case ErrorKind::Unauthenticated:
      return {401, "unauthorized", "USER", "UNAUTHORIZED"};
    case ErrorKind::Forbidden:
      return {403, "forbidden", "USER", "FORBIDDEN"};
    case ErrorKind::TooMany:
      return legacyShape(429, "CAPACITY_EXCEEDED", "Query capacity exceeded");
    default:
      return {500, "general", "DEVELOPER", "RUNTIME_FAILURE"};
  }
}

Response responseOf(const ErrorShape& shape, std::string_view message, const ErrorContext& context = {}) {
  JsonWriter out;
  if (shape.legacyName.empty()) {
    out.beginObject().key("error").text("druidException");
  } else {
    out.beginObject().key("error").text(shape.legacyName).key("errorClass").null().key("host").null();
  }
  out.key("errorCode")
      .text(shape.code)
      .key("persona")
      .text(shape.persona)
      .key("category")
      .text(shape.category);
  out.key("errorMessage").text(excerpt(message, 4 * kKiB)).key("context").beginObject();
  for (const auto& [name, value] : context) {
    out.key(name).text(value);
  }
  return {out.endObject().endObject().take(), shape.status};
}

}  // namespace

Response unsupportedResponse(std::string_view message) {
  return responseOf({501, "unsupported", "USER", "UNSUPPORTED"}, message);
}

Response errorResponse(const Error& error) {
  return errorResponse(error, {});
}

Response errorResponse(const Error& error, const ErrorContext& context) {
  if (error.kind() == ErrorKind::Internal || error.kind() == ErrorKind::Corrupt) {
    log::error("A request failed: {}", error.what());
  }
  auto response = responseOf(shapeOf(error.kind()), error.what(), context);
  if (error.kind() == ErrorKind::Unauthenticated) {
    // Java's clients send their password only after this challenge.
    response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Henge")");
  }
  return response;
}

Response queryErrorResponse(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::Timeout:
      return responseOf(legacyShape(504, "TIMEOUT", "Query timeout"), error.what());
    case ErrorKind::Cancelled:
      return responseOf(legacyShape(500, "CANCELED", "Query cancelled"), error.what());
    default:
      return errorResponse(error);
  }
}

Response sqlErrorResponse(const Error& error, std::uint32_t line, std::uint32_t column) {
  return responseOf(
      shapeOf(error.kind()), error.what(),
      {{"sourceType", "sql"}, {"line", std::to_string(line)}, {"column", std::to_string(column)}});
}

Error missingTokenError() {
  return {ErrorKind::Unauthenticated,
          "This cluster needs a token: send it as Authorization: Bearer TOKEN, or as the password of Basic"};
}

Response errorResponse(unsigned status, std::string_view message) {
  auto shape = shapeOf(ErrorKind::InvalidInput);
  shape.status = status;
  return responseOf(shape, message);
}

}  // namespace henge::http

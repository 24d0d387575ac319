#include "apps/http/edge/wire.hpp"

#include <boost/beast/core/buffers_to_string.hpp>

#include "apps/http/errors.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

using boost::beast::http::field;
using boost::beast::http::verb;

std::string_view pathOf(const RequestHead& head) {
  const std::string_view target = head.target();
  return target.substr(0, target.find('?'));
}

std::string joinedValues(const RequestHead& head, const char* name) {
  std::string values;
  for (auto [header, end] = head.equal_range(name); header != end; ++header) {
    values.append(values.empty() ? "" : ",").append(std::string_view(header->value()));
  }
  return values;
}

/// A plain port also takes its own name with https, which a proxy in front of it may serve.
bool isOwnOrigin(const std::string& origin, const std::string& host, bool isSecure) {
  const auto isOwnUnder = [&](std::string_view scheme, std::string_view usualPort) {
    const auto bare = [&](std::string_view authority) {
      return authority.substr(0, authority.size() - (authority.ends_with(usualPort) ? usualPort.size() : 0));
    };
    return origin.starts_with(scheme) && bare(std::string_view(origin).substr(scheme.size())) == bare(host);
  };
  return !host.empty() && (isOwnUnder("https://", ":443") || (!isSecure && isOwnUnder("http://", ":80")));
}

}  // namespace

Request requestOf(const RequestHead& head, std::string peer) {
  const std::string_view target = head.target();
  const auto path = pathOf(head);
  return {.method = head.method() == verb::head ? "GET" : std::string(head.method_string()),
          .path = std::string(path),
          .query = std::string(target.substr(std::min(target.size(), path.size() + 1))),
          .body = {},
          .contentType = std::string(head[field::content_type]),
          .author = std::string(head["X-Druid-Author"]),
          .comment = std::string(head["X-Druid-Comment"]),
          .contentEncoding = std::string(head[field::content_encoding]),
          .idempotencyKey = std::string(head["Idempotency-Key"]),
          .authorization = std::string(head[field::authorization]),
          .host = std::string(head[field::host]),
          .peer = std::move(peer),
          .forwardedFor = joinedValues(head, "X-Forwarded-For")};
}

std::string takeBody(RequestParser& parser) {
  return boost::beast::buffers_to_string(std::exchange(parser.get().body(), {}).data());
}

bool isUpload(const RequestHead& head) {
  auto path = pathOf(head);
  path.remove_suffix(path.ends_with('/') ? 1 : 0);
  return head.method() == verb::post && (path == kUploadPath || path.starts_with(kImportedFilesPath));
}

std::optional<Response> checkSender(const RequestHead& head, bool isSecure) {
  for (const auto* name : {"Host", "Origin", "Authorization"}) {
    if (head.count(name) > 1) {
      return errorResponse(400, fmt::format("Malformed HTTP request: it has more than one {} header", name));
    }
  }
  // A page on another site must not be able to post specs through its visitor's browser.
  const std::string_view origin = head[field::origin];
  if (!origin.empty() && !isOwnOrigin(lowerCase(origin), lowerCase(head[field::host]), isSecure)) {
    return errorResponse(403, "Requests from pages of other sites are refused");
  }
  return std::nullopt;
}

std::string Framing::head(const Response& response) const {
  namespace beast = boost::beast;
  auto text = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nX-Content-Type-Options: nosniff\r\n", response.status,
      std::string_view(beast::http::obsolete_reason(beast::http::int_to_status(response.status))),
      response.contentType);
  for (auto [name, value] : response.headers) {
    // A value may be a client's text, which must not end the line.
    std::ranges::replace_if(value, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    text += fmt::format("{}: {}\r\n", name, value.substr(0, kKiB));
  }
  if (!response.whenSent) {
    text += fmt::format("Content-Length: {}\r\n", response.body.size());
  } else if (hasChunks) {
    text += "Transfer-Encoding: chunked\r\n";
  }
  return text + (keepsAlive ? "\r\n" : "Connection: close\r\n\r\n");
}

std::string Framing::body(const Response& part, bool isFirst) const {
  if (!hasChunks || (isFirst && !part.whenSent)) {
    return part.body;
  }
  const auto chunk = part.body.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", part.body.size(), part.body);
  return part.whenSent ? chunk : chunk + "0\r\n\r\n";
}

}  // namespace henge::http

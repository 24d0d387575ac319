// HTTP's own forms: a parsed head becomes a Request, and a Response becomes bytes.
#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_dynamic_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "apps/http/server.hpp"

namespace henge::http {

/// A string body would make room at once for all that an upload announces.
using RequestParser =
    boost::beast::http::request_parser<boost::beast::http::basic_dynamic_body<boost::beast::flat_buffer>>;
using RequestHead = RequestParser::value_type;

/// Without its body. Call it before that is read, since the parser adds trailers to the headers.
Request requestOf(const RequestHead& head, std::string peer);

/// What has come of it so far.
std::string takeBody(RequestParser& parser);

/// Whether its body goes to the route piece by piece.
bool isUpload(const RequestHead& head);

/// Refuses a head that is ambiguous about its caller, or comes from a page of another site.
std::optional<Response> checkSender(const RequestHead& head, bool isSecure);

struct Framing {
  bool keepsAlive = true;
  /// HTTP/1.0 has none, so a long body ends with its connection.
  bool hasChunks = true;

  [[nodiscard]] std::string head(const Response& response) const;
  [[nodiscard]] std::string body(const Response& part, bool isFirst) const;
};

}  // namespace henge::http

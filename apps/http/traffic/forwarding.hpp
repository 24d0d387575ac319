// Sends a query on to another cluster, and its answer back. The next piece is read only when the client has
// taken the last. Use it only on the gateway's thread.
#pragma once

#include "apps/http/answer_stream.hpp"

namespace henge::http {

struct ForwardedQuery {
  std::string cluster;
  /// Of the route there.
  std::string_view path;
  /// JSON.
  std::shared_ptr<const std::string> body;
  Millis timeout;
  /// For the answer, whatever it is.
  Headers headers{};
};

/// The inquiry must have been admitted. Throws if the query is refused here, and else finishes the inquiry.
void forwardQuery(const Call& call, InquiryPtr inquiry, ForwardedQuery query);

/// For a query that also reads `table`, which is no datasource.
[[noreturn]] void refuseToForward(std::string_view cluster, std::string_view table);

}  // namespace henge::http

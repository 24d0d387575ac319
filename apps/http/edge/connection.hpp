// One connection's requests, in turn, from their bytes to the routes and back. Runs on the server's thread.
#pragma once

#include "apps/http/edge/seats.hpp"
#include "apps/http/server.hpp"

namespace henge::http {

/// What all connections share.
struct Service {
  Seats seats;
  /// For a handshake with the first head, for each later head, and for a body or an answer that stalls.
  Millis patience;
  /// Null for plain HTTP.
  std::optional<Certificate> certificate;
  Server::Handlers handlers{};
  bool isStopping = false;
  /// From their heads to their replies.
  std::size_t requestsUnderWay = 0;
};

/// Returns at once.
void beginConnection(boost::asio::ip::tcp::socket socket, Service& service);

}  // namespace henge::http

// Carries what a route has for its connection to the server's thread, which alone uses the members.
#pragma once

#include <deque>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "apps/http/server.hpp"

namespace henge::http {

struct ExchangeQueue {
  using PieceTaker = std::function<void(std::optional<std::string>)>;

  explicit ExchangeQueue(const boost::asio::any_io_executor& executor)
      : arrival(executor, boost::asio::steady_timer::time_point::max()) {}

  static void push(const std::shared_ptr<ExchangeQueue>& queue, std::optional<Response> part) {
    boost::asio::post(queue->arrival.get_executor(), [queue, part = std::move(part)]() mutable {
      queue->parts.push_back(std::move(part));
      queue->arrival.cancel();
    });
  }

  /// Cancelled to wake the connection.
  boost::asio::steady_timer arrival;
  /// Of the response. Null says that no more will come.
  std::deque<std::optional<Response>> parts;
  /// Set while the route waits for a piece of the request's body.
  PieceTaker taker;
};

inline Responder responderFor(const std::shared_ptr<ExchangeQueue>& queue) {
  const std::shared_ptr<void> closer(nullptr, [queue](void*) { ExchangeQueue::push(queue, std::nullopt); });
  return [queue, closer](Response part) { ExchangeQueue::push(queue, std::move(part)); };
}

inline BodyReader bodyReaderFor(const std::shared_ptr<ExchangeQueue>& queue) {
  return [queue](ExchangeQueue::PieceTaker taker) {
    boost::asio::post(queue->arrival.get_executor(), [queue, taker = std::move(taker)]() mutable {
      queue->taker = std::move(taker);
      queue->arrival.cancel();
    });
  };
}

}  // namespace henge::http

// The bytes of one connection, plain or under TLS, with a limit on every wait. Used by the server's thread.
//
// A read is never cancelled: a wait for it ends at its deadline, and the read stays under way. So the same
// read can notice a hang-up while a request is answered, and then bring the next request.
#pragma once

#include <stop_token>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include "apps/http/edge/certificate.hpp"
#include "base/time.hpp"

namespace henge::http {

using Deadline = std::chrono::steady_clock::time_point;

class Channel : public std::enable_shared_from_this<Channel> {
 public:
  /// `patience` is for a client that takes nothing of what it is sent.
  Channel(boost::asio::ip::tcp::socket socket, Millis patience);

  /// Its IP address. One of IPv4 has its dotted form, also on a socket of IPv6.
  [[nodiscard]] std::string peer() const;

  /// False if the client does not speak TLS, and the channel stays plain. Throws if the handshake fails or is
  /// late.
  boost::asio::awaitable<bool> secure(Certificate& certificate, Deadline deadline);
  [[nodiscard]] bool isSecure() const { return tls_.has_value(); }

  /// Adds to the buffer. False if nothing came by the deadline. Throws when the client has gone.
  boost::asio::awaitable<bool> receive(boost::beast::flat_buffer& buffer, Deadline deadline);
  /// Whether bytes have come that receive() has not handed over.
  [[nodiscard]] bool hasArrivals() const;

  /// Stops `abandonment` at a hang-up, for as long as it lives or until the client sends its next request.
  void watchForHangUp(std::weak_ptr<std::stop_source> abandonment);

  /// False if the client has gone, or has been cut off for taking nothing.
  boost::asio::awaitable<bool> send(std::string bytes);
  /// Tells the client that nothing more will come. Returns at once, and receiving goes on.
  void endOutput();
  /// Ends all that is under way.
  void close();

 private:
  void beginRead();
  void endRead(boost::system::error_code problem, std::size_t count);
  /// Asio asks before each step of a write how much it may take.
  std::size_t noteProgress(boost::system::error_code problem, std::size_t sent);
  void watchSending(int unsentBytes);

  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
  Millis patience_;

  std::unique_ptr<char[]> arrivals_;
  std::size_t arrivedBytes_ = 0;
  bool isReading_ = false;
  boost::system::error_code readProblem_;
  /// Cancelled when a read ends.
  boost::asio::steady_timer readEnd_;
  std::weak_ptr<std::stop_source> abandonment_;

  /// For a handshake or a write.
  boost::asio::steady_timer watchdog_;
  /// Null unless a write is under way.
  std::optional<std::chrono::steady_clock::time_point> lastProgress_;
};

}  // namespace henge::http

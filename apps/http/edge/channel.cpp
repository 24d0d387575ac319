#include "apps/http/edge/channel.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <sys/ioctl.h>

#include "base/bytes.hpp"

namespace henge::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t kReadBytes = 64 * kKiB;
constexpr Millis kProgressPoll = 250ms;

}  // namespace

Channel::Channel(tcp::socket socket, Millis patience)
    : socket_(std::move(socket)),
      patience_(patience),
      arrivals_(std::make_unique_for_overwrite<char[]>(kReadBytes)),
      readEnd_(socket_.get_executor()),
      watchdog_(socket_.get_executor()) {
  socket_.set_option(tcp::no_delay(true));
}

std::string Channel::peer() const {
  const auto address = socket_.remote_endpoint().address();
  if (address.is_v4()) {
    return address.to_string();
  }
  // Made afresh from its bytes, so that it has no zone.
  const asio::ip::address_v6 wide(address.to_v6().to_bytes());
  return wide.is_v4_mapped() ? make_address_v4(asio::ip::v4_mapped, wide).to_string() : wide.to_string();
}

asio::awaitable<bool> Channel::secure(Certificate& certificate, Deadline deadline) {
  watchdog_.expires_at(deadline);
  watchdog_.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled) {
      self->close();
    }
  });
  char first = 0;
  co_await socket_.async_receive(asio::buffer(&first, 1), tcp::socket::message_peek, asio::use_awaitable);
  if (first == SSL3_RT_HANDSHAKE) {
    tls_.emplace(socket_, certificate.current());
    co_await tls_->async_handshake(asio::ssl::stream_base::server, asio::use_awaitable);
  }
  watchdog_.cancel();
  co_return isSecure();
}

asio::awaitable<bool> Channel::receive(boost::beast::flat_buffer& buffer, Deadline deadline) {
  beginRead();
  if (isReading_) {
    readEnd_.expires_at(deadline);
    error_code cancelled;
    co_await readEnd_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
  }
  // A request that came just before its connection was closed must have no effect, since it gets no reply.
  if (readProblem_ || !socket_.is_open()) {
    throw boost::system::system_error(readProblem_ ? readProblem_
                                                   : error_code(asio::error::operation_aborted));
  }
  const auto count = std::exchange(arrivedBytes_, 0);
  buffer.commit(asio::buffer_copy(buffer.prepare(count), asio::buffer(arrivals_.get(), count)));
  co_return count > 0;
}

bool Channel::hasArrivals() const {
  error_code closed;
  return arrivedBytes_ > 0 || socket_.available(closed) > 0;
}

void Channel::watchForHangUp(std::weak_ptr<std::stop_source> abandonment) {
  abandonment_ = std::move(abandonment);
  beginRead();
}

void Channel::beginRead() {
  if (isReading_ || arrivedBytes_ > 0 || readProblem_) {
    return;
  }
  isReading_ = true;
  const auto room = asio::buffer(arrivals_.get(), kReadBytes);
  auto then = [self = shared_from_this()](error_code problem, std::size_t count) {
    self->endRead(problem, count);
  };
  tls_ ? tls_->async_read_some(room, std::move(then)) : socket_.async_read_some(room, std::move(then));
}

void Channel::endRead(error_code problem, std::size_t count) {
  isReading_ = false;
  arrivedBytes_ = count;
  readProblem_ = problem;
  readEnd_.cancel();
  if (const auto abandonment = abandonment_.lock(); abandonment && problem) {
    abandonment->request_stop();
  }
}

asio::awaitable<bool> Channel::send(std::string bytes) {
  const auto eachStep = std::bind_front(&Channel::noteProgress, this);
  watchSending(0);
  error_code problem;
  auto token = asio::redirect_error(asio::use_awaitable, problem);
  if (tls_) {
    co_await asio::async_write(*tls_, asio::buffer(bytes), eachStep, token);
  } else {
    co_await asio::async_write(socket_, asio::buffer(bytes), eachStep, token);
  }
  lastProgress_.reset();
  watchdog_.cancel();
  co_return !problem;
}

std::size_t Channel::noteProgress(error_code problem, std::size_t sent) {
  lastProgress_ = std::chrono::steady_clock::now();
  return asio::transfer_all()(problem, sent);
}

/// A write goes on only once megabytes have left the kernel's queue, so a slow reader shows sooner in that.
void Channel::watchSending(int unsentBytes) {
  watchdog_.expires_after(kProgressPoll);
  watchdog_.async_wait([self = shared_from_this(), unsentBytes](error_code cancelled) {
    int left = 0;
    if (cancelled || !self->lastProgress_ || ioctl(self->socket_.native_handle(), TIOCOUTQ, &left) != 0) {
      return;
    }
    const auto now = std::chrono::steady_clock::now();
    self->lastProgress_ = left == unsentBytes ? self->lastProgress_ : now;
    if (now - *self->lastProgress_ < self->patience_) {
      self->watchSending(left);
      return;
    }
    // Or the kernel would keep that queue for minutes.
    error_code ignored;
    std::ignore = self->socket_.set_option(tcp::socket::linger(true, 0), ignored);
    self->close();
  });
}

void Channel::endOutput() {
  const auto shutDown = [self = shared_from_this()](error_code problem) {
    std::ignore = self->socket_.shutdown(tcp::socket::shutdown_send, problem);
  };
  if (!tls_) {
    shutDown({});
    return;
  }
  // Asio would go on to read the client's own notice, and fail at any bytes before it.
  SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
  tls_->async_shutdown(shutDown);
  SSL_set_shutdown(tls_->native_handle(), SSL_SENT_SHUTDOWN);
}

void Channel::close() {
  error_code ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace henge::http

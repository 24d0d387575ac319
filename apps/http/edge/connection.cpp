#include "apps/http/edge/connection.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/error.hpp>

#include "apps/http/edge/exchange_queue.hpp"
#include "apps/http/edge/wire.hpp"
#include "apps/http/errors.hpp"
#include "apps/http/request_memory.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Refusal = std::optional<Response>;
using std::chrono::steady_clock;

constexpr std::size_t kMaxHeadBytes = 64 * kKiB;
/// What may be gathered for a caller of whom nothing is known.
constexpr std::size_t kMaxUnscreenedBytes = kMiB;
constexpr std::size_t kLeastBytesPerSecond = kKiB;
constexpr Millis kIdlePatience = 300s;
/// For the client to see why a connection ends.
constexpr Millis kPartingPatience = 5s;
/// For each step of a connection that is only there to be refused.
constexpr Millis kDeniedPatience = 1s;
/// Behind a body, so that a route can pad it for its parser without a copy.
constexpr std::size_t kSpareBytes = 256;

/// Counts a request for as long as it lives.
class UnderWay {
 public:
  explicit UnderWay(Service& service) : service_(service) { ++service_.requestsUnderWay; }
  UnderWay(const UnderWay&) = delete;
  UnderWay& operator=(const UnderWay&) = delete;
  ~UnderWay() { --service_.requestsUnderWay; }

 private:
  Service& service_;
};

Response tooLargeResponse(const RequestHead& head) {
  return errorResponse(
      413, isUpload(head)
               ? fmt::format("The upload is larger than the limit of {} GiB", kMaxUploadBytes / kGiB)
               : fmt::format("The body is larger than the limit of {} MiB", kMaxBodyBytes / kMiB));
}

Response tooLargeHeadResponse() {
  return errorResponse(431, fmt::format("The request's line and headers are larger than the limit of {} KiB",
                                        kMaxHeadBytes / kKiB));
}

Response tryAgainResponse(const std::string& reason) {
  auto response = errorResponse(Error(ErrorKind::Unavailable, reason + "; the request had no effect"));
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

Refusal chargePiece(RequestMemory& memory, std::size_t bytes) {
  if (attempt([&] { memory.grow(bytes); }).ok()) {
    return std::nullopt;
  }
  return tryAgainResponse("Other requests and work hold all that this node's --memory allows");
}

class Connection {
 public:
  Connection(asio::ip::tcp::socket socket, Service& service)
      : service_(service),
        executor_(socket.get_executor()),
        channel_(std::make_shared<Channel>(std::move(socket), service.patience)),
        peer_(channel_->peer()),
        seat_(service.seats, *channel_) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { channel_->close(); }

  /// Throws when the client has gone.
  asio::awaitable<void> serve() {
    headDeadline_ = steady_clock::now() + (seat_.isGranted() ? service_.patience : kDeniedPatience);
    if (service_.certificate) {
      co_await channel_->secure(*service_.certificate, headDeadline_);
    }
    for (bool isOpen = true; isOpen;) {
      co_await exchange();
      isOpen = framing_.keepsAlive;
      if (isOpen) {
        isOpen = co_await awaitNextRequest();
      }
    }
  }

 private:
  asio::awaitable<void> exchange() {
    RequestParser parser;
    parser.body_limit(UINT64_MAX);
    parser.header_limit(kMaxHeadBytes);
    auto refusal = co_await readHead(parser);
    if (auto unwelcome = checkConnection()) {
      refusal = std::move(unwelcome);
    }
    if (!refusal) {
      refusal = co_await take(parser);
    }
    if (refusal) {
      framing_.keepsAlive = false;
      co_await channel_->send(framing_.head(*refusal) + refusal->body);
    }
    // Under TLS, only the closing notice tells a whole answer from one that was cut.
    if (refusal || (!framing_.keepsAlive && isAnswerWhole_ && channel_->isSecure())) {
      co_await part();
    }
  }

  asio::awaitable<bool> awaitNextRequest() {
    bool hasBegun = buffer_.size() > 0;
    if (!hasBegun) {
      seat_.beginIdling();
      hasBegun = co_await channel_->receive(buffer_, steady_clock::now() + kIdlePatience);
      seat_.endIdling();
    }
    headDeadline_ = steady_clock::now() + service_.patience;
    co_return hasBegun;
  }

  /// Reads on for a while, or closing would reset the connection before the client has seen why.
  asio::awaitable<void> part() {
    channel_->endOutput();
    const auto until = steady_clock::now() + (seat_.isGranted() ? kPartingPatience : kDeniedPatience);
    while (steady_clock::now() < until) {
      buffer_.clear();
      co_await channel_->receive(buffer_, until);
    }
  }

  [[nodiscard]] Refusal checkConnection() const {
    if (service_.certificate && !channel_->isSecure()) {
      return errorResponse(400, "This port takes HTTPS, and the request came as plain HTTP; use https://");
    }
    if (!seat_.isGranted()) {
      return tryAgainResponse(fmt::format("This node is at its limit of {} (--max-connections)",
                                          counted(service_.seats.limit(), "connection")));
    }
    return service_.isStopping ? Refusal(tryAgainResponse("This node is stopping")) : std::nullopt;
  }

  /// Also sets the limit for a body that does not announce its size.
  Refusal checkHead(RequestParser& parser, const Request& request) const {
    if (auto refusal = checkSender(parser.get(), channel_->isSecure())) {
      return refusal;
    }
    const auto announcedBytes = parser.content_length().value_or(0);
    if (auto refusal = service_.handlers.screenSize(request.path, announcedBytes)) {
      return refusal;
    }
    const auto limit = isUpload(parser.get()) ? kMaxUploadBytes : kMaxBodyBytes;
    parser.body_limit(limit);
    return announcedBytes > limit ? Refusal(tooLargeResponse(parser.get())) : std::nullopt;
  }

  /// Reads the body and answers, or else gives the refusal.
  asio::awaitable<Refusal> take(RequestParser& parser) {
    const UnderWay counted(service_);
    auto request = requestOf(parser.get(), peer_);
    auto refusal = checkHead(parser, request);
    bodyPatience_ = service_.patience;
    if (!refusal && !isUpload(parser.get()) && !parser.is_done()) {
      refusal = co_await gather(parser, request);
    }
    if (refusal) {
      co_return refusal;
    }
    co_return co_await answer(parser, std::move(request));
  }

  asio::awaitable<Refusal> gather(RequestParser& parser, Request& request) {
    if (parser.content_length().value_or(UINT64_MAX) > kMaxUnscreenedBytes) {
      const auto queue = std::make_shared<ExchangeQueue>(executor_);
      service_.handlers.screenCaller(request, responderFor(queue));
      if (auto refusal = co_await nextPart(parser, *queue)) {
        co_return refusal;
      }
    }
    // Pages count only once they are written, so a size that is merely announced costs nothing.
    request.body.reserve(parser.content_length().value_or(0) + kSpareBytes);
    request.memory = service_.handlers.openMemory();
    while (!parser.is_done()) {
      if (auto refusal = co_await readPiece(parser)) {
        co_return refusal;
      }
      if (auto refusal = chargePiece(*request.memory, parser.get().body().size())) {
        co_return refusal;
      }
      request.body += takeBody(parser);
    }
    co_return std::nullopt;
  }

  /// What one turn of the parser made of the buffer.
  struct Parsed {
    std::size_t bytes = 0;
    bool needsMore = true;
    Refusal refusal{};
  };

  Parsed parse(RequestParser& parser) {
    using beast::http::error;
    if (buffer_.size() == 0) {
      return {};
    }
    beast::error_code problem;
    Parsed parsed{parser.put(buffer_.data(), problem), problem == error::need_more};
    buffer_.consume(parsed.bytes);
    // The parser has no limit of its own for a chunk's line, or for trailers.
    if (problem == error::header_limit || (parsed.needsMore && buffer_.size() > kMaxHeadBytes)) {
      parsed.refusal = tooLargeHeadResponse();
    } else if (problem == error::body_limit) {
      parsed.refusal = tooLargeResponse(parser.get());
    } else if (problem && !parsed.needsMore) {
      parsed.refusal = errorResponse(400, "Malformed HTTP request: " + problem.message());
    }
    return parsed;
  }

  asio::awaitable<Refusal> readHead(RequestParser& parser) {
    for (std::size_t headBytes = 0; !parser.is_header_done();) {
      auto parsed = parse(parser);
      // The parser's limit starts afresh with each turn.
      headBytes += parsed.bytes;
      if (headBytes + (parsed.needsMore ? buffer_.size() : 0) > kMaxHeadBytes) {
        co_return tooLargeHeadResponse();
      }
      if (parsed.refusal) {
        co_return std::move(parsed.refusal);
      }
      if (parsed.needsMore) {
        if (const bool hasCome = co_await channel_->receive(buffer_, headDeadline_); !hasCome) {
          co_return tooSlowResponse("The request's line and headers did not come within");
        }
      }
    }
    co_return std::nullopt;
  }

  /// Returns once the parser holds some of the body, or is at its end.
  asio::awaitable<Refusal> readPiece(RequestParser& parser) {
    if (beast::iequals(parser.get()[beast::http::field::expect], "100-continue")) {
      parser.get().erase(beast::http::field::expect);
      co_await channel_->send("HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!parser.is_done() && parser.get().body().size() == 0) {
      auto parsed = parse(parser);
      if (parsed.refusal) {
        co_return std::move(parsed.refusal);
      }
      if (parsed.needsMore) {
        if (const bool hasCome = co_await receiveBody(); !hasCome) {
          co_return tooSlowResponse(fmt::format("The body fell behind the least rate of {} KiB a second by",
                                                kLeastBytesPerSecond / kKiB));
        }
      }
    }
    co_return std::nullopt;
  }

  /// Waiting uses patience up, and bytes earn it back. Time in which a route asks for nothing costs none.
  asio::awaitable<bool> receiveBody() {
    const auto deadline = steady_clock::now() + bodyPatience_;
    const auto heldBytes = buffer_.size();
    const bool hasCome = co_await channel_->receive(buffer_, deadline);
    const auto earned = steady_clock::duration(1s) / kLeastBytesPerSecond * (buffer_.size() - heldBytes);
    bodyPatience_ = std::min<steady_clock::duration>(
        deadline - steady_clock::now() + steady_clock::duration(earned), service_.patience);
    co_return hasCome;
  }

  [[nodiscard]] Response tooSlowResponse(std::string_view fault) const {
    return errorResponse(408, fmt::format("{} {} s (--slow-client-seconds)", fault, service_.patience / 1s));
  }

  /// Feeds the route the body for as long as it asks. Null if the exchange is over.
  asio::awaitable<std::optional<Response>> nextPart(RequestParser& parser, ExchangeQueue& queue) {
    while (queue.parts.empty()) {
      if (const auto taker = std::exchange(queue.taker, nullptr)) {
        Refusal refusal;
        try {
          refusal = co_await readPiece(parser);
        } catch (...) {
          taker(std::nullopt);
          throw;
        }
        taker(refusal ? std::nullopt : std::optional(takeBody(parser)));
        if (refusal) {
          co_return refusal;
        }
      } else {
        beast::error_code cancelled;
        co_await queue.arrival.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
      }
    }
    auto part = std::move(queue.parts.front());
    queue.parts.pop_front();
    co_return part;
  }

  /// Gives the route's reply as a refusal, if that comes before the end of an upload.
  asio::awaitable<Refusal> answer(RequestParser& parser, Request request) {
    const auto& head = parser.get();
    framing_ = {head.keep_alive() && head.version() >= 11, head.version() >= 11};
    isAnswerWhole_ = false;
    const bool isHeadOnly = head.method() == beast::http::verb::head;
    const auto queue = std::make_shared<ExchangeQueue>(executor_);
    const auto abandonment = std::make_shared<std::stop_source>();
    if (isUpload(head)) {
      request.readBody = bodyReaderFor(queue);
    } else {
      request.abandoned = abandonment->get_token();
    }
    const auto heldUntilAnswered = request.memory;
    service_.handlers.handle(std::move(request), responderFor(queue));
    if (!isUpload(head)) {
      channel_->watchForHangUp(abandonment);
    }
    for (bool isFirst = true;; isFirst = false) {
      auto part = co_await nextPart(parser, *queue);
      if (!part || !parser.is_done()) {
        framing_.keepsAlive = false;
        co_return part;
      }
      framing_.keepsAlive = framing_.keepsAlive && !service_.isStopping;
      auto bytes = isFirst ? framing_.head(*part) : std::string();
      bytes += isHeadOnly ? std::string() : framing_.body(*part, isFirst);
      const bool isTaken = co_await channel_->send(std::move(bytes));
      framing_.keepsAlive = framing_.keepsAlive && isTaken;
      if (!part->whenSent) {
        isAnswerWhole_ = isTaken;
        co_return std::nullopt;
      }
      part->whenSent(isTaken);
    }
  }

  Service& service_;
  asio::any_io_executor executor_;
  std::shared_ptr<Channel> channel_;
  std::string peer_;
  Seats::Seat seat_;
  beast::flat_buffer buffer_;
  Framing framing_;
  Deadline headDeadline_;
  steady_clock::duration bodyPatience_{};
  bool isAnswerWhole_ = false;
};

asio::awaitable<void> serveConnection(std::unique_ptr<Connection> connection) {
  co_await connection->serve();
}

}  // namespace

void beginConnection(asio::ip::tcp::socket socket, Service& service) {
  const auto executor = socket.get_executor();
  // It fails if the client has gone already.
  auto connection = attempt([&] { return std::make_unique<Connection>(std::move(socket), service); });
  if (connection.ok()) {
    asio::co_spawn(executor, serveConnection(std::move(connection.value())), asio::detached);
  }
}

}  // namespace henge::http

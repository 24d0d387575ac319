#include "apps/http/server.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/basic_dynamic_body.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>

#include "apps/http/errors.hpp"
#include "apps/http/exchange_queue.hpp"

namespace henge::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using beast::http::field;

/// For one read or write, and so also for an idle connection.
constexpr std::chrono::seconds kSocketTimeout{300};
constexpr std::size_t kReadBytes = 64 * kKiB;
/// Behind a body, so that a route can pad it for its parser without a copy.
constexpr std::size_t kSpareBytes = 256;
/// Well within the 10 seconds after which Docker sends SIGKILL.
constexpr std::chrono::seconds kStopPatience{5};

/// What all connections share.
struct Service {
  Server::Screen screen;
  Server::Handler handler;
  bool isStopping = false;
  /// From their heads to their replies.
  std::size_t requestsUnderWay = 0;
};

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

/// A string body would make room at once for all that an upload announces.
using RequestParser = beast::http::request_parser<beast::http::basic_dynamic_body<beast::flat_buffer>>;

/// A page on another site must not be able to post specs through its visitor's browser.
bool isCrossSite(const RequestParser::value_type& request) {
  const std::string_view origin = request[field::origin];
  return !origin.empty() && !origin.ends_with("://" + std::string(request[field::host]));
}

std::string_view pathOf(const RequestParser::value_type& request) {
  const std::string_view target = request.target();
  return target.substr(0, target.find('?'));
}

bool isUpload(const RequestParser::value_type& request) {
  auto path = pathOf(request);
  path.remove_suffix(path.ends_with('/') ? 1 : 0);
  return request.method() == beast::http::verb::post &&
         (path == kUploadPath || path.starts_with(kImportedFilesPath));
}

Response tooLargeResponse(const RequestParser::value_type& request) {
  return errorResponse(
      413, isUpload(request)
               ? fmt::format("The upload is larger than the limit of {} GiB", kMaxUploadBytes / kGiB)
               : fmt::format("The body is larger than the limit of {} MiB", kMaxBodyBytes / kMiB));
}

Response stoppingResponse() {
  auto response =
      errorResponse(Error(ErrorKind::Unavailable, "This node is stopping; the request had no effect"));
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

/// Also sets the limit for a body that does not announce its size.
std::optional<Response> checkHead(RequestParser& parser, const Service& service) {
  const auto& head = parser.get();
  if (service.isStopping) {
    return stoppingResponse();
  }
  if (auto refusal = service.screen(pathOf(head), parser.content_length().value_or(0))) {
    return refusal;
  }
  const auto limit = isUpload(head) ? kMaxUploadBytes : kMaxBodyBytes;
  parser.body_limit(limit);
  if (parser.content_length().value_or(0) > limit) {
    return tooLargeResponse(head);
  }
  if (isCrossSite(head)) {
    return errorResponse(403, "Requests from pages of other sites are refused");
  }
  return std::nullopt;
}

/// What has come of it so far.
std::string takeBody(RequestParser& parser) {
  return beast::buffers_to_string(std::exchange(parser.get().body(), {}).data());
}

Request requestOf(const RequestParser& parser, std::string body) {
  const auto& head = parser.get();
  const std::string_view target = head.target();
  const auto path = pathOf(head);
  return {.method = head.method() == beast::http::verb::head ? "GET" : std::string(head.method_string()),
          .path = std::string(path),
          .query = std::string(target.substr(std::min(target.size(), path.size() + 1))),
          .body = std::move(body),
          .contentType = std::string(head[field::content_type]),
          .author = std::string(head["X-Druid-Author"]),
          .comment = std::string(head["X-Druid-Comment"]),
          .contentEncoding = std::string(head[field::content_encoding]),
          .idempotencyKey = std::string(head["Idempotency-Key"]),
          .authorization = std::string(head[field::authorization]),
          .host = std::string(head[field::host])};
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, Service& service)
      : socket_(std::move(socket)), watchdog_(socket_.get_executor()), service_(service) {}

  asio::awaitable<void> serve() {
    socket_.set_option(tcp::no_delay(true));
    do {
      RequestParser parser;
      parser.body_limit(UINT64_MAX);
      parser.header_limit(kReadBytes);
      auto refusal = co_await read(parser, Extent::Head);
      refusal = refusal ? refusal : checkHead(parser, service_);
      if (!refusal) {
        refusal = co_await take(parser);
      }
      if (refusal) {
        co_await refuse(*refusal);
      }
    } while (keepAlive_);
  }

 private:
  enum class Extent : std::uint8_t { Head, Piece };

  /// Reads the body and answers, or else gives the refusal.
  asio::awaitable<std::optional<Response>> take(RequestParser& parser) {
    const UnderWay counted(service_);
    std::string body;
    if (!isUpload(parser.get())) {
      // Pages count only once they are written, so a size that is merely announced costs nothing.
      body.reserve(parser.content_length().value_or(0) + kSpareBytes);
      while (!parser.is_done()) {
        if (auto refusal = co_await read(parser, Extent::Piece)) {
          co_return refusal;
        }
        body += takeBody(parser);
      }
    }
    co_return co_await answer(parser, std::move(body));
  }

  /// Gives the refusal, if there is one.
  asio::awaitable<std::optional<Response>> read(RequestParser& parser, Extent extent) {
    if (extent != Extent::Head && beast::iequals(parser.get()[field::expect], "100-continue")) {
      parser.get().erase(field::expect);
      co_await write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    while (!parser.is_done() && !(extent == Extent::Head && parser.is_header_done()) &&
           !(extent == Extent::Piece && parser.get().body().size() > 0)) {
      beast::error_code problem = beast::http::error::need_more;
      if (buffer_.size() > 0) {
        buffer_.consume(parser.put(buffer_.data(), problem));
      }
      if (problem == beast::http::error::need_more) {
        co_await receive();
      } else if (problem == beast::http::error::body_limit) {
        co_return tooLargeResponse(parser.get());
      } else if (problem) {
        co_return errorResponse(400, "Malformed HTTP request: " + problem.message());
      }
    }
    co_return std::nullopt;
  }

  /// Reads on for a while, or closing would reset the connection before the client has seen why.
  asio::awaitable<void> refuse(Response refusal) {
    keepAlive_ = false;
    co_await write(head(refusal) + refusal.body);
    socket_.shutdown(tcp::socket::shutdown_send);
    for (const auto until = std::chrono::steady_clock::now() + 5s;
         std::chrono::steady_clock::now() < until;) {
      buffer_.clear();
      co_await receive();
    }
  }

  /// Feeds the route the body for as long as it asks. Null if the exchange is over.
  asio::awaitable<std::optional<Response>> nextPart(RequestParser& parser, ExchangeQueue& queue) {
    while (queue.parts.empty()) {
      if (const auto taker = std::exchange(queue.taker, nullptr)) {
        std::optional<Response> refusal;
        try {
          refusal = co_await read(parser, Extent::Piece);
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
  asio::awaitable<std::optional<Response>> answer(RequestParser& parser, std::string body) {
    keepAlive_ = parser.get().keep_alive() && parser.get().version() >= 11;
    chunks_ = parser.get().version() >= 11;
    const bool headOnly = parser.get().method() == beast::http::verb::head;
    const auto queue = std::make_shared<ExchangeQueue>(socket_.get_executor());
    const auto abandonment = std::make_shared<std::stop_source>();
    auto request = requestOf(parser, std::move(body));
    request.peer = socket_.remote_endpoint().address().to_string();
    for (auto [header, end] = parser.get().equal_range("X-Forwarded-For"); header != end; ++header) {
      request.forwardedFor.append(request.forwardedFor.empty() ? "" : ",").append(header->value());
    }
    if (isUpload(parser.get())) {
      request.readBody = bodyReaderFor(queue);
    } else {
      request.abandoned = abandonment->get_token();
      watchForHangUp(abandonment);
    }
    service_.handler(std::move(request), responderFor(queue));
    for (bool first = true;; first = false) {
      auto part = co_await nextPart(parser, *queue);
      if (!part) {
        keepAlive_ = false;
        co_return std::nullopt;
      }
      if (!parser.is_done()) {
        co_return part;
      }
      keepAlive_ = keepAlive_ && !service_.isStopping;
      auto bytes = first ? head(*part) : std::string();
      bytes += headOnly ? std::string() : frame(*part, first);
      const bool taken = co_await write(std::move(bytes));
      keepAlive_ = keepAlive_ && taken;
      if (!part->whenSent) {
        co_return std::nullopt;
      }
      part->whenSent(taken);
    }
  }

  /// For as long as `abandonment` lives, or until the client sends its next request.
  void watchForHangUp(const std::weak_ptr<std::stop_source>& abandonment) {
    socket_.async_wait(tcp::socket::wait_read, [this, abandonment](beast::error_code problem) {
      const auto source = abandonment.lock();
      if (!source) {
        return;
      }
      char next = 0;
      const auto peeked = problem ? 0 : recv(socket_.native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
      if (peeked < 0 && errno == EAGAIN) {
        watchForHangUp(abandonment);
      } else if (peeked <= 0) {
        source->request_stop();
      }
    });
  }

  [[nodiscard]] std::string head(const Response& response) const {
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
    } else if (chunks_) {
      text += "Transfer-Encoding: chunked\r\n";
    }
    return text + (keepAlive_ ? "\r\n" : "Connection: close\r\n\r\n");
  }

  [[nodiscard]] std::string frame(const Response& part, bool first) const {
    if (!chunks_ || (first && !part.whenSent)) {
      return part.body;
    }
    const auto chunk = part.body.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", part.body.size(), part.body);
    return part.whenSent ? chunk : chunk + "0\r\n\r\n";
  }

  /// Throws when the client has gone, which ends the connection's coroutine.
  asio::awaitable<void> receive() {
    armWatchdog();
    buffer_.commit(co_await socket_.async_read_some(buffer_.prepare(kReadBytes), asio::use_awaitable));
    watchdog_.cancel();
  }

  asio::awaitable<bool> write(std::string bytes) {
    armWatchdog();
    beast::error_code problem;
    co_await asio::async_write(socket_, asio::buffer(bytes),
                               asio::redirect_error(asio::use_awaitable, problem));
    watchdog_.cancel();
    co_return !problem;
  }

  void armWatchdog() {
    watchdog_.expires_after(kSocketTimeout);
    watchdog_.async_wait([connection = weak_from_this()](beast::error_code cancelled) {
      if (const auto alive = connection.lock(); alive && !cancelled) {
        alive->socket_.close();
      }
    });
  }

  tcp::socket socket_;
  asio::steady_timer watchdog_;
  Service& service_;
  beast::flat_buffer buffer_;
  bool keepAlive_ = true;
  bool chunks_ = true;
};

asio::awaitable<void> serveConnection(std::shared_ptr<Connection> connection) {
  co_await connection->serve();
}

asio::awaitable<void> acceptConnections(tcp::acceptor* acceptor, Service* service) {
  asio::steady_timer pause(acceptor->get_executor());
  while (acceptor->is_open()) {
    beast::error_code problem;
    auto socket = co_await acceptor->async_accept(asio::redirect_error(asio::use_awaitable, problem));
    if (problem) {
      // Most likely out of file descriptors, which trying again at once would not cure.
      pause.expires_after(100ms);
      co_await pause.async_wait(asio::use_awaitable);
    } else {
      asio::co_spawn(acceptor->get_executor(),
                     serveConnection(std::make_shared<Connection>(std::move(socket), *service)),
                     asio::detached);
    }
  }
}

}  // namespace

struct Server::Loop {
  /// A client that is cut off cannot know whether its events were stored, so it gets time for its reply.
  asio::awaitable<void> stop() {
    service.isStopping = true;
    acceptor.close();
    asio::steady_timer pause(context);
    for (const auto until = std::chrono::steady_clock::now() + kStopPatience;
         service.requestsUnderWay > 0 && std::chrono::steady_clock::now() < until;) {
      pause.expires_after(10ms);
      co_await pause.async_wait(asio::use_awaitable);
    }
    context.stop();
  }

  /// First, since the context ends the connections that are left.
  Service service;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

Server::Server(const Endpoint& endpoint) : loop_(std::make_unique<Loop>()) {
  try {
    const auto found = tcp::resolver(loop_->context).resolve(endpoint.host, std::to_string(endpoint.port));
    loop_->acceptor = tcp::acceptor(loop_->context, found.begin()->endpoint());
  } catch (const boost::system::system_error& problem) {
    fail(ErrorKind::Unavailable, "Cannot serve HTTP on {}:{}: {}", endpoint.host, endpoint.port,
         problem.code().message());
  }
}

Server::~Server() = default;

std::uint16_t Server::port() const {
  return loop_->acceptor.local_endpoint().port();
}

void Server::run(Screen screen, Handler handler, const std::stop_token& stop) {
  loop_->service = {std::move(screen), std::move(handler)};
  asio::co_spawn(loop_->context, acceptConnections(&loop_->acceptor, &loop_->service), asio::detached);
  const std::stop_callback stopLoop(
      stop, [this] { asio::co_spawn(loop_->context, loop_->stop(), asio::detached); });
  loop_->context.run();
  // What they hold may not live as long as the server.
  loop_->service.screen = nullptr;
  loop_->service.handler = nullptr;
}

}  // namespace henge::http

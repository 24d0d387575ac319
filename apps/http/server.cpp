#include "apps/http/server.hpp"

#include <deque>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "apps/http/errors.hpp"

namespace henge::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using beast::http::field;

/// For one read or write, and so also for an idle connection.
constexpr std::chrono::seconds kSocketTimeout{300};
constexpr std::size_t kReadBytes = 64 * kKiB;

using RequestParser = beast::http::request_parser<beast::http::string_body>;

/// Carries a response's parts to the server's thread. Null says that no more will come.
struct PartQueue {
  explicit PartQueue(const asio::any_io_executor& executor)
      : arrival(executor, asio::steady_timer::time_point::max()) {}

  static void push(const std::shared_ptr<PartQueue>& queue, std::optional<Response> part) {
    asio::post(queue->arrival.get_executor(), [queue, part = std::move(part)]() mutable {
      queue->parts.push_back(std::move(part));
      queue->arrival.cancel();
    });
  }

  asio::steady_timer arrival;
  std::deque<std::optional<Response>> parts;
};

Responder responderFor(const std::shared_ptr<PartQueue>& queue) {
  const std::shared_ptr<void> closer(nullptr, [queue](void*) { PartQueue::push(queue, std::nullopt); });
  return [queue, closer](Response part) { PartQueue::push(queue, std::move(part)); };
}

/// A page on another site must not be able to post specs through its visitor's browser.
bool isCrossSite(const RequestParser::value_type& request) {
  const std::string_view origin = request[field::origin];
  return !origin.empty() && !origin.ends_with("://" + std::string(request[field::host]));
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const Server::Handler& handler)
      : socket_(std::move(socket)), watchdog_(socket_.get_executor()), handler_(handler) {}

  asio::awaitable<void> serve() {
    socket_.set_option(tcp::no_delay(true));
    do {
      RequestParser parser;
      parser.body_limit(kMaxBodyBytes);
      parser.header_limit(kReadBytes);
      const auto refusal = co_await read(parser);
      if (refusal) {
        co_await refuse(*refusal);
      } else {
        co_await answer(parser.release());
      }
    } while (keepAlive_);
  }

 private:
  asio::awaitable<std::optional<Response>> read(RequestParser& parser) {
    bool checkedHead = false;
    while (!parser.is_done()) {
      beast::error_code problem = beast::http::error::need_more;
      if (buffer_.size() > 0) {
        buffer_.consume(parser.put(buffer_.data(), problem));
      }
      if (problem == beast::http::error::need_more) {
        co_await receive();
      } else if (problem == beast::http::error::body_limit) {
        co_return errorResponse(
            413, fmt::format("The body is larger than the limit of {} MiB", kMaxBodyBytes / kMiB));
      } else if (problem) {
        co_return errorResponse(400, "Malformed HTTP request: " + problem.message());
      } else if (parser.is_header_done() && !std::exchange(checkedHead, true)) {
        const auto& head = parser.get();
        if (isCrossSite(head)) {
          co_return errorResponse(403, "Requests from pages of other sites are refused");
        }
        if (!head[field::content_encoding].empty() && head[field::content_encoding] != "identity") {
          co_return errorResponse(415, "Content-Encoding is not supported; send the body as it is");
        }
        if (beast::iequals(head[field::expect], "100-continue")) {
          co_await write("HTTP/1.1 100 Continue\r\n\r\n");
        }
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

  asio::awaitable<void> answer(RequestParser::value_type request) {
    keepAlive_ = request.keep_alive() && request.version() >= 11;
    chunks_ = request.version() >= 11;
    const bool headOnly = request.method() == beast::http::verb::head;
    const std::string_view target = request.target();
    const auto mark = target.find('?');
    const auto query = mark == std::string_view::npos ? std::string_view() : target.substr(mark + 1);
    const auto queue = std::make_shared<PartQueue>(socket_.get_executor());
    const auto abandonment = std::make_shared<std::stop_source>();
    watchForHangUp(abandonment);
    handler_({headOnly ? "GET" : std::string(request.method_string()), std::string(target.substr(0, mark)),
              std::string(query), std::move(request.body()), abandonment->get_token(),
              std::string(request[field::content_type])},
             responderFor(queue));
    for (bool first = true;; first = false) {
      while (queue->parts.empty()) {
        beast::error_code cancelled;
        co_await queue->arrival.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
      }
      const auto part = std::move(queue->parts.front());
      queue->parts.pop_front();
      if (!part) {
        keepAlive_ = false;
        co_return;
      }
      auto bytes = first ? head(*part) : std::string();
      bytes += headOnly ? std::string() : frame(*part, first);
      const bool taken = co_await write(std::move(bytes));
      keepAlive_ = keepAlive_ && taken;
      if (!part->whenSent) {
        co_return;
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
  const Server::Handler& handler_;
  beast::flat_buffer buffer_;
  bool keepAlive_ = true;
  bool chunks_ = true;
};

asio::awaitable<void> serveConnection(std::shared_ptr<Connection> connection) {
  co_await connection->serve();
}

asio::awaitable<void> acceptConnections(tcp::acceptor* acceptor, const Server::Handler* handler) {
  asio::steady_timer pause(acceptor->get_executor());
  while (true) {
    beast::error_code problem;
    auto socket = co_await acceptor->async_accept(asio::redirect_error(asio::use_awaitable, problem));
    if (problem) {
      // Most likely out of file descriptors, which trying again at once would not cure.
      pause.expires_after(100ms);
      co_await pause.async_wait(asio::use_awaitable);
    } else {
      asio::co_spawn(acceptor->get_executor(),
                     serveConnection(std::make_shared<Connection>(std::move(socket), *handler)),
                     asio::detached);
    }
  }
}

}  // namespace

struct Server::Loop {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGINT, SIGTERM};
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

void Server::run(const Handler& handler) {
  loop_->signals.async_wait([this](beast::error_code, int) {
    loop_->signals.clear();
    loop_->context.stop();
  });
  asio::co_spawn(loop_->context, acceptConnections(&loop_->acceptor, &handler), asio::detached);
  loop_->context.run();
}

}  // namespace henge::http

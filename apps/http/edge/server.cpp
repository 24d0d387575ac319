#include "apps/http/server.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <sys/resource.h>

#include "apps/http/edge/connection.hpp"

namespace henge::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

constexpr std::size_t kUsualMaxConnections = 1024;
/// Well within the 10 seconds after which Docker sends SIGKILL.
constexpr std::chrono::seconds kStopPatience{5};

/// Half of the descriptors are left for files and for links to other nodes.
std::size_t connectionLimitOf(const EdgeOptions& options) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const std::size_t most = files.rlim_cur / 2;
  if (options.maxConnections > most) {
    fail(ErrorKind::InvalidInput,
         "--max-connections may be half of the limit on open files, which is {}; raise that with `ulimit -n` "
         "or the service's LimitNOFILE",
         files.rlim_cur);
  }
  return options.maxConnections > 0 ? options.maxConnections : std::min(kUsualMaxConnections, most);
}

}  // namespace

struct Server::Loop {
  explicit Loop(const EdgeOptions& options)
      : service{Seats(connectionLimitOf(options)), std::chrono::seconds(options.slowClientSeconds),
                options.isHttps() ? std::make_optional<Certificate>(options) : std::nullopt} {}

  asio::awaitable<void> accept() {
    while (acceptor.is_open()) {
      boost::system::error_code problem = asio::error::try_again;
      if (service.seats.canAttend()) {
        auto socket = co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, problem));
        if (!problem) {
          beginConnection(std::move(socket), service);
        }
      }
      if (problem) {
        // Out of seats, or most likely of file descriptors, which trying again at once would not cure.
        co_await pause(20ms);
      }
    }
  }

  /// A client that is cut off cannot know whether its events were stored, so it gets time for its reply.
  asio::awaitable<void> stop() {
    service.isStopping = true;
    acceptor.close();
    for (const auto until = std::chrono::steady_clock::now() + kStopPatience;
         service.requestsUnderWay > 0 && std::chrono::steady_clock::now() < until;) {
      co_await pause(10ms);
    }
    context.stop();
  }

  asio::awaitable<void> pause(Millis duration) {
    asio::steady_timer timer(context, duration);
    co_await timer.async_wait(asio::use_awaitable);
  }

  /// First, since the context ends the connections that are left.
  Service service;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
};

void Server::check(const EdgeOptions& options) {
  const Loop trial(options);
}

Server::Server(const Endpoint& endpoint, const EdgeOptions& options)
    : loop_(std::make_unique<Loop>(options)) {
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

void Server::run(Handlers handlers, const std::stop_token& stop) {
  loop_->service.handlers = std::move(handlers);
  asio::co_spawn(loop_->context, loop_->accept(), asio::detached);
  const std::stop_callback stopLoop(
      stop, [this] { asio::co_spawn(loop_->context, loop_->stop(), asio::detached); });
  loop_->context.run();
  // What they hold may not live as long as the server.
  loop_->service.handlers = {};
}

}  // namespace henge::http

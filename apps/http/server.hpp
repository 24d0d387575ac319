// An HTTP/1.1 server on one thread. It only moves bytes: requests are answered from other threads.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "actors/runtime/runtime.hpp"

namespace henge::http {

inline constexpr std::size_t kMaxBodyBytes = 64 * kMiB;

/// Posts to this path, and to those under the next, are not gathered first, and so have a limit of their own.
inline constexpr std::string_view kUploadPath = "/henge/v1/load";
inline constexpr std::string_view kImportedFilesPath = "/henge/v1/files/imports/";
inline constexpr std::size_t kMaxUploadBytes = 16 * kGiB;

class RequestMemory;

/// Asks for the next piece of a body, one at a time. The piece is empty at the end, and null if the body
/// broke off or was refused, which the client has then been told. Thread-safe; the piece comes on any thread.
using BodyReader = std::function<void(std::function<void(std::optional<std::string> piece)>)>;

struct Request {
  std::string method;
  /// Still percent-encoded, and without the query string.
  std::string path;
  /// What follows the question mark, still percent-encoded.
  std::string query;
  std::string body;
  /// Stops when the client closes its side of the connection.
  std::stop_token abandoned{};
  std::string contentType{};
  /// Set, in place of the body, for a POST that is not gathered first.
  BodyReader readBody{};
  /// The headers X-Druid-Author and X-Druid-Comment.
  std::string author{};
  std::string comment{};
  std::string contentEncoding{};
  std::string idempotencyKey{};
  std::string authorization{};
  std::string host{};
  /// The IP address at the other end of the connection.
  std::string peer{};
  /// Every X-Forwarded-For, with commas between them.
  std::string forwardedFor{};
  /// Such a one comes from a node of the cluster, and has every right.
  bool isInProcess = false;
  /// Null without a gathered body.
  std::shared_ptr<RequestMemory> memory{};
};

/// A response, or the next part of one.
struct Response {
  std::string body{};
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers{};
  /// If set, more follows, and this is called on any thread with whether the client took the part.
  std::function<void(bool taken)> whenSent{};
  /// A literal.
  std::string_view contentType = "application/json";
};

/// Thread-safe. If the last copy goes before the last part is sent, the connection is cut, which is how a
/// client learns that a body is not whole.
using Responder = std::function<void(Response)>;

struct EdgeOptions;

class Server {
 public:
  struct Handlers {
    /// May refuse a request by the size that it announces, before its body takes up memory.
    std::function<std::optional<Response>(std::string_view path, std::uint64_t bodyBytes)> screenSize;
    /// Gets the head of a request whose body may be large. It responds to refuse the caller, and else drops
    /// the responder, upon which the body is read.
    std::function<void(Request, Responder)> screenCaller;
    std::function<void(Request, Responder)> handle;
    /// For a body that is to be gathered.
    std::function<std::shared_ptr<RequestMemory>()> openMemory;
  };

  /// Throws InvalidInput, naming the flag, if the options cannot be met.
  static void check(const EdgeOptions& options);

  /// Binds the port. Throws Unavailable, or as check() does.
  Server(const Endpoint& endpoint, const EdgeOptions& options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::uint16_t port() const;

  /// Returns after `stop`, once the requests that were under way have their replies or have had a
  /// few seconds. Responders must be gone before the server is.
  void run(Handlers handlers, const std::stop_token& stop);

 private:
  struct Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace henge::http

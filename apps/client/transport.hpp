// How a command's requests reach Henge's routes: by HTTP, or within the process. All calls block.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "apps/client/server_options.hpp"
#include "base/time.hpp"

namespace henge::client {

/// For a server that is silent.
inline constexpr Millis kDefaultTimeout = 10min;

struct ServerCall {
  const char* method = "GET";
  /// Percent-encoded, with its query string.
  std::string path;
  std::string_view body{};
  Millis timeout = kDefaultTimeout;
  std::string contentType = "application/octet-stream";
  /// For an upload, in place of the body. Gives one piece after another, and an empty one at the end.
  std::function<std::string()> nextPiece{};
};

class ServerAnswer {
 public:
  virtual ~ServerAnswer() = default;

  [[nodiscard]] virtual long status() const = 0;
  /// Empty if there is none.
  [[nodiscard]] virtual std::string header(const char* name) const = 0;
  /// Empty only at the end of a whole body. Throws if the body breaks off.
  virtual std::string nextPiece() = 0;

  std::string rest() {
    std::string body;
    for (auto piece = nextPiece(); !piece.empty(); piece = nextPiece()) {
      body += piece;
    }
    return body;
  }
};

class Transport {
 public:
  virtual ~Transport() = default;

  /// Returns once the answer has begun. The call and the transport must outlive the answer, and dropping the
  /// answer abandons the request. Both throw Cancelled after `cancellation`.
  virtual std::unique_ptr<ServerAnswer> open(const ServerCall& call, std::stop_token cancellation) = 0;

  /// What a message calls the server. Holds no secret.
  [[nodiscard]] virtual std::string shown() const = 0;
  /// Whether requests say who is calling.
  [[nodiscard]] virtual bool hasCredentials() const { return false; }
};

/// Throws InvalidInput, naming the flag.
std::shared_ptr<Transport> httpTransport(const ServerOptions& options);

}  // namespace henge::client

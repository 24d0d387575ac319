// One request by HTTP or FTP, through libcurl. The caller pulls the body, so little of it is ever held.
// All calls block. Unavailable means that another try may work. Errors give a reason, but name no file.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/work_context.hpp"

namespace henge {

struct Login {
  std::string user;
  std::string password;
};

/// How long to bear with a server.
struct Patience {
  /// For a connection, and then for each next byte.
  Millis timeout{60'000};
  /// In a row, with no byte gained.
  std::uint32_t retries = 5;
  /// No try begins later than this after the first failure.
  Millis retryFor = Millis::max();
};

/// Keeps connections open from one transfer to the next. Thread-safe.
class Connections {
 public:
  Connections() = default;
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  ~Connections();

 private:
  friend class Transfer;

  void* take();
  void keep(void* handle);

  std::mutex mutex_;
  /// libcurl's multi handles, which own the sockets.
  std::vector<void*> idle_;
};

struct TransferRequest {
  std::string url;
  /// Each as "Name: value".
  std::vector<std::string> headers{};
  std::optional<Login> login{};
  /// If set, the login is an AWS key that signs the request for S3 in this region.
  std::string s3Region{};
  std::uint64_t offset = 0;
  bool wantsBody = true;
  bool followsRedirects = true;
  /// As host:port. If empty, the environment's http_proxy and its like apply.
  std::string proxy{};
  std::optional<Login> proxyLogin{};
  /// Null for GET, or for HEAD if no body is wanted.
  const char* method = nullptr;
  /// Not copied, so it must outlive the transfer.
  std::optional<std::string_view> body{};
  /// libcurl sends a request again, unasked, if a kept connection turns out to be dead.
  std::shared_ptr<Connections> connections{};
  std::string contentType = "application/octet-stream";
  /// In place of `body`. Gives one piece after another, and an empty one at the end. What it throws ends the
  /// transfer.
  std::function<std::string()> nextPiece{};
  /// Certificates in PEM form, which alone are trusted. If empty, the system's are.
  std::string authorities{};
  /// For a server that may rightly be silent for longer than it may take to connect. Zero for no own limit.
  Millis connectTimeout{0};
};

/// Used by one thread at a time.
class Transfer {
 public:
  /// Returns once the answer's head has come.
  Transfer(const TransferRequest& request, Millis timeout, const WorkContext& work);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// These are of the last answer, after redirects.
  [[nodiscard]] long status() const;
  /// Empty if there is none.
  [[nodiscard]] std::string header(const char* name) const;
  [[nodiscard]] std::optional<std::uint64_t> bodyBytes() const;
  /// In seconds since 1970.
  [[nodiscard]] std::optional<std::int64_t> modified() const;

  /// Gives none only at the end of a whole body.
  std::size_t readSome(std::span<char> buffer);
  /// For answers that are not files, and so have a limit.
  std::string readAll();

 private:
  struct State;

  void awaitBytes();

  std::unique_ptr<State> state_;
  Millis timeout_;
  WorkContext work_;
};

/// Unavailable for the statuses that may pass, NotFound for 404, and otherwise InvalidInput.
ErrorKind errorKindOfStatus(long status);

/// Null if the variable is not set, or is empty.
std::optional<std::string> environmentValue(const std::string& name);

}  // namespace henge

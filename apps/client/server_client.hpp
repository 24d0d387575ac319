// A command's requests to a running Henge. All calls block, and a refusal is thrown with the server's
// message.
#pragma once

#include <optional>

#include "apps/client/transport.hpp"
#include "base/error.hpp"

namespace henge::client {

/// Whether a request that failed so may work if it is sent again. It may also have been carried out.
inline bool mayPass(const Error& error) {
  return error.kind() == ErrorKind::Unavailable || error.kind() == ErrorKind::Timeout ||
         error.kind() == ErrorKind::TooMany;
}

class ServerClient {
 public:
  /// After `cancellation`, all but tryToUndo() throws Cancelled.
  explicit ServerClient(std::shared_ptr<Transport> transport, std::stop_token cancellation = {})
      : transport_(std::move(transport)), cancellation_(std::move(cancellation)) {}

  /// One try. The call must outlive the answer.
  std::unique_ptr<ServerAnswer> open(const ServerCall& call);

  /// The answer's body, for a request that does no harm if it arrives twice. Once the server has answered,
  /// one that fails for a reason that may pass is sent again for a while, so that it outlasts a failover.
  std::string send(const char* method, const std::string& path, std::string_view body = {},
                   Millis timeout = kDefaultTimeout);

  /// For tidying up. One try, which throws nothing, and gives the answer's body if it worked.
  std::optional<std::string> tryToUndo(const char* method, const std::string& path);

  /// Throws Cancelled.
  void pause(Millis duration) const;
  void throwIfCancelled() const;

 private:
  std::unique_ptr<ServerAnswer> openUnless(const std::stop_token& cancellation, const ServerCall& call);

  std::shared_ptr<Transport> transport_;
  std::stop_token cancellation_;
  bool hasAnswered_ = false;
};

}  // namespace henge::client

// A command's requests to a running Henge. All calls block.
#pragma once

#include "storage/remote/transfer.hpp"

namespace henge {

class ServerClient {
 public:
  /// For a server that is silent.
  static constexpr Millis kDefaultTimeout = 10min;

  /// Takes --url. Throws InvalidInput.
  explicit ServerClient(const std::string& url);

  /// The answer's body; a refusal is thrown with the server's message. Once the server has answered, a
  /// request that fails for a reason that may pass is sent again for a while, so that it outlasts a failover.
  std::string send(const char* method, const std::string& path, std::string_view body = {},
                   Millis timeout = kDefaultTimeout);

  /// For tidying up, which the server also does by itself in the end. One try, which throws nothing.
  void tryToDelete(const std::string& path);

 private:
  std::string sendOnce(const char* method, const std::string& path, std::string_view body, Millis timeout);

  std::string url_;
  std::string shownUrl_;
  bool hasAnswered_ = false;
  MemoryBudget memory_{0};
  InlineExecutor executor_;
  SystemClock clock_;
  std::shared_ptr<Connections> connections_ = std::make_shared<Connections>();
};

}  // namespace henge

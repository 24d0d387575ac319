// Another cluster's answer to a query. All calls block, and are made by one thread at a time.
#pragma once

#include "apps/http/errors.hpp"
#include "storage/remote/transfer.hpp"

namespace henge::http {

class RemoteAnswer {
 public:
  struct Part {
    Response response;
    bool isLast = false;
    /// What the response says, if it is a refusal.
    std::optional<Error> failure{};
  };

  /// The request's body must outlive this.
  RemoteAnswer(std::string cluster, TransferRequest request, const WorkContext& work)
      : cluster_(std::move(cluster)), request_(std::move(request)), work_(work) {}

  /// The first call sends the query, and its part has the head. Throws Unavailable, naming the cluster.
  Part next();

 private:
  Part first();
  Part refusal();
  Part nextPiece();
  /// For what is the fault of the way there, and nothing that the caller could change.
  [[nodiscard]] Part badGateway(std::string_view problem) const;

  std::string cluster_;
  TransferRequest request_;
  WorkContext work_;
  std::optional<Transfer> transfer_;
  std::uint64_t bytesRead_ = 0;
};

}  // namespace henge::http

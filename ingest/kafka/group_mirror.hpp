// Commits offsets to consumer groups as an administrator does, so that one client serves any number of
// groups.
#pragma once

#include "ingest/kafka/client.hpp"
#include "ingest/kafka/handle.hpp"
#include "ingest/kafka/request_rounds.hpp"

namespace henge {

class GroupMirror {
 public:
  struct Request {
    std::string group;
    Offsets offsets;
    std::function<void(Result<Done>)> then;
  };

  explicit GroupMirror(KafkaProperties properties);

  void add(Request request) { rounds_.add(std::move(request), 0ms); }

 private:
  void serve(const std::vector<Request>& requests);
  /// An error for each request.
  std::vector<rd_kafka_resp_err_t> commit(const std::vector<Request>& requests);

  KafkaProperties properties_;
  std::unique_ptr<KafkaHandle> client_;
  RequestRounds<Request> rounds_;
};

}  // namespace henge

// Finds the partitions and watermarks of all of a node's sources in one cluster, with one request for
// metadata and two to each leading broker.
#pragma once

#include "ingest/kafka/client.hpp"
#include "ingest/kafka/handle.hpp"
#include "ingest/kafka/request_rounds.hpp"

namespace henge {

class Surveyor {
 public:
  struct Request {
    std::shared_ptr<const KafkaSource> source;
    std::function<void(Result<TopicSurvey>)> then;
  };

  explicit Surveyor(const KafkaProperties& properties);

  void add(Request request, Millis patience) { rounds_.add(std::move(request), patience); }

 private:
  void serve(const std::vector<Request>& requests) const;

  KafkaHandle client_;
  RequestRounds<Request> rounds_;
};

}  // namespace henge

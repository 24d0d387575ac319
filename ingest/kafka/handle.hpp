// Owners of librdkafka's objects. Only sources of this library may include it.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include <librdkafka/rdkafka.h>

#include "ingest/kafka_access/properties.hpp"

namespace henge {

template <class T>
using KafkaOwned = std::unique_ptr<T, void (*)(T*)>;

/// One librdkafka client, with its threads and connections. Thread-safe. Destroying it waits for the threads.
class KafkaHandle {
 public:
  /// `properties` are resolved ones. `configure` may set callbacks, but not the opaque pointer.
  KafkaHandle(rd_kafka_type_t type, KafkaProperties properties,
              const std::function<void(rd_kafka_conf_t*)>& configure = {});

  [[nodiscard]] rd_kafka_t* get() const { return client_.get(); }

  /// Runs the callbacks that are due. Reports of failed connections pile up until then.
  void poll() const { rd_kafka_poll(get(), 0); }

  /// For a wrong password or certificate librdkafka's calls say only that the transport failed, so to such an
  /// error this adds why the last connection did. Polls.
  [[nodiscard]] std::string explain(rd_kafka_resp_err_t error) const;

 private:
  static void noteError(rd_kafka_t* client, int error, const char* reason, void* handle);

  mutable std::mutex mutex_;
  std::string connectionProblem_;
  KafkaOwned<rd_kafka_t> client_{nullptr, rd_kafka_destroy};
};

}  // namespace henge

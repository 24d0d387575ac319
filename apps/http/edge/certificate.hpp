// The certificate and key of an HTTPS port, which follow their files. Used by one thread at a time.
#pragma once

#include <boost/asio/ssl/context.hpp>

#include "apps/http/edge/options.hpp"

namespace henge::http {

class Certificate {
 public:
  /// Throws InvalidInput, naming the flag.
  explicit Certificate(EdgeOptions options);

  /// Reads the files again if they have changed. If they are then of no use, as halfway through a renewal,
  /// the earlier ones stay in force.
  boost::asio::ssl::context& current();

 private:
  EdgeOptions options_;
  /// Of the files as they were last read.
  std::string versions_;
  boost::asio::ssl::context context_;
};

}  // namespace henge::http

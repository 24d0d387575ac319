// A node's one HTTP port, in the terms of Druid, which has one for plain text and one for TLS.
#pragma once

#include "messages/membership.hpp"

namespace henge::http {

inline std::string schemeOf(const NodeFacts& facts) {
  return facts.isHttps ? "https" : "http";
}

inline std::string urlOf(const NodeFacts& facts) {
  return schemeOf(facts) + "://" + facts.httpAddress();
}

/// Druid's number for a port that is not open.
inline constexpr std::int64_t kNoPort = -1;

inline std::int64_t plaintextPortOf(const NodeFacts& facts) {
  return facts.isHttps ? kNoPort : facts.port;
}

inline std::int64_t tlsPortOf(const NodeFacts& facts) {
  return facts.isHttps ? facts.port : kNoPort;
}

}  // namespace henge::http

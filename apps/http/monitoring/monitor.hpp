// What a gateway keeps of the requests that it has served. Use it only on the gateway's thread.
#pragma once

#include "apps/http/inquiry.hpp"

namespace henge::http {

class Monitor {
 public:
  explicit Monitor(Gateway& gateway) : gateway_(gateway) {}

  void noteQuery(const QueryRecord& /*record*/) { ++queries_; }

 private:
  Gateway& gateway_;
  std::uint64_t queries_ = 0;
};

}  // namespace henge::http

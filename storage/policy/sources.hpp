// The files, URLs and brokers that a spec may name without the privilege for sources.
#pragma once

#include "base/json_reader.hpp"

namespace henge {

class AllowedSources {
 public:
  /// Throws InvalidInput.
  void add(const JsonField& root);

  /// `place` is a path, a URL or kafka://HOST:PORT. It must be a listed one, or lie under one.
  [[nodiscard]] bool contain(std::string_view place) const;

 private:
  /// Each ends in a slash.
  std::vector<std::string> prefixes_;
};

}  // namespace henge

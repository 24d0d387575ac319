// A JSON document whose root is a list. Errors are as in json_reader.hpp.
#pragma once

#include "base/json_reader.hpp"

namespace henge {

class JsonList {
 public:
  explicit JsonList(std::string_view text);

  [[nodiscard]] std::vector<JsonField> items() const { return JsonField(value_.get(), "").items(); }

 private:
  std::shared_ptr<const boost::json::value> value_;
};

}  // namespace henge

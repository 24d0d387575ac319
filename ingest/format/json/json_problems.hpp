// Says in a user's terms why an event is not JSON, and which option would take it.
#pragma once

#include <string>
#include <string_view>

#include <simdjson.h>

namespace henge {

std::string describeJsonError(simdjson::error_code error, std::string_view event);

}  // namespace henge

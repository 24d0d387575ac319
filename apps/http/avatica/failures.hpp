// Errors as Avatica's driver reads them. It shows the message only of one with status 500.
#pragma once

#include "apps/http/server.hpp"

namespace henge::http::avatica {

Response failureResponse(const Error& error);

/// Has the driver open the connection again, and repeat its request.
Response missingConnectionResponse(const Error& error);

bool isProtobuf(std::string_view body);

/// In the serialisation of that request.
Response protobufRefusal(std::string_view body);

}  // namespace henge::http::avatica

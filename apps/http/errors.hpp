// Errors in the shape that Druid's clients read.
#pragma once

#include "apps/http/server.hpp"

namespace henge::http {

/// Facts for a program to read, by name.
using ErrorContext = std::vector<std::pair<std::string_view, std::string>>;

Response errorResponse(const Error& error);
Response errorResponse(const Error& error, const ErrorContext& context);
Response queryErrorResponse(const Error& error);
/// For invalid SQL, with its place in the text.
Response sqlErrorResponse(const Error& error, std::uint32_t line, std::uint32_t column);

Error missingTokenError();

/// For a request that is refused before it reaches a role.
Response errorResponse(unsigned status, std::string_view message);

/// For a part of Druid's API that Henge lacks.
Response unsupportedResponse(std::string_view message);

}  // namespace henge::http

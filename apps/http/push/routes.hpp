// What the server asks of the push routes before it reads a body.
#pragma once

#include "apps/http/server.hpp"

namespace henge::http {

/// A Server::Screen for a node with this --memory.
std::optional<Response> screenPush(std::size_t memoryBytes, std::string_view path, std::uint64_t bodyBytes);

}  // namespace henge::http

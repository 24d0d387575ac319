// Checks the flags that say who may call a node.
#pragma once

#include "apps/henge/networking.hpp"
#include "apps/http/access/options.hpp"

namespace henge {

/// Reads the file with the admin's token. Throws, naming the flag.
http::AccessOptions accessOptionsOf(const AccessFlags& flags, const Endpoint& http);

}  // namespace henge

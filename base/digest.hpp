// A name for some bytes, long enough that no two contents share one by chance. Not proof against forgery.
#pragma once

#include <string>
#include <string_view>

#include "base/fields.hpp"

namespace henge {

/// XXH3-128, in hexadecimal.
using Digest = Id<struct DigestTag, std::string>;

Digest digestOf(std::string_view bytes);

}  // namespace henge

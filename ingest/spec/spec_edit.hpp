// Changes one member of a spec's text, so that its numbers keep their spelling.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace henge {

/// The spec with `json` at `path`, and all else as it was written. What lies on the path must be objects.
/// An inputSource takes the place of a firehose too.
std::string specWithMember(std::string_view spec, const std::vector<std::string_view>& path,
                           std::string_view json);

}  // namespace henge

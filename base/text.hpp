// Small helpers for UTF-8 text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace henge {

/// Changes ASCII letters only.
std::string lowerCase(std::string_view text);

std::string_view trim(std::string_view text);

/// Valid UTF-8 of about `maxBytes` at most, for quoting input in a message.
std::string excerpt(std::string_view text, std::size_t maxBytes = 200);

std::string_view withoutByteOrderMark(std::string_view text);

/// Such as "1 file" or "2 files".
std::string counted(std::uint64_t count, std::string_view thing);

std::string toBase64(std::string_view bytes);
/// Null if the text is not Base64.
std::optional<std::string> fromBase64(std::string_view text);

}  // namespace henge

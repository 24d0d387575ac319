#include "base/json_size.hpp"

#include "base/text.hpp"

namespace henge {

std::size_t countJsonValues(std::string_view text) {
  text = trim(withoutByteOrderMark(text));
  std::size_t values = 0;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size() && (at == 0 || depth > 0); ++at) {
    if (text[at] == '{' || text[at] == '[') {
      ++depth;
      ++values;
    } else if (depth == 0) {
      break;
    } else if (text[at] == '}' || text[at] == ']') {
      --depth;
    } else if (text[at] == ',') {
      ++values;
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        at += text[at] == '\\' ? 1 : 0;
      }
    }
  }
  return values;
}

}  // namespace henge

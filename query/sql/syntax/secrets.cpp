#include "query/sql/syntax/secrets.hpp"

#include "base/text.hpp"
#include "query/sql/syntax/tokens.hpp"

namespace henge::sql {
namespace {

constexpr std::string_view kMask = "<masked>";

/// Follows the arguments of table functions, a token at a time.
class SecretFinder {
 public:
  /// Whether the next token is part of a secret argument.
  bool atSecret(syntax::Tokens& in) {
    if (in.at({"TABLE", "("})) {
      isExtern_ = in.peek(2).is("EXTERN");
      isSecret_ = isInCall_ = isExtern_ || in.peek(2).is("HTTP") || in.peek(2).is("S3");
    } else if (in.at(")")) {
      isInCall_ = false;
    } else if (isInCall_ && in.peek(1).is("=>")) {
      static const std::set<std::string_view> kHarmless{"inputformat", "signature",     "format",
                                                        "delimiter",   "listdelimiter", "skipheaderrows"};
      isSecret_ = !kHarmless.contains(lowerCase(in.peek().text));
    } else if (isExtern_ && in.at(",")) {
      isSecret_ = false;
    }
    return isInCall_ && isSecret_;
  }

 private:
  bool isInCall_ = false;
  bool isExtern_ = false;
  bool isSecret_ = false;
};

}  // namespace

void maskSecrets(Request& request) {
  auto rest = withoutByteOrderMark(request.text);
  syntax::Tokens in(rest);
  SecretFinder finder;
  std::string masked;
  for (std::size_t marks = 0; in.peek().kind != syntax::Token::Kind::End;) {
    const bool isSecret = finder.atSecret(in);
    const auto token = in.take();
    if (token.is("?") && isSecret) {
      request.parameters.value().at(marks) = {{TypeKind::Varchar}, std::string(kMask)};
    } else if (isSecret &&
               (token.kind == syntax::Token::Kind::String || token.kind == syntax::Token::Kind::Number)) {
      const auto start = static_cast<std::size_t>(token.written.data() - rest.data());
      masked += fmt::format("{}'{}'", rest.substr(0, start), kMask);
      rest.remove_prefix(start + token.written.size());
    }
    marks += token.is("?") ? 1 : 0;
  }
  request.text = masked.append(rest);
}

}  // namespace henge::sql

#include "apps/http/traffic/remote_answer.hpp"

#include <re2/re2.h>

#include "base/json_copy.hpp"
#include "base/long_wait.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kForwardedPieceBytes = 256 * kKiB;
/// The query's own timeout ends the wait.
constexpr Millis kLongestRemoteSilence = 48h;

/// A Response takes only a literal. Null for what no query is answered with.
std::optional<std::string_view> answerTypeOf(const std::string& header) {
  for (const std::string_view type :
       {"application/json", "text/csv; charset=utf-8", "text/plain; charset=utf-8"}) {
    if (lowerCase(header).starts_with(type.substr(0, type.find(';')))) {
      return type;
    }
  }
  return std::nullopt;
}

ErrorKind kindOfRemoteRefusal(long status) {
  static const std::map<long, ErrorKind> kKinds{{400, ErrorKind::InvalidInput},
                                                {403, ErrorKind::Forbidden},
                                                {409, ErrorKind::Conflict},
                                                {429, ErrorKind::TooMany},
                                                {504, ErrorKind::Timeout}};
  const auto found = kKinds.find(status);
  return found == kKinds.end() ? ErrorKind::Unavailable : found->second;
}

/// The names there are those that this cluster's token may see, which the caller may not. A column is of a
/// table that the caller may read.
std::string withoutSuggestedName(std::string message) {
  static const RE2 kSuggestion(R"((?s); did you mean '.*'\?)");
  if (!message.starts_with("Column ")) {
    RE2::Replace(&message, kSuggestion, "");
  }
  return message;
}

std::string withErrorMessage(const JsonField& error, std::string_view message) {
  JsonWriter out;
  out.beginObject();
  for (const auto& key : error.keys()) {
    key == "errorMessage" ? out.key(key).text(message) : copyJson(out.key(key), error[key]);
  }
  return out.endObject().take();
}

}  // namespace

RemoteAnswer::Part RemoteAnswer::next() {
  const LongWait waiting;
  try {
    return transfer_ ? nextPiece() : first();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) {
      throw;
    }
    fail(ErrorKind::Unavailable, "No answer from cluster [{}]: {}", cluster_, error.what());
  }
}

RemoteAnswer::Part RemoteAnswer::first() {
  const auto& transfer = transfer_.emplace(request_, kLongestRemoteSilence, work_);
  if (transfer.status() == 401) {
    return badGateway("does not take the token that this cluster has for it");
  }
  const auto type = answerTypeOf(transfer.header("Content-Type"));
  auto part = transfer.status() == 200 && type ? nextPiece() : refusal();
  auto& response = part.response;
  response.contentType = part.failure ? response.contentType : *type;
  for (const auto* name : {"X-Druid-SQL-Header-Included", "X-Henge-Cache", "X-Henge-Stale", "Retry-After"}) {
    if (auto value = transfer.header(name); !value.empty()) {
      response.headers.emplace_back(name, std::move(value));
    }
  }
  if (auto id = transfer.header("X-Druid-Query-Id"); !id.empty()) {
    response.headers.emplace_back("X-Henge-Remote-Query-Id", std::move(id));
  }
  return part;
}

RemoteAnswer::Part RemoteAnswer::refusal() {
  const auto status = transfer_->status();
  const auto body = status >= 400 && status != 404 && status != 405 ? transfer_->readAll() : "";
  auto part = attempt([&] {
    const JsonDocument error(body);
    const auto message = fmt::format("Cluster [{}] answered: {}", cluster_,
                                     withoutSuggestedName(error.root()["errorMessage"].text()));
    return Part{{withErrorMessage(error.root(), message), static_cast<unsigned>(status)},
                true,
                Error(kindOfRemoteRefusal(status), message)};
  });
  return part.ok()
             ? std::move(part.value())
             : badGateway(fmt::format("gave status {} and no answer to a query; check its url", status));
}

RemoteAnswer::Part RemoteAnswer::nextPiece() {
  std::string piece(kForwardedPieceBytes, '\0');
  piece.resize(transfer_->readSome(piece));
  bytesRead_ += piece.size();
  const bool isLast = piece.empty() || transfer_->bodyBytes() == bytesRead_;
  return {{std::move(piece)}, isLast};
}

RemoteAnswer::Part RemoteAnswer::badGateway(std::string_view problem) const {
  const Error error(ErrorKind::Unavailable, fmt::format("Cluster [{}] {}", cluster_, problem));
  auto response = errorResponse(error);
  response.status = 502;
  return {std::move(response), true, error};
}

}  // namespace henge::http

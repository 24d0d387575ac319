#include "apps/henge/transfer/server_client.hpp"

#include <thread>

#include "base/json_reader.hpp"
#include "storage/remote/url.hpp"

namespace henge {
namespace {

constexpr Millis kFailoverPatience = 30s;

std::string readWholeBody(Transfer& transfer) {
  std::string body;
  std::string piece(64 * kKiB, '\0');
  while (const auto count = transfer.readSome(piece)) {
    body.append(piece.data(), count);
  }
  return body;
}

}  // namespace

ServerClient::ServerClient(const std::string& url) {
  auto parsed =
      attempt([&] { return parseUrl(url.find("://") == std::string::npos ? "http://" + url : url); });
  if (!parsed.ok() || !parsed.value().scheme.starts_with("http")) {
    fail(ErrorKind::InvalidInput, "--url takes a server's address, such as http://HOST:8888");
  }
  url_ = parsed.value().text;
  url_.erase(url_.find_last_not_of('/') + 1);
  shownUrl_ = parsed.value().shown();
}

std::string ServerClient::send(const char* method, const std::string& path, std::string_view body,
                               Millis timeout) {
  for (std::optional<SteadyTime> firstFailure;; std::this_thread::sleep_for(500ms)) {
    auto answer = attempt([&] { return sendOnce(method, path, body, timeout); });
    firstFailure = firstFailure.value_or(clock_.steady());
    if (answer.ok() || !hasAnswered_ || answer.error().kind() != ErrorKind::Unavailable ||
        clock_.steady() >= *firstFailure + kFailoverPatience) {
      return std::move(answer.value());
    }
  }
}

void ServerClient::tryToDelete(const std::string& path) {
  std::ignore = attempt([&] { return sendOnce("DELETE", path, {}, 10s); });
}

std::string ServerClient::sendOnce(const char* method, const std::string& path, std::string_view body,
                                   Millis timeout) {
  const TransferRequest request{.url = url_ + path,
                                .followsRedirects = false,
                                .method = method,
                                .body = body.empty() ? std::nullopt : std::optional(body),
                                .connections = connections_};
  long status = 0;
  std::string answer;
  try {
    Transfer transfer(request, timeout, {memory_, executor_, clock_});
    status = transfer.status();
    answer = readWholeBody(transfer);
  } catch (const Error& error) {
    fail(error.kind(), "No answer from Henge at [{}]: {}", shownUrl_, error.what());
  }
  if (status == 200) {
    hasAnswered_ = true;
    return answer;
  }
  auto message = attempt([&] { return JsonDocument(answer).root()["errorMessage"].text(); });
  if (!message.ok()) {
    fail(errorKindOfStatus(status), "[{}] answers with status {}, and not as Henge does; check --url",
         shownUrl_, status);
  }
  // Henge's own 500 is damage or a fault, which does not pass.
  throw Error(status == 500 ? ErrorKind::Internal : errorKindOfStatus(status), message.value());
}

}  // namespace henge

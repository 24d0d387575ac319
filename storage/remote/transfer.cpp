#include "storage/remote/transfer.hpp"

#include <array>

#include <curl/curl.h>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace henge {
namespace {

constexpr long kMaxRedirects = 10;
constexpr std::size_t kMaxAnswerBytes = 32 * kMiB;
/// How soon a wait notices that its work is cancelled.
constexpr int kPollMillis = 100;
constexpr std::size_t kMaxIdleConnections = 16;

ErrorKind errorKindOfTransfer(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_FTP_CANT_GET_HOST:
      return ErrorKind::Unavailable;
    case CURLE_REMOTE_FILE_NOT_FOUND:
      return ErrorKind::NotFound;
    default:
      return ErrorKind::InvalidInput;
  }
}

CURL* newEasyHandle() {
  static const auto kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  auto* const handle = kStarted == CURLE_OK ? curl_easy_init() : nullptr;
  if (handle == nullptr) {
    fail(ErrorKind::Internal, "libcurl cannot start");
  }
  return handle;
}

}  // namespace

Connections::~Connections() {
  for (auto* const handle : idle_) {
    curl_multi_cleanup(handle);
  }
}

void* Connections::take() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) {
    return curl_multi_init();
  }
  auto* const handle = idle_.back();
  idle_.pop_back();
  return handle;
}

void Connections::keep(void* handle) {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdleConnections) {
    idle_.push_back(handle);
  } else {
    curl_multi_cleanup(handle);
  }
}

struct Transfer::State {
  explicit State(std::shared_ptr<Connections> kept)
      : connections(kept ? std::move(kept) : std::make_shared<Connections>()) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    connections->keep(multi);
    curl_slist_free_all(headers);
  }

  template <class Setting>
  void set(CURLoption option, Setting setting) {
    if (const auto problem = curl_easy_setopt(easy, option, setting); problem != CURLE_OK) {
      fail(ErrorKind::InvalidInput, "{}", curl_easy_strerror(problem));
    }
  }

  void setTarget(const TransferRequest& request) {
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https,ftp");
    set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
    set(CURLOPT_FOLLOWLOCATION, long{request.followsRedirects});
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    // An S3 key may hold "..".
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOBODY, long{!request.wantsBody});
    set(CURLOPT_FILETIME, 1L);
    set(CURLOPT_USERAGENT, "Henge");
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request.connectTimeout.count()));
    if (request.offset > 0) {
      set(CURLOPT_RANGE, fmt::format("{}-", request.offset).c_str());
    }
    for (const auto& header : request.headers) {
      if (header.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
        fail(ErrorKind::InvalidInput, "A header or a token holds a line break");
      }
      headers = curl_slist_append(headers, header.c_str());
    }
    if (request.body || request.nextPiece) {
      headers = curl_slist_append(headers, ("Content-Type: " + request.contentType).c_str());
    }
    if (request.nextPiece) {
      nextPiece = request.nextPiece;
      set(CURLOPT_POST, 1L);
      set(CURLOPT_UPLOAD_BUFFERSIZE, long{kMiB});
      set(CURLOPT_READFUNCTION, &State::supply);
      set(CURLOPT_READDATA, this);
    } else if (request.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      // Given a null pointer, libcurl would read standard input.
      set(CURLOPT_POSTFIELDS, request.body->empty() ? "" : request.body->data());
    }
    set(CURLOPT_CUSTOMREQUEST, request.method);
    set(CURLOPT_HTTPHEADER, headers);
  }

  void setAccess(const TransferRequest& request) {
    if (request.login) {
      set(CURLOPT_USERNAME, request.login->user.c_str());
      set(CURLOPT_PASSWORD, request.login->password.c_str());
    }
    if (request.login && !request.s3Region.empty()) {
      set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", request.s3Region).c_str());
    }
    if (!request.proxy.empty()) {
      set(CURLOPT_PROXY, request.proxy.c_str());
      set(CURLOPT_NOPROXY, "");
    }
    if (request.proxyLogin) {
      set(CURLOPT_PROXYUSERNAME, request.proxyLogin->user.c_str());
      set(CURLOPT_PROXYPASSWORD, request.proxyLogin->password.c_str());
    }
    if (auto text = request.authorities; !text.empty()) {
      curl_blob blob{text.data(), text.size(), CURL_BLOB_COPY};
      set(CURLOPT_CAINFO_BLOB, &blob);
      set(CURLOPT_CAPATH, nullptr);
    } else if (const auto authorities = environmentValue("SSL_CERT_FILE")) {
      set(CURLOPT_CAINFO, authorities->c_str());
    }
  }

  /// libcurl hands over a bounded number of reads in one turn, which bounds `received`.
  static std::size_t receive(char* bytes, std::size_t /*size*/, std::size_t count, void* state) noexcept {
    static_cast<State*>(state)->received.append(bytes, count);
    return count;
  }

  static std::size_t noteHeadLine(char* bytes, std::size_t /*size*/, std::size_t count,
                                  void* state) noexcept {
    const std::string_view line(bytes, count);
    auto& isInHead = static_cast<State*>(state)->isInHead;
    isInHead = line.starts_with("HTTP/") || (isInHead && line != "\r\n" && line != "\n");
    return count;
  }

  static std::size_t supply(char* bytes, std::size_t /*size*/, std::size_t room, void* erased) noexcept {
    auto& state = *static_cast<State*>(erased);
    try {
      if (state.supplied == state.piece.size()) {
        state.piece = state.nextPiece();
        state.supplied = 0;
      }
      const auto count = state.piece.copy(bytes, room, state.supplied);
      state.supplied += count;
      return count;
    } catch (...) {
      state.supplyFailure = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
  }

  void takeTurn() {
    int count = 0;
    if (const auto problem = curl_multi_perform(multi, &count); problem != CURLM_OK) {
      fail(ErrorKind::Internal, "{}", curl_multi_strerror(problem));
    }
    if (supplyFailure) {
      std::rethrow_exception(supplyFailure);
    }
    if (const auto* const message = curl_multi_info_read(multi, &count)) {
      outcome = message->data.result;
    }
  }

  [[nodiscard]] bool isFtp() const {
    const char* scheme = nullptr;
    curl_easy_getinfo(easy, CURLINFO_SCHEME, &scheme);
    return scheme != nullptr && lowerCase(scheme) == "ftp";
  }

  [[nodiscard]] std::optional<std::int64_t> figure(CURLINFO which) const {
    curl_off_t value = -1;
    curl_easy_getinfo(easy, which, &value);
    return value < 0 ? std::nullopt : std::optional(value);
  }

  std::shared_ptr<Connections> connections;
  CURL* easy = newEasyHandle();
  CURLM* multi = connections->take();
  curl_slist* headers = nullptr;
  std::array<char, CURL_ERROR_SIZE> reason{};
  std::function<std::string()> nextPiece;
  std::string piece;
  std::size_t supplied = 0;
  std::exception_ptr supplyFailure;
  bool isInHead = false;
  std::string received;
  std::size_t taken = 0;
  std::optional<CURLcode> outcome;
};

Transfer::Transfer(const TransferRequest& request, Millis timeout, const WorkContext& work)
    : state_(std::make_unique<State>(request.connections)), timeout_(timeout), work_(work) {
  state_->setTarget(request);
  state_->setAccess(request);
  state_->set(CURLOPT_NOSIGNAL, 1L);
  state_->set(CURLOPT_BUFFERSIZE, long{64 * kKiB});
  state_->set(CURLOPT_ERRORBUFFER, state_->reason.data());
  state_->set(CURLOPT_HEADERFUNCTION, &State::noteHeadLine);
  state_->set(CURLOPT_HEADERDATA, state_.get());
  state_->set(CURLOPT_WRITEFUNCTION, &State::receive);
  state_->set(CURLOPT_WRITEDATA, state_.get());
  curl_multi_add_handle(state_->multi, state_->easy);
  awaitBytes();
}

Transfer::~Transfer() = default;

long Transfer::status() const {
  long status = 0;
  curl_easy_getinfo(state_->easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::string Transfer::header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(state_->easy, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

std::optional<std::uint64_t> Transfer::bodyBytes() const {
  return state_->figure(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
}

std::optional<std::int64_t> Transfer::modified() const {
  return state_->figure(CURLINFO_FILETIME_T);
}

std::size_t Transfer::readSome(std::span<char> buffer) {
  if (state_->taken == state_->received.size()) {
    awaitBytes();
  }
  const auto count = state_->received.copy(buffer.data(), buffer.size(), state_->taken);
  state_->taken += count;
  return count;
}

std::string Transfer::readAll() {
  std::string body;
  std::array<char, 16 * kKiB> piece{};
  while (const auto count = readSome(piece)) {
    if (body.append(piece.data(), count).size() > kMaxAnswerBytes) {
      fail(ErrorKind::ResourceLimit, "The answer is larger than the limit of {} MiB", kMaxAnswerBytes / kMiB);
    }
  }
  return body;
}

/// Only time spent here counts towards the timeout. libcurl's own limits would count a slow reader's too.
void Transfer::awaitBytes() {
  auto& state = *state_;
  state.received.clear();
  state.taken = 0;
  auto sent = state.figure(CURLINFO_SIZE_UPLOAD_T);
  for (auto deadline = work_.clock.steady() + timeout_; !state.outcome;) {
    work_.throwIfStopped();
    state.takeTurn();
    if (!state.received.empty()) {
      return;
    }
    if (const auto now = state.figure(CURLINFO_SIZE_UPLOAD_T); std::exchange(sent, now) != now) {
      deadline = work_.clock.steady() + timeout_;
    }
    if (!state.outcome) {
      if (work_.clock.steady() >= deadline) {
        fail(ErrorKind::Unavailable, "The server sent nothing for {} ms", timeout_.count());
      }
      curl_multi_poll(state.multi, nullptr, 0, kPollMillis, nullptr);
    }
  }
  if (*state.outcome != CURLE_OK) {
    // In FTP a reply from 400 to 499 means that the same may work later.
    const bool mayPass = state.isFtp() && status() / 100 == 4;
    fail(mayPass ? ErrorKind::Unavailable : errorKindOfTransfer(*state.outcome), "{}",
         excerpt(state.reason[0] == '\0' ? curl_easy_strerror(*state.outcome) : state.reason.data()));
  }
  // libcurl 7.88 takes such an answer for a whole one with an empty body, unless it had come to the length.
  if (state.isInHead) {
    fail(ErrorKind::Unavailable, "The server hung up within the answer's headers");
  }
}

ErrorKind errorKindOfStatus(long status) {
  if (status == 408 || status == 429 || (status >= 500 && status != 501)) {
    return ErrorKind::Unavailable;
  }
  return status == 404 ? ErrorKind::NotFound : ErrorKind::InvalidInput;
}

std::optional<std::string> environmentValue(const std::string& name) {
  const char* const value =
      std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): Henge never sets any.
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace henge

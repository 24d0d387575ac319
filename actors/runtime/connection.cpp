#include "actors/runtime/connection.hpp"

#include <caf/io/network/stream_impl.hpp>
#include <caf/io/scribe.hpp>
#include <netdb.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

namespace henge {
namespace {

namespace sockets = caf::io::network;

constexpr timeval kLongestSilence{.tv_sec = 3, .tv_usec = 0};

std::string takeTlsProblem() {
  const auto code = ERR_get_error();
  const auto* reason = ERR_reason_error_string(code);
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  return reason != nullptr ? reason : "unknown";
}

/// How CAF's stream reads and writes; the names are its.
// NOLINTBEGIN(readability-identifier-naming)
struct TlsPolicy {
  TlsSession session;

  sockets::rw_state read_some(std::size_t& count, int /*socket*/, void* bytes, std::size_t most) const {
    ERR_clear_error();
    return stateAfter(SSL_read_ex(session.get(), bytes, most, &count), count);
  }
  sockets::rw_state write_some(std::size_t& count, int /*socket*/, const void* bytes,
                               std::size_t most) const {
    ERR_clear_error();
    return stateAfter(SSL_write_ex(session.get(), bytes, most, &count), count);
  }
  [[nodiscard]] bool must_read_more(int /*socket*/, std::size_t /*wanted*/) const {
    return SSL_pending(session.get()) > 0;
  }

  sockets::rw_state stateAfter(int outcome, std::size_t& count) const {
    const auto problem = SSL_get_error(session.get(), outcome);
    count = problem == SSL_ERROR_NONE ? count : 0;
    return problem == SSL_ERROR_NONE || problem == SSL_ERROR_WANT_READ || problem == SSL_ERROR_WANT_WRITE
               ? sockets::rw_state::success
               : sockets::rw_state::failure;
  }
};
// NOLINTEND(readability-identifier-naming)

class TlsScribe final : public caf::io::scribe {
 public:
  TlsScribe(sockets::default_multiplexer& multiplexer, int socket, TlsSession session)
      : scribe(sockets::conn_hdl_from_socket(socket)),
        stream_(multiplexer, socket, TlsPolicy{std::move(session)}) {}

  void configure_read(caf::io::receive_policy::config policy) override {
    stream_.configure_read(policy);
    if (!std::exchange(isStarted_, true)) {
      stream_.start(this);
    }
  }
  void graceful_shutdown() override {
    stream_.graceful_shutdown();
    detach(&stream_.backend(), false);
  }
  void ack_writes(bool enable) override { stream_.ack_writes(enable); }
  std::vector<char>& wr_buf() override { return stream_.wr_buf(); }
  std::vector<char>& rd_buf() override { return stream_.rd_buf(); }
  void flush() override { stream_.flush(this); }
  void add_to_loop() override { stream_.activate(this); }
  void remove_from_loop() override { stream_.passivate(); }
  [[nodiscard]] std::string addr() const override { return {}; }
  [[nodiscard]] std::uint16_t port() const override { return 0; }

 private:
  sockets::stream_impl<TlsPolicy> stream_;
  bool isStarted_ = false;
};

}  // namespace

TlsContext loadTlsContext(const TlsFiles& files) {
  TlsContext context(SSL_CTX_new(TLS_method()));
  const auto check = [](int outcome, std::string_view flag, const std::string& path,
                        std::string_view wanted) {
    if (outcome != 1) {
      fail(ErrorKind::InvalidInput, "{} takes a PEM file with {}; [{}]: {}", flag, wanted, path,
           takeTlsProblem());
    }
  };
  auto* tls = context.get();
  // Else OpenSSL asks for a key's passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });
  check(SSL_CTX_use_certificate_chain_file(tls, files.certificate.c_str()), "--tls-cert", files.certificate,
        "this node's certificate");
  check(SSL_CTX_use_PrivateKey_file(tls, files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
            SSL_CTX_check_private_key(tls) == 1,
        "--tls-key", files.key, "the key of --tls-cert, without a passphrase");
  check(SSL_CTX_load_verify_file(tls, files.authority.c_str()), "--tls-ca", files.authority,
        "the authority's certificate");
  SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_min_proto_version(tls, TLS1_3_VERSION);
  SSL_CTX_set_num_tickets(tls, 0);
  SSL_CTX_set_options(tls, SSL_OP_IGNORE_UNEXPECTED_EOF);
  return context;
}

Connection::Connection(int socket) : socket_(socket) {
  for (const auto direction : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_, SOL_SOCKET, direction, &kLongestSilence, sizeof kLongestSilence);
  }
  std::ignore = sockets::tcp_nodelay(socket_, true);
}

Connection::Connection(Connection&& other) noexcept
    : socket_(std::exchange(other.socket_, -1)), tls_(std::move(other.tls_)) {}

Connection::~Connection() {
  if (socket_ >= 0) {
    close(socket_);
  }
}

/// CAF's own call would wait for minutes on a host that is cut off.
Connection Connection::dial(const Endpoint& endpoint) {
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const auto problem =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &wanted, &found)) {
    fail(ErrorKind::Unavailable, "{}", gai_strerror(problem));
  }
  const std::unique_ptr<addrinfo, Frees<freeaddrinfo>> addresses(found);
  int problem = 0;
  for (const auto* address = found; address != nullptr; address = address->ai_next) {
    Connection connection(socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(connection.socket_, address->ai_addr, address->ai_addrlen) == 0) {
      return connection;
    }
    problem = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  fail(ErrorKind::Unavailable, "{}", std::generic_category().message(problem));
}

void Connection::secure(const TlsContext& context, Side side) {
  ERR_clear_error();
  tls_.reset(SSL_new(context.get()));
  SSL_set_fd(tls_.get(), socket_);
  if ((side == Side::Dialled ? SSL_connect(tls_.get()) : SSL_accept(tls_.get())) != 1) {
    failToTransfer();
  }
}

void Connection::send(std::string_view bytes) {
  const auto sent = tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
                         : ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent != std::ssize(bytes)) {
    failToTransfer();
  }
}

std::string Connection::receive(std::size_t count) {
  std::string bytes(count, '\0');
  errno = 0;
  const auto received = tls_ ? SSL_read(tls_.get(), bytes.data(), static_cast<int>(count))
                             : recv(socket_, bytes.data(), count, MSG_WAITALL);
  if (received != std::ssize(bytes)) {
    failToTransfer();
  }
  return bytes;
}

void Connection::failToTransfer() const {
  const bool isSilent = errno == EAGAIN;
  if (tls_ && SSL_get_verify_result(tls_.get()) != X509_V_OK) {
    fail(ErrorKind::InvalidInput, "its certificate does not pass with --tls-ca: {}",
         X509_verify_cert_error_string(SSL_get_verify_result(tls_.get())));
  }
  if (tls_ && ERR_peek_error() != 0) {
    fail(ErrorKind::InvalidInput, "TLS failed ({}); check --tls-cert and --tls-ca on both nodes",
         takeTlsProblem());
  }
  fail(ErrorKind::Unavailable, "{}", isSilent ? "it does not answer" : "it hung up");
}

caf::io::scribe_ptr Connection::handOver(sockets::default_multiplexer& multiplexer) {
  const auto socket = std::exchange(socket_, -1);
  std::ignore = sockets::nonblocking(socket, true);
  if (!tls_) {
    return multiplexer.new_scribe(socket);
  }
  return caf::make_counted<TlsScribe>(multiplexer, socket, std::move(tls_));
}

}  // namespace henge

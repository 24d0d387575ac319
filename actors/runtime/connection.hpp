// A TCP connection between two nodes, until CAF takes it over. Every call blocks for a few seconds at most.
// It throws InvalidInput if TLS refuses, and otherwise Unavailable.
//
// CAF's OpenSSL module is not used: it reads the key files again at each connection and aborts if they are
// gone, tells nobody why a handshake failed, and leaves that failure in OpenSSL's error queue, where the next
// read of a sound connection finds it.
#pragma once

#include <caf/io/fwd.hpp>
#include <caf/io/network/default_multiplexer.hpp>
#include <openssl/ssl.h>

#include "actors/runtime/runtime.hpp"

namespace henge {

template <auto Free>
struct Frees {
  void operator()(auto* object) const { Free(object); }
};
using TlsContext = std::unique_ptr<SSL_CTX, Frees<SSL_CTX_free>>;
using TlsSession = std::unique_ptr<SSL, Frees<SSL_free>>;

/// Each side must show a certificate that the authority signed. Throws InvalidInput, naming the flag.
TlsContext loadTlsContext(const TlsFiles& files);

class Connection {
 public:
  explicit Connection(int socket);
  Connection(Connection&& other) noexcept;
  ~Connection();

  static Connection dial(const Endpoint& endpoint);

  enum class Side : std::uint8_t { Dialled, Accepted };
  void secure(const TlsContext& context, Side side);

  void send(std::string_view bytes);
  std::string receive(std::size_t count);

  caf::io::scribe_ptr handOver(caf::io::network::default_multiplexer& multiplexer);

 private:
  [[noreturn]] void failToTransfer() const;

  int socket_;
  TlsSession tls_;
};

}  // namespace henge

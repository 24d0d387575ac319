// Preloaded into a process, this sends its TCP connections to 127.0.0.1 through the relay on the port that
// DETOUR_PORT names, so that network.py can silence them. The relay is first told the port that was meant.
// If DETOUR_LOOKUPS names a file, each host that the process looks up is added to it.
#include <cstdlib>
#include <fstream>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

int connectDirectly(int socket, const void* address, socklen_t size) {
  return static_cast<int>(syscall(SYS_connect, socket, address, size));
}

bool isTcp(int socket) {
  int type = 0;
  socklen_t size = sizeof type;
  return getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

/// Blocks even if the socket does not, which on loopback is no wait.
int connectThroughRelay(int socket, const sockaddr_in& meant) {
  static const auto kRelayPort = std::stoi(std::getenv("DETOUR_PORT"));  // NOLINT(concurrency-mt-unsafe)
  auto relay = meant;
  relay.sin_port = htons(kRelayPort);
  const auto flags = fcntl(socket, F_GETFL);
  fcntl(socket, F_SETFL, flags & ~O_NONBLOCK);
  const bool isThrough = connectDirectly(socket, &relay, sizeof relay) == 0 &&
                         send(socket, &meant.sin_port, sizeof meant.sin_port, MSG_NOSIGNAL) > 0;
  fcntl(socket, F_SETFL, flags);
  return isThrough ? 0 : -1;
}

}  // namespace

extern "C" int getaddrinfo(const char* host, const char* service, const addrinfo* wanted, addrinfo** found) {
  static const auto* const kLookups = std::getenv("DETOUR_LOOKUPS");  // NOLINT(concurrency-mt-unsafe)
  if (kLookups != nullptr && host != nullptr) {
    std::ofstream(kLookups, std::ios::app) << host << '\n';
  }
  return reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"))(host, service, wanted,
                                                                                   found);
}

extern "C" int connect(int socket, const sockaddr* address, socklen_t size) {
  const auto* meant = reinterpret_cast<const sockaddr_in*>(address);
  return address->sa_family == AF_INET && meant->sin_addr.s_addr == htonl(INADDR_LOOPBACK) && isTcp(socket)
             ? connectThroughRelay(socket, *meant)
             : connectDirectly(socket, address, size);
}

// Bounds how many connections are open. Used by the server's thread.
#pragma once

#include <algorithm>
#include <list>

#include "apps/http/edge/channel.hpp"

namespace henge::http {

class Seats {
 public:
  /// A connection's place, for as long as it lives. One that found none is only there to be told so.
  class Seat {
   public:
    /// Closes the connection that has been idle longest, if that makes room.
    Seat(Seats& seats, Channel& channel) : seats_(seats), channel_(channel) {
      if (auto* const idlest = seats_.isFull() ? seats_.findIdlest() : nullptr) {
        idlest->channel_.close();
        idlest->leave();
      }
      isGranted_ = !seats_.isFull();
      ++*(count_ = isGranted_ ? &seats_.granted_ : &seats_.denied_);
    }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat() { leave(); }

    [[nodiscard]] bool isGranted() const { return isGranted_; }

    /// While it is idle, a new connection may take its place.
    void beginIdling() { idlePlace_ = seats_.idle_.insert(seats_.idle_.end(), this); }

    void endIdling() {
      if (const auto place = std::exchange(idlePlace_, std::nullopt)) {
        seats_.idle_.erase(*place);
      }
    }

   private:
    friend class Seats;

    void leave() {
      endIdling();
      if (auto* const count = std::exchange(count_, nullptr)) {
        --*count;
      }
    }

    Seats& seats_;
    Channel& channel_;
    bool isGranted_ = false;
    /// Where it is counted. Null once it has left.
    std::size_t* count_ = nullptr;
    std::optional<std::list<Seat*>::iterator> idlePlace_;
  };

  explicit Seats(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] std::size_t limit() const { return limit_; }

  /// Whether another connection could be served or refused. If not, it is to wait in the kernel's queue.
  [[nodiscard]] bool canAttend() const {
    return !isFull() || denied_ < kMaxDenied || findIdlest() != nullptr;
  }

 private:
  static constexpr std::size_t kMaxDenied = 64;

  [[nodiscard]] bool isFull() const { return granted_ >= limit_; }

  [[nodiscard]] Seat* findIdlest() const {
    const auto idlest = std::ranges::find_if(idle_, [](Seat* seat) { return !seat->channel_.hasArrivals(); });
    return idlest == idle_.end() ? nullptr : *idlest;
  }

  std::size_t limit_;
  std::size_t granted_ = 0;
  std::size_t denied_ = 0;
  /// The longest idle first.
  std::list<Seat*> idle_;
};

}  // namespace henge::http

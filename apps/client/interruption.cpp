#include "apps/client/interruption.hpp"

#include <mutex>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>

namespace henge::client {

struct Interruption::Listener {
  void awaitSignal() {
    signals.async_wait([this](const boost::system::error_code& failure, int number) {
      if (!failure) {
        take(number);
        awaitSignal();
      }
    });
  }

  void take(int number) {
    const std::scoped_lock lock(mutex);
    // A terminal that closes may say so twice.
    const bool isPatient =
        number == SIGHUP || (repeat == Repeat::IsIgnored && (number == SIGINT || taken == SIGINT));
    if (taken != 0 && !isPatient) {
      std::ignore = std::signal(number, SIG_DFL);
      std::ignore = std::raise(number);
    }
    taken = taken == 0 || taken == SIGINT ? number : taken;
    source.request_stop();
  }

  boost::asio::io_context loop;
  boost::asio::signal_set signals{loop, SIGINT, SIGTERM};
  std::mutex mutex;
  std::stop_source source;
  Repeat repeat = Repeat::EndsProcess;
  int taken = 0;
  std::jthread thread;
};

Interruption::Interruption(Repeat repeat) : listener_(std::make_unique<Listener>()) {
  listener_->repeat = repeat;
  // Under nohup it stays ignored.
  if (struct sigaction hangUp{}; sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler != SIG_IGN) {
    listener_->signals.add(SIGHUP);
  }
  listener_->awaitSignal();
  listener_->thread = std::jthread([&loop = listener_->loop] { loop.run(); });
}

Interruption::~Interruption() {
  listener_->loop.stop();
}

std::stop_token Interruption::token() const {
  const std::scoped_lock lock(listener_->mutex);
  return listener_->source.get_token();
}

int Interruption::signal() const {
  const std::scoped_lock lock(listener_->mutex);
  return listener_->taken;
}

void Interruption::rearm() {
  const std::scoped_lock lock(listener_->mutex);
  if (listener_->taken == SIGINT) {
    listener_->taken = 0;
    listener_->source = {};
  }
}

}  // namespace henge::client

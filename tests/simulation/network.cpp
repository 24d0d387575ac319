#include "tests/simulation/network.hpp"

namespace henge::simulation {
namespace {

const Millis kNodeTimeout = Runtime::Options().nodeTimeout;

std::pair<ProcessNumber, ProcessNumber> reversed(std::pair<ProcessNumber, ProcessNumber> ends) {
  return {ends.second, ends.first};
}

}  // namespace

bool Network::hasLink(ProcessNumber from, ProcessNumber to) const {
  const auto link = links_.find({from, to});
  return from == to || (link != links_.end() && link->second.isUp);
}

void Network::send(const Transit& transit) {
  const auto& [from, to, message, answer, arrive] = transit;
  if (from == to) {
    arrive();
  } else if (hasLink(from, to) && hasLink(to, from) && (message.empty() || !dice_.oneIn(losesOneIn))) {
    enqueue({from, to}, arrive);
  }
}

void Network::enqueue(Ends ends, Action arrive) {
  auto& link = links_[ends];
  link.queue.push_back(std::move(arrive));
  const auto now = scheduler_.now();
  link.lastArrival = std::max(link.lastArrival, now + dice_.between(0ms, longestDelay));
  scheduler_.after(link.lastArrival - now, [this, ends] { deliverNext(ends); });
}

void Network::deliverNext(Ends ends) {
  if (auto& link = links_[ends]; link.cuts == 0 && !link.queue.empty()) {
    const auto arrive = std::move(link.queue.front());
    link.queue.pop_front();
    arrive();
  }
}

bool Network::isSilent(Ends ends) {
  return links_[ends].cuts > 0 || freezes_[ends.first] > 0 || freezes_[ends.second] > 0 ||
         !scheduler_.isAlive(ends.first) || !scheduler_.isAlive(ends.second);
}

bool Network::connect(ProcessNumber from, ProcessNumber to) {
  const Ends there{from, to};
  if (isSilent(there)) {
    return false;
  }
  if (!hasLink(from, to) || !hasLink(to, from)) {
    breakEnd(there);
    breakEnd(reversed(there));
    for (const auto& ends : {there, reversed(there)}) {
      links_[ends].isUp = true;
      ++links_[ends].era;
    }
  }
  return true;
}

void Network::breakEnd(Ends ends) {
  if (std::exchange(links_[ends].isUp, false)) {
    runtime_.simulatedActors().noteLinkBroken(ends.first, ends.second);
    links_[reversed(ends)].queue.clear();
  }
}

void Network::watch(Ends ends, bool wasSilent) {
  auto& link = links_[ends];
  if (!link.isUp || isSilent(ends) == wasSilent) {
    return;
  }
  const auto breakUnlessMended = [this, ends, era = ++link.era] {
    if (links_[ends].era == era) {
      breakEnd(ends);
    }
  };
  if (!wasSilent) {
    // Heartbeats are checked a few times in a timeout.
    scheduler_.after(kNodeTimeout + dice_.between(0ms, kNodeTimeout / 5), breakUnlessMended);
  } else if (!links_[reversed(ends)].isUp) {
    scheduler_.after(dice_.between(0ms, longestDelay), breakUnlessMended);
  }
}

void Network::noteEnded(ProcessNumber process, bool closesLinks) {
  for (auto& [ends, link] : links_) {
    if (ends.first != process || !std::exchange(link.isUp, false)) {
      continue;
    }
    const auto back = reversed(ends);
    if (closesLinks) {
      enqueue(ends, [this, back] { breakEnd(back); });
    }
    links_[back].queue.clear();
    watch(back, false);
  }
}

void Network::setFrozen(ProcessNumber process, bool isFrozen) {
  std::map<Ends, bool> before;
  for (const auto& [ends, link] : links_) {
    before[ends] = isSilent(ends);
  }
  freezes_[process] += isFrozen ? 1 : -1;
  for (const auto& [ends, wasSilent] : before) {
    watch(ends, wasSilent);
  }
}

void Network::setCut(ProcessNumber one, ProcessNumber other, bool isCut) {
  for (const auto& ends : {Ends(one, other), Ends(other, one)}) {
    const bool wasSilent = isSilent(ends);
    auto& link = links_[ends];
    link.cuts += isCut ? 1 : -1;
    watch(ends, wasSilent);
    for (std::size_t held = 0; !isCut && held < link.queue.size(); ++held) {
      scheduler_.after(dice_.between(0ms, longestDelay), [this, ends] { deliverNext(ends); });
    }
  }
}

}  // namespace henge::simulation

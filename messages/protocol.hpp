// How protocols are declared. A message is a struct with its fields listed, a line on its purpose, and the
// type of its answer; every message is a request. A protocol is the list of messages that an actor takes.
#pragma once

#include <memory>

#include "base/codec.hpp"

namespace henge {

/// Some actor, on any node, for all its life: after a lost link the same address works again. Only the
/// runtime can look inside.
using Address = std::shared_ptr<void>;

/// A message's bytes, and beside them its addresses, which only the runtime can write.
struct MessageWriter : ByteWriter {
  std::vector<Address> addresses;
};

struct MessageReader : ByteReader {
  std::vector<Address> addresses;
};

/// Named figures, for people.
using Status = std::vector<std::pair<std::string, std::string>>;

struct GetStatus {
  static constexpr std::string_view kPurpose = "Say what you are doing";
  using Answer = Status;
};
HENGE_FIELDS(GetStatus)

template <class... Own>
struct Protocol {
  using Messages = boost::mp11::mp_list<GetStatus, Own...>;
  /// What an error calls the actor. Protocols that are spoken across nodes say it more exactly.
  static constexpr std::string_view kRole = "actor";

  template <class... More>
  using With = Protocol<Own..., More...>;
};

template <class P, class Message>
concept Takes = boost::mp11::mp_contains<typename P::Messages, Message>::value;

/// An actor that speaks protocol `P`. May be null.
template <class P>
struct Ref {
  Address address{};

  explicit operator bool() const { return address != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

  /// The same actor, seen through a part of its protocol.
  template <class Part>
  [[nodiscard]] Ref<Part> as() const {
    static_assert(boost::mp11::mp_empty<
                  boost::mp11::mp_set_difference<typename Part::Messages, typename P::Messages>>::value);
    return {address};
  }

  void encodeTo(MessageWriter& out) const {
    out.varint(out.addresses.size());
    out.addresses.push_back(address);
  }
  static Ref decodeFrom(MessageReader& in) { return {in.addresses.at(in.varint())}; }
};

/// How long an actor holds a request for news before it answers that there is none.
inline constexpr std::chrono::seconds kLongPoll{10};
/// How long to wait for an answer, unless the message has a deadline of its own.
inline constexpr std::chrono::seconds kRequestTimeout{30};

}  // namespace henge

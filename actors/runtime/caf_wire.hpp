// Henge's messages as CAF types. CAF sees only bytes and addresses, because its own serialiser hangs on an
// infinite double and changes others. Within a process nothing is encoded or copied.
#pragma once

#include <caf/actor_cast.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/deserializer.hpp>
#include <caf/meta/type_name.hpp>
#include <caf/sec.hpp>
#include <caf/serializer.hpp>
#include <caf/typed_actor.hpp>

#include "actors/runtime/actor.hpp"

namespace henge::wire {

/// Work for an actor's own thread. It never leaves the process.
struct Call {
  std::function<void(Actor&)> action;
};

struct Failure {
  ErrorKind kind = ErrorKind::Internal;
  std::string message{};
};
HENGE_FIELDS(Failure, kind, message)

/// Either a body, or why there is none. A request has a failure only if it could not be decoded.
struct Parcel {
  Erased body{};
  Failure failure{};

  Result<Erased> open() {
    return body ? Result<Erased>(std::move(body)) : Error(failure.kind, failure.message);
  }
  static Parcel of(Result<Erased> result) {
    return result.ok() ? Parcel{std::move(result.value())}
                       : Parcel{nullptr, {result.error().kind(), result.error().what()}};
  }
};

template <class Message>
struct Request : Parcel {
  using Body = Message;
};

template <class T>
struct Answer : Parcel {
  using Body = T;
};

caf::error writeParcel(caf::serializer& sink, const Parcel& parcel,
                       void (*writeBody)(MessageWriter&, const void*));
caf::error readParcel(caf::deserializer& source, Parcel& parcel, Erased (*readBody)(MessageReader&));

template <class Inspector, std::derived_from<Parcel> Typed>
typename Inspector::result_type inspect(Inspector& inspector, Typed& parcel) {
  using Body = typename Typed::Body;
  if constexpr (std::is_base_of_v<caf::serializer, Inspector>) {
    return writeParcel(inspector, parcel, [](MessageWriter& out, const void* body) {
      codec::write(out, *static_cast<const Body*>(body));
    });
  } else if constexpr (std::is_base_of_v<caf::deserializer, Inspector>) {
    return readParcel(inspector, parcel, [](MessageReader& in) -> Erased {
      return std::make_shared<Body>(codec::read<Body>(in));
    });
  } else {
    return inspector(caf::meta::type_name("parcel"));
  }
}

template <class... Messages>
using TypedHandle =
    caf::typed_actor<caf::reacts_to<Call>, typename caf::replies_to<Request<Messages>>::template with<
                                               Answer<typename Messages::Answer>>...>;

}  // namespace henge::wire

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(henge::wire::Call)

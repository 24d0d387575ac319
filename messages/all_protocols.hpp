// The one list from which the runtime learns every protocol and message. An actor whose protocol is missing
// here does not compile, so no message can be left without a wire form.
#pragma once

#include "messages/gateway.hpp"
#include "messages/overlord.hpp"

namespace henge {

using AllProtocols =
    boost::mp11::mp_list<Protocol<>, MemberProtocol, DirectoryUser, MetadataProtocol, CoordinatorProtocol,
                         BalancerProtocol, HistoricalProtocol, LoaderProtocol, BrokerProtocol,
                         OverlordProtocol, SupervisorProtocol, WorkerProtocol, BatchPeonProtocol,
                         StreamPeonProtocol, PartitionReaderProtocol, ChronicleProtocol, GatewayProtocol>;

template <class P>
using MessagesOf = typename P::Messages;

using AllMessages =
    boost::mp11::mp_unique<boost::mp11::mp_flatten<boost::mp11::mp_transform<MessagesOf, AllProtocols>>>;

template <class Message>
inline constexpr std::size_t kMessageNumber = boost::mp11::mp_find<AllMessages, Message>::value;

}  // namespace henge

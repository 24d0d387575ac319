#include "actors/runtime/runtime.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/typed_event_based_actor.hpp>
#include <sched.h>

#include "actors/runtime/actor_pool.hpp"
#include "actors/runtime/caf_host.hpp"
#include "actors/runtime/carrier.hpp"
#include "actors/runtime/roster.hpp"
#include "actors/runtime/test_scheduling.hpp"
#include "base/text.hpp"
#include "messages/type_names.hpp"

namespace henge {
namespace runtime {

namespace mp = boost::mp11;
using Mode = Runtime::Options::Mode;

constexpr std::size_t kLeastActorThreads = 4;
constexpr std::size_t kIoThreads = 8;
constexpr std::size_t kDiallerThreads = 64;
/// Far more than brokers admit. Only those that are needed are started.
constexpr std::size_t kQueryThreads = 1024;

/// The roles that a query passes through. Their handlers are short, so a Carrier may hold one up for another.
using CarriedProtocols =
    mp::mp_list<GatewayProtocol, BrokerProtocol, HistoricalProtocol, WorkerProtocol, StreamPeonProtocol>;

/// The actor whose handler runs on this thread, and so is the parent of what is spawned here.
thread_local Address runningActor;

class Running {
 public:
  explicit Running(Address actor) : outer_(std::exchange(runningActor, std::move(actor))) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { runningActor = std::move(outer_); }

 private:
  Address outer_;
};

/// StreamPeon gives stream-peon.
std::string kindOf(const Actor& actor) {
  std::string kind;
  for (const char letter : shortNameOf(typeid(actor))) {
    kind += std::isupper(static_cast<unsigned char>(letter)) != 0 && !kind.empty() ? "-" : "";
    kind += letter;
  }
  return lowerCase(kind);
}

struct Birth {
  const HostEnvironment* environment;
  Roster* roster;
  Spawnable* role;
  /// The actor adds its address.
  ActorInfo* info;
  bool isCarried;
};

template <class... Messages>
class TypedRole final : public wire::TypedHandle<Messages...>::base {
 public:
  using Base = typename wire::TypedHandle<Messages...>::base;

  TypedRole(caf::actor_config& configuration, Birth birth)
      : Base(configuration),
        roster_(*birth.roster),
        isCarried_(birth.isCarried),
        host_(std::in_place, *this, *birth.environment, std::move(*birth.role)) {
    birth.info->actor = {host_->address()};
    stopAtOnce_ = !roster_.add(*birth.info, mailbox_);
  }

  using Base::consume;
  using Base::enqueue;

  /// CAF can tell a mailbox's size only on the actor's own thread, which is of no use when that is busy.
  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* /*context*/) override {
    ++mailbox_;
    Base::enqueue(std::move(element), isCarried_ ? Carrier::unitFor(this->home_system()) : nullptr);
  }

  /// No role skips a message, so each comes here once.
  caf::invoke_message_result consume(caf::mailbox_element& element) override {
    --mailbox_;
    const Running running(host_->address());
    return Base::consume(element);
  }

  typename Base::behavior_type make_behavior() override {
    const Running running(host_->address());
    stopAtOnce_ ? post(host_->address(), &Actor::stop) : host_->start();
    return {[this](const wire::Call& call) { host_->run(call); },
            [this](wire::Request<Messages>& request) {
              using Answer = wire::Answer<typename Messages::Answer>;
              const auto asker = this->current_sender() ? this->current_sender()->id() : 0;
              auto promise = this->template make_response_promise<Answer>();
              host_->dispatch(asker, kMessageNumber<Messages>, request.open(),
                              [promise](Result<Erased> answer) mutable {
                                promise.deliver(Answer{wire::Parcel::of(std::move(answer))});
                              });
              return promise;
            }...};
  }

  void on_exit() override {
    const auto address = host_->address();
    host_.reset();
    roster_.remove(address.get());
  }

 private:
  Roster& roster_;
  const bool isCarried_;
  std::optional<CafHost> host_;
  std::atomic<std::uint64_t> mailbox_ = 0;
  bool stopAtOnce_ = false;
};

template <class T>
caf::behavior expectAnswer(ErasedCallback then, std::function<void()> whenDown) {
  return {[then = std::move(then)](wire::Answer<T>& answer) { then(answer.open()); },
          [whenDown = std::move(whenDown)](const caf::error&) { whenDown(); }};
}

template <class Message>
using AnswerOf = typename Message::Answer;

template <class... Messages>
std::vector<MessageType> describeMessages(mp::mp_list<Messages...> /*list*/) {
  return {{shortNameOf(typeid(Messages)),
           [](Erased message) { return caf::make_message(wire::Request<Messages>{{std::move(message)}}); },
           expectAnswer<AnswerOf<Messages>>}...};
}

/// Not the machine's cores: a container or taskset may allow fewer.
std::size_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

struct Configuration : wire::ConfigurationWithAddresses {
  Configuration(Mode mode, Millis nodeTimeout) {
    // Work stealing polls, which costs an eighth of a core at 50 messages a second.
    set("scheduler.policy", caf::atom(mode == Mode::Simulated ? "testing" : "sharing"));
    set("scheduler.max-threads", std::max(usableCores(), kLeastActorThreads));
    set("logger.file-verbosity", caf::atom("quiet"));
    set("logger.console-verbosity", caf::atom("quiet"));
    registerTypes<wire::Request>(AllMessages(), "request ");
    registerTypes<wire::Answer>(mp::mp_unique<mp::mp_transform<AnswerOf, AllMessages>>(), "answer ");
    registerType<wire::Call>("call");
    if (mode == Mode::Networked) {
      Links::configure(*this, nodeTimeout);
    }
  }

  template <template <class> class Wrapper, class... Types>
  void registerTypes(mp::mp_list<Types...> /*list*/, const std::string& prefix) {
    (registerType<Wrapper<Types>>(prefix + shortNameOf(typeid(Types))), ...);
  }

  /// add_message_type would also compile a vector and a stream of each type.
  template <class T>
  void registerType(const std::string& name) {
    type_names_by_rtti.emplace(typeid(T), name);
    value_factories_by_name.emplace(name, &caf::make_type_erased_value<T>);
    value_factories_by_rtti.emplace(typeid(T), &caf::make_type_erased_value<T>);
  }
};

}  // namespace runtime

using namespace runtime;

bool isInProcess(const Address& actor) {
  const auto addressee = wire::addresseeOf(actor);
  const auto asker = wire::addresseeOf(runningActor);
  return addressee && addressee->local && (!asker || asker->process == addressee->process);
}

struct Runtime::System {
  System(const Options& options, TlsContext tls)
      : configuration(options.mode, options.nodeTimeout),
        caf(configuration),
        simulation(options.mode == Mode::Simulated ? std::make_unique<TestScheduling>(caf) : nullptr),
        environment{simulation ? static_cast<Clock&>(*simulation) : systemClock,
                    describeMessages(AllMessages()), configuration.addresses},
        io(caf, kIoThreads),
        diallers(caf, kDiallerThreads),
        drivers(caf, 16 + (2 * usableCores())),
        queries(caf, kQueryThreads),
        compute(caf, usableCores()),
        scheduler(forLoops(), environment.clock) {
    if (options.mode == Mode::Networked) {
      environment.links = &links.emplace(caf, configuration.addresses, std::move(tls));
    } else if (simulation) {
      environment.simulator = options.simulator != nullptr ? options.simulator : &plainSimulator;
      environment.hosts = &simulation->hosts();
    }
  }

  Executor& forJobs(ActorPool& pool) const {
    return simulation ? static_cast<Executor&>(*environment.simulator) : pool;
  }
  Executor& forLoops() { return simulation ? static_cast<Executor&>(inlineExecutor) : compute; }

  Configuration configuration;
  caf::actor_system caf;
  SystemClock systemClock;
  Simulator plainSimulator;
  /// Null unless it is simulated.
  std::unique_ptr<TestScheduling> simulation;
  HostEnvironment environment;
  Roster roster;
  InlineExecutor inlineExecutor;
  std::optional<Links> links;
  ActorPool io;
  ActorPool diallers;
  ActorPool drivers;
  ActorPool queries;
  ActorPool compute;
  CoreScheduler scheduler;
};

Runtime::Runtime(const Options& options) {
  system_ = std::make_unique<System>(options, options.tls ? loadTlsContext(*options.tls) : nullptr);
}

Runtime::~Runtime() {
  shutDown();
}

void Runtime::shutDown() {
  system_->roster.stopAll();
  if (system_->simulation) {
    system_->simulation->finish();
    return;
  }
  if (system_->links) {
    system_->links->close();
  }
  system_->roster.awaitEmpty();
  for (auto* pool :
       {&system_->io, &system_->diallers, &system_->drivers, &system_->queries, &system_->compute}) {
    pool->close();
  }
  system_->caf.await_all_actors_done();
}

Address Runtime::spawnErased(Spawnable role) {
  ActorInfo info{.parent = {runningActor}, .kind = kindOf(*role.actor), .label = role.actor->label()};
  mp::mp_with_index<mp::mp_size<AllProtocols>>(role.protocolNumber, [&](auto number) {
    using P = mp::mp_at<AllProtocols, decltype(number)>;
    info.protocol = shortNameOf(typeid(P));
    system_->caf.spawn<mp::mp_apply<TypedRole, MessagesOf<P>>>(Birth{
        &system_->environment, &system_->roster, &role, &info, mp::mp_contains<CarriedProtocols, P>::value});
  });
  return info.actor.address;
}

std::vector<ActorInfo> Runtime::listActors() {
  return system_->roster.list();
}

Address Runtime::makeErasedAlias() {
  return std::make_shared<wire::Addressee>();
}

void Runtime::pointErasedAlias(const Address& alias, const Address& target) {
  static_cast<wire::Addressee*>(alias.get())->target = target;
}

Executor& Runtime::io() {
  return system_->forJobs(system_->io);
}

Executor& Runtime::diallers() {
  return system_->forJobs(system_->diallers);
}

Executor& Runtime::drivers() {
  return system_->forJobs(system_->drivers);
}

Executor& Runtime::compute() {
  return system_->forLoops();
}

Executor& Runtime::queries() {
  return system_->forJobs(system_->queries);
}

CoreScheduler& Runtime::scheduler() {
  return system_->scheduler;
}

const Clock& Runtime::clock() {
  return system_->environment.clock;
}

std::uint16_t Runtime::listen(const Endpoint& endpoint) {
  return system_->links.value().listen(endpoint);
}

void Runtime::acceptFor(const Ref<MemberProtocol>& member) {
  system_->links.value().acceptFor(member.address);
}

Ref<MemberProtocol> Runtime::connect(const Endpoint& endpoint, const Ref<MemberProtocol>& expected) {
  if (system_->simulation) {
    return system_->environment.simulator->connect(endpoint, expected);
  }
  return {system_->links.value().connect(endpoint, expected.address)};
}

void Runtime::simulate(Millis duration) {
  system_->simulation->run(duration);
}

SimulatedActors& Runtime::simulatedActors() {
  return *system_->simulation;
}

}  // namespace henge

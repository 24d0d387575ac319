#include "apps/repl/forms/message_forms.hpp"

#include "apps/repl/forms/answer_writer.hpp"
#include "apps/repl/forms/message_reader.hpp"
#include "apps/repl/forms/type_book.hpp"
#include "base/text.hpp"

namespace henge::repl {
namespace {

namespace mp = boost::mp11;

struct AllForms {
  AllForms() {
    mp::mp_for_each<mp::mp_transform<mp::mp_identity, AllMessages>>(
        [&]<class Message>(mp::mp_identity<Message>) { add<Message>(); });
    mp::mp_for_each<AllProtocols>([&]<class P>(P) {
      mp::mp_for_each<mp::mp_transform<mp::mp_identity, MessagesOf<P>>>(
          [&]<class Message>(mp::mp_identity<Message>) {
            forms[kMessageNumber<Message>].protocols.push_back(shortNameOf(typeid(P)));
          });
    });
  }

  template <class Message>
  void add() {
    using Answer = typename Message::Answer;
    const auto read = [](MessageReading& reading, const Json& fields) -> Erased {
      const auto message = std::make_shared<Message>();
      reading.read(fields, *message);
      return message;
    };
    const auto write = [](const ActorList& actors, const void* answer) {
      return AnswerWriter(actors).write(*static_cast<const Answer*>(answer));
    };
    forms.push_back({kMessageNumber<Message>,
                     shortNameOf(typeid(Message)),
                     Message::kPurpose,
                     fieldsOf<Message>(types),
                     describeType<Answer>(types),
                     {},
                     read,
                     write});
  }

  std::vector<MessageForm> forms;
  TypeBook types;
};

const AllForms& allForms() {
  static const AllForms kForms;
  return kForms;
}

}  // namespace

void MessageForm::checkIsTakenBy(const NamedActor& actor) const {
  if (!isTakenBy(actor)) {
    fail(ErrorKind::InvalidInput, "The {} does not take {}; it takes: {}", actor.info.kind, name,
         fmt::join(messageNames(&actor), ", "));
  }
}

Erased MessageForm::read(const Json& given, const ActorList& actors) const {
  MessageReading reading(actors);
  auto message = attempt([&] { return readErased(reading, given); });
  if (!message.ok()) {
    const auto path = reading.path();
    fail(message.error().kind(), "{}{}: {}", name, path.empty() ? "" : ", field [" + excerpt(path) + "]",
         message.error().what());
  }
  for (const auto& field : fields) {
    if (field.isNeeded && std::ranges::count(given.keys, field.name) == 0) {
      fail(ErrorKind::InvalidInput, "{} needs {}=...; see `help {}`", name, field.name, name);
    }
  }
  return message.value();
}

const std::vector<MessageForm>& messageForms() {
  return allForms().forms;
}

const TypeBook& messageTypes() {
  return allForms().types;
}

const MessageForm* findMessage(std::string_view name) {
  const auto& forms = messageForms();
  const auto found =
      std::ranges::find(forms, lowerCase(name), [](const auto& form) { return lowerCase(form.name); });
  return found == forms.end() ? nullptr : &*found;
}

std::vector<std::string> messageNames(const NamedActor* actor) {
  std::vector<std::string> names;
  for (const auto& form : messageForms()) {
    if (actor == nullptr || form.isTakenBy(*actor)) {
      names.push_back(form.name);
    }
  }
  return names;
}

}  // namespace henge::repl

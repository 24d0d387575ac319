// Every message of every protocol, as the REPL reads, shows and explains it. All of it derives from
// messages/, so a new message needs no code here.
#pragma once

#include "apps/repl/actor_list.hpp"

namespace henge::repl {

class MessageReading;

struct FieldForm {
  std::string name;
  std::string type;
  /// As a message's own field, it must be given.
  bool isNeeded = false;
};

/// The fields of structs, by their names.
using TypeBook = std::map<std::string, std::vector<FieldForm>>;

struct MessageForm {
  std::size_t number = 0;
  std::string name;
  std::string_view purpose;
  std::vector<FieldForm> fields;
  std::string answerType;
  /// The names of those that have it.
  std::vector<std::string> protocols;
  Erased (*readErased)(MessageReading& reading, const Json& fields) = nullptr;
  Json (*writeAnswer)(const ActorList& actors, const void* answer) = nullptr;

  [[nodiscard]] bool isTakenBy(const NamedActor& actor) const {
    return std::ranges::count(protocols, actor.info.protocol) > 0;
  }
  // These throw InvalidInput or NotFound.
  void checkIsTakenBy(const NamedActor& actor) const;
  [[nodiscard]] Erased read(const Json& given, const ActorList& actors) const;
};

/// By number.
const std::vector<MessageForm>& messageForms();
/// Those within messages and answers.
const TypeBook& messageTypes();

/// In any letter case. Null if there is none.
const MessageForm* findMessage(std::string_view name);
/// Of all messages if there is no actor.
std::vector<std::string> messageNames(const NamedActor* actor = nullptr);

}  // namespace henge::repl

// The types whose JSON does not follow from a list of fields. Reading throws InvalidInput.
#pragma once

#include "apps/repl/value.hpp"
#include "messages/protocol.hpp"
#include "segment/table.hpp"

namespace henge::repl {

using Leaves = boost::mp11::mp_list<bool, double, std::string, Blob, Timestamp, Interval, Value, Table>;

template <class T>
concept ALeaf = boost::mp11::mp_contains<Leaves, T>::value;

/// What help calls each of them.
inline constexpr std::array kLeafNames{"true|false", "number",   "text",   "base64",
                                       "time",       "interval", "scalar", "rows"};

Json jsonOf(bool value);
Json jsonOf(double value);
Json jsonOf(const std::string& value);
Json jsonOf(const Blob& value);
Json jsonOf(Timestamp value);
Json jsonOf(const Interval& value);
Json jsonOf(const Value& value);
Json jsonOf(const Table& value);
/// A figure that is a count or a flag becomes one.
Json jsonOfStatus(const Status& status);

// A word on a command's line is text, so each also takes that.
void readLeaf(const Json& json, bool& value);
void readLeaf(const Json& json, double& value);
void readLeaf(const Json& json, std::string& value);
void readLeaf(const Json& json, Blob& value);
void readLeaf(const Json& json, Timestamp& value);
void readLeaf(const Json& json, Interval& value);
void readLeaf(const Json& json, Value& value);
void readLeaf(const Json& json, Table& value);
/// Milliseconds, or a text with a unit.
Millis readDuration(const Json& json);

}  // namespace henge::repl

// What the fields of many events hold, kept in little memory. Not thread-safe.
#pragma once

#include <map>
#include <set>

#include "base/json_reader.hpp"
#include "ingest/sample/field_profile.hpp"
#include "ingest/sample/recorded_event.hpp"

namespace henge {

class Profile {
 public:
  static constexpr std::size_t kMaxEvents = 20'000;
  static constexpr std::size_t kMaxPaths = 200;

  /// Says whether there is room for more. Throws InvalidInput if there are more fields than a datasource may
  /// have.
  bool add(const RecordedEvent& event);

  // The parts of add(), for a reader of all the input, which cannot afford to record each event.
  /// Adds it if it is new.
  std::size_t placeOf(std::string_view name);
  void addNested(std::string_view input);

  /// In the order in which they first came.
  std::vector<FieldProfile> fields;
  std::size_t events = 0;
  /// Why the first event that the format rejected was.
  std::string firstRejection;
  /// By name, the JSONPath of each value within an object. Where its name is taken, the path is the name.
  std::map<std::string, std::string> paths;
  /// The names of what no path gives a plain value of, or that came after kMaxPaths.
  std::set<std::string> unflattened;

 private:
  void addPaths(const JsonField& value, const std::string& name, const std::string& path);

  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t bytes_ = 0;
};

}  // namespace henge

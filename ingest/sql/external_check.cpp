#include "ingest/sql/external_check.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace henge {

void ExternalCheck::add(const ExternalBlock& block) {
  report_.add(block.report);
  for (std::size_t place = 0; place < hasField_.size(); ++place) {
    hasField_[place] = hasField_[place] || block.hasField[place];
  }
  if (otherFields_.empty()) {
    otherFields_ = block.otherFields;
  }
}

std::string ExternalCheck::conclude() const {
  if (report_.processed + report_.processedWithError == 0) {
    if (report_.unparseable > 0) {
      const auto& first = report_.samples.at(0);
      fail(ErrorKind::InvalidInput, "{}: None of {} could be parsed. The first is at {}: {}", kParseFault,
           counted(report_.unparseable, "row"), first.place, first.problem);
    }
    return "An external table has no rows";
  }
  std::vector<std::string> missing;
  for (std::size_t place = 0; place < hasField_.size(); ++place) {
    if (const auto& [field, column] = table_.columns[place]; !hasField_[place] && !column.empty()) {
      refuseRespelled(field.name);
      missing.push_back(field.name);
    }
  }
  if (!otherFields_.empty() && std::ranges::count(hasField_, true) == 0) {
    fail(ErrorKind::InvalidInput,
         "{}: The input has none of the declared columns, such as [{}]. Its first field is [{}]; check the "
         "names, and the format's delimiter and header",
         kParseFault, excerpt(table_.columns[0].field.name), excerpt(otherFields_[0]));
  }
  return missing.empty() ? ""
                         : fmt::format("No row of the input has these columns, so they are null: [{}]",
                                       excerpt(fmt::to_string(fmt::join(missing, ", ")), 1000));
}

void ExternalCheck::refuseRespelled(const std::string& column) const {
  for (const auto& other : otherFields_) {
    if (lowerCase(trim(other)) == lowerCase(trim(column))) {
      fail(ErrorKind::InvalidInput,
           "{}: The input has no field [{}], but has [{}]; declare it as it is written", kParseFault,
           excerpt(column), excerpt(other));
    }
  }
}

}  // namespace henge

#include "query/expression/families/prepared.hpp"

#include "query/expression/batch_charge.hpp"

namespace henge::expression {
namespace {

std::optional<Settings> literalSettingsOf(const std::vector<NodePtr>& arguments) {
  Settings settings;
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    if (arguments[at]->constant() == nullptr) {
      return std::nullopt;
    }
    settings.at(at - 1) = *arguments[at]->constant();
  }
  return settings;
}

/// A list that is decoded, or a pattern that is parsed, is several times as large as its text.
NodePtr chargedForSettings(NodePtr node, const Settings& settings) {
  constexpr std::size_t kGrowth = 5;
  std::size_t bytes = 0;
  for (const auto& setting : settings) {
    const auto* text = std::get_if<std::string>(&setting);
    bytes += text != nullptr ? text->size() : 0;
  }
  return charged(std::move(node), kGrowth * bytes);
}

Settings settingsOf(const Row& row) {
  Settings settings;
  for (std::size_t at = 1; at < row.size(); ++at) {
    settings.at(at - 1) = row.value(at);
  }
  return settings;
}

}  // namespace

NodePtr preparedRowWise(const Call& call, ValueType result, std::vector<NodePtr> arguments,
                        std::function<RowFunction(const Settings&)> prepare, Nulls nulls) {
  if (const auto settings = literalSettingsOf(arguments)) {
    auto function = call.naming([&] { return prepare(*settings); });
    return function ? chargedForSettings(call.rowWise(result, {arguments[0]}, std::move(function), nulls),
                                         *settings)
                    : constantNode({}, result);
  }
  auto forRow = [nulls, prepare = std::move(prepare)](const Row& row) {
    const auto function = row.isNull(0) && nulls == Nulls::Propagate ? nullptr : prepare(settingsOf(row));
    return function ? function(row) : Value();
  };
  return call.rowWise(result, std::move(arguments), std::move(forRow), Nulls::Pass);
}

NodePtr preparedNumberWise(const Call& call, std::vector<NodePtr> arguments,
                           std::function<UnaryKernel(const Settings&)> prepare) {
  if (const auto settings = literalSettingsOf(arguments)) {
    auto kernel = call.naming([&] { return prepare(*settings); });
    return kernel ? numberWise({ValueType::Long, true}, arguments[0], std::move(kernel))
                  : constantNode({}, ValueType::Long);
  }
  auto forRow = [prepare = std::move(prepare)](const Row& row) {
    const auto kernel = row.isNull(0) ? nullptr : prepare(settingsOf(row));
    if (!kernel) {
      return Value();
    }
    Batch one{{.longs = {row.integer(0)}}};
    kernel(one.values);
    return one.valueAt(0);
  };
  return call.rowWise(ValueType::Long, std::move(arguments), std::move(forRow), Nulls::Pass);
}

}  // namespace henge::expression

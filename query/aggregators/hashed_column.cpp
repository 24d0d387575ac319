#include "query/aggregators/hashed_column.hpp"

#include <cmath>

#include "base/error.hpp"
#include "query/aggregators/sketches/mix_bits.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

class HashedNumbers final : public Column {
 public:
  HashedNumbers(ColumnPtr source, const ValueHasher& hasher)
      : Column({ValueType::Long, source->shape().nullable, source->shape().multiValue}, source->rows()),
        source_(std::move(source)),
        hasher_(hasher) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto values = source_->read(selection);
    if (values.type == ValueType::Long) {
      std::ranges::transform(values.longs, values.longs.begin(), hasher_.ofLong);
      return values;
    }
    values.longs.resize(values.doubles.size());
    // Zero and NaN each have several patterns of bits.
    std::ranges::transform(values.doubles, values.longs.begin(), [&](double number) {
      return hasher_.ofDouble(std::isnan(number) ? std::nan("") : number + 0.0);
    });
    values.doubles = {};
    values.type = ValueType::Long;
    return values;
  }

 private:
  ColumnPtr source_;
  ValueHasher hasher_;
};

class HashedTexts final : public Column {
 public:
  HashedTexts(ColumnPtr source, const ValueHasher& hasher)
      : Column({ValueType::Long, true, source->shape().multiValue}, source->rows()),
        source_(std::move(source)) {
    const auto dictionary = source_->dictionary();
    hashes_.assign(dictionary->size(), 0);
    for (std::uint32_t id = 1; id < dictionary->size(); ++id) {
      hashes_[id] = static_cast<std::int64_t>(hasher.ofText((*dictionary)[id]));
      skippedId_ = hasher.skipsEmptyText && (*dictionary)[id].empty() ? id : skippedId_;
    }
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto texts = source_->read(selection);
    Vector hashes{.longs = gather(hashes_, texts.ids),
                  .nulls = Buffer<std::uint8_t>(texts.ids.size()),
                  .rowEnds = std::move(texts.rowEnds)};
    std::ranges::transform(texts.ids, hashes.nulls.begin(),
                           [skipped = skippedId_](auto id) { return id == kNullId || id == skipped; });
    return hashes;
  }

 private:
  ColumnPtr source_;
  Buffer<std::int64_t> hashes_;
  std::uint32_t skippedId_ = kNullId;
};

class PooledHashes final : public Column {
 public:
  explicit PooledHashes(std::vector<ColumnPtr> parts)
      : Column({ValueType::Long, true, true}, parts[0]->rows()), parts_(std::move(parts)) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    std::vector<Vector> parts;
    parts.reserve(parts_.size());
    for (const auto& part : parts_) {
      parts.push_back(part->read(selection));
    }
    Vector pooled;
    for (std::uint32_t row = 0; row < selection.count(); ++row) {
      for (const auto& part : parts) {
        for (auto at = part.rowStart(row); at < part.rowStart(row + 1); ++at) {
          pooled.longs.push_back(part.longs[at]);
          pooled.nulls.push_back(part.isNullAt(at) ? 1 : 0);
        }
      }
      pooled.rowEnds.push_back(static_cast<std::uint32_t>(pooled.longs.size()));
    }
    return pooled;
  }

 private:
  std::vector<ColumnPtr> parts_;
};

class CombinedHashes final : public Column {
 public:
  explicit CombinedHashes(std::vector<ColumnPtr> parts)
      : Column({ValueType::Long}, parts[0]->rows()), parts_(std::move(parts)) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    Vector combined{.longs = Buffer<std::int64_t>(selection.count(), 0)};
    for (const auto& column : parts_) {
      const auto part = column->read(selection);
      for (std::uint32_t row = 0; row < selection.count(); ++row) {
        auto sum = static_cast<std::uint64_t>(combined.longs[row]);
        for (auto at = part.rowStart(row); at < part.rowStart(row + 1); ++at) {
          sum += part.isNullAt(at) ? 0 : static_cast<std::uint64_t>(part.longs[at]);
        }
        combined.longs[row] = static_cast<std::int64_t>(mixBits(sum));
      }
    }
    return combined;
  }

 private:
  std::vector<ColumnPtr> parts_;
};

}  // namespace

ColumnPtr hashColumn(ColumnPtr source, const ValueHasher& hasher) {
  if (source->type() == ValueType::State) {
    fail(ErrorKind::InvalidInput, "A column of aggregator states cannot be counted together with others");
  }
  if (isNumeric(source->type())) {
    return std::make_shared<const HashedNumbers>(std::move(source), hasher);
  }
  auto texts = castColumn(std::move(source), ValueType::String);
  const auto bytes = texts->dictionarySize().entries * sizeof(std::int64_t);
  return expression::charged(std::make_shared<const HashedTexts>(std::move(texts), hasher), bytes);
}

ColumnPtr poolHashes(std::vector<ColumnPtr> hashed) {
  return hashed.size() == 1 ? hashed[0] : std::make_shared<const PooledHashes>(std::move(hashed));
}

ColumnPtr combineHashes(std::vector<ColumnPtr> hashed) {
  return std::make_shared<const CombinedHashes>(std::move(hashed));
}

}  // namespace henge

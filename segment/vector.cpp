#include "segment/vector.hpp"

#include <numeric>

namespace henge {

Buffer<std::uint32_t> orderByPart(std::span<const std::uint32_t> parts, std::span<std::uint32_t> ends) {
  const auto next = ends.subspan(1);
  for (const auto part : parts) {
    ++next[part];
  }
  for (std::uint32_t start = 0; auto& count : next) {
    start += std::exchange(count, start);
  }
  Buffer<std::uint32_t> order(parts.size());
  for (std::uint32_t at = 0; at < parts.size(); ++at) {
    order[next[parts[at]]++] = at;
  }
  return order;
}

Buffer<std::uint32_t> sequence(std::size_t count, std::size_t first) {
  Buffer<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<std::uint32_t>(first));
  return numbers;
}

Vector Vector::ofNulls(ValueType type, std::size_t rows) {
  Vector vector{.type = type};
  vector.withValues([&](auto values) { (vector.*values).assign(rows, 0); });
  if (isNumeric(type)) {
    vector.nulls.assign(rows, 1);
  }
  return vector;
}

std::size_t Vector::heapBytes() const {
  return (8 * (longs.capacity() + doubles.capacity())) + (4 * (ids.capacity() + rowEnds.capacity())) +
         nulls.capacity();
}

Vector Vector::takeValues(std::span<const std::uint32_t> values) const {
  Vector taken{.type = type};
  withValues([&](auto array) { taken.*array = gather(this->*array, values); });
  if (!nulls.empty()) {
    taken.nulls = gather(nulls, values);
  }
  return taken;
}

Vector Vector::take(std::span<const std::uint32_t> rows) const {
  if (!isMultiValue()) {
    return takeValues(rows);
  }
  Buffer<std::uint32_t> values;
  Buffer<std::uint32_t> ends;
  for (const auto row : rows) {
    for (auto value = rowStart(row); value < rowEnds[row]; ++value) {
      values.push_back(value);
    }
    ends.push_back(static_cast<std::uint32_t>(values.size()));
  }
  auto taken = takeValues(values);
  taken.rowEnds = std::move(ends);
  return taken;
}

Vector Vector::slice(std::size_t firstRow, std::size_t count) const {
  const auto first = rowStart(firstRow);
  const auto end = rowStart(firstRow + count);
  Vector part{.type = type};
  withValues([&](auto array) {
    // With an allocator of ours, a vector would copy item by item.
    (part.*array).resize(end - first);
    std::copy_n((this->*array).data() + first, end - first, (part.*array).data());
  });
  if (!nulls.empty()) {
    part.nulls.assign(nulls.data() + first, nulls.data() + end);
  }
  for (std::size_t row = 0; isMultiValue() && row < count; ++row) {
    part.rowEnds.push_back(rowEnds[firstRow + row] - first);
  }
  return part;
}

void Vector::append(const Vector& other) {
  const auto before = static_cast<std::uint32_t>(valueCount());
  if (isMultiValue() || other.isMultiValue()) {
    if (!isMultiValue()) {
      rowEnds = sequence(before, 1);
    }
    for (std::size_t row = 1; row <= other.rows(); ++row) {
      rowEnds.push_back(before + other.rowStart(row));
    }
  }
  if (!nulls.empty() || !other.nulls.empty()) {
    nulls.resize(before, 0);
    nulls.insert(nulls.end(), other.nulls.begin(), other.nulls.end());
    nulls.resize(before + other.valueCount(), 0);
  }
  withValues([&](auto array) {
    (this->*array).insert((this->*array).end(), (other.*array).begin(), (other.*array).end());
  });
}

}  // namespace henge

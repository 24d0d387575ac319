// Raw bytes: shared views, uninitialised arrays, checksums, and a writer and reader of binary data.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace henge {

static_assert(std::endian::native == std::endian::little, "Stored formats are read in place");

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

/// Asks the kernel to back a large array with huge pages, which spare it most page faults and TLB misses.
void preferHugePages(void* start, std::size_t bytes);

/// Leaves new items unset, and asks for huge pages for large arrays.
template <class T>
struct BufferAllocator : std::allocator<T> {
  // NOLINTBEGIN(readability-identifier-naming)
  template <class Other>
  struct rebind {
    using other = BufferAllocator<Other>;
  };
  // NOLINTEND(readability-identifier-naming)

  T* allocate(std::size_t count) {
    T* items = std::allocator<T>::allocate(count);
    if (count * sizeof(T) >= 4 * kMiB) {
      preferHugePages(items, count * sizeof(T));
    }
    return items;
  }

  void construct(T* item) { ::new (static_cast<void*>(item)) T; }
  void destroy(T* /*item*/) { static_assert(std::is_trivially_destructible_v<T>); }
};

/// A vector whose resize() leaves new numbers unset, for arrays that are about to be overwritten.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// Immutable bytes and whatever keeps them alive, such as a mapped file. Cheap to copy.
class Blob {
 public:
  Blob() = default;
  explicit Blob(std::string bytes);
  Blob(std::shared_ptr<const void> owner, std::string_view bytes) : owner_(std::move(owner)), bytes_(bytes) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] Blob slice(std::size_t offset, std::size_t size) const {
    return {owner_, bytes_.substr(offset, size)};
  }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

/// The low half of XXH3-64.
std::uint32_t checksum(std::string_view bytes);

template <class T>
std::string_view asBytes(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
T loadUnaligned(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

class ByteWriter {
 public:
  void raw(std::string_view bytes) { bytes_ += bytes; }

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
      bytes_ += static_cast<char>(value | 0x80);
    }
    bytes_ += static_cast<char>(value);
  }

  void sized(std::string_view bytes) {
    varint(bytes.size());
    raw(bytes);
  }

  template <class T>
  void fixed(const T& value) {
    raw(asBytes(std::span(&value, 1)));
  }

  /// Pads with zeros to a multiple of `alignment`.
  void align(std::size_t alignment) { bytes_.resize((size() + alignment - 1) / alignment * alignment); }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

/// Reads what ByteWriter wrote. Throws Corrupt rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view raw(std::size_t size) {
    if (size > rest_.size()) {
      failShort();
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(raw(1)[0]);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    failShort();
  }

  std::string_view sized() { return raw(varint()); }

  template <class T>
  T fixed() {
    return loadUnaligned<T>(raw(sizeof(T)).data());
  }

  [[nodiscard]] std::size_t remaining() const { return rest_.size(); }

 private:
  [[noreturn]] static void failShort();

  std::string_view rest_;
};

}  // namespace henge

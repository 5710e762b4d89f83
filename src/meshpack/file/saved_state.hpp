#pragma once

#include <cstring>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace meshpack {
namespace detail {

template <class T>
concept PlainBytes = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                     !std::is_array_v<T> && std::is_default_constructible_v<T>;

template <class T>
inline constexpr bool is_plain_list = std::is_same_v<T, std::string>;
template <class T>
inline constexpr bool is_plain_list<std::vector<T>> = PlainBytes<T> && !std::is_same_v<T, bool>;

}  // namespace detail

/// What a SavedState can hold.
template <class T>
concept Savable = detail::PlainBytes<T> || detail::is_plain_list<T>;

/// Named host values that a checkpoint keeps bit for bit. A value is a std::string, anything that
/// is trivially copyable and holds no pointer, such as a number or a std::mt19937, or a std::vector
/// of such things.
class SavedState {
 public:
  /// Throws an Error if the name is empty or has a '/'.
  template <Savable T>
  void set(const std::string& name, const T& value) {
    if constexpr (detail::is_plain_list<T>) {
      set_bytes(name, value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      set_bytes(name, &value, sizeof(T));
    }
  }

  bool has(const std::string& name) const { return values_.contains(name); }

  /// Throws an InputError if there is no such value, or if its size does not fit the type. Only
  /// bytes are kept, so ask for the type that was set.
  template <Savable T>
  T get(const std::string& name) const {
    T value{};
    if constexpr (detail::is_plain_list<T>) {
      const std::string& bytes = find(name, sizeof(typename T::value_type), true);
      value.resize(bytes.size() / sizeof(typename T::value_type));
      if (!bytes.empty()) std::memcpy(static_cast<void*>(value.data()), bytes.data(), bytes.size());
    } else {
      std::memcpy(static_cast<void*>(&value), find(name, sizeof(T), false).data(), sizeof(T));
    }
    return value;
  }

  /// The bytes of each value, by name.
  const std::map<std::string, std::string>& all() const { return values_; }

 private:
  void set_bytes(const std::string& name, const void* bytes, std::size_t size);
  const std::string& find(const std::string& name, std::size_t item_size, bool is_list) const;

  std::map<std::string, std::string> values_;
};

}  // namespace meshpack

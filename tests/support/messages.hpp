#pragma once

#include <string>

#include <gmock/gmock.h>

#include <meshpack/core/error.hpp>

namespace meshpack::test {

/// Matches a text that holds all of `parts`.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// The message of the InputError that `work` throws, or "no error".
template <class Work>
std::string input_error_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace meshpack::test

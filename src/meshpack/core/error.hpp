#pragma once

#include <stdexcept>

namespace meshpack {

/// Everything that meshpack throws is an Error. The message is a whole explanation for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An error that its user can cure by changing the input: a deck, a flag or a mesh description.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace meshpack

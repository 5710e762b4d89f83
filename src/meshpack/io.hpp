#pragma once

// All of `<meshpack/deck.hpp>`, `<meshpack/file.hpp>` and `<meshpack/picture.hpp>`.
#include <meshpack/deck.hpp>
#include <meshpack/file.hpp>
#include <meshpack/picture.hpp>

#pragma once

// Input decks; see docs/deck-syntax.md.
#include <meshpack/core.hpp>
#include <meshpack/deck/deck.hpp>

#pragma once

// Input decks, and tables of numbers; see docs/deck-syntax.md.
#include <meshpack/core.hpp>
#include <meshpack/deck/deck.hpp>
#include <meshpack/deck/table.hpp>

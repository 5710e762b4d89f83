#pragma once

// Decks, snapshots, pictures and history files.
#include <meshpack/field.hpp>
#include <meshpack/io/deck.hpp>
#include <meshpack/io/history.hpp>
#include <meshpack/io/picture.hpp>
#include <meshpack/io/snapshot.hpp>

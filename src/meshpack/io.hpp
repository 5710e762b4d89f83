#pragma once

// Decks, snapshots, checkpoints, pictures and history files.
#include <meshpack/field.hpp>
#include <meshpack/io/checkpoint.hpp>
#include <meshpack/io/deck.hpp>
#include <meshpack/io/history.hpp>
#include <meshpack/io/picture.hpp>
#include <meshpack/io/snapshot.hpp>
#include <meshpack/particle.hpp>

#pragma once

// Snapshots, checkpoints and history files.
#include <meshpack/field.hpp>
#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/history.hpp>
#include <meshpack/file/snapshot.hpp>
#include <meshpack/particle.hpp>

#pragma once

// Snapshots, checkpoints, history files, and arrays to read.
#include <meshpack/field.hpp>
#include <meshpack/file/array_file.hpp>
#include <meshpack/file/checkpoint.hpp>
#include <meshpack/file/history.hpp>
#include <meshpack/file/snapshot.hpp>
#include <meshpack/particle.hpp>

#pragma once

// Fields, packs, and loops and reductions over packs.
#include <meshpack/exec.hpp>
#include <meshpack/field/fields.hpp>
#include <meshpack/field/loops.hpp>
#include <meshpack/field/reductions.hpp>
#include <meshpack/field/staggered.hpp>
#include <meshpack/mesh.hpp>

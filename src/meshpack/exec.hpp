#pragma once

// Streams, events, pools, recordings and views of views.
#include <meshpack/core.hpp>
#include <meshpack/exec/device_context.hpp>
#include <meshpack/exec/event.hpp>
#include <meshpack/exec/fast_math.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/exec/recording.hpp>
#include <meshpack/exec/stream.hpp>
#include <meshpack/exec/stream_pool.hpp>
#include <meshpack/exec/view_of_views.hpp>

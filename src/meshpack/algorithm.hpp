#pragma once

// Fill, copy, reduce, scan and sort, queued on a stream. On a GPU, once a call has been made before
// and its MemoryPool has grown, it does not block. Views must live until its work has finished.
#include <meshpack/algorithm/blas.hpp>
#include <meshpack/algorithm/copy.hpp>
#include <meshpack/algorithm/fill.hpp>
#include <meshpack/algorithm/future.hpp>
#include <meshpack/algorithm/reduce.hpp>
#include <meshpack/algorithm/scan.hpp>
#include <meshpack/algorithm/sort.hpp>
#include <meshpack/exec.hpp>

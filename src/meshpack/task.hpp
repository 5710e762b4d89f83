#pragma once

// Graphs of host, device and coroutine tasks, and the threads that run them.
#include <meshpack/comm.hpp>
#include <meshpack/exec.hpp>
#include <meshpack/task/coroutine.hpp>
#include <meshpack/task/executor.hpp>
#include <meshpack/task/graph.hpp>
#include <meshpack/task/hand_off.hpp>

#pragma once

// Communicators, messages and MPI's lifetime.
#include <meshpack/comm/communicator.hpp>
#include <meshpack/comm/mpi_session.hpp>
#include <meshpack/comm/network.hpp>
#include <meshpack/comm/placement.hpp>
#include <meshpack/core.hpp>

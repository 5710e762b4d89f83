// What streams do alike on every backend.
#include <fmt/core.h>

#include <meshpack/core/error.hpp>
#include <meshpack/exec/backend.hpp>

namespace meshpack {

int detail::resolve_device(int device) {
  if (device == default_device) return Stream().device();
  if (device < 0 || device >= device_count()) {
    throw Error(fmt::format("there is no device {}; this process sees {}", device, device_count()));
  }
  return device;
}

void Stream::wait() const { space_.fence("meshpack::Stream::wait"); }

}  // namespace meshpack

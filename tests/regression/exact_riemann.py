"""The exact solution of the Riemann problem for an ideal gas, where no vacuum forms."""

from typing import NamedTuple

import numpy as np


class Gas(NamedTuple):
    density: float
    velocity: float
    pressure: float

    def mirrored(self):
        return self._replace(velocity=-self.velocity)

    def sound_speed(self, gamma):
        return np.sqrt(gamma * self.pressure / self.density)


def _mass_flux(gas, pressure, gamma):
    """Through a shock that brings `gas` to `pressure`."""
    return np.sqrt(gas.density * ((gamma + 1) * pressure + (gamma - 1) * gas.pressure) / 2)


def _velocity_loss(gas, pressure, gamma):
    """Across a wave that runs leftwards into `gas`, and brings it to `pressure`."""
    if pressure > gas.pressure:
        return (pressure - gas.pressure) / _mass_flux(gas, pressure, gamma)
    sound_ratio = (pressure / gas.pressure) ** ((gamma - 1) / (2 * gamma))
    return 2 * gas.sound_speed(gamma) / (gamma - 1) * (sound_ratio - 1)


def star_state(left, right, gamma):
    """The pressure and the velocity at the contact, by bisection in the logarithm."""
    low, high = 1e-30, 1e30
    for _ in range(100):
        pressure = np.sqrt(low * high)
        from_left = left.velocity - _velocity_loss(left, pressure, gamma)
        from_right = right.velocity + _velocity_loss(right, pressure, gamma)
        low, high = (pressure, high) if from_left > from_right else (low, pressure)
    return pressure, (from_left + from_right) / 2


def _left_of_contact(gas, pressure, velocity, speed, gamma):
    if pressure > gas.pressure:
        flux = _mass_flux(gas, pressure, gamma)
        shock = gas.velocity - flux / gas.density
        return gas if speed < shock else Gas(flux / (velocity - shock), velocity, pressure)
    # In the fan, u - c is the ray's speed and u + 2c / (gamma - 1) is that of the gas ahead.
    ahead = gas.sound_speed(gamma)
    behind = ahead + (gamma - 1) / 2 * (gas.velocity - velocity)
    sound = np.clip((2 * ahead + (gamma - 1) * (gas.velocity - speed)) / (gamma + 1), behind, ahead)
    compression = (sound / ahead) ** (2 / (gamma - 1))
    return Gas(gas.density * compression, gas.velocity + 2 * (ahead - sound) / (gamma - 1),
               gas.pressure * compression**gamma)


def solve(left, right, speeds, gamma):
    """A Gas of arrays: the state on each of the rays x / t = `speeds`."""
    pressure, velocity = star_state(left, right, gamma)
    states = [
        _left_of_contact(left, pressure, velocity, speed, gamma) if speed < velocity
        else _left_of_contact(right.mirrored(), pressure, -velocity, -speed, gamma).mirrored()
        for speed in speeds]
    return Gas(*np.array(states).T)

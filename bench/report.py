"""Prints a figure beside its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """A bound on a figure."""

    bound: float
    is_least: bool

    def verdict(self, value: float) -> str:
        met = value >= self.bound if self.is_least else value <= self.bound
        relation = "at least" if self.is_least else "at most"
        return f"target: {relation} {self.bound:g}, {'met' if met else 'MISSED'}"


def at_least(bound: float | None) -> Target | None:
    return None if bound is None else Target(bound, is_least=True)


def at_most(bound: float | None) -> Target | None:
    return None if bound is None else Target(bound, is_least=False)


def show(name: str, value: float, target: Target | None = None) -> None:
    figure = f"{value:.2e}" if value >= 1e5 else f"{value:.4g}"
    print(f"  {name:<56}{figure:>10}   {target.verdict(value) if target else ''}".rstrip(),
          flush=True)

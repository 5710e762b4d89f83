"""What the package raises."""

from collections.abc import Iterable


class Error(Exception):
    """A file or a request that cannot be served. The message names the file and the cause."""


class UnknownName(Error, KeyError):
    """Also a KeyError, as users of a mapping expect."""

    def __init__(self, path: object, what: str, name: object, choices: Iterable[str]) -> None:
        super().__init__(path, what, name, tuple(choices))

    def __str__(self) -> str:
        path, what, name, choices = self.args
        return f"{path}: it has no {what} {name!r}; it has {', '.join(choices) or 'none'}"

"""Results that one learning of a site leaves for the next, each under a digest of all that it follows from."""

from collections.abc import Mapping
from typing import Any

import msgspec
import zstandard

from blocks.digest import digest


class Notes:
    def __init__(self, stored: Mapping[int, bytes], learner: object) -> None:
        """Notes that another `learner` made are never found."""
        self._stored, self._learner = stored, learner
        self.kept: set[int] = set()  # the names of the stored notes that still hold
        self.added: dict[int, bytes] = {}

    def name(self, *inputs: object) -> int:
        return digest([self._learner, inputs])

    def has(self, name: int) -> bool:
        return name in self.added or name in self._stored

    def keep(self, *names: int) -> None:
        self.kept.update(name for name in names if name not in self.added)

    def get(self, name: int, kind: Any) -> Any:
        self.keep(name)
        return msgspec.msgpack.decode(zstandard.decompress(self.added.get(name) or self._stored[name]), type=kind)

    def put(self, name: int, value: object) -> None:
        self.kept.discard(name)
        self.added[name] = zstandard.compress(msgspec.msgpack.encode(value), 1)

    def save(self, value: object) -> int:
        """Puts the value under a digest of itself, and returns that."""
        name = self.name(value)
        if self.has(name):
            self.keep(name)
        else:
            self.put(name, value)
        return name

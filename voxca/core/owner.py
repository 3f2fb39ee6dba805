"""What the two kinds of scope share: each owns resources, and frees them together."""

from typing import Any, Self, TypeVar

_Owned = TypeVar("_Owned")


class Owner:
    """In a `with` block, it holds temporaries. After `release` it is empty, and can be used again."""

    def __init__(self) -> None:
        self._owned: dict[int, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def own(self, resource: _Owned) -> _Owned:
        """A resource is anything with a `release` method."""
        self._owned[id(resource)] = resource
        return resource

    def free(self, *resources: object) -> None:
        """Releases some things early. What it does not own is left alone."""
        for resource in resources:
            if (owned := self._owned.pop(id(resource), None)) is not None:
                self._release_one(owned)

    def release(self) -> None:
        self.free(*reversed(self._owned.values()))

    def _release_one(self, resource: Any) -> None:
        resource.release()

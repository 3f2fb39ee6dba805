"""Notices that a file has been changed on disk."""

from pathlib import Path

_INTERVAL = 0.25


def _signature(path: Path | None) -> tuple[int, int] | None:
    try:
        return ((status := path.stat()).st_mtime_ns, status.st_size) if path else None
    except OSError:
        return None


class Watcher:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._reported = self._seen = _signature(path)
        self._waited = 0.0

    def changed(self, seconds: float) -> bool:
        """True once for each change, after the file has settled: editors save in several steps."""
        self._waited += seconds
        if self._waited < _INTERVAL:
            return False
        before, self._seen, self._waited = self._seen, _signature(self.path), 0.0
        if self._seen != before or self._seen in (None, self._reported):
            return False
        self._reported = self._seen
        return True

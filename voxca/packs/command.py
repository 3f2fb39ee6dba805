"""`voxca batch`: reads the lists that are typed, and says what was made."""

import os
import re
import signal
import time
from typing import Any

from voxca.core.dials import parse_setting
from voxca.core.errors import VoxcaError
from voxca.packs.batch import batch
from voxca.packs.plan import MOST_ITEMS
from voxca.run import INTERRUPTED


def run_batch(
    names: list[str], out: list[str] | None, seeds: str | None, settings: list[str], **options: Any
) -> int:
    """Gives the exit status. `options` are those of `batch`."""
    dials: dict[str, list[float]] = {}
    for name, values in map(parse_setting, settings):
        dials.setdefault(name, []).extend(values)
    chosen = None if seeds is None else parse_seeds(seeds)
    began, before = time.perf_counter(), signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        results = batch(
            names if len(names) > 1 else names[0], out, seeds=chosen, dials=dials or None, **options
        )
    except KeyboardInterrupt:
        print("Interrupted. What was finished is kept; give the same command to go on.")
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, before)
    failed, skipped = sum(bool(each.error) for each in results), sum(each.skipped for each in results)
    summary = (
        f"Made {len(results) - failed - skipped:,} of {len(results):,} in {time.perf_counter() - began:.1f} s"
    )
    print(f"{summary}; {skipped:,} were there already" if skipped else summary)
    if files := [path for each in results for path in each.files]:
        print(f"The files are in {os.path.commonpath([path.parent for path in files])}")
    if options["sheet"]:
        print(f"Wrote {options['sheet'].absolute()}")
    if failed:
        raise VoxcaError(
            f"{failed:,} of {len(results):,} failed, as said above; the same command tries only those"
        )
    return 0


def parse_seeds(text: str) -> list[int]:
    """The seeds of text such as `1-5` or `1,4,10-12`."""
    seeds: list[int] = []
    for word in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,10})\s*(?:(?:[-\N{EN DASH}]|\.\.)\s*(\d{1,10})\s*)?", word)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not 0 < len(span) <= MOST_ITEMS:
            raise VoxcaError(f"--seeds cannot be {text!r:.40}; write it like 1-5 or 1,4,10-12")
        seeds += span
    return seeds

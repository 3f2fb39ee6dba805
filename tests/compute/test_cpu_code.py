"""The worker threads, and the cache of compiled code."""

import errno
import importlib
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from numba.core import caching

from voxca.compute.code_cache import NotStored, stored_only
from voxca.compute.threads import in_runs

MAIN = """
from scratch import helpers
from voxca.compute import jit

@jit.serial
def answer(x):
    return helpers.scaled(x) + helpers.OFFSET
"""
HELPERS = """
import numpy as np
from voxca.compute import jit

OFFSET, UNUSED, TABLE = 1, 100, np.array([2, 3])

@jit.inline
def scaled(x):
    return x * TABLE[1]
"""


@pytest.mark.parametrize(("items", "run"), [(0, 4), (3, 4), (4, 4), (9, 4), (1000, 1)])
def test_runs_cover_the_items_once_and_in_order(items, run):
    def listed(first, last, step):
        time.sleep(0)
        return list(range(first * step, last * step, step))

    with ThreadPoolExecutor(3) as callers:
        for runs in callers.map(lambda _: in_runs(listed, items, run, 2), range(6)):
            assert [item for each in runs for item in each] == list(range(0, 2 * items, 2))


@pytest.mark.parametrize("failing", [0, 1, 7])
def test_a_failed_run_is_raised_once_no_other_is_running(failing):
    running = set()

    def work(first, _):
        running.add(first)
        time.sleep(0.002)
        running.remove(first)
        return 1 / (first - failing)

    with pytest.raises(ZeroDivisionError):
        in_runs(work, 12, 1)
    assert not running


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes a package and imports it afresh. Gives its answer, and whether that had to be compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "scratch").mkdir()

    def install(helpers=HELPERS):
        (tmp_path / "scratch/main.py").write_text(MAIN)
        (tmp_path / "scratch/helpers.py").write_text(helpers)
        for name in ("scratch", "scratch.main", "scratch.helpers"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        answer = importlib.import_module("scratch.main").answer
        return answer(10), not answer.stats.cache_hits

    return install


def test_the_cache_follows_what_a_function_uses_and_nothing_else(install, tmp_path):
    assert install() == (31, True)
    assert install("# A comment.\n" + HELPERS.replace("100", "200")) == (31, False)
    assert install(HELPERS.replace("x *", "x +")) == (14, True)
    assert install(HELPERS.replace("[2, 3]", "[2, 5]")) == (51, True)
    assert install(HELPERS.replace("= 1,", "= 2,")) == (32, True)
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_code_can_be_asked_for_only_if_it_is_stored(install):
    with stored_only(), pytest.raises(NotStored):
        install()
    assert install() == (31, True)
    with stored_only():
        assert install() == (31, False)


@pytest.mark.parametrize(
    ("owner", "method", "code"),
    [(caching.tempfile, "TemporaryFile", errno.EROFS), (caching.IndexDataCacheFile, "save", errno.ENOSPC)],
    ids=["read-only", "full"],
)
def test_code_runs_uncached_where_nothing_can_be_written(install, monkeypatch, owner, method, code):
    def refuse(*_, **__):
        raise OSError(code, "refused")

    monkeypatch.setattr(owner, method, refuse)
    assert install() == install() == (31, True)

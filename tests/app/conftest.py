import pytest

from tests.app.bench import Bench


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Opens the app with no window: `bench("life", size=16)`. Files go to `tmp_path`."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    opened = []

    def open_app(*arguments, **options):
        opened.append(Bench(*arguments, **options))
        return opened[-1]

    yield open_app
    for each in opened:
        each.close()

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import dask
import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from PIL import Image

import voxca
from tests.files.worlds import listing, model, scatter
from voxca import cli
from voxca.packs import making
from voxca.packs.command import parse_seeds

COLUMN = """
version = 1
family = "growth"
seedling = { tip = 255 }
dials = { height = { value = 8, low = 2, high = 30, description = "Cells" } }
channels = [
    { name = "air" },
    { name = "bark", colour = "#805020" },
    { name = "tip", hidden = true, bias = "-255 / height" },
]
kernels = [
    { write = "tip", read = "tip", taps = [
        { to = [0, 1, 0], chance = [0, 0.7] },
        { to = [1, 1, 0], chance = [0.7, 1] },
    ] },
    { write = "bark", read = "tip", taps = [{ weight = 255 }] },
    { write = "bark", read = "bark", taps = [{ weight = 1 }] },
]
scene = { size = [40, 32, 8], steps = 32 }
"""


@pytest.fixture(autouse=True)
def column(folder):
    Path("column.toml").write_text(COLUMN)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_a_pack_its_sheet_and_its_manifest(capsys):
    command = "batch column.toml --seeds 1-3 --set height=5,20 --backend cpu --sheet pack.png --scale 0.5"
    arguments = [*command.split(), "--out", "pack/{source}-{height}-{seed:02d}.glb"]
    assert cli.main(arguments) == 0
    made = contents("pack")
    assert made.keys() == {f"column-{h}-0{seed}.glb" for h in (5, 20) for seed in (1, 2, 3)} | {
        "manifest.json"
    }
    assert len(set(made.values())) >= 5

    item = json.loads(made["manifest.json"])["items"][1]
    assert (item["out"], item["dials"], item["seed"]) == (["column-20-02.glb"], {"height": 20}, 2)
    world = voxca.load(item["source"], item["size"], item["seed"], "cpu", dials=item["dials"])
    world.grow()
    world.save(item["out"][0], **item["options"])
    assert Path(item["out"][0]).read_bytes() == made[item["out"][0]]

    sheet = np.array(Image.open("pack.png"))
    assert sheet.shape[1] == 3 * 262 + 6
    assert all(
        sheet[top : top + 250, left : left + 250].std() > 10 for top in (6, 322) for left in (6, 268, 530)
    )
    assert (sheet[265:280, 6:100] > 200).any()  # a label

    capsys.readouterr()
    assert cli.main(arguments) == 0
    assert "6 were there already" in capsys.readouterr().out
    assert np.array_equal(Image.open("pack.png"), sheet)

    Path("column.toml").unlink()
    Path("pack/column-5-01.glb").unlink()
    Path("pack/column-20-03.glb").write_text("damaged")
    assert [each.skipped for each in voxca.batch("pack/manifest.json", backend="cpu", jobs=1)].count(
        False
    ) == 2
    assert contents("pack") == made


def test_a_failed_item_loses_no_other_and_a_changed_source_is_made_again():
    model(np.zeros((3, 3, 3), np.uint8)).save("empty.voxca")
    model(scatter((5, 5, 5))).save("full.vox")
    arguments = (["empty.voxca", "full.vox"], ["pack/{source}.schem", "pack/{source}.npy"])
    with pytest.warns(voxca.VoxcaWarning, match="empty, seed 1 failed: .* the world is empty"):
        empty, full = voxca.batch(*arguments, backend="cpu", jobs=1)
    assert "empty" in empty.error and full.error is None
    assert [path.name for path in full.files] == ["full.schem", "full.npy"]
    model(scatter((4, 4, 4))).save("empty.voxca")
    assert [(each.error, each.skipped) for each in voxca.batch(*arguments, backend="cpu")] == [
        (None, False),
        (None, True),
    ]


def started(*more):
    """A batch that has finished its first item."""
    command = [sys.executable, "-m", "voxca", "batch", "column.toml", "--seeds", "1-50", "--backend", "cpu"]
    environment = os.environ | {"PYTHONPATH": str(Path(voxca.__file__).parents[1])}
    process = subprocess.Popen(
        [*command, "-o", "pack/{seed}.npy", *more],
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    journal = Path("pack/.voxca-batch/journal.jsonl")
    while not (journal.exists() and journal.stat().st_size):  # it is made before its first line is written
        assert process.poll() is None
        time.sleep(0.005)
    return process


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_run_that_is_cut_short_goes_on(number, status):
    process = started("--jobs", "1")
    process.send_signal(number)
    assert (process.communicate()[1], process.returncode) == ("", status)
    results = voxca.batch("column.toml", "pack/{seed}.npy", seeds=range(1, 51), backend="cpu", jobs=1)
    assert 0 < sum(each.skipped for each in results) < 50
    assert len(list(Path("pack").iterdir())) == 51


def test_a_worker_that_dies_costs_one_item():
    process = started("--jobs", "1")
    psutil.Process(process.pid).children()[0].kill()
    said = process.communicate()[1]
    assert process.returncode == 2
    assert "its worker died" in said and "1 of 50 failed" in said


@pytest.mark.filterwarnings("ignore:.*too simple")
def test_a_cluster_gives_the_same_bytes_though_a_worker_is_killed(monkeypatch):
    arguments = {"seeds": range(12), "dials": {"height": 20}, "backend": "cpu", "lods": 2}
    voxca.batch("column.toml", ["here/{seed}.glb", "here/{seed}.obj"], jobs=1, **arguments)
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": "dask", "silence_logs": 50}
    impatient = dask.config.set({"distributed.comm.timeouts.connect": "3s"})  # for the dead worker
    with impatient, LocalCluster(n_workers=2, threads_per_worker=2, **local) as cluster:
        victim, take, taken = psutil.Process(cluster.workers[0].pid), making._take, []

        def kill_half_way(*item):
            taken.append(take(*item))
            if len(taken) == 6:
                victim.kill()

        monkeypatch.setattr(making, "_take", kill_half_way)
        voxca.batch(
            "column.toml",
            ["there/{seed}.glb", "there/{seed}.obj"],
            cluster=cluster.scheduler_address,
            **arguments,
        )
        victim.wait(10)
    assert len(contents("here")) > 12 * 4
    assert contents("there") == contents("here")


def test_a_value_that_is_repeated_in_another_form_is_made_once():
    repeated = {"seeds": [1, np.int64(1)], "dials": {"height": [5, 5.0]}}
    (made,) = voxca.batch(
        ["column.toml", Path("column.toml")], "p/{height}-{seed}.npy", backend="cpu", **repeated
    )
    assert [path.name for path in made.files] == ["5-1.npy"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "--seeds 1-2 --set height=5,6 -o p/{seed}.glb",
            "p/1.glb: it would be written twice; put {height} in",
        ),
        ("--seeds 1,11 --set height=2,21 -o p/{height}{seed}.glb", "211.glb: it would be written twice"),
        ("-o p/a.glb -o p/A.GLB", "written twice"),
        ("-o a.png --sheet a.png", "give the sheet another name"),
        ("-o {source}.toml", "one of the sources"),
        ("--set heigth=5 -o p/a.glb", "did you mean 'height'"),
        ("--set height=5,500 -o p/{height}.glb", "from 2 to 30"),
        ("-o p/{sede}.glb", "did you mean 'seed'"),
        ("-o p/{seed.glb", "write it like"),
        ("-o p/{seed}.gbl", "did you mean '.glb'"),
        ("-o p/a.glb --teardown", "option of .vox"),
        ("-o p/a.png --pitch 200", "pitch cannot be"),
        ("-o p/a.glb --sheet a.jpg", "suffix"),
        ("-o p/a.glb --seeds 5-1", "write it like 1-5"),
        ("--seeds 1-5", "needs a name"),
        ("oka -o p/{source}.glb", "did you mean 'oak'"),
    ],
)
def test_a_mistake_is_refused_before_any_work(words, message, capsys):
    assert cli.main(["batch", "column.toml", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert listing() == ["column.toml"]


def test_another_programs_manifest_is_left_alone():
    Path("manifest.json").write_text('{"name": "a game"}')
    with pytest.raises(voxca.VoxcaError, match="not a voxca manifest"):
        voxca.batch("column.toml", "a.glb")


def test_lists_of_seeds():
    assert parse_seeds("7, 1-3,10..11") == [7, 1, 2, 3, 10, 11]

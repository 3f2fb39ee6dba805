import io
import tracemalloc
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
import trimesh
from PIL import Image, ImageSequence

import voxca
from tests.files.worlds import listing, model, scatter
from voxca.formats import registry
from voxca.formats.video import Recorder
from voxca.recording import Recording

SMALL = (48, 32)


def decoded(path):
    """The frames, and the seconds that they last."""
    if path.endswith(".gif"):
        with Image.open(path) as image:
            frames = [(np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(image)]
            assert image.info["loop"] == 0
        return np.array([pixels for pixels, _ in frames]), sum(delay for _, delay in frames) / 1000
    reader = imageio_ffmpeg.read_frames(path)
    about = next(reader)
    frames = [np.frombuffer(frame, np.uint8).reshape(*about["size"][::-1], 3) for frame in reader]
    return np.array(frames), about["duration"]


def moving_square(number, size=(64, 48)):
    frame = np.full((size[1], size[0], 3), (40, 120, 200), np.uint8)
    frame[8:24, number % 40 : number % 40 + 16] = (220, 60, 30)
    return frame


@pytest.mark.parametrize(("name", "error"), [("a.gif", 0), ("a.mp4", 3)])
def test_a_video_holds_its_frames_at_their_rate(name, error):
    frames = np.array([moving_square(number // 2 * 2) for number in range(30)])
    recorder = Recorder(registry.output(name), fps=30)
    for frame in frames:
        recorder.add(frame)
    assert not Path(name).exists()
    recorder.finish()
    found, seconds = decoded(name)
    assert np.abs(found.astype(int) - frames).mean() <= error
    assert seconds == pytest.approx(1)
    assert listing() == [name]


@pytest.mark.parametrize(("name", "shape"), [("a.gif", (2, 31, 45, 3)), ("a.mp4", (2, 32, 46, 3))])
def test_odd_sizes_and_a_resized_window_still_record(name, shape):
    recorder = Recorder(registry.output(name))
    recorder.add(moving_square(0, (45, 31)))
    recorder.add(moving_square(1, (90, 50)))
    recorder.finish()
    assert decoded(name)[0].shape == shape


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_frames_are_not_kept_in_memory(name):
    random = np.random.default_rng(0)
    recorder = Recorder(registry.output(name))
    recorder.add(np.zeros((64, 64, 3), np.uint8))
    tracemalloc.start()
    for _ in range(200):
        recorder.add(random.integers(0, 6, (64, 64, 3), np.uint8))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    recorder.abort()
    assert held < 200 * 64 * 64 * 3 / 4
    assert listing() == []


def test_a_sequence_shows_the_start_and_the_end_and_goes_on_numbering():
    world, twin = (voxca.load("life", (24, 16), backend="cpu") for _ in range(2))
    world.save("a_{:03d}.npy", steps=8, every=4)
    world.save("a_%03d.npy", steps=5, every=4)
    assert listing() == [f"a_00{number}.npy" for number in range(5)]
    for name, steps in zip(listing(), (0, 4, 4, 4, 1), strict=True):
        twin.step(steps)
        assert np.array_equal(np.load(name), twin.types())


@pytest.mark.parametrize("suffix", [".glb", ".ply"])
def test_a_mesh_sequence_outlives_its_last_cell(suffix):
    Path("two.rle").write_text("x = 2, y = 1\n2o!")
    with pytest.warns(voxca.VoxcaWarning, match="empty were left out"):
        voxca.load("two.rle", backend="cpu").save(f"a{{}}{suffix}", steps=1)
    assert trimesh.load(f"a0{suffix}", force="mesh").volume == pytest.approx(2)
    assert listing() == [f"a0{suffix}", "two.rle"]


def test_a_video_of_a_run_ends_on_the_last_generation():
    world = voxca.load("life", (24, 16), backend="cpu")
    world.save("a.gif", steps=7, every=3, size=SMALL)
    frames, _ = decoded("a.gif")
    assert (len(frames), world.generation) == (4, 7)
    assert np.abs(frames[-1].astype(int) - world.render(SMALL)).mean() < 2


def test_a_turntable_goes_once_round_and_steps_nothing():
    world = model(scatter((9, 9, 9)))
    world.save("a{}.png", turntable=True, frames=4, yaw=10, size=SMALL)
    for number in range(4):
        expected = world.render(SMALL, yaw=10 + 90 * number, turntable=True)
        assert np.array_equal(Image.open(f"a{number}.png"), expected)
    assert world.generation == 0


def test_a_png_is_the_render_and_can_be_transparent():
    world = model(np.ones((5, 5, 5), np.uint8))
    world.save("a.png", size=SMALL)
    assert np.array_equal(Image.open("a.png"), world.render(SMALL))
    world.save("b.png", size=SMALL, transparent=True, samples=4)
    alpha = np.array(Image.open("b.png"))[..., 3]
    assert (alpha[0, 0], alpha[16, 24]) == (0, 255)
    assert ((alpha > 0) & (alpha < 255)).any()


def test_a_notebook_shows_the_picture():
    world = model(np.ones((2, 2, 2), np.uint8))
    assert np.array_equal(Image.open(io.BytesIO(world._repr_png_())), world.render())


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.gif", {"every": 0}, "every must be"),
        ("a.gif", {"every": 2, "frames": 2}, "only one"),
        ("a.gif", {"frames": 10**9}, "ask for fewer"),
        ("a.png", {"samples": 10**6}, "samples cannot be"),
        ("a.gif", {"fps": 0}, "frame rate"),
        ("a.gif", {"transparent": True}, "only a .png"),
        ("a.gif", {"turntable": True, "position": (1, 2, 3)}, "no position"),
        ("a.png", {"turntable": True}, "need a .gif"),
        ("a.png", {"yw": 3}, "did you mean 'yaw'"),
        ("a.vox", {"yaw": 3}, "option of .png"),
        ("a{:s}.png", {}, "not a frame number"),
        ("a{}.mp4", {}, "one file"),
        ("a.rle", {}, "life"),
    ],
)
def test_impossible_options_are_refused_before_the_first_step(name, options, message):
    world = model(scatter((3, 3, 3)))
    with pytest.raises(voxca.VoxcaError, match=message):
        world.save(name, steps=5, **options)
    assert (world.generation, listing()) == (0, [])


def test_a_picture_is_the_same_with_a_video_beside_it():
    types = np.zeros((20, 20, 20), np.uint8)
    types[3:6, :4, 3:6] = 1
    world = model(types)
    outputs = [registry.output("a.gif"), registry.output("a.png")]
    with Recording(world, outputs, steps=1, size=SMALL) as recording:
        assert sum(recording.run()) == recording.length
        recording.finish()
    assert np.array_equal(Image.open("a.png"), world.render(SMALL))

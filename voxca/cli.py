"""The `voxca` command. Each subcommand imports what it needs, so that the window starts quickly."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from voxca import gallery, sources
from voxca.app import collector
from voxca.core.dials import parse_settings
from voxca.core.errors import VoxcaError, VoxcaWarning, one_line, unknown
from voxca.core.grid import parse_size
from voxca.formats import disk
from voxca.world import load

USER_ERROR = 2
_COMMANDS = ("open", "run", "batch", "presets", "info")

app = typer.Typer(
    help="A 3D voxel cellular-automaton explorer. `voxca [SOURCE]` opens the window, by default on live-oak.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _option(panel: str, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **more)


_world = partial(_option, "World")
_picture = partial(_option, "Pictures")
_camera = partial(_option, "Camera")
_frames = partial(_option, "Videos and sequences")
_assets = partial(_option, "Assets")

Source = Annotated[str, typer.Argument(help="A preset, a file, or a life rule such as B3/S23.")]
Size = Annotated[str | None, _world("256, 256x128x256, or 640x360 for a flat world.", metavar="SIZE")]
Seed = Annotated[
    int | None, _world("Picks the tree, the soup or the map.", min=0, max=2**32 - 1, metavar="N")
]
Settings = Annotated[
    list[str] | None,
    _world("Turns a dial, like height=120; as often as you like.", "--set", metavar="DIAL=N"),
]
Inside = Annotated[str | None, _world("A model or a silhouette .png for the tree to fill.", metavar="FILE")]
Backend = Annotated[str, _world("auto, gl, opencl or cpu.", metavar="NAME")]
Dispatch = Annotated[str, _world("For growth on a GPU: auto, fused or per-type.", metavar="NAME")]
Renderer = Annotated[str | None, _picture("raymarch, mesh, boxes, lattice, path or slice.", metavar="NAME")]
Scale = Annotated[float | None, _assets("Metres a cell, in a mesh.", metavar="N")]
Lods = Annotated[int | None, _assets("Levels of detail, each in a file of its own.", metavar="N")]
Sway = Annotated[bool, _assets("Give each vertex a weight for wind.", "--sway")]
Teardown = Annotated[bool, _assets("Number a .vox's colours by Teardown's materials.", "--teardown")]
Directions = Annotated[int | None, _assets("A sprite sheet of views round the world.", metavar="N")]
Stages = Annotated[int | None, _assets("A sprite sheet of stages of growth.", metavar="N")]


@app.command("open", epilog="`voxca --help` lists the other commands.")
def open_window(
    source: Source = "",
    size: Size = None,
    seed: Seed = None,
    backend: Backend = "auto",
    dispatch: Dispatch = "auto",
    renderer: Renderer = None,
    settings: Settings = None,
    inside: Inside = None,
) -> int:
    """Open the window; the word `open` may be left out. With no display, write a picture instead."""
    sides = _size(size)
    if sys.platform in ("win32", "darwin") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
        with collector.paused():
            from voxca.app import main

        main.run(
            source or "live-oak",
            sides,
            seed,
            backend,
            dispatch,
            renderer,
            parse_settings(settings) if settings else None,
            inside,
        )
        return 0
    print("There is no display, so voxca draws a picture instead of opening its window.")
    source = source or "oak"
    picture = disk.unused_name(Path(f"{sources.short_name(source)}.png"))
    return run(source, [picture], None, size, seed, backend, dispatch, renderer, settings, inside, samples=4)


@app.command()
def run(
    source: Source,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            "--out",
            "-o",
            help="A file to write, as often as you like: .voxca .png .gif .mp4 .vox .glb .ply .obj .schem "
            ".npy .toml .txt .rle .rle3. A name like tree_{:04d}.glb writes a sequence.",
            metavar="FILE",
            readable=False,
        ),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(help="Generations to run. Left out, until the scene is mature.", metavar="N")
    ] = None,
    size: Size = None,
    seed: Seed = None,
    backend: Backend = "auto",
    dispatch: Dispatch = "auto",
    renderer: Renderer = None,
    settings: Settings = None,
    inside: Inside = None,
    resolution: Annotated[str | None, _picture("Pixels; 1280x720 if left out.", metavar="WxH")] = None,
    samples: Annotated[int | None, _picture("Anti-aliasing: rays for each pixel.", metavar="N")] = None,
    transparent: Annotated[bool, _picture("A .png with no ground or sky.", "--transparent")] = False,
    sun: Annotated[str | None, _picture("Degrees round, and above the horizon.", metavar="AZ,EL")] = None,
    shadows: Annotated[bool, _picture("Whether the sun casts shadows.")] = True,
    cutaway: Annotated[str | None, _picture("Hide one side: z, -x or y=0.3.", metavar="PLANE")] = None,
    view: Annotated[str | None, _picture("lit, cost, depth, normals or albedo.", metavar="NAME")] = None,
    backdrop: Annotated[str | None, _picture("sky, studio or white.", metavar="NAME")] = None,
    exposure: Annotated[float | None, _picture("In stops: 1 is twice as bright.", metavar="N")] = None,
    haze: Annotated[float | None, _picture("0 for none; 1 if left out.", metavar="N")] = None,
    bounces: Annotated[int | None, _picture("Of light, for path; 3 if left out.", metavar="N")] = None,
    denoise: Annotated[bool, _picture("Clean a path-traced picture.", "--denoise")] = False,
    yaw: Annotated[float | None, _camera("Degrees round the world.", metavar="DEG")] = None,
    pitch: Annotated[float | None, _camera("Degrees down; 90 is from above.", metavar="DEG")] = None,
    zoom: Annotated[float | None, _camera("2 is twice as close.", metavar="N")] = None,
    distance: Annotated[float | None, _camera("Cells from the target.", metavar="N")] = None,
    fov: Annotated[float | None, _camera("Degrees from top to bottom.", metavar="DEG")] = None,
    orthographic: Annotated[bool, _camera("No perspective.", "--orthographic")] = False,
    position: Annotated[str | None, _camera("Where it stands, in cells.", metavar="X,Y,Z")] = None,
    target: Annotated[str | None, _camera("What it looks at, in cells.", metavar="X,Y,Z")] = None,
    aperture: Annotated[float | None, _camera("Depth of field: try 2.", metavar="N")] = None,
    focus: Annotated[float | None, _camera("Cells ahead that are sharp.", metavar="N")] = None,
    camera: Annotated[
        Path | None, _camera("Fly along the path in a .toml or a .voxca.", metavar="FILE", readable=False)
    ] = None,
    every: Annotated[int | None, _frames("Generations from one frame to the next.", metavar="N")] = None,
    frames: Annotated[int | None, _frames("Or the number of frames in all.", metavar="N")] = None,
    fps: Annotated[float, _frames("Frames a second; 30 if left out.", metavar="N")] = 30,
    turntable: Annotated[bool, _frames("Circle the world once.", "--turntable")] = False,
    asset: Annotated[bool | None, _assets("Crop, pivot at the foot, and merge faces.", "--asset")] = None,
    scale: Scale = None,
    lods: Lods = None,
    sway: Sway = False,
    teardown: Teardown = False,
    directions: Directions = None,
    stages: Stages = None,
) -> int:
    """Step a world with no window, and write files."""
    from voxca.render.registry import check_renderer
    from voxca.run import run_headless

    if renderer is not None:
        check_renderer(renderer)
    sides = _size(size)
    picture = {
        "size": _resolution(resolution),
        "renderer": renderer,
        "samples": samples,
        "transparent": transparent or None,
        "sun": _numbers(sun, "--sun", "-35,42"),
        "shadows": shadows,
        "cutaway": cutaway,
        "view": view,
        "yaw": yaw,
        "pitch": pitch,
        "zoom": zoom,
        "distance": distance,
        "fov": fov,
        "aperture": aperture,
        "focus": focus,
        "backdrop": backdrop,
        "exposure": exposure,
        "haze": haze,
        "bounces": bounces,
        "denoise": denoise or None,
        "orthographic": orthographic or None,
        "position": _numbers(position, "--position", "64,40,200"),
        "target": _numbers(target, "--target", "64,40,64"),
    }
    options = {"every": every, "frames": frames, "fps": fps, "turntable": turntable, "camera": camera}
    options |= {"asset": asset, "scale": scale, "lods": lods, "sway": sway, "teardown": teardown}
    options |= {"directions": directions, "stages": stages}
    loader = partial(load, source, sides, seed, backend, dispatch, parse_settings(settings or []), inside)
    return run_headless(loader, sources.short_name(source), out or [], steps, options, picture)


@app.command()
def batch(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="Presets or files; or a manifest.json, to make its files again."
        ),
    ],
    out: Annotated[
        list[str] | None,
        typer.Option(
            "--out",
            "-o",
            help="A name like 'pack/{source}-{height}-{seed}.glb', as often as you like.",
            metavar="NAME",
        ),
    ] = None,
    seeds: Annotated[
        str | None, _world("Such as 1-5, or 1,4,10-12.", "--seeds", "--seed", metavar="LIST")
    ] = None,
    settings: Annotated[
        list[str] | None, _world("A dial and its values, such as height=24,64.", "--set", metavar="DIAL=LIST")
    ] = None,
    size: Size = None,
    steps: Annotated[int | None, _world("Left out, until each is mature.", metavar="N")] = None,
    backend: Backend = "auto",
    sheet: Annotated[Path | None, typer.Option(help="A .png that shows them all.", metavar="FILE")] = None,
    jobs: Annotated[int | None, typer.Option(help="Cores to use; all if left out.", metavar="N")] = None,
    cluster: Annotated[
        str | None, typer.Option(help="A Dask scheduler to work on.", metavar="ADDRESS")
    ] = None,
    asset: Annotated[bool | None, _assets("On if left out.", "--asset/--no-asset")] = None,
    scale: Scale = None,
    lods: Lods = None,
    sway: Sway = False,
    teardown: Teardown = False,
    directions: Directions = None,
    stages: Stages = None,
    resolution: Annotated[str | None, _picture("Pixels.", metavar="WxH")] = None,
    samples: Annotated[int | None, _picture("Anti-aliasing: rays for each pixel.", metavar="N")] = None,
    transparent: Annotated[bool, _picture("A .png with no ground or sky.", "--transparent")] = False,
    yaw: Annotated[float | None, _picture("Degrees round the world.", metavar="DEG")] = None,
    pitch: Annotated[float | None, _picture("Degrees down; 90 is from above.", metavar="DEG")] = None,
) -> int:
    """Make every combination of sources, dials and seeds, as game-ready files."""
    from voxca.packs.command import run_batch

    options = {
        "scale": scale,
        "lods": lods,
        "sway": sway or None,
        "teardown": teardown or None,
        "asset": asset,
    }
    options |= {"samples": samples, "transparent": transparent or None, "yaw": yaw, "pitch": pitch}
    return run_batch(
        names,
        out,
        seeds,
        settings or [],
        size=_size(size),
        steps=steps,
        sheet=sheet,
        backend=backend,
        jobs=jobs,
        directions=directions,
        stages=stages,
        cluster=cluster,
        resolution=_resolution(resolution),
        **options,
    )


@app.command()
def presets() -> None:
    """List the presets by kind, with a line about each."""
    width = max(map(len, sources.presets()))
    for index, (heading, group) in enumerate(gallery.by_kind().items()):
        print("\n" * bool(index) + heading)
        for name, description in group:
            print(f"  {name:{width}}  {description}")


@app.command()
def info() -> None:
    """Show the devices found, what auto picks, and how to get what is missing."""
    from voxca.diagnosis import findings

    for name, finding in findings():
        print(f"{name:9} {finding}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives the exit status. A user's mistake is one line on stderr."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, its code page may lack a letter of a path
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words == ["--version"]:
        from voxca.diagnosis import version

        print(f"voxca {version()}")
        return 0
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", VoxcaWarning)
            warnings.showwarning = lambda message, *_, **__: _complain("warning", str(message))
            return app(_with_command(words), prog_name="voxca", standalone_mode=False) or 0
    except typer.TyperException as error:
        command = f" {words[0]}" if words[0] in _COMMANDS else " open"
        _complain("error", f"{error.format_message().rstrip('.')}; see voxca{command} --help")
    except VoxcaError as error:
        _complain("error", str(error))
    except MemoryError:
        _complain("error", "the machine ran out of memory; choose a smaller size or resolution")
    return USER_ERROR


def _with_command(words: list[str]) -> list[str]:
    if words and words[0] in (*_COMMANDS, "-h", "--help"):
        return words
    if words and words[0].isalpha() and words[0].lower() not in sources.presets():
        raise unknown("preset or command", words[0], [*sources.presets(), *_COMMANDS])
    return ["open", *words]


def _complain(kind: str, message: str) -> None:
    print(f"voxca: {kind}: {one_line(message)}", file=sys.stderr)


def _size(text: str | None) -> Any:
    return _sides(text, "--size", "256, 256x128x256 or 640x360", (1, 2, 3))


def _resolution(text: str | None) -> Any:
    return _sides(text, "--resolution", "1920x1080", (2,))


def _sides(text: str | None, flag: str, example: str, counts: tuple[int, ...]) -> Any:
    if text is None:
        return None
    sides = parse_size(text)
    if sides is None or len(sides) not in counts:
        raise VoxcaError(f"{flag} cannot be '{text}'; write it like {example}")
    return sides if len(sides) > 1 else sides[0]


def _numbers(text: str | None, flag: str, example: str) -> tuple[float, ...] | None:
    if text is None:
        return None
    with suppress(ValueError):
        if text.count(",") == example.count(","):
            return tuple(map(float, text.split(",")))
    raise VoxcaError(f"{flag} cannot be '{text}'; write it like {example}")

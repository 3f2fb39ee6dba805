""".voxca: a zip of a JSON header and, for each field, the three arrays of its `Bricks` as .npy files."""

import io
import json
import math
import os
import threading
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any, BinaryIO, Literal

import numpy as np
from pydantic import Field, ValidationError

from voxca.automata.registry import parse_rule
from voxca.core.bricks import Bricks, brick_shape
from voxca.core.errors import VoxcaError, in_bytes
from voxca.core.grid import BRICK, Array, ceil_div, size_text
from voxca.core.rule import MAX_SEED, MAX_SIDE, Data, Side
from voxca.core.snapshot import Snapshot
from voxca.formats.deflating import add_member
from voxca.formats.disk import require_memory

VERSION = 1
_HEADER = "voxca.json"
_HEADER_LIMIT = 32 * 2**20
_NPY_HEADER_LIMIT = 1024
_MOST_INFLATION = 1032
"""Deflate cannot pack tighter than this."""
_BLOCK = 2**20
"""Bytes packed or unpacked at a time."""
_MARGIN = 2
"""Cells by which a field may outgrow its world, as a staggered grid does."""
_parsing = threading.Lock()
"""NumPy reads a header with `ast`, which in Python 3.11 fails if two threads use it at once."""

_FieldSide = Annotated[int, Field(ge=1, le=MAX_SIDE + _MARGIN)]


class _FieldHeader(Data):
    shape: tuple[_FieldSide, _FieldSide, _FieldSide]
    dtype: str = Field(pattern=r"^(u?int(8|16|32|64)|float(16|32|64))$")
    stored: int = Field(ge=0)
    """Bricks that are not uniform."""


class _Header(Data):
    version: Literal[1]
    rule: dict[str, Any]
    size: tuple[Side, Side, Side]
    seed: int = Field(ge=0, le=MAX_SEED)
    generation: int = Field(ge=0, lt=2**63)
    fields: dict[str, _FieldHeader] = Field(max_length=2**17)
    extras: dict[str, Any]
    notes: dict[str, Any]


def write(file: BinaryIO, snapshot: Snapshot, notes: dict[str, Any] | None = None) -> None:
    """Asks for each field once and in turn, so a snapshot may make them on demand."""
    fields = {}
    with zipfile.ZipFile(file, "w") as archive:
        for name, bricks in snapshot.fields.items():
            fields[name] = {
                "shape": bricks.shape,
                "dtype": bricks.fill.dtype.name,
                "stored": len(bricks.index),
            }
            parts = {"fill": bricks.fill, "index": bricks.index.astype(np.int32), "data": bricks.data}
            for part, array in parts.items():
                add_member(archive, file, f"{name}.{part}.npy", _npy_pieces(array), array.nbytes)
        header = {
            "version": VERSION,
            "rule": snapshot.rule.plain(),
            "size": snapshot.size,
            "seed": snapshot.seed,
            "generation": snapshot.generation,
            "fields": fields,
            "extras": snapshot.extras,
            "notes": notes or {},
        }
        text = json.dumps(header, default=np.generic.item).encode()
        add_member(archive, file, _HEADER, [text], len(text))


def _npy_pieces(array: Array) -> Iterator[bytes]:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    )
    yield header.getvalue()
    rows = max(_BLOCK // max(array[:1].nbytes, 1), 1)
    for start in range(0, len(array), rows):
        yield array[start : start + rows].tobytes()


def read(path: Path) -> Snapshot:
    with _opened(path) as archive:
        header = _read_header(archive)
        try:
            rule = parse_rule(header.rule)
        except VoxcaError as error:
            raise VoxcaError(f"in the stored rule, {error}") from None
        claimed = sum(_check_field(archive, name, field, header) for name, field in header.fields.items())
        require_memory(claimed, f"this {size_text(header.size)} world")
    with ThreadPoolExecutor(os.cpu_count()) as threads:  # zlib releases the GIL
        found = threads.map(partial(_read_field, path), header.fields, header.fields.values())
        fields = dict(zip(header.fields, found, strict=True))
    return Snapshot(rule, header.size, header.seed, header.generation, fields, header.extras)


def read_notes(path: Path) -> dict[str, Any]:
    with _opened(path) as archive:
        return _read_header(archive).notes


def _damaged(cause: str) -> VoxcaError:
    return VoxcaError(f"the file is damaged or is not a voxca world ({cause}); use another copy")


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    # What zipfile, zlib, json and NumPy raise on bytes that they cannot read.
    unreadable = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, SyntaxError, TokenError)
    try:
        with zipfile.ZipFile(path) as archive:
            length = path.stat().st_size
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise _damaged(f"{member.filename!r} is not deflated")
                if member.file_size > _MOST_INFLATION * min(member.compress_size, length):
                    raise _damaged(f"{member.filename!r} claims more than the file holds")
            yield archive
    except unreadable as error:
        raise _damaged(" ".join(str(error).split())[:100] or "it ends too soon") from None


def _size_of(archive: zipfile.ZipFile, name: str) -> int:
    try:
        return archive.getinfo(name).file_size
    except KeyError:
        raise _damaged(f"{name!r} is missing") from None


def _read_header(archive: zipfile.ZipFile) -> _Header:
    if (length := _size_of(archive, _HEADER)) > _HEADER_LIMIT:
        raise _damaged(f"its header inflates to {in_bytes(length)}")
    with archive.open(_HEADER) as member:
        data = json.loads(member.read(length))
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise VoxcaError(
            f"a newer voxca wrote this file (format version {version}, and this one reads {VERSION}); "
            "upgrade voxca"
        )
    try:
        return _Header.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _damaged(f"header key {'.'.join(map(str, fault['loc']))!r}: {fault['msg']}") from None


def _parts(field: _FieldHeader) -> dict[str, tuple[tuple[int, ...], np.dtype]]:
    """The shape and dtype of each array of a field."""
    bricks, dtype = math.prod(ceil_div(side, BRICK) for side in field.shape), np.dtype(field.dtype)
    return {
        "fill": ((bricks,), dtype),
        "index": ((field.stored,), np.dtype(np.int32)),
        "data": ((field.stored, *brick_shape(field.shape)), dtype),
    }


def _check_field(archive: zipfile.ZipFile, name: str, field: _FieldHeader, header: _Header) -> int:
    """Compares the header's claims with the zip's directory, inflating nothing. Gives the bytes needed."""
    world = f"a {size_text(header.size)} world"
    depth, height, width = field.shape
    spare = [width - header.size[0], depth - header.size[2]] + [height - header.size[1]] * (height > 1)
    parts = _parts(field)
    fits = "/" in name or all(0 <= cells <= _MARGIN for cells in spare)  # in a folder it has its own grid
    if not fits or field.stored > parts["fill"][0][0]:
        raise _damaged(f"field {name!r} does not fit {world}")
    sizes = {part: math.prod(shape) * dtype.itemsize for part, (shape, dtype) in parts.items()}
    for part, needed in sizes.items():
        found = _size_of(archive, f"{name}.{part}.npy")
        if not needed < found <= needed + _NPY_HEADER_LIMIT:
            raise _damaged(f"field {name!r} holds {in_bytes(found)} where {world} needs {in_bytes(needed)}")
    return sum(sizes.values())


def _read_field(path: Path, name: str, field: _FieldHeader) -> Bricks:
    with _opened(path) as archive:  # threads cannot share one
        fill, index, data = (
            _read_array(archive, f"{name}.{part}.npy", *layout) for part, layout in _parts(field).items()
        )
    if (np.diff(index, prepend=-1, append=len(fill)) <= 0).any():
        raise _damaged(f"the bricks of field {name!r} are out of order")
    extremes = (each(part, initial=0) for part in (fill, data) for each in (np.min, np.max))
    if fill.dtype.kind == "f" and not all(map(np.isfinite, extremes)):
        raise _damaged(f"field {name!r} holds values that are not finite")
    if fill.dtype.kind != "f" and fill.min() == fill.max():
        fill = Bricks.full(field.shape, fill[0]).fill  # which takes no memory
    return Bricks(field.shape, fill, index, data)


def _read_array(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...], dtype: np.dtype) -> Array:
    with archive.open(name) as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise _damaged(f"{name!r} is not a version 1 .npy file")
        with _parsing:
            layout = np.lib.format.read_array_header_1_0(member)
        if layout != (shape, False, dtype):
            raise _damaged(f"{name!r} does not match the header")
        array = np.empty(shape, dtype)
        raw = array.reshape(-1).view(np.uint8)
        for start in range(0, len(raw), _BLOCK):
            block = raw[start : start + _BLOCK]
            block[:] = np.frombuffer(member.read(len(block)), np.uint8).reshape(len(block))
        member.read(_NPY_HEADER_LIMIT)  # reaching the end checks the CRC
    return array

"""Adds a member to a zip file, deflating it on every core. `zipfile` alone would use one."""

import io
import os
import zipfile
import zlib
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO

_LAST_BLOCK = b"\x03\x00"
"""An empty block that ends a deflate stream."""
_LARGE = 2**25
"""Bytes past which a member is packed quickly rather than tightly."""


def add_member(
    archive: zipfile.ZipFile, file: BinaryIO, name: str, pieces: Iterable[bytes], length: int
) -> None:
    """`file` is the archive's own, and `length` about that of all the pieces."""
    info, zip64 = zipfile.ZipInfo(name), length > 2**30  # with no date, equal worlds give equal files
    level, cores = zlib.Z_BEST_SPEED if length > _LARGE else zlib.Z_DEFAULT_COMPRESSION, os.cpu_count() or 1
    pending: deque[Future[bytes]] = deque()
    checksum = total = 0
    with archive.open(info, "w", force_zip64=zip64) as member, ThreadPoolExecutor(cores) as threads:
        for piece in pieces:
            checksum, total = zlib.crc32(piece, checksum), total + len(piece)
            pending.append(threads.submit(_deflated, piece, level))
            if len(pending) > cores:
                member.write(pending.popleft().result())
        member.write(b"".join(each.result() for each in pending) + _LAST_BLOCK)
    # The member was written as if it were stored, so its header must now be told the truth.
    info.compress_type, info.CRC, info.file_size = zipfile.ZIP_DEFLATED, checksum, total
    file.seek(info.header_offset)
    file.write(info.FileHeader(zip64))
    file.seek(0, io.SEEK_END)


def _deflated(piece: bytes, level: int) -> bytes:
    """Blocks that end on a byte and refer to nothing before them, so that such runs can be joined."""
    compressor = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
    return compressor.compress(piece) + compressor.flush(zlib.Z_SYNC_FLUSH)

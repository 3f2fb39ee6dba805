"""The options of the formats that store a world's shape."""

from typing import Any

from pydantic import Field

from voxca.core import arguments
from voxca.core.errors import VoxcaError
from voxca.core.rule import Data


class ExportOptions(Data):
    asset: bool = False
    """Cropped, with the pivot at the foot. A mesh also loses its sealed hollows, and has merged faces."""
    scale: float = Field(1, ge=1e-6, le=1e6)
    """Metres a cell."""
    lods: int = Field(1, ge=1, le=6)
    """Levels of detail, counting the full one."""
    sway: bool = False
    teardown: bool = False


def parse_export_options(given: dict[str, Any]) -> ExportOptions:
    """`lods` and `sway` are features of an asset, so either asks for one."""
    options = arguments.options(ExportOptions, given)
    if options.lods == 1 and not options.sway:
        return options
    if "asset" in given and not options.asset:
        raise VoxcaError("lods and sway are options of an asset; leave them out, or ask for an asset")
    return options.model_copy(update={"asset": True})

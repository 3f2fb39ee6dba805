"""The named arrays that users see and saves hold, and their packing into cells."""

from collections.abc import Mapping

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.cell import AIR, EMBER, FULL, OIL, WATER
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array

FIELDS: dict[str, type[np.generic]] = {
    "material": np.uint8,  # of a whole cell; 0 where the cell is open, whatever liquid is in it
    "burning": np.uint8,  # 1 where that material burns in place
    "age": np.uint8,  # 0 to 7
    "amount": np.uint16,  # the mass that a whole cell gives if it turns to liquid; 0 is a full cell
    "water": np.uint16,
    "oil": np.uint16,
    "pressure": np.uint32,
    "motion": np.uint8,  # the cell's bits from FLOW_SHIFT up: its flow or heading, afloat, and supported
}
_OPEN_MOTION = (cell.SUPPORTED | cell.AFLOAT | cell.FLOW_MASK) >> cell.FLOW_SHIFT
_WHOLE_MOTION = (cell.SUPPORTED | cell.HEADING | cell.TUMBLING) >> cell.FLOW_SHIFT


def of_types(types: Array, fill: Array | None = None) -> dict[str, Array]:
    """Still cells of these types. `fill` is the mass of water and oil, and the life left in the rest."""
    fields: dict[str, Array] = {name: np.zeros(types.shape, dtype) for name, dtype in FIELDS.items()}
    whole = (types != AIR) & (types != WATER) & (types != OIL)
    fields["material"][whole] = types[whole]
    for name, kind in (("water", WATER), ("oil", OIL)):
        wet = types == kind
        fields[name][wet] = FULL if fill is None else np.rint(fill[wet].clip(0, cell.MASS_MASK / FULL) * FULL)
    if fill is not None:
        fields["age"][whole] = np.rint(7 * (1 - fill[whole].clip(0, 1)))
    return fields


def pack(fields: Mapping[str, Array], fresh: Array, materials: int) -> tuple[Array, Array]:
    """The cells and their pressures. `fresh` is a new cell of each kind."""
    limits = {"material": materials - 1, "burning": 1, "age": 7, "amount": FULL, "motion": _OPEN_MOTION}
    limits |= {"water": cell.MASS_MASK, "oil": cell.MASS_MASK, "pressure": cell.MAX_PRESSURE}
    for name, limit in limits.items():
        if (most := fields[name].max()) > limit:
            raise VoxcaError(f"field '{name}' holds {most}, and its limit is {limit}; clip it first")

    def wide(name: str) -> Array:
        return fields[name].astype(np.int32)

    whole = fields["material"] != AIR
    cells = fresh[fields["material"] + fields["burning"] * np.uint8(EMBER)]
    if (whole & (cells >= 0)).any():
        raise VoxcaError(
            "field 'material' names water or oil; put 0 there, and their mass in their own field"
        )
    cells = cells & ~cell.AMOUNT_MASK | (wide("amount") - 1) // cell.AMOUNT_UNIT & cell.AMOUNT_MASK
    cells |= wide("age") << cell.AGE_SHIFT | (wide("motion") & _WHOLE_MOTION) << cell.FLOW_SHIFT
    liquids = wide("water") | wide("oil") << cell.OIL_SHIFT | wide("motion") << cell.FLOW_SHIFT
    return np.where(whole, cells, liquids), wide("pressure")


def unpack(cells: Array, pressure: Array) -> dict[str, Array]:
    whole = cells < 0
    grains, liquids = cells * whole, cells * ~whole
    kind = grains >> cell.KIND_SHIFT & cell.KIND_MASK
    values = {
        "material": kind % EMBER,
        "burning": kind >= EMBER,
        "age": (grains & cell.AGE_MASK) >> cell.AGE_SHIFT,
        "amount": ((grains & cell.AMOUNT_MASK) + 1) * cell.AMOUNT_UNIT % FULL * whole,
        "water": liquids & cell.MASS_MASK,
        "oil": liquids >> cell.OIL_SHIFT & cell.MASS_MASK,
        "pressure": pressure,
        "motion": grains >> cell.FLOW_SHIFT & _WHOLE_MOTION | liquids >> cell.FLOW_SHIFT,
    }
    return {name: values[name].astype(dtype) for name, dtype in FIELDS.items()}


def masses(cells: Array) -> tuple[Array, Array]:
    """The water and the oil in each cell."""
    liquids = np.maximum(cells, 0)
    return liquids & cell.MASS_MASK, liquids >> cell.OIL_SHIFT & cell.MASS_MASK


def types(cells: Array, fire: int) -> Array:
    """An open cell that is at least half full is its main liquid, and whatever burns is `fire`."""
    water, oil = masses(cells)
    liquid = np.where(water >= oil, np.uint8(WATER), np.uint8(OIL)) * (water + oil >= cell.HALF)
    kind = (cells >> cell.KIND_SHIFT & cell.KIND_MASK).astype(np.uint8)
    kind[kind >= EMBER] = fire
    return np.where(cells < 0, kind, liquid)

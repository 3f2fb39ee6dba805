"""A brickmap that NumPy builds from the back end's bricks, where GL has no compute shaders."""

import moderngl
import numpy as np

from voxca.core.grid import BRICK, Array, brick_places
from voxca.core.noise import eased
from voxca.render.scene.brickmap import (
    EXTENT_SHIFTS,
    FAR,
    GAS_BIT,
    GAS_FADE,
    LIGHT_AREA,
    LIGHT_BIT,
    USED_BIT,
    Brickmap,
)
from voxca.render.scene.looks import LookKind, Looks
from voxca.render.scene.mirror import Mirror, packed_places
from voxca.render.scene.transfer import batches, read_cubes, write_around, write_blocks


class HostBrickmap(Brickmap):
    def __init__(self, ctx: moderngl.Context, mirrors: dict[str, Mirror], looks: Looks) -> None:
        super().__init__(ctx, mirrors, looks)
        self._words = np.zeros((self._count, 4), np.int16)
        self._extents = np.zeros(self._count, np.int32)
        self._density = np.zeros((self._count, 2), np.uint8)
        self._lights = np.zeros((self._count if looks.has_light else 0, 4), np.float32)
        self._used = np.zeros(0, int)
        """The bricks that are not empty, ascending."""

    def _rebuild(self, everything: bool) -> None:
        changed = self._changed(everything)
        if not len(changed):
            return
        for bricks in batches(changed):
            cubes, had_gas = read_cubes(self._types.volume, bricks), self._density[bricks, 1] > 0
            self._words[bricks] = self._density[bricks] = 0
            if (used := cubes.any(axis=(1, 2, 3))).any():
                self._build(bricks[used], cubes[used])
            if self.looks.has_media:
                self._gather_media(bricks, cubes, had_gas)
        write_around(self._textures["brick_words"], self._words, changed)
        write_around(self._textures["brick_density"], self._density, changed)
        candidates = np.union1d(self._used, changed)
        self._used = candidates[self._words[candidates].any(axis=1)]
        if self.looks.has_light:
            write_around(self._textures["brick_lights"], self._lights, changed)
            self._merge_regions()
        flagged = (brick_places(self._listed(bit)[0], self._counts) for bit in (GAS_BIT, LIGHT_BIT))
        boxes = [self.boxes(), *(BRICK * (places[:, None] + [[0], [1]]) for places in flagged)]
        ends = [(*b[:, 0].min(axis=0, initial=FAR), 0, *b[:, 1].max(axis=0, initial=0), 0) for b in boxes]
        self._bounds.write(np.array(ends, np.int32))

    def _listed(self, flag: int) -> tuple[Array, Array]:
        bricks = self._used[self._words[self._used, 3] >> flag & 1 == 1]
        return bricks, self._extents[bricks]

    def _build(self, bricks: Array, cubes: Array) -> None:
        filled, places = cubes != 0, self._types.places(bricks)
        masks = opaque = _masks_of(filled)
        if self.looks.has_clear or self.looks.has_gas:
            kinds = self.looks.kinds[cubes]
            masks, opaque = _masks_of(filled & (kinds != LookKind.GAS)), _masks_of(kinds == LookKind.OPAQUE)
        counts = np.bitwise_count(opaque).sum(axis=-1, dtype=np.int32)
        self._words[bricks, :3] = 4 * (places - brick_places(bricks, self._counts))
        self._words[bricks, 3] = _octants_of(masks).astype(int) | 1 << USED_BIT
        self._extents[bricks] = _extents_of(filled)
        self._density[bricks, 0] = _fraction(counts.sum(axis=(1, 2, 3)), BRICK**3)
        _, distinct = np.unique(packed_places(places), return_index=True)  # uniform bricks share a page
        blocks = {"block_masks": masks, "opaque_masks": opaque, "block_density": _fraction(counts, 4**3)}
        for name in blocks.keys() & self._textures.keys():
            write_blocks(self._textures[name], places[distinct], blocks[name][distinct])

    def _gather_media(self, bricks: Array, cubes: Array, had_gas: Array) -> None:
        """The twin of media.glsl."""
        looks = self.looks
        present = (looks.emitting | (looks.kinds == LookKind.GAS))[cubes]
        wanted = present.any(axis=(1, 2, 3)) | had_gas
        if looks.has_light:
            self._lights[bricks] = 0
        if not wanted.any():
            return
        bricks, cells = bricks[wanted], np.nonzero(present[wanted])
        types, shade = cubes[wanted][cells], self._sources.get("shade")
        shades = read_cubes(shade.volume, bricks)[cells] if shade else 0
        owners, places, light = cells[0], np.stack(cells[:0:-1], axis=1), looks.light[shades, types]
        if looks.has_light:
            opaque = looks.kinds[cubes[wanted]] == LookKind.OPAQUE
            shown = light * np.where(opaque[cells], _shown_areas(opaque, owners, places), 1)[:, None]
            lights, area = np.hsplit(_merged(owners, len(bricks), shown, (places + 0.5) / BRICK), [4])
            lights[:, :3] *= -np.expm1(-area / LIGHT_AREA) * LIGHT_AREA / np.maximum(area, 1e-9)
            self._lights[bricks] = lights
            self._words[bricks[np.unique(owners[looks.emitting[types]])], 3] |= 1 << LIGHT_BIT
        if looks.has_gas:
            gas, side = looks.kinds[types] == LookKind.GAS, BRICK // self._gas_stride
            shape, gassy = (len(bricks), side, side, side), bricks[np.unique(owners[gas])]
            self._words[gassy, 3] |= 1 << GAS_BIT
            self._density[gassy, 1] = 255
            texels = np.ravel_multi_index((owners, *(places.T[::-1] // self._gas_stride)), shape)
            height, y = self._types.volume.size[1], BRICK * brick_places(bricks, self._counts)[owners, 1]
            kept = (gas * eased((height - y - places[:, 1] - 0.5) / (GAS_FADE * height)))[:, None]
            parts = {"gas_body": kept * looks.gas[shades, types], "gas_glow": kept * light}
            for (name, values), most in zip(parts.items(), looks.gas_ranges, strict=True):
                means = _sums(texels, len(bricks) * side**3, values) / (most * self._gas_stride**3)
                levels = (255 * means.clip(0, 1) + 0.5).astype(np.uint8).reshape(*shape, 4)
                write_blocks(self._textures[name], brick_places(bricks, self._counts), levels)

    def _merge_regions(self) -> None:
        """The twin of regions.comp."""
        texture, (bricks, _) = self._textures["region_lights"], self._listed(LIGHT_BIT)
        regions, within = np.divmod(brick_places(bricks, self._counts), 4)
        lights = self._lights[bricks]
        middles = (lights[:, 3:].astype(int) >> [0, 8, 16]) % 256 / 256
        owners = np.asarray(np.ravel_multi_index(regions.T[::-1], texture.size[::-1]))
        merged = _merged(owners, int(np.prod(texture.size)), lights, (within + middles) / 4)
        texture.write(merged[:, :4].astype(np.float32))


def _shown_areas(opaque: Array, owners: Array, places: Array) -> Array:
    bordered = np.pad(opaque, [(0, 0), *[(1, 1)] * 3])
    steps = np.concatenate([np.eye(3, dtype=int), -np.eye(3, dtype=int)])
    return np.sum([~bordered[owners, *(places + 1 + step).T[::-1]] for step in steps], axis=0) / 4


def _sums(owners: Array, count: int, values: Array) -> Array:
    """[count, k]: for each owner, the sum of its rows of `values`."""
    return np.stack([np.bincount(owners, column, count) for column in values.T], axis=1).astype(float)


def _merged(owners: Array, count: int, lights: Array, places: Array) -> Array:
    """[count, 5]: each owner's summed colour, the packed middle of its lights, and their summed alpha."""
    weights = lights[:, :3].sum(axis=1, keepdims=True)
    sums = _sums(owners, count, np.hstack([lights, weights * places, weights]))
    middles = (256 * sums[:, 4:7] / np.maximum(sums[:, 7:], 1e-9) + 0.5).astype(int).clip(0, 255)
    return np.column_stack([sums[:, :3], middles @ [1, 1 << 8, 1 << 16], sums[:, 3]])


def _masks_of(solid: Array) -> Array:
    """Booleans [n, 16, 16, 16] to masks [n, 4, 4, 4, 2]."""
    rows = solid.view(np.uint32)  # four cells move as one
    blocks = rows.reshape(-1, 4, 4, 4, 4, 4).transpose(0, 1, 3, 5, 2, 4)
    bits = np.packbits(np.ascontiguousarray(blocks).view(np.uint8), bitorder="little")
    return bits.view(np.uint32).reshape(-1, 4, 4, 4, 2)


def _octants_of(masks: Array) -> Array:
    """Bit x + 2y + 4z for each octant of a brick in which any mask has a bit."""
    used = masks.reshape(-1, 2, 2, 2, 2, 2, 2, 2).any(axis=(2, 4, 6, 7))
    return np.packbits(used.reshape(-1, 8), axis=1, bitorder="little")[:, 0]


def _extents_of(solid: Array) -> Array:
    """Of bricks that are not empty."""
    plan = solid.max(axis=1)
    layers = np.stack([plan.max(axis=1), plan.max(axis=2), solid.max(axis=(2, 3))], axis=1)
    ends = np.stack([layers.argmax(axis=2), BRICK - 1 - layers[..., ::-1].argmax(axis=2)], axis=1)
    return (ends << EXTENT_SHIFTS).sum(axis=(1, 2))


def _fraction(counts: Array, whole: int) -> Array:
    return ((counts * 255 + whole // 2) // whole).astype(np.uint8)

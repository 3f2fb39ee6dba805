"""The shape of a landscape's opening land: hills or a height map, valleys, rocks and springs."""

import numpy as np

from voxca.automata.landscape.embedded import HIGHEST, HeightMap
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.landscape.scene import LandscapeScene, cell_at
from voxca.automata.landscape.terrain import props, stream
from voxca.automata.landscape.terrain.columns import Columns
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array, Size
from voxca.core.noise import eased, fractal

_CRAG = 7
"""The height of the tallest."""
_SEAM = 64
_SPRING_ROCK = 4
"""Its height. A tap on the ground would be choked by its own water."""


def shaped(rule: LandscapeRule, size: Size, seed: int) -> Columns:
    """In a world that is lower than the scene's own, the land is flattened in proportion."""
    scene, (width, height, depth) = rule.scene, size
    kinds = {name: rule.type_names.index(name) for name in ("stone", "gravel", "mud", "drain")}
    scale = min(height / scene.size[1], 1)
    ground = scene.ground if scale == 1 else min(scene.ground, max(height // 2, 1))
    relief = min(scene.relief * scale, height - ground)
    sea = min(round(ground + (scene.water_level - scene.ground) * scale), height)
    sea *= scene.water_level > scene.ground
    shares = _shares(scene, (depth, width), seed)
    heights = ground + 0.5 + _with_crags(relief * shares, shares, scene, seed)

    courses, lowest = [], max(ground, sea, stream.DEEPEST + 1)
    if scene.stream and min(width, depth) >= stream.SMALLEST and height >= lowest + 16:
        fall = min(round(scene.stream.fall * width / 256), (height - lowest - 16) // 3)
        for number, band in enumerate(stream.bands(depth)):
            course = stream.Course(
                scene.stream, shares[band].shape, lowest, fall, hash_pair(seed, 10 + number)
            )
            cut = _valley(shares[band], course.offsets(), scene.height_map is None) - shares[band]
            shares[band] += cut * _from_seams(band, depth)
            courses.append((band, course, course.from_water()))
        heights = _with_crags(relief * shares, shares, scene, seed)
        for band, course, away in courses:
            heights[band] = course.shores(heights[band] + course.floor + 0.5 - (lowest - ground), away)

    boulders = _boulders(scene, shares, seed)
    whole = (heights + boulders).clip(1, height).astype(np.int32)
    land = Columns(whole, np.full_like(whole, sea), (boulders >= 1) * np.uint8(kinds["stone"]), [])
    props.level_ground(scene.props, land)
    for band, course, away in courses:
        course.dig(land, band, away, kinds)
    _open_springs(scene, land, sea, kinds)
    np.minimum(land.heights, height, out=land.heights)
    return land


def _shares(scene: LandscapeScene, shape: tuple[int, int], seed: int) -> Array:
    """From 0, for the lowest land, to 1."""
    if scene.height_map is not None:
        return _stretched(scene.height_map, shape)
    if not scene.relief:
        return np.zeros(shape, np.float32)
    return eased(0.5 + 0.9 * fractal(shape, scene.hill_width, hash_pair(seed, 0), 4, 0.42))


def _stretched(picture: HeightMap, shape: tuple[int, int]) -> Array:
    values = picture.unpacked() / np.float32(HIGHEST)
    for side in shape:
        places = np.arange(side) * (len(values) - 1) / max(side - 1, 1)
        before = places.astype(int)
        after, share = (before + 1).clip(max=len(values) - 1), (places - before).astype(np.float32)[:, None]
        values = (values[before] * (1 - share) + values[after] * share).T
    return values


def _valley(shares: Array, offsets: Array, ridged: bool) -> Array:
    """The side towards z = 0 rises to a ridge. The other, from which it is first seen, is gentle."""
    side = np.abs(offsets)
    if not ridged:
        return shares * eased(side)
    ridge = eased(side) * (shares + (1 - shares) * 0.6 * eased(2.2 - side))
    return np.where(offsets < 0, ridge, shares * eased(0.1 + side / 2.6) * eased(3 * side))


def _from_seams(band: slice, depth: int) -> Array:
    """[z, 1]: it falls from 1 to 0 where the land of one stream meets that of the next."""
    z = np.arange(band.start, band.stop, dtype=np.float32)[:, None]
    before = (z - band.start) / _SEAM + (band.start == 0)
    after = (band.stop - z) / _SEAM + (band.stop == depth)
    return eased(np.minimum(before, after))


def _with_crags(heights: Array, shares: Array, scene: LandscapeScene, seed: int) -> Array:
    """Gathers some of the slope of the high ground into cliffs."""
    if not scene.rocks or not scene.relief:
        return heights
    broad, fine = (fractal(shares.shape, size, hash_pair(seed, size), 3) for size in (70, 24))
    tiers = (heights + 9 * fine) / (2 * _CRAG)
    part = tiers - np.floor(tiers)
    strength = eased(4 * broad + 2 * scene.rocks - 0.7) * eased(4 * shares - 1)
    return (heights + _CRAG * strength * (eased(10 * part - 4.5) - part)).clip(0, heights.max())


def _boulders(scene: LandscapeScene, shares: Array, seed: int) -> Array:
    if not scene.rocks:
        return np.zeros_like(shares)
    lumps, groups = (fractal(shares.shape, size, hash_pair(seed, size), 1) for size in (9, 60))
    excess = lumps + 0.4 * groups + 0.25 * scene.rocks - 0.9
    return np.where(excess > 0, 1 + np.sqrt(30 * excess.clip(0)), 0)


def _open_springs(scene: LandscapeScene, land: Columns, sea: int, kinds: dict[str, int]) -> None:
    """Each spouts from the downhill side of a rock. The world's edges are walls, so they get drains."""
    if not scene.springs:
        return
    depth, width = land.heights.shape
    rim = np.ones(land.heights.shape, bool)
    rim[1:-1, 1:-1] = False
    rim &= land.tops != kinds["drain"]
    land.heights[rim] = np.maximum(land.heights, land.levels + 2)[rim]
    land.tops[rim] = kinds["drain"]
    for place in scene.springs:
        x, z = cell_at(place, (width, depth))
        rock = np.s_[max(z - 1, 0) : z + 2, max(x - 1, 0) : x + 2]
        top = max(int(land.heights[rock].max()), sea) + _SPRING_ROCK
        sides = np.clip([(x + 1, z), (x, z + 1), (x - 1, z), (x, z - 1)], 0, (width - 1, depth - 1))
        x, z = sides[land.heights[sides[:, 1], sides[:, 0]].argmin()].tolist()
        land.heights[rock], land.tops[rock] = top, kinds["stone"]
        land.taps.append((x, top - 2, z))

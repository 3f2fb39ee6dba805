"""Every back end against SciPy, and against patterns whose behaviour is known."""

import numpy as np
import pytest
from scipy import ndimage

import voxca
from voxca.automata.life.evolve import evolve
from voxca.automata.life.rule import from_notation

Z, Y, X = np.mgrid[-1:2, -1:2, -1:2]
APART = abs(X) + abs(Y) + abs(Z)
CUBE, SQUARE = APART > 0, (APART > 0) & (Z == 0)
RULES = {
    "B3/S23": ([2, 3], [3], 2, SQUARE),
    "B2/S345/C4": ([3, 4, 5], [2], 4, SQUARE),
    "B13/S012V": ([0, 1, 2], [1, 3], 2, SQUARE & (APART == 1)),
    "B2/S34H": ([3, 4], [2], 2, SQUARE & (X * Y != 1)),
    "4/4/5/M": ([4], [4], 5, CUBE),
    "9-26/5-7,12-13,15/5/M": (range(9, 27), [5, 6, 7, 12, 13, 15], 5, CUBE),
    "2-9,26/0,3-8/256/M": ([*range(2, 10), 26], [0, *range(3, 9)], 256, CUBE),
    "0-6/1,3/2/N": (range(7), [1, 3], 2, APART == 1),
    "3D2..4/3E": ([2, 3, 4], [3], 2, APART == 2),
    "3D1,2/2,8C": ([1, 2], [2, 8], 2, APART == 3),
    "3D3/3H": ([3], [3], 2, (APART == 1) | ((APART == 2) & (X + Y + Z == 0))),
}


def reference(state, survive, birth, states, neighbours, edges):
    mode = "wrap" if edges == "torus" else "constant"
    counts = ndimage.correlate((state == 1).astype(int), neighbours, mode=mode, cval=edges == "alive")
    stays = (state == 1) & np.isin(counts, list(survive))
    return np.where(state == 0, np.isin(counts, birth), np.where(stays, 1, (state.astype(int) + 1) % states))


def life_world(text, size, backend, **changes):
    return voxca.World(from_notation(text).edited(**changes), size, backend=backend)


@pytest.mark.parametrize("text", RULES)
def test_steps_match_scipy(text, backend):
    random = np.random.default_rng(1)
    states = RULES[text][2]
    for size in [(37, 19, 18), (8, 33, 2), (3, 1, 5), (1, 2, 17)]:
        for edges in ("torus", "dead", "alive"):
            world = life_world(text, size, backend, edges=edges, ages=3)
            state = random.choice([0, 0, 0, 1, 1, states - 1, states // 2], size[::-1])
            world.set_types(state)
            for count in (1, 3):
                world.step(count)
                for _ in range(count):
                    state = reference(state, *RULES[text], edges)
                assert np.array_equal(world.types(), state), (size, edges)
            world.close()


def test_glider_circles_the_torus(backend):
    world = life_world("B3/S23", (13, 13), backend)
    glider = np.zeros((1, 13, 13), np.uint8)
    glider[0, :3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    world.set_types(glider)
    for moves in range(1, 14):
        world.step(4)
        assert np.array_equal(world.types(), np.roll(glider, (moves, moves), (1, 2)))


def test_bays_glider_moves_diagonally(backend):
    world = life_world("3D5..7/6", (9, 10, 6), backend)
    glider = np.zeros((6, 10, 9), np.uint8)
    glider[2:4, :3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    world.set_types(glider)
    world.step(44)
    assert np.array_equal(world.types(), np.roll(glider, (11, 11), (1, 2)))


def test_age_counts_generations_alive(backend):
    world = life_world("B3/S23", (41, 30), backend, ages=5)
    age = np.zeros((1, 30, 41), int)
    for _ in range(12):
        before = world.types()
        world.step()
        age = np.minimum(age + 1, 4) * (before & world.types())
        assert np.array_equal(world.fields()["age"], age)
    assert age.max() == 4


def test_view_follows_the_cells_and_marks_only_changed_bricks(backend):
    world = life_world("B3/S23", (70, 40), backend, ages=1)
    world.act("clear")
    volume = world.simulation.view(True).types
    version = volume.version
    world.paint("alive", (36, 20, 0), (38, 20, 0))
    assert np.argwhere(volume.changed_since(version)).tolist() == [[0, 1, 2]]
    version = volume.version
    world.step(3)
    assert np.argwhere(volume.changed_since(version)).tolist() == [[0, 1, 2]]
    assert np.argwhere(volume.read()).tolist() == [[0, 19, 37], [0, 20, 37], [0, 21, 37]]


@pytest.mark.parametrize(("shape", "neighbours"), [((1, 21, 30), SQUARE), ((9, 8, 7), CUBE)])
@pytest.mark.parametrize("edges", ["dead", "alive"])
def test_evolve(shape, neighbours, edges):
    half = int(neighbours.sum()) // 2
    survive, birth = range(half, 2 * half + 1), range(half + 1, 2 * half + 1)
    state = cells = np.random.default_rng(2).random(shape) < 0.5
    for _ in range(3):
        state = reference(state, survive, birth, 2, neighbours, edges)
    assert np.array_equal(evolve(cells, survive, birth, 3, edges == "alive"), state)

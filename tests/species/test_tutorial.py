"""The rule that docs/designing-a-species.md builds does what the page says, at each step."""

import re
from pathlib import Path

import numpy as np
from scipy import ndimage

from tests.species.standards import ends_of, is_at_rest, made_of
from voxca.formats.toml_rule import parse
from voxca.world import World

PAGE = Path(__file__).parents[2] / "docs" / "designing-a-species.md"


def after(steps, **dials):
    pieces = re.findall(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    world = World(parse("\n".join(pieces[:steps])).with_dials(dials), backend="cpu")
    world.grow()
    return world


def test_each_step_adds_what_it_promises():
    pole, limbs, girth, leaves = (after(steps).totals() for steps in (1, 2, 3, 4))
    assert (pole["bark"], after(1, height=100).totals()["bark"]) == (43, 90)
    assert 300 < limbs["bark"] < girth["bark"] == leaves["bark"]
    assert girth["leaf"] == 0 and leaves["leaf"] > 2000
    assert ends_of(after(2, height=96)) > 4 * ends_of(after(2))
    tree = after(5, lean=1)
    assert np.nonzero(tree.types())[2].mean() > tree.size[0] / 2 + 5
    assert ndimage.label(made_of(tree, "wood"))[1] == ndimage.label(tree.types())[1] == 1
    assert is_at_rest(tree)

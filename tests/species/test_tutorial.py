"""The rule that docs/designing-a-species.md builds does what the page says, at each step."""

import re
from pathlib import Path

from tests.species.standards import is_at_rest, measure
from voxca.formats.toml_rule import parse
from voxca.world import World

PAGE = Path(__file__).parents[2] / "docs" / "designing-a-species.md"


def test_each_step_adds_what_it_promises():
    pieces = re.findall(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    worlds = [World(parse("\n".join(pieces[:count])), backend="cpu") for count in (1, 2, 3, 4)]
    for world in worlds:
        world.step(world.rule.scene.steps)
    pole, limbs, girth, _ = (world.totals() for world in worlds)
    assert pole["bark"] == 51
    assert limbs["bark"] > 500
    assert limbs["flesh"] == girth["leaf"] == 0 < girth["flesh"]
    tree = measure(worlds[-1])
    assert (tree.pieces, tree.bare_flesh) == (1, 0)
    assert tree.leaves > 2000
    assert is_at_rest(worlds[-1])

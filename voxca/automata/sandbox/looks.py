"""The palettes that a sandbox is drawn with. kernels/sandbox/look.h chooses from them."""

from dataclasses import replace

from voxca.automata.sandbox.cell import AIR, AT_AIR_TEMPERATURE
from voxca.automata.sandbox.rule import Material, SandboxRule
from voxca.core.look import Look, Palette, blend, gradient

_TRANSPARENCY = {"gas": 0.75, "liquid": 0.3}
_COLD = ("#ffffff", "#9fe4ff", "#2f7fe0", "#3c4052")
_HOT = ("#3c4052", "#7a1f7a", "#d8322a", "#ff9d1e", "#fff6b0")


def palette(rule: SandboxRule) -> Palette:
    """A look for each kind, one for whatever burns in place, and one for each liquid when it is not full."""
    looks = [_look(rule.materials[name]) for name in rule.type_names]
    for tone in rule.tones:
        base = _look(rule.materials[tone.material])
        looks.append(
            replace(base, colour=tone.colour, shaded=None, texture=tone.texture, roughness=tone.roughness)
        )
    flame = _look(rule.materials.get("fire", rule.materials["air"]))
    ember = Look(
        blend(flame.colour, flame.shaded or flame.colour, 0.5),
        "#701808",
        "grain",
        0.3,
        flame.glow,
        emission=2,
    )
    films = [
        replace(
            looks[kind],
            colour=blend(looks[AIR].colour, looks[kind].colour, 0.15),
            shaded=looks[kind].colour,
            part_filled=True,
        )
        for kind in _liquids(rule)
    ]
    return (*looks, ember, *films)


def other_looks(rule: SandboxRule) -> list[int]:
    """For each state, its palette index while it burns or, for a liquid, while it is not full."""
    ember = len(rule.kinds)
    films = {kind: index for index, kind in enumerate(_liquids(rule), ember + 1)}
    return [
        index
        for kind, name in enumerate(rule.kinds)
        for index in (films.get(kind, kind), kind if name == "fire" else ember)
    ]


def heat_map(rule: SandboxRule) -> Palette:
    """Air, and then from far colder than the air to far hotter."""
    colours = gradient(_COLD, AT_AIR_TEMPERATURE)[:-1] + gradient(_HOT, 256 - AT_AIR_TEMPERATURE)
    return (_look(rule.materials["air"]), *(Look(colour, texture="plain", glow=0.6) for colour in colours))


def _liquids(rule: SandboxRule) -> list[int]:
    """Those for which the palette has room for a second look."""
    kinds = [kind for kind, name in enumerate(rule.type_names) if rule.materials[name].phase == "liquid"]
    return kinds[: 255 - len(rule.kinds)]


def _look(material: Material) -> Look:
    usual = 0 if material.glow and material.phase == "liquid" else _TRANSPARENCY.get(material.phase, 0)
    return Look(
        material.colour,
        material.shaded,
        material.texture,
        material.roughness,
        material.glow,
        transparency=usual if material.transparency is None else material.transparency,
        emission=material.emission,
        translucency=material.translucency,
        form="solid" if material.phase == "powder" else material.phase,
    )

"""A cell's *code* is what another system sees of it: a uint16 with its kind in the low byte, and flags."""

from voxca.compute.store.editing import VALUE_AT

KIND = 255
ALIGHT = 256
"""It burns in place."""
FALLEN = 512
"""A solid that has been let go, and moves as a powder."""
THIN = 1024
"""A liquid that fills less than half of its cell."""
CLOSED = -1
"""In place of a code: see compare_codes.c."""

DEFINES = {
    "KIND": KIND,
    "ALIGHT": ALIGHT,
    "FALLEN": FALLEN,
    "THIN": THIN,
    "CLOSED": CLOSED,
    "VALUE_AT": VALUE_AT,
}
TWINS = "voxca.automata.sandbox.cpu.codes"

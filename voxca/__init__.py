"""A 3D voxel cellular-automaton explorer. The names here are the public interface."""

from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.packs.batch import batch
from voxca.sources import presets
from voxca.world import World, load

__all__ = ["VoxcaError", "VoxcaWarning", "World", "batch", "load", "presets"]

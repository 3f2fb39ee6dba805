"""The twins of kernels/store."""

from voxca.compute.store.cpu.packing import pack, survey
from voxca.compute.store.cpu.scheduling import commit, list_jobs

__all__ = ["commit", "list_jobs", "pack", "survey"]

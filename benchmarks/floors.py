"""What the device can do at best. The floors of the other benchmarks are worked out from these."""

from collections.abc import Iterator

from benchmarks import harness
from benchmarks.harness import Row
from voxca.compute.device import Device, Gpu


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        yield Row(
            "a plain copy, bytes read and written", device.name, harness.copy_rate(device) / 1e9, "GB/s"
        )
        if isinstance(device, Gpu):
            for work, prepared in (("launching an empty kernel", False), ("the same, prepared", True)):
                yield Row(work, device.name, 1e3 * harness.launch_seconds(device, prepared), "ms")
            yield Row("waiting for one number", device.name, 1e3 * harness.read_seconds(device), "ms")

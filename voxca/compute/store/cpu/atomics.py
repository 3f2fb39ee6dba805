"""An atomic addition, which numba lacks on the CPU."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def atomic_add(_: Any, array: Any, index: Any, value: Any) -> Any:
    """For a flat int32 array. Returns the number as it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "monotonic")

    return types.int32(array, types.intp, types.int32), generate

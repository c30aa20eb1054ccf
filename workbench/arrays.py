"""Names for the types that many layers pass to each other."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
JsonObject: TypeAlias = dict[str, Any]  # as it was parsed, before anything has checked it
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array; scipy ships no types

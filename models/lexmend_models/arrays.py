"""Array types, and arrays stored as one .npy file each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.float32]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]


def save_arrays(directory: Path, arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        np.save(directory / f"{name}.npy", array)


def map_array(directory: Path, name: str) -> Array:
    """Memory-map an array, so that worker processes share its pages."""
    # A plain ndarray view indexes faster than the memmap subclass.
    return np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))

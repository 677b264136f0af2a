"""Pickles that refer to selected objects by index, so that those objects are shared instead of copied."""

import io
import pickle
from collections.abc import Sequence
from typing import Any


def get_shared_object(index: int) -> Any:
    """Raise `UnpicklingError`. A pickled call of this function is a reference to the object at `index`.

    `load_shared_pickle` replaces the call with a lookup.
    """
    raise pickle.UnpicklingError("this pickle must be read with load_shared_pickle")


def load_shared_pickle(data: bytes, objects: Sequence[Any]) -> Any:
    """Unpickle `data`, in which the reduce value `(get_shared_object, (i,))` denotes `objects[i]`."""
    unpickler = _SharingUnpickler(io.BytesIO(data))
    unpickler.objects = objects
    return unpickler.load()


class _SharingUnpickler(pickle.Unpickler):
    objects: Sequence[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.objects.__getitem__ if module == __name__ else super().find_class(module, name)

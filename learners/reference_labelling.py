"""The reference function f of the thesis's Algorithm 3, which may be any labelling."""

from collections.abc import Callable
from functools import partial
from typing import Any

from demur.internal.errors import InputError
from demur.learners.classes import ConceptClass
from demur.learners.types import Label, Point

type Labelling = Callable[[Point], Label]


def get_zero_label(x: Point) -> Label:
    return 0


def _is_bit_string(concepts: ConceptClass, raw: object) -> bool:
    return isinstance(raw, str) and not raw.strip("01") and len(raw) == len(concepts.domain or ()) > 0


def parse_reference(concepts: ConceptClass, raw: Any) -> Any:
    """Return the validated reference `raw`: None (all zeros), a bit string, a target or a function.

    A bit string has one bit per point of `concepts.domain`. Raise `InputError` if `raw` has none of these
    forms.
    """
    if raw is None or callable(raw) or _is_bit_string(concepts, raw):
        return raw
    try:
        return concepts.parse_target(raw)
    except InputError as error:
        raise InputError(f"reference: {error}") from None


def resolve_labelling(concepts: ConceptClass, reference: Any = None) -> Labelling:
    """Return the function from points of `concepts` to labels that `reference` specifies.

    `reference` is None (all zeros), a bit string, a target or a function. Otherwise raise `InputError`.
    """
    reference = parse_reference(concepts, reference)
    if callable(reference):
        return reference  # type: ignore[no-any-return]
    if not _is_bit_string(concepts, reference):
        return get_zero_label if reference is None else partial(concepts.label, reference)
    if "1" not in reference:
        return get_zero_label
    return dict(zip(concepts.domain or (), map(int, reference), strict=True)).__getitem__


def has_twins(concepts: ConceptClass, reference: Any = None) -> bool:
    """Return whether `concepts` has twin points relative to the labelling `reference`.

    Two distinct points are twins if the sets of concepts that differ from `reference` at each point are
    equal, non-empty and proper. Raise `InputError` if the test requires `concepts.domain` and that domain is
    None.
    """
    f = resolve_labelling(concepts, reference)
    if concepts.is_chain or (concepts.is_tree_ordered and f is get_zero_label):
        return False
    if concepts.domain is None:
        raise InputError(f"cannot search for twins in class {concepts.name}: it has no finite domain.")
    difference_masks = [
        masks[1 - f(x)] for x, masks in zip(concepts.domain, concepts.masks, strict=True) if all(masks)
    ]
    return len(set(difference_masks)) < len(difference_masks)

"""Discovery of the faulty learners, and the reference learner for each concept class."""

REFERENCE_BY_CLASS = {
    "tree": "leave-one-out",
    "paths": "leave-one-out",
    "boxes": "box-evidence",
    "halfplanes": "pair-votes",
}


def list_faulty_learners(module):
    return [value for value in vars(module).values() if hasattr(value, "shortest")]

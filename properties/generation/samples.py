"""Realizable samples that do not depend on a learner."""

from collections.abc import Callable

from demur.learners.classes import ConceptClass
from demur.learners.types import Example, Point
from demur.properties.generation.interpreter import ProgramInterpreter, create_point_sampler
from demur.properties.generation.program import Move, Program

_MIXED_PROGRAM = Program(
    loop=(
        Move("fan", 4),
        Move("open", 1, 1),
        Move("repeat"),
        Move("open", 2),
        Move("tie"),
        Move("anywhere", 1, 1),
    ),
    span=16,
)


def generate_program_sample(
    program: Program, concepts: ConceptClass, size: int, is_allowed: Callable[[Point], bool] | None = None
) -> list[Example]:
    """Return up to `size` examples that `program` injects against a learner that always abstains."""
    sampler = create_point_sampler(concepts, program)
    for example in ProgramInterpreter(program, sampler, size, lambda x: None, is_allowed):
        assert example is not None
        sampler.add_example(*example)
    return sampler.history


def generate_mixed_sample(
    concepts: ConceptClass, size: int, is_allowed: Callable[[Point], bool] | None = None
) -> list[Example]:
    """Return up to `size` examples of `concepts` with both labels, open and forced points, and repeats."""
    return generate_program_sample(_MIXED_PROGRAM, concepts, size, is_allowed)

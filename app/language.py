"""Everything that a file of claims needs: `from demur.language import *`.

Lemmas to reuse are in `demur.symbolic.theories`, and the bundled claims in `demur.claims`.
"""

# ruff: noqa: F401
from fractions import Fraction

from demur.claims.claim import claim
from demur.claims.engine.derive import derive
from demur.claims.engine.python_terms import quantity, the_class, the_learner
from demur.properties.guarantees.expected_loss import (
    abstention_bound,
    expected_abstentions,
    expected_mistake_bound,
    expected_mistakes,
    never_abstains_on_seen,
)
from demur.properties.guarantees.schemas import (
    attackable_bound,
    mistake_bound,
    on_points_of,
    potential_step,
    right_outside_disagreement,
)
from demur.symbolic.automation.auto import auto
from demur.symbolic.automation.closed_forms import closed_form
from demur.symbolic.automation.definedness import well_defined
from demur.symbolic.evaluation.values import Concept, Table
from demur.symbolic.kernel import (
    assume,
    choice,
    compute,
    definition,
    extensionality,
    induct,
    induction_hypothesis,
    prove,
)
from demur.symbolic.syntax.operators import (
    count,
    discrete,
    each,
    exp,
    factorial,
    integrable,
    joined,
    jointly_measurable,
    length,
    log,
    mean,
    member,
    one,
    power,
    raised,
    size,
    sqrt,
    sum_over,
    total,
    without,
)
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import BOOL, INT, REAL, function_of, list_of, option_of, pair_of
from demur.symbolic.syntax.statement import statement
from demur.symbolic.syntax.terms import (
    all_of,
    any_of,
    ceil,
    choose,
    empty,
    exists,
    floor,
    forall,
    function,
    if_,
    implies,
    indicator,
    maximum,
    minimum,
    pair,
    variable,
    variables,
)
from demur.symbolic.tactics import by, by_induction
from demur.symbolic.theories.abstentions import discrete_measurable_attacks, measurable_attacks
from demur.symbolic.theories.algorithms.disagreement import disagreement
from demur.symbolic.theories.algorithms.leave_one_out import gamma, leave_one_out
from demur.symbolic.theories.algorithms.voting import pair_votes, votes
from demur.symbolic.theories.boxes import box_evidence, boxes
from demur.symbolic.theories.exchangeability import capped_harmonic
from demur.symbolic.theories.expectation import averaged
from demur.symbolic.theories.game import D, adversary
from demur.symbolic.theories.hulls import in_triangle, segments_meet
from demur.symbolic.theories.learning import (
    ABSTAIN,
    CLASS,
    CONCEPT,
    EXAMPLE,
    PLANE,
    POINT,
    POINTS,
    SAMPLE,
    VECTOR,
    F,
    H,
    L,
    S,
    T,
    alpha,
    attack,
    attackable_points,
    disagrees,
    extended,
    f,
    fits,
    labelled,
    mistakes,
    realizable,
    says,
    target,
    wrong,
    x,
    y,
)
from demur.symbolic.theories.line import intervals, thresholds
from demur.symbolic.theories.plane import halfplanes, orientation
from demur.symbolic.theories.sums import harmonic
from demur.symbolic.theories.trees import tree_like, twin_free, vc_at_most_one

"""The disagreement-based learner, on any class."""

from demur.learners.realizable.disagreement import Disagreement
from demur.symbolic.evaluation.values import Predictor
from demur.symbolic.kernel import prove
from demur.symbolic.syntax.quantity import define
from demur.symbolic.syntax.terms import function, if_, implies
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.learning import (
    ABSTAIN,
    F,
    H,
    disagrees,
    extended,
    mistakes,
    realizable,
    says,
    wrong,
    x,
    y,
)
from demur.symbolic.theories.potentials import realizable_earlier

disagreement = define(
    "disagreement",
    [F],
    function(H, x, if_(disagrees(F, H, x), ABSTAIN, says(realizable(F, extended(H, x, 1))))),
    python=lambda F: Predictor(lambda: Disagreement(F)),
)
"""The learner that abstains in the disagreement region, else predicts the forced label (thesis, §2.2)."""

abstains_in_disagreement_region = prove(
    "it abstains exactly in the disagreement region",
    (disagreement(F)(H, x) == ABSTAIN) == disagrees(F, H, x),
    unfold=[disagreement],
)
predicts_forced_label = prove(
    "it predicts only a label that is forced",
    implies(realizable(F, extended(H, x, y)), ~wrong(disagreement(F), H, x, y)),
    unfold=[disagreement, disagrees, wrong],
)
_last = {"H": H.init, "x": H.last.first, "y": H.last.second}
no_mistakes = by_induction(
    "it makes no mistake",
    implies(realizable(F, H), mistakes(disagreement(F), H) == 0),
    on=H,
    using=[predicts_forced_label.of(**_last), realizable_earlier.of(**_last)],
    unfold=[mistakes],
)

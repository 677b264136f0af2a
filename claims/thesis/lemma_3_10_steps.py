"""Two steps in the proof of Lemma 3.10: the tail bound's exponent, and the distance of an outer third."""

from demur.claims.thesis.noisy_setting import HEADLINE
from demur.language import (
    INT,
    REAL,
    all_of,
    by,
    by_induction,
    claim,
    implies,
    length,
    maximum,
    prove,
    variable,
    variables,
)
from demur.properties.guarantees.noisy_thirds import HALF, mu
from demur.symbolic.theories.noise.game import eta
from demur.symbolic.theories.noise.noisy_thirds import M
from demur.symbolic.theories.noise.update_failures import a_star
from demur.symbolic.theories.noise.version_space import B, Delta, a, apart, b, either_side, highest, lowest

SOURCE = "Thesis, proof of Lemma 3.10"
d = variable("d", INT)
u, v, w = variables("u v w", REAL)

_FAR = [eta >= 0, eta < HALF, Delta == mu / 2, d <= M, 2 * d > M]
_hoeffdings = 2 * (M * Delta - d * mu) ** 2 / (4 * d)
_printed = (M * Delta - M * mu) ** 2 / (2 * M)

exponent_repaired = claim(
    "thesis/lemma-3.10/last-inequality/repaired",
    given=[*_FAR, d < M],
    then=_hoeffdings < _printed,
    says="For M/2 < d < M and Δ = (1 − 2η)/2 the inequality is strictly the other way round: "
    "2(MΔ − d(1 − 2η))²/(4d) < (MΔ − M(1 − 2η))²/(2M).",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        prove(
            "the exponent grows with the disagreements",
            implies(
                all_of(u > 0, v < w, 2 * v > w, Delta == u / 2),
                2 * (w * Delta - v * u) ** 2 / (4 * v) < (w * Delta - w * u) ** 2 / (2 * w),
            ),
        ).of(u=mu, v=d, w=M)
    ),
    expect="proved",
)

exponent = claim(
    "thesis/lemma-3.10/last-inequality",
    given=_FAR,
    then=_hoeffdings >= _printed,
    says="For M/2 < d ≤ M points of disagreement and Δ = (1 − 2η)/2, Hoeffding's exponent "
    "2(MΔ − d(1 − 2η))²/(4d) is at least (MΔ − M(1 − 2η))²/(2M).",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="Putting M for d takes the threshold that is easiest to remove. At d = M/2 the exponent is 0.",
    repair=exponent_repaired,
    expect="refuted",
)

_OUTER = [~B.is_empty, a >= 0, a < lowest(B), highest(B) <= b, b <= 1, a_star >= 0, a_star <= 1]
_further = maximum(apart(a, a_star, B), apart(b, a_star, B))

far_third_repaired = claim(
    "thesis/lemma-3.10/far-third/repaired",
    given=_OUTER,
    then=2 * _further >= length(B),
    says="Of two thresholds on either side of a batch, one differs from the target on at least half of it.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    proof=by(
        either_side,
        by_induction(
            "where two thresholds disagree, one differs from the target",
            apart(a, b, B) <= apart(a, a_star, B) + apart(b, a_star, B),
            on=B,
            unfold=[apart],
        ),
    ),
    hints={"a": [0], "b": [1]},
    expect="proved",
)

far_third = claim(
    "thesis/lemma-3.10/far-third",
    given=[*_OUTER, highest(B) < b],
    then=2 * _further > length(B),
    says="Of two thresholds on either side of a batch, one differs from the target on more than half of it.",
    source=SOURCE,
    kind="step",
    headline=HEADLINE,
    note="The proof passes from “at least M/2” to “more than M/2”. A batch of even size can split evenly.",
    hints={"a": [0], "b": [1]},
    repair=far_third_repaired,
    expect="refuted",
)

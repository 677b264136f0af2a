"""The partition of the line into N cells of equal mass under a distribution."""

from demur.learners.noisy.line_measure import get_line_measure
from demur.symbolic.kernel import prove, trusted
from demur.symbolic.syntax.operators import length
from demur.symbolic.syntax.quantity import define, define_recursive
from demur.symbolic.syntax.sorts import INT, REAL
from demur.symbolic.syntax.terms import Term, all_of, ceil, if_, implies, indicator, maximum, variables
from demur.symbolic.tactics import by_induction
from demur.symbolic.theories.analysis import scaled
from demur.symbolic.theories.expectation import averaged, chance, mean_between
from demur.symbolic.theories.noise.noisy_thirds import H
from demur.symbolic.theories.noise.version_space import D, atomless, c, x, z

N, k = variables("N k", INT)
u, v = variables("u v", REAL)

mass = define(
    "mass",
    [D, x],
    chance(z, D, z <= x),
    python=lambda D, x: max(0, get_line_measure(D).get_cumulative_mass(x)),
    text="{D}(· ≤ {x})",
    latex=r"{D}(\cdot \le {x})",
)
_cell = define("cell", [D, N, x], maximum(0, ceil(N * mass(D, x)) - 1), text="cell({x})")


def cell(point: Term) -> Term:
    """Return the term for the index of the cell of `point`. Cells are 0-based and closed on the right."""
    return _cell(D, N, point)


_is_visited = define_recursive(
    "seen",
    [D, N, H, k],
    on=H,
    base=False,
    step=lambda earlier: earlier | (cell(H.last.first) == k),
    text="{H} visits {k}",
    latex=r"{H} \text{{ visits }} {k}",
)


def is_visited_cell(history: Term, cell_index: Term) -> Term:
    return _is_visited(D, N, history, cell_index)


visited_split = prove(
    "a cell was visited in the last round or earlier",
    is_visited_cell(H, k) == (~H.is_empty & (is_visited_cell(H.init, k) | (cell(H.last.first) == k))),
    unfold=[_is_visited],
)

mass_range = prove(
    "a mass is a probability",
    (mass(D, x) >= 0) & (mass(D, x) <= 1),
    [mean_between("the mass up to a point", z, D, indicator(z <= x), 0, 1)],
    unfold=[mass],
)
mass_monotone = prove(
    "mass grows with the point",
    implies(x <= c, mass(D, x) <= mass(D, c)),
    [
        averaged(
            "a longer ray has more mass",
            z,
            D,
            lambda E: E(indicator(z <= x)) <= E(indicator(z <= c)),
            given=[x <= c],
        )
    ],
    unfold=[mass],
)

_height = N * mass(D, x)
_rounded = prove(
    "a cell's ends",
    (cell(x) >= 0) & (_height <= cell(x) + 1) & ((cell(x) == 0) | (_height > cell(x))),
    unfold=[_cell],
)
cell_range = prove(
    "there are N cells",
    implies(N >= 1, (cell(x) >= 0) & (cell(x) < N)),
    [_rounded, mass_range, scaled.of(x=mass(D, x), y=1, c=N)],
)
cell_monotone = prove(
    "cells are in the order of their points",
    implies((N >= 1) & (x <= c), cell(x) <= cell(c)),
    [_rounded, _rounded.of(x=c), mass_monotone, scaled.of(x=mass(D, x), y=mass(D, c), c=N)],
)


# The probability integral transform: without atoms, the mass up to a random point is uniform.
def _build_mass_indicator(level: Term) -> Term:
    return indicator(mass(D, z) <= level)


_share = define("share", [D, u], chance(z, D, mass(D, z) <= u))
_share_range = prove(
    "a share is a probability",
    (_share(D, u) >= 0) & (_share(D, u) <= 1),
    [mean_between("the share of low points", z, D, _build_mass_indicator(u), 0, 1)],
    unfold=[_share],
)
_quantile = trusted("a distribution without atoms has every quantile")
_ray = indicator(z <= c)
_beyond = averaged(
    "the low points lie below a point of higher mass",
    z,
    D,
    lambda E: E(_build_mass_indicator(u)) <= E(_ray),
    given=[mass(D, c) > u],
    using=[mass_monotone.of(x=c, c=z)],
)
_within = averaged(
    "the points below a low point are low",
    z,
    D,
    lambda E: E(_ray) <= E(_build_mass_indicator(u)),
    given=[mass(D, c) <= u],
    using=[mass_monotone.of(x=z)],
)
_share_at_most = prove(
    "at most a share u of the points have mass u or less below them",
    implies(atomless(D) & (u >= 0), _share(D, u) <= u),
    [_share_range, _quantile.of(c=(u + _share(D, u)) / 2), _beyond.for_all("c")],
    unfold=[_share, mass, atomless],
)
_share_at_least = prove(
    "at least a share u of the points have mass u or less below them",
    implies(atomless(D) & (u < 1), _share(D, u) >= u),
    [_share_range, _quantile.of(c=u), _within.for_all("c")],
    unfold=[_share, mass, atomless],
)

_steps = prove(
    "the ends of a cell, as masses",
    implies(
        v > 0,
        all_of(
            (v * u <= c + 1) == (u <= c / v + 1 / v),
            (v * u > c) == (u > c / v),
            (c < v) == (c / v < 1),
            (c >= 0) == (c / v >= 0),
            implies(c == 0, c / v == 0),
            1 / v > 0,
        ),
    ),
).of(v=N, c=k, u=mass(D, z))
_inside, _top = indicator(cell(z) == k), k / N + 1 / N
_pointwise = [_rounded.of(x=z), _steps]
_cell_mass = prove(
    "a cell has mass at most 1/N",
    implies(all_of(atomless(D), k >= 0, k < N), chance(z, D, cell(z) == k) <= 1 / N),
    [
        averaged(
            "the first cell",
            z,
            D,
            lambda E: E(_inside) <= E(_build_mass_indicator(_top)),
            given=[N >= 1],
            using=_pointwise,
        ),
        averaged(
            "a later cell",
            z,
            D,
            lambda E: E(_inside) <= E(_build_mass_indicator(_top)) - E(_build_mass_indicator(k / N)),
            given=[N >= 1, k >= 1],
            using=_pointwise,
        ),
        _share_at_most.of(u=_top),
        _share_at_least.of(u=k / N),
        _steps,
    ],
    unfold=[_share],
)


def _build_revisit_indicator(history: Term) -> Term:
    return indicator(is_visited_cell(history, cell(z)))


_latest = cell(H.last.first)
few_revisits = by_induction(
    "after t rounds, a draw falls in a visited cell with probability at most t/N",
    implies(atomless(D) & (N >= 1), chance(z, D, is_visited_cell(H, cell(z))) <= length(H) * (1 / N)),
    on=H,
    using=[
        mean_between(
            "at first no cell is visited",
            z,
            D,
            _build_revisit_indicator(H),
            0,
            0,
            given=[H.is_empty],
            using=[visited_split.of(k=cell(z))],
        ),
        averaged(
            "a round visits one more cell",
            z,
            D,
            lambda E: (
                E(_build_revisit_indicator(H))
                <= E(_build_revisit_indicator(H.init)) + E(_inside.where(k=_latest))
            ),
            using=[visited_split.of(k=cell(z))],
        ),
        _cell_mass.of(k=_latest),
        cell_range.of(x=H.last.first),
        prove(
            "one more round's share",
            length(H) * u == if_(H.is_empty, 0, length(H.init) * u + u),
            unfold=[length],
        ).of(u=1 / N),
    ],
)

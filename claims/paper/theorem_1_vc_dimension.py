"""Paper, Section 3: the root-to-leaf paths of a tree have VC dimension 1."""

from demur.claims.paper.theorem_1_block import HEADLINE
from demur.claims.paper.theorem_1_definitions import h, leaf_paths, x
from demur.language import (
    all_of,
    by,
    by_induction,
    claim,
    define_recursive,
    definition,
    function,
    implies,
    length,
    prove,
    statement,
    vc_at_most_one,
)
from demur.symbolic.theories.dimensions import dimension_one
from demur.symbolic.theories.index_lists import (
    NO_STEPS,
    B,
    append_step,
    c,
    in_range,
    is_step,
    n,
    no_steps,
    one_child,
    prefix,
    prefix_chain,
    prefix_transitive,
    theta,
    u,
    v,
)
from demur.symbolic.theories.shattering import has_dimension
from demur.symbolic.theories.trees import shatters_pair

_paths = leaf_paths(B)

_nested = prove(
    "one of two points on a path lies on every path through the other",
    implies(
        all_of(_paths(h), h(u), h(v)),
        prefix(u, v) | prefix(v, u),
    ),
    [prefix_chain.for_all("theta")],
    unfold=[leaf_paths],
)
_upward = prove(
    "a path holds the prefixes of its points",
    implies(all_of(_paths(h), prefix(u, v), h(v)), h(u)),
    [prefix_transitive.for_all("theta")],
    unfold=[leaf_paths],
)
_no_pair = prove(
    "no two points are shattered",
    ~shatters_pair(_paths, u, v),
    [_nested.for_all("h"), _upward.for_all("h"), _upward.of(u=v, v=u).for_all("h")],
    unfold=[shatters_pair],
)

_padded = define_recursive("padded", [u, n], on=n, base=u, step=lambda shorter: shorter.append(0))
_padding = by_induction(
    "a node has descendants at every depth",
    implies(
        all_of(B >= 1, n >= 0, in_range(B, u)),
        all_of(prefix(u, _padded(u, n)), in_range(B, _padded(u, n)), length(_padded(u, n)) == length(u) + n),
    ),
    on=n,
    using=[
        definition(_padded(u, n)),
        definition(prefix(u, _padded(u, n))),
        append_step.of(S=_padded(u, n - 1), c=0),
    ],
)
_leaf = _padded(NO_STEPS.append(c), B - 1)
_through = function(x, prefix(x, _leaf))
_first_child = NO_STEPS.append(0)
_some_path = prove(
    "a path goes through each child of the root",
    implies(is_step(c), _paths(_through) & (_through(_first_child) == (c == 0))),
    [
        _padding.of(u=NO_STEPS.append(c), n=B - 1),
        no_steps,
        append_step.of(S=NO_STEPS),
        one_child.of(u=NO_STEPS, s=c, c=0, theta=_leaf),
        prove(
            "a leaf gives a concept",
            implies(in_range(B, theta) & (length(theta) == B), _paths(function(x, prefix(x, theta)))),
            unfold=[leaf_paths],
        ).of(theta=_leaf),
    ],
)

vc_dimension = claim(
    f"{HEADLINE}/vc-dimension",
    given=[B >= 2],
    then=has_dimension(_paths, 1),
    says="The root-to-leaf paths of the B-ary tree of depth B have VC dimension 1.",
    source="paper, Section 3",
    kind="step",
    headline=HEADLINE,
    note="The paper leaves out B ≥ 2: with B = 1 there is one concept. It says that any point has both "
    "labels, but every concept labels the root 1.",
    proof=by(
        dimension_one.of(F=_paths, x=_first_child, h=_through.where(c=0), f=_through.where(c=1)),
        prove(
            "VC dimension at most 1", vc_at_most_one(_paths), [_no_pair.for_all("u", "v")], [vc_at_most_one]
        ),
        _some_path.of(c=0),
        _some_path.of(c=1),
    ),
    twin=statement([B >= 2], has_dimension(_paths, 2)),
    hints={"B": range(2, 5)},
    expect="proved",
)

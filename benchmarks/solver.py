"""Compares `solve` with Storm on the total loss of `leave-one-out` with α=3 on a tree, at T=100.

Storm checks two PRISM models written from the learner's definition, independently of demur's export. The full
model has one bit per point. The reduced model stores the depth of the deepest positive, and bits only for the
negatives below that node. Both models omit injections that leave the state unchanged. Storm's time includes
parsing, building and checking, but not writing the model. demur's time includes all of `solve`: state
exploration, the conformance check, minimization and backward induction. Times are CPU seconds in this
process, after imports. `--full` adds the slow cases and the memory test.
"""

import argparse
import random
import resource
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import stormpy

from demur import InputError, prism_model, solve

ALPHA, HORIZON = 3, 100


def build_scenario(parents, weights, target):
    distribution = {"weights": [Fraction(weight, sum(weights)) for weight in weights]}
    return {
        "class": {"kind": "tree", "parents": parents},
        "learner": {"name": "leave-one-out", "alpha": ALPHA},
        "horizon": HORIZON,
        "target": target,
        "distribution": distribution,
    }


def build_random_tree(node_count, seed):
    """Return a scenario on a random recursive tree of `node_count` nodes, determined by `seed`.

    The weights are uniform in 1 to 9, and the target is a deepest node.
    """
    rng = random.Random(f"{node_count}/{seed}")
    parents = [-1] + [rng.randrange(node) for node in range(1, node_count)]
    target = max(range(node_count), key=lambda node: len(list_ancestors(parents, node)))
    return build_scenario(parents, [rng.randint(1, 9) for _ in parents], target)


def build_star(leaf_count):
    return build_scenario([-1] * leaf_count, list(range(1, leaf_count + 1)), 0)


def list_ancestors(parents, node):
    """Return the path from the root to `node`, inclusive, in the tree `parents`."""
    return [] if node < 0 else [*list_ancestors(parents, parents[node]), node]


def build_independent_model(scenario, reduced):
    """Return the PRISM source of the `leave-one-out` game on the tree in `scenario`.

    If `reduced` is true, a state stores the depth of the deepest positive and one bit per negative below that
    node. Otherwise a state stores one bit per point.
    """
    parents, weights = scenario["class"]["parents"], scenario["distribution"]["weights"]
    nodes = range(len(parents))
    root_paths = [list_ancestors(parents, x) for x in nodes]
    path = root_paths[scenario["target"]]
    negatives = [x for x in nodes if x not in path]
    # Node x is strictly below the deepest positive while the latter's depth is at most branch_depths[x].
    branch_depths = [sum(y in path for y in root_paths[x][:-1]) for x in nodes]

    lines = ["mdp"]
    if not reduced:
        lines.append("formula p = max(0," + ",".join(f"b{x}?{len(root_paths[x])}:0" for x in path) + ");")
    lines += [
        f"formula live{x} = " + (f"b{x};" if reduced else f"b{x} & p<={branch_depths[x]};") for x in negatives
    ]
    mistake, loss, update, changes = {}, {}, {}, {}
    for x in nodes:
        unsettled = " & ".join(
            [f"p<={branch_depths[x]}", *(f"!b{y}" for y in root_paths[x] if y not in path)]
        )
        evidence = "+".join(["(p>0?1:0)", *(f"(live{y}?1:0)" for y in negatives if x not in root_paths[y])])
        mistake[x] = f"{unsettled} & {evidence}>={ALPHA}" if x in path else "false"
        loss[x] = unsettled if x in path else f"{unsettled} & {evidence}<{ALPHA}"
        if not reduced:
            update[x], changes[x] = f"(b{x}'=true)", f"!b{x}"
        elif x in path:
            depth = len(root_paths[x])
            resets = [f"(b{y}'=false)" for y in negatives if branch_depths[y] < depth]
            update[x], changes[x] = " & ".join([f"(p'=max(p,{depth}))", *resets]), f"p<{depth}"
        else:
            update[x], changes[x] = f"(b{x}'=p<={branch_depths[x]})", f"p<={branch_depths[x]} & !b{x}"
    lines.append("module learner")
    if reduced:
        lines.append(f"p : [0..{len(path)}] init 0;")
    lines += [f"b{x} : bool init false;" for x in (negatives if reduced else nodes)]
    lines.append("[nature] true -> " + " + ".join(f"{weights[x]}:{update[x]}" for x in nodes) + ";")
    lines += [f"[inject{x}] {changes[x]} -> {update[x]};" for x in nodes]
    lines += ["endmodule", 'rewards "loss"']
    lines += [f"[nature] {loss[x]} : {weights[x]};" for x in nodes]
    lines += [f"[inject{x}] {mistake[x]} : 1;" for x in path]
    return "\n".join([*lines, "endrewards"])


def run_storm(model, *, exact, query=f"Rmax=? [C<={HORIZON}]"):
    """Evaluate `query` on `model` with Storm, and return (value, state count, CPU seconds).

    Storm uses rational arithmetic if `exact` is true, and floats otherwise.
    """
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "game.prism")
        path.write_text(model)
        start = time.process_time()
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(query, program)
    built_model = stormpy.build_model[stormpy.Rational if exact else float](program, properties)
    value = stormpy.model_checking(built_model, properties[0], only_initial_states=True).get_value(
        built_model.initial_states[0]
    )
    return Fraction(str(value)) if exact else value, built_model.nr_states, time.process_time() - start


def time_call(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def benchmark_storm_comparison(name, scenario, with_bits):
    solution, seconds = time_call(solve, scenario)
    enclosure, fast_seconds = time_call(solve, scenario, fast=True)
    assert enclosure.low <= solution.exact <= enclosure.high
    row = f"{name:10}{solution.states:8}{solution.merged_states:7}{seconds:8.3f}{fast_seconds:7.3f}"
    for reduced in (True, False) if with_bits else (True,):
        model = build_independent_model(scenario, reduced)
        value, states, exact_seconds = run_storm(model, exact=True)
        float_value, _, float_seconds = run_storm(model, exact=False)
        assert value == solution.exact and abs(float_value - value) < 1e-9, name
        row += f" |{states:7}{exact_seconds:8.2f}{exact_seconds / seconds:7.1f}x"
        row += f"{float_seconds:7.3f}{float_seconds / fast_seconds:6.1f}x"
    print(row, flush=True)


def check_exports(count=60):
    rng = random.Random(0)
    for seed in range(count):
        scenario = build_random_tree(rng.randint(2, 7), seed) | {"horizon": rng.randint(2, 12)}
        scenario["adversary"] = rng.choice(["standard", "peeking"])
        scenario["learner"] = {"name": rng.choice(["leave-one-out", "leave-one-out-two-sided"]), "alpha": 2}
        objective = rng.choice(["mistakes", "abstentions", "total"])
        model = prism_model(scenario, objective)
        query = model.splitlines()[0].removeprefix("// ")
        assert run_storm(model, exact=True, query=query)[0] == solve(scenario, objective).exact, scenario
    print(f"Storm's exact value equals demur's on all of {count} exported models.")


def benchmark_million_states():
    """Return a summary of the CPU time and peak memory of `solve` on a star of 21 points.

    With α = 21, no states are merged.
    """
    solution, seconds = time_call(solve, build_star(21), alpha=21, horizon=30)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"A star of 21 points: {solution.states:,} states, {seconds:.0f} s, {peak:.2f} GB at the peak."


def benchmark_state_limit(leaf_count):
    start = time.process_time()
    try:
        solve(build_star(leaf_count))
    except InputError:
        return f"A star of {leaf_count} points is refused after {time.process_time() - start:.1f} s."
    raise AssertionError(f"solve accepted a star of {leaf_count} points")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_known_args()[0].full
    if full:  # Runs before Storm, so that the peak memory of the process is that of `solve`.
        print(benchmark_million_states())
    check_exports()
    columns = " | states   exact   ratio  float  ratio"
    print(f"{'':10}{'demur':>8}{'':22} | {'Storm, reduced':36} | Storm, a bit for each point")
    print(f"{'':10}  states merged   exact   fast{columns}{columns}")
    for node_count in (12, 14, 16, 18):
        for seed in range(3):
            with_bits = node_count == 12 or (seed == 0 and (node_count == 14 or full))
            if node_count < 18 or seed == 0 or full:
                benchmark_storm_comparison(
                    f"tree {node_count}/{seed}", build_random_tree(node_count, seed), with_bits
                )
    for leaf_count in (12, 14, 16) if full else (12, 14):
        benchmark_storm_comparison(f"star {leaf_count}", build_star(leaf_count), with_bits=False)
    print(benchmark_state_limit(40))


if __name__ == "__main__":
    main()

"""Measures the realizable learners on adversarial streams: speed, scaling, memory, and literal/fast ratio.

Usage: python benchmarks/learners.py [WORD]... selects the rows whose name contains each WORD. Times are CPU
seconds in `predict` and `update`. Each row runs in a separate process, whose peak memory includes the class.
Each `generate_*` function returns a concept class and `horizon` examples.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from itertools import islice
from multiprocessing import get_context
from random import Random
from statistics import median

from demur.learners.catalog import LearnerSpec
from demur.learners.classes import Boxes, HalfPlanes, Intervals, Paths, Thresholds, Tree
from demur.learners.distributions import Uniform, create_uniform_distribution

LARGE_DENOMINATOR = 2**256


def shuffle_range(count):
    order = list(range(count))
    Random(0).shuffle(order)
    return order


def perturb_fraction(numerator, denominator, rng):
    """Return a random 256-bit fraction slightly above `numerator / denominator`."""
    return Fraction(numerator * LARGE_DENOMINATOR // denominator + rng.getrandbits(200), LARGE_DENOMINATOR)


def generate_descending_sample(horizon):
    rng = Random(0)
    return Thresholds(), ((perturb_fraction(horizon - t, horizon + 1, rng), 0) for t in range(horizon))


def generate_converging_sample(horizon):
    rng = Random(0)
    positions = (t + 1 if t % 2 else 2 * horizon - t for t in range(horizon))
    return Thresholds(), ((perturb_fraction(i, 2 * horizon + 2, rng), t % 2) for t, i in enumerate(positions))


def generate_bisection_sample(horizon):
    def iter_rounds():
        rng, low = Random(0), 0
        for t in range(horizon):
            y = rng.getrandbits(1)
            yield Fraction(2 * low + 1, 2 ** (t + 1)), y
            low = 2 * low + y

    return Thresholds(), iter_rounds()


def generate_scattered_negatives(horizon):
    """Generate `horizon` negatives with unrelated denominators, so that the common denominator is large."""
    rng = Random(0)
    pairs = (sorted((rng.getrandbits(256), rng.getrandbits(256))) for _ in range(horizon))
    return Intervals(), ((Fraction(*pair), 0) for pair in pairs)


def generate_star_sample(horizon):
    return Tree([-1] + [0] * horizon), ((leaf + 1, 0) for leaf in shuffle_range(horizon))


def generate_bottom_up_sample(horizon):
    """Generate the `horizon` nodes of a binary tree as negatives, in shuffled levels, deepest first."""
    nodes = sorted(shuffle_range(horizon), key=lambda node: -(node + 1).bit_length())
    return Tree([(node - 1) // 2 for node in range(horizon)]), ((node, 0) for node in nodes)


def generate_caterpillar_sample(horizon):
    """Generate a caterpillar tree of `horizon` nodes in blocks: 64 negative leaves, then their 64 parents."""
    spine = horizon // 2
    blocks = (range(start, min(start + 64, spine)) for start in range(0, spine, 64))
    rounds = ((node + spine * (1 - y), y) for block in blocks for y in (0, 1) for node in block)
    return Tree([*range(-1, spine - 1), *range(spine)]), rounds


def generate_deep_star_sample(horizon):
    return Paths(), (((*range(63), leaf), 0) for leaf in shuffle_range(horizon))


def generate_deepening_sample(horizon):
    return Paths(), (((0,) * (t // 2) + (1 - t % 2,), t % 2) for t in range(horizon))


def generate_antichains_sample(horizon):
    """Generate `horizon` points: shuffled negatives on the L1 unit circle, and a growing box of positives."""

    def iter_rounds():
        rng = Random(0)
        for t, i in enumerate(shuffle_range(horizon)):
            if t % 50 == 0:
                yield (
                    (
                        perturb_fraction(t, 3 * horizon, rng) * rng.choice([-1, 1]),
                        perturb_fraction(t, 3 * horizon, rng) * rng.choice([-1, 1]),
                    ),
                    1,
                )
            else:
                u = perturb_fraction(i, horizon, rng)
                yield (u * rng.choice([-1, 1]), (1 - u) * rng.choice([-1, 1])), 0

    return Boxes(2), iter_rounds()


def generate_convex_sample(horizon):
    """Generate `horizon` shuffled points on two opposite parabolas, one per label."""
    rng = Random(0)
    positions = (
        Fraction(2 * i - horizon, horizon) + Fraction(rng.getrandbits(100), 2**127)
        for i in shuffle_range(horizon)
    )
    rounded = (Fraction(int(u * 2**127), 2**127) for u in positions)
    return HalfPlanes(), (((u, (u * u + 4) * (1 if t % 2 else -1)), t % 2) for t, u in enumerate(rounded))


def generate_sliding_sample(horizon):
    """Generate `horizon` points: positives on a parabola, then collinear negatives that move all tangents."""
    half = horizon // 2
    positives = (((i, i * i + horizon**2), 1) for i in shuffle_range(half))
    return HalfPlanes(), (*positives, *(((-i, 0), 0) for i in range(half)))


def generate_collinear_sample(horizon):
    """Generate `horizon` collinear points from both ends alternately, so that all angles are equal."""
    positions = (t if t % 2 else 2 * horizon - t for t in range(horizon))
    return HalfPlanes(), (((i, 3 * i), t % 2) for t, i in enumerate(positions))


def generate_clusters_sample(horizon):
    """Generate the `horizon` points of `generate_convex_sample`, scaled below float precision."""
    return HalfPlanes(), (((u / 2**60, v / 2**60 + y), y) for (u, v), y in generate_convex_sample(horizon)[1])


def generate_many_clusters_sample(horizon):
    """Generate `horizon` points in three translates of `generate_clusters_sample`.

    No single rescaling makes the points of all translates distinguishable as floats.
    """
    return HalfPlanes(), (
        ((u + t % 3, v), y) for t, ((u, v), y) in enumerate(generate_clusters_sample(horizon)[1])
    )


def generate_all_scales_sample(horizon):
    """Generate `horizon` points with coordinates from 2⁻¹⁹⁰ to 2²⁵⁰, on both sides of the line 3v = u."""
    rng = Random(0)
    sizes = (rng.getrandbits(60) * Fraction(2) ** rng.randint(-190, 190) for _ in range(2 * horizon))
    signed = (size * rng.choice([-1, 1]) for size in sizes)
    return HalfPlanes(), (((u, v), int(3 * v >= u)) for u, v in zip(signed, signed, strict=True))


def generate_two_ended_sample(horizon):
    """Generate `horizon` points on a parabola from both ends alternately.

    Each point moves a tangent of every point of the other label.
    """
    rng = Random(0)
    positions = (t - horizon if t % 2 else horizon - t for t in range(horizon))
    perturbed = (Fraction((i << 100) + rng.getrandbits(99), 2**114) for i in positions)
    return HalfPlanes(), (((u, u * u), t % 2) for t, u in enumerate(perturbed))


def generate_flat_two_ended_sample(horizon):
    """Generate `generate_two_ended_sample(horizon)`, scaled to within 2⁻¹⁰⁰ of the line v = 3u."""
    rounds = generate_two_ended_sample(horizon)[1]
    return HalfPlanes(), (((u, 3 * u + Fraction(int(v * 2**150), 2**253)), y) for (u, v), y in rounds)


def generate_clustered_two_ended_sample(horizon, draw_denominator=lambda rng: 2**255):
    """Generate `horizon` points on a parabola from both ends, in 50 clusters of width 2⁻⁶⁰ per label.

    Most comparisons of these points need exact arithmetic, and each point changes most tangents.
    `draw_denominator(rng)` returns each coordinate's denominator.
    """

    def iter_rounds():
        rng = Random(0)
        for t in range(horizon):
            cluster, step = divmod(t, -(-horizon // 50))
            u = (1 - Fraction(cluster, 51) - Fraction(step, horizon << 60)) * (-1 if t % 2 else 1)
            scales = draw_denominator(rng), draw_denominator(rng)
            yield tuple(Fraction(int(c * n), n) for c, n in zip((u, u * u), scales, strict=True)), t % 2

    return HalfPlanes(), iter_rounds()


def generate_coprime_two_ended_sample(horizon):
    """Generate `horizon` clustered points with unrelated denominators, which doubles the integer sizes."""
    return generate_clustered_two_ended_sample(horizon, lambda rng: 2**255 + rng.getrandbits(255))


def generate_plane_bisection_sample(horizon):
    return HalfPlanes(), (((x, x * x), y) for x, y in generate_bisection_sample(horizon)[1])


ROWS = [
    # learner, stream, horizon, horizon for the comparison with the literal form
    ("leave-one-out-two-sided", generate_descending_sample, 10**6, 200),
    ("leave-one-out", generate_converging_sample, 10**6, 100),
    ("leave-one-out", generate_star_sample, 10**6, 500),
    ("leave-one-out", generate_bottom_up_sample, 10**6, 500),
    ("leave-one-out", generate_caterpillar_sample, 10**6, 200),
    ("leave-one-out", generate_deep_star_sample, 10**6, 500),
    ("box-evidence", generate_antichains_sample, 10**5, 200),
    ("pair-votes", generate_convex_sample, 10**4, 20),
    ("pair-votes", generate_sliding_sample, 10**4, 30),
    ("pair-votes", generate_collinear_sample, 10**4, 30),
    ("pair-votes", generate_clusters_sample, 10**4, 20),
    ("pair-votes", generate_many_clusters_sample, 10**4, 20),
    ("pair-votes", generate_all_scales_sample, 10**4, 20),
    ("pair-votes", generate_two_ended_sample, 10**4, 20),
    ("pair-votes", generate_flat_two_ended_sample, 10**4, 20),
    ("pair-votes", generate_clustered_two_ended_sample, 10**4, 20),
    ("pair-votes", generate_coprime_two_ended_sample, 10**4, 20),
    ("shattering", generate_star_sample, 10**5, 100),
    ("shattering", generate_caterpillar_sample, 10**5, 100),
    ("shattering", generate_converging_sample, 10**5, 50),
    ("shattering", generate_scattered_negatives, 10**5, 15),
    ("leave-one-out", generate_bisection_sample, 10**4, 100),
    ("shattering", generate_bisection_sample, 10**4, 50),
    ("leave-one-out", generate_deepening_sample, 10**4, 100),
    ("pair-votes", generate_plane_bisection_sample, 2000, 20),
]


def time_learner(name, stream, horizon, literal=False):
    """Return the CPU seconds of the learner `name` on `stream(horizon)`, in its literal form if `literal`."""
    concepts, rounds = stream(horizon)
    distribution = None
    if name == "shattering":
        distribution = create_uniform_distribution(concepts) if concepts.domain else Uniform()
    learner = LearnerSpec(name).build(concepts, horizon, distribution, literal=literal)
    rounds, total = iter(rounds), 0.0
    while chunk := list(islice(rounds, 500)):
        start = time.process_time()
        for x, y in chunk:
            learner.predict(x)
            learner.update(x, y)
        total += time.process_time() - start
    return total


def measure_row(name, stream, horizon, literal_horizon):
    ratio = time_learner(name, stream, literal_horizon, literal=True) / time_learner(
        name, stream, literal_horizon
    )
    # The median excludes the import time of the first run.
    tenth_seconds = median(time_learner(name, stream, horizon // 10) for _ in range(3))
    full_seconds = time_learner(name, stream, horizon)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return (
        f"{name:24}{stream.__name__.removeprefix('generate_').removesuffix('_sample'):20}"
        f"{horizon:>10,}{full_seconds:>9.2f}{horizon / full_seconds:>11,.0f}"
        f"{full_seconds / tenth_seconds:>9.1f}{megabytes:>6}{ratio:>9,.0f}x at {literal_horizon}"
    )


def main():
    print(
        f"{'learner':24}{'stream':20}{'T':>10}{'seconds':>9}{'rounds/s':>11}{'10x T':>9}{'MB':>6}"
        "  literal / fast"
    )
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name, stream, horizon, literal_horizon in ROWS:
            if all(word in f"{name} {stream.__name__}" for word in sys.argv[1:]):
                print(pool.submit(measure_row, name, stream, horizon, literal_horizon).result(), flush=True)


if __name__ == "__main__":
    main()

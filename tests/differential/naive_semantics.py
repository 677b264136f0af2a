"""Finite models and a naive semantics for each sort. It shares no code with demur's evaluator.

Options are tagged tuples, functions are Python callables, and a class is a list of concepts. An operation
that the logic leaves unspecified, such as the content of an absent option, returns the first value of its
sort.
"""

from fractions import Fraction
from itertools import product

BOOL, INT, REAL, POINT, INDEX = "Bool", "Int", "Real", "Point", "Index"
CONCEPT, CLASS, DISTRIBUTION = ("Concept", POINT), ("Class", POINT), ("Distribution", POINT)
INDEX_CONCEPT, INDEX_CLASS = ("Concept", INDEX), ("Class", INDEX)
OPTION, EXAMPLE, POINTS = ("Option", POINT), ("Pair", POINT, BOOL), ("List", POINT)
SAMPLE, PREDICTION = ("List", EXAMPLE), ("Option", BOOL)

INDICES = range(-4, 16)
"""Index is Int used as a sort of points. Every generated function on it is constant beyond this range."""
NOTHING = ("nothing",)


class TooLargeError(Exception):
    pass


def list_values(sort, domain):
    """Return every value of `sort`, with `domain` as the values of the sort `POINT`."""
    match sort:
        case "Bool":
            return [False, True]
        case "Point":
            return list(domain)
        case "Index":
            return list(INDICES)
        case ("Option", content):
            return [NOTHING, *(("some", value) for value in list_values(content, domain))]
        case ("Pair", first, second):
            return list(product(list_values(first, domain), list_values(second, domain)))
        case ("Concept", point):
            points = list_values(point, domain)
            if len(points) > 6:
                raise TooLargeError
            rows = product([False, True], repeat=len(points))
            return [dict(zip(points, row, strict=True)).get for row in rows]
    raise ValueError(sort)


def is_member(concept, concepts, points):
    return any(all(bool(concept(x)) == bool(other(x)) for x in points) for other in concepts)


def is_realizable_sample(concepts, sample):
    return any(all(bool(concept(x)) == y for x, y in sample) for concept in concepts)


def has_vc_dimension_at_most_one(concepts, points):
    patterns = ({(bool(c(x)), bool(c(z))) for c in concepts} for x, z in product(points, repeat=2))
    return all(len(labels) < 4 for labels in patterns)


def decode_value(data, sort):
    """Return the naive value of `data`, which is in the format of a stored counterexample."""
    match sort:
        case "Bool":
            return bool(data)
        case "Int" | "Point" | "Index":
            return int(data)
        case "Real":
            return Fraction(data)
        case ("Option", content):
            return NOTHING if data is None else ("some", decode_value(data, content))
        case ("Pair", *parts):
            return tuple(map(decode_value, data, parts))
        case ("List", entry):
            return tuple(decode_value(each, entry) for each in data)
        case ("Distribution", _):
            return list(zip(data["points"], map(Fraction, data["weights"]), strict=True))
        case ("Concept", _) if isinstance(data, str):
            return lambda x: 0 <= x < len(data) and data[x] == "1"
        case ("Concept", _):
            entries = dict(map(tuple, data["table"]))
            return lambda x: bool(entries.get(x, data["default"]))
        case ("Class", point):
            assert not data.get("default")
            return [decode_value(row, ("Concept", point)) for row in data.get("concepts", [])]
    raise ValueError(sort)


def generate_data(rng, sort, points, size, allow_empty_class=False):
    """Return a random value of `sort` on `points`, in the format of a stored counterexample.

    `size` limits lengths and magnitudes. A class may be empty only if `allow_empty_class`.
    """
    match sort:
        case "Bool":
            return rng.randint(0, 1)
        case "Int" | "Real":
            return rng.randint(-size, size)
        case "Index":
            return rng.randint(-2, 12)
        case "Point":
            return rng.choice(points)
        case ("Option", content):
            return rng.choice([None, generate_data(rng, content, points, size)])
        case ("Pair", *parts):
            return [generate_data(rng, part, points, size) for part in parts]
        case ("List", entry):
            return [generate_data(rng, entry, points, size) for _ in range(rng.randint(0, size))]
        case ("Distribution", _):
            weights = [rng.randint(0, size) for _ in points]
            weights[rng.randrange(len(points))] = 1
            return {"points": list(points), "weights": [Fraction(w, sum(weights)) for w in weights]}
        case ("Concept", point):
            inputs = points if point == POINT else rng.sample(range(12), 3)
            return {"table": [[x, rng.randint(0, 1)] for x in inputs], "default": 0}
        case ("Class", _):
            count = rng.randint(0 if allow_empty_class else 1, 4)
            rows = sorted({"".join(rng.choice("01") for _ in points) for _ in range(count)})
            return {"kind": "finite", "concepts": rows} if rows else {"table": [], "default": 0}
    raise ValueError(sort)

"""The refuted claims, grouped by consequence: the data shared by all errata formats."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from demur.claims.claim import Claim
from demur.claims.engine.result import Result
from demur.claims.source import Typo, discover_sources
from demur.text import verdicts

_GROUP_TITLES = (
    "False theorems",
    "False lemmas",
    "Gaps in true proofs",
    "Other false steps",
    "False variants, which are not asserted",
)


@dataclass(frozen=True)
class Erratum:
    """A refuted claim, with the results of its repair and its headline."""

    number: int
    result: Result
    claim: Claim
    repair: Result | None
    headline: Result | None
    """The result of the theorem that the claim supports."""

    @property
    def location(self) -> str:
        source = self.claim.source
        return source[0].upper() + source[1:] if source and self.claim.is_bundled else source or self.claim.id

    @property
    def failure_reason(self) -> str:
        return " ".join(filter(None, (self.claim.note, self.result.extent, self.result.reason)))

    @property
    def headline_status(self) -> str:
        """A sentence that states the verdict of `headline`, or the empty string if `headline` is None."""
        if self.headline is None:
            return ""
        verdict = self.headline.verdict
        descriptions = {"proved": "survives: it is proved", "refuted": "is false too"}
        description = descriptions.get(verdict, f"is not settled: its verdict is {verdict}")
        return f"The headline, {self.headline.id}, {description}."


@dataclass(frozen=True)
class Findings:
    results: Sequence[Result]
    groups: Mapping[str, Sequence[Erratum]]
    """The non-empty groups of errata by title, in descending order of severity."""
    sources: Mapping[str, str]
    """The citation of each source, by prefix."""
    typos: Sequence[tuple[str, Typo]]
    """Each typo with the prefix of its source."""

    @property
    def errata(self) -> list[Erratum]:
        return [erratum for group in self.groups.values() for erratum in group]

    @property
    def counts(self) -> dict[str, int]:
        return verdicts.count_verdicts(self.results)

    @property
    def count_summary(self) -> str:
        return verdicts.format_verdict_counts(self.results)

    @property
    def unsettled(self) -> list[Result]:
        return [result for result in self.results if result.verdict not in ("proved", "refuted")]


def collect_findings(results: Sequence[Result], related: Sequence[Result] = ()) -> Findings:
    """Return the `Findings` of `results`, with the refuted claims numbered and grouped by severity.

    `related` holds the results of repairs and headlines that are referenced but not reported.
    """
    results_by_id = {result.id: result for result in (*related, *results)}

    def iter_refuted_claims() -> Iterator[tuple[int, Result, Claim, Result | None]]:
        for result in results:
            if result.verdict == "refuted" and (claim := result.claim):
                headline = None if claim.headline == claim.id else results_by_id.get(claim.headline or "")
                is_headline_proved = headline is not None and headline.verdict == "proved"
                yield (
                    {"theorem": 0, "lemma": 1, "variant": 4}.get(claim.kind, 2 if is_headline_proved else 3),
                    result,
                    claim,
                    headline,
                )

    groups: dict[str, list[Erratum]] = {}
    for number, (group, result, claim, headline) in enumerate(
        sorted(iter_refuted_claims(), key=lambda row: row[0]), 1
    ):
        repair = results_by_id.get(claim.repair.id) if claim.repair else None
        groups.setdefault(_GROUP_TITLES[group], []).append(Erratum(number, result, claim, repair, headline))
    bundled_prefixes = {
        result.id.partition("/")[0] for result in results if result.claim and result.claim.is_bundled
    }
    sources = [source for source in discover_sources().values() if source.prefix in bundled_prefixes]
    citations = {source.prefix: source.citation for source in sources if source.citation}
    typos = [(source.prefix, typo) for source in sources for typo in source.typos]
    return Findings(results, groups, citations, typos)

"""The claims of the paper. Each module is named after the theorem that the module formalizes."""

from demur.claims.source import Source, Typo

_TYPOS = (
    Typo("Section 3, the adversary", "cₜ is the qₜ of Section 2."),
    Typo("Section 3, the proof sketch", "“Each block is B” should be “each block has B rounds”."),
    Typo("Appendix A, before equation (2)", "Aᵢ and Mᵢ belong to block i, not round i."),
    Typo("Appendix A, before equation (2)", "The sum over k in front of Mᵢ + Aᵢ/B should go."),
    Typo(
        "Appendix A, before equation (2)",
        "If τ = m + 1 there is no τ-th action: the term for it should go, and the last sum should end at m.",
    ),
    Typo("Section 4", "w, b ∈ R² should be w ∈ R², b ∈ R."),
    Typo(
        "Appendix B, the mistake bound",
        "The subscript of ρ should be y, not −y, as it is in the Φ terms that ρ expands to.",
    ),
    Typo(
        "Appendix B, the telescoping sum",
        "x should be xₜ. Once the sums are exchanged, the pairs run over the final sample, not over Sₜ.",
    ),
    Typo("Appendix B, the Radon cases", "The labels +1 and −1 should be ℓ and −ℓ."),
    Typo(
        "Appendix B, the second Radon partition",
        "U ≠ {x₀} should be U′ ≠ {x₀}, and U′ ≠ {x₃} should be U′ ≠ {x₄}.",
    ),
    Typo(
        "Appendix B, the pigeonhole step",
        "“Non-attackable samples” and “x is not attackable” should both say attackable.",
    ),
    Typo(
        "Appendix B, the display after the pigeonhole step",
        "Φ should have the subscript −ℓ, as ρ does, and the sum should run over the pairs of S with label ℓ.",
    ),
)

SOURCE = Source(
    prefix="paper",
    citation="Optimal Lower Bounds and New Upper Bounds for Sequential Prediction with Abstention, "
    "anonymous manuscript",
    typos=_TYPOS,
    rank=2,
)

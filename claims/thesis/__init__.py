"""The claims of the thesis, one module for each result."""

from demur.claims.source import Source, Typo

_TYPOS = (
    Typo("Section 2.1.1, the empirical error", "The sum runs over t, so xᵢ and yᵢ should be xₜ and yₜ."),
    Typo("the text before Algorithm 3", "a₀ = Γ(…) lacks the bars |·| that line 4 has."),
    Typo("Algorithm 3, the update of S", "The label y should be yₜ."),
    Typo("Definition 2.25", "“The initial segment I” should be that of x, namely {y : y ≺ x}."),
    Typo(
        "Examples 2.24 and 2.27",
        "The reference 0 is not in F, as Algorithm 3 demands. No harm is done: F ∪ {0} has VC dimension 1.",
    ),
    Typo("Example 2.27, step 3", "γ₁₁ = |Γ(S₁₀, F)| should have S₁₁."),
    Typo("Example 2.28", "Thresholds are 1{x < a} here, and 1{x ≤ a} in Example 2.24."),
    Typo("proof of Theorem 2.37", "“More than α points” should be “at least α”, as in line 8."),
    Typo("proof of Theorem 2.37, last display", "f(xₜ) = ⊥ should be ŷₜ = ⊥."),
    Typo("Remark 2.39", "“In Algorithm 2 it is according to f” means Algorithm 3."),
    Typo("Remark 2.39", "The evidence is gathered in line 8 of Algorithm 4, not in line 6."),
    Typo("Section 3.1.1, the adversary", "“Round t ∈ {0, …, 1}” should be t ∈ {1, …, T}."),
    Typo(
        "Protocol 5, the noise",
        "The probabilities are swapped: the label is kept with probability 1 − η(x), and flipped with η(x).",
    ),
    Typo("Algorithm 6, line 18", "b₀ should be bᵢ."),
    Typo(
        "Lemmas 3.9 and 3.10, the displays",
        "Line 16 keeps a threshold that is exactly Δ behind, so < Δ should be ≤ Δ, and ≥ Δ should be > Δ.",
    ),
    Typo("proofs of Lemmas 3.9 and 3.10", "The noisy label yₜ is written ŷₜ, which is the prediction."),
    Typo("proofs of Lemmas 3.9 and 3.10", "The arg min lacks its objective, the error on the batch."),
    Typo("Remark 3.11", "The three intervals cover DIS(Fᵢ₋₁), so their ends should have the index i − 1."),
    Typo("Figure 3.1, caption", "f(xₜ) ≠ f(xₜ) should be f(xₜ) ≠ f*(xₜ)."),
    Typo("proof of Theorem 3.6", "“Theorem 3.10” should be Lemma 3.10."),
    Typo("proof of Theorem 3.6", "The union bound gives the complement of E ∩ G 2/T, not 1/T."),
    Typo(
        "proof of Theorem 3.6",
        "While f* survives, the misclassification error is ≤ 0, not = 0: f* errs on abstained rounds too.",
    ),
    Typo("Equation 3.3", "Batch i waits 6M/ρ₁(Fᵢ₋₁) draws, so the exponent of 2/3 should be i − 1."),
    Typo("Algorithm 7, line 8", "The arg max should run over j, not i."),
    Typo("Section 3.2.2, last paragraph", "“Wan can” should be “we can”."),
)

SOURCE = Source(
    prefix="thesis",
    citation="C. Heinzler, Adversarial Resilience against Clean-Label Attacks in Realizable and Noisy "
    "Settings, 2025, arXiv 2504.13966",
    typos=_TYPOS,
    rank=1,
)

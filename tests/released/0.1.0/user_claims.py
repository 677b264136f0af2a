"""The user's claims for which release 0.1.0 wrote the files in claims/ and guard_claims/."""

from demur.language import REAL, F, H, claim, length, mistake_bound, variables

a, b = variables("a b", REAL)

claim("numbers", given=[a > 0, b > 0], then=a * b >= a / 3)
claim("history", then=length(H) <= 1)
claim("at-most-four", mistake_bound(F, lambda T: 4))

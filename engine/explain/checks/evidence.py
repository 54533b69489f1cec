"""What the checks find, as plain data."""

from dataclasses import dataclass
from typing import Literal

from engine.explain.result import Scored
from engine.graphs.arrays import Floats, Ints

Verdict = Literal["supported", "unstable", "no-better-than-chance", "undecidable"]

LEVEL = 0.05
"""A ranking drawn at random passes the deletion test at most this often."""
FEWEST_PARTS = 5
"""Four parts have 24 orders, so that even the best of them lies on the edge of `LEVEL`."""
LEAST_SWING = 0.01
"""A prediction that no removal moves this far leaves nothing to test, whatever p may be."""
LEAST_OVERLAP = 0.5
"""Seeds agree if, on average, they share this much of their top parts."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The probability, or the predicted value, at each of a trial's sizes."""

    explained: Floats
    random: Floats
    """Shape (3, sizes): the 5th, 50th and 95th percentile of the random rankings."""
    distance: Floats | None


@dataclass(frozen=True)
class Fidelity:
    """Of the `top` parts. For a predicted value both figures are distances, in its own unit."""

    top: int
    plus: float
    """How far the probability falls without them. High is good."""
    minus: float
    """How far it falls with them alone. Low is good."""
    sparsity: float


@dataclass(frozen=True, eq=False)
class Trial:
    """One ranking of edges, nodes or features against random rankings of the same."""

    part: Scored
    order: Ints
    """Positions among the explanation's parts, best first."""
    sizes: Ints
    """From none of the parts to all of them."""
    deletion: Curve
    insertion: Curve
    fidelity: Fidelity
    gap: float
    """The test statistic: how far, on average, insertion lies above deletion."""
    distance_gap: float | None
    random_count: int
    better: int
    """How many of the random rankings have a greater gap."""
    tied: int
    swing: float
    """The furthest that any ranking moved the probability, or a value in standard deviations."""

    @property
    def moves(self) -> bool:
        return self.swing >= LEAST_SWING

    @property
    def p_value(self) -> float:
        return (1 + self.better + self.tied) / (1 + self.random_count)

    @property
    def passed(self) -> bool:
        return self.p_value <= LEVEL

    @property
    def hangs_on_ties(self) -> bool:
        """Whether it fails only because random rankings often do exactly as well."""
        return not self.passed and (1 + self.better) / (1 + self.random_count) <= LEVEL


@dataclass(frozen=True, eq=False)
class SeedAgreement:
    seeds: tuple[int, ...]
    overlaps: Floats
    """Of the top parts, for each pair of seeds."""
    spread: Floats
    """Each part's standard deviation over the seeds."""

    @property
    def agrees(self) -> bool:
        return bool(self.overlaps.mean() >= LEAST_OVERLAP)


@dataclass(frozen=True)
class Randomisation:
    """The explanation beside that of the same network with untrained weights."""

    correlation: float
    overlap: float

    @property
    def changed(self) -> bool:
        return self.overlap < 1 or self.correlation < 0.99


@dataclass(frozen=True, eq=False)
class Assessment:
    verdict: Verdict
    sentence: str
    part: Scored | None = None
    """What the verdict rests on. Trials of other parts are further evidence."""
    trials: tuple[Trial, ...] = ()
    seeds: SeedAgreement | None = None
    """None for a method that draws nothing at random."""
    randomisation: Randomisation | None = None
    caveat: str | None = None
    """Says so if the model is no better than a baseline."""

    def trial_of(self, part: Scored | None) -> Trial | None:
        return next((trial for trial in self.trials if trial.part == part), None)

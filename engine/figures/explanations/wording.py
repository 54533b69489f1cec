"""The evidence in short sentences, the same on the page, in a terminal and in a report."""

from collections.abc import Iterator

from engine.explain.checks.evidence import LEVEL, Assessment, Trial
from engine.explain.result import Explanation
from engine.figures.explanations.names import say_reading
from engine.graphs.readers.reading import counted
from engine.training.run import Objective

Line = tuple[str, str]
"""A heading, and what was found."""


def trial_lines(trial: Trial, objective: Objective) -> Iterator[Line]:
    fidelity, count = trial.fidelity, trial.random_count
    beaten = count - trial.better - trial.tied
    yield (
        "Chance",
        f"Beats {beaten} of {count} random rankings: p = {trial.p_value:.2g}, "
        f"which {'passes' if trial.passed else 'fails'} at {LEVEL:g}.",
    )
    if trial.distance_gap is not None:
        yield (
            "Distance",
            f"Its curves lie {trial.gap:z.3f} apart; those of mere nearness, "
            f"{trial.distance_gap:z.3f}.",
        )
    yield (
        f"Top {fidelity.top}",
        f"Fidelity+ {fidelity.plus:z.3f} (lost without them), "
        f"fidelity− {fidelity.minus:z.3f} (lost with them alone)"
        f"{f', in units of {objective.names[0]}' * (objective.kind == 'regression')}. "
        f"Sparsity {fidelity.sparsity:.0%}.",
    )


def repeat_lines(assessment: Assessment) -> Iterator[Line]:
    trial = assessment.trial_of(assessment.part)
    if trial is None:
        return
    top = f"top {trial.fidelity.top} {trial.part}"
    if (seeds := assessment.seeds) is None:
        yield "Seeds", "The method draws nothing at random."
    else:
        shares = seeds.overlaps
        spread = f"{shares.min():.0%} to {shares.max():.0%}"
        yield (
            "Seeds",
            f"{len(seeds.seeds)} seeds share {shares.mean():.0%} of the {top} ({spread}).",
        )
    if (blind := assessment.randomisation) is None:
        yield "Weights", "The method cannot explain an untrained network, so this is unchecked."
    else:
        yield (
            "Weights",
            f"With random weights the ranking {'changes' if blind.changed else 'does not change'}: "
            f"rank correlation {blind.correlation:z.2f}, {blind.overlap:.0%} of the {top} stay.",
        )


def method_notes(explanation: Explanation, objective: Objective) -> Iterator[str]:
    """What a method says of its own result."""
    if explanation.partial:
        yield "Partial result: the budget ran out."
    if (found := explanation.counterfactual) is not None and found.edge_rows:
        said = f"{explanation.class_name} {say_reading(objective, found.new_prediction)}"
        outcome = "flips the prediction" if found.flipped else "comes closest, with no flip"
        yield f"Deleting {counted(len(found.edge_rows), 'edge')} {outcome}: {said}."
    if (fit := explanation.fit) is not None:
        yield (
            f"Quality of the fit ({fit.measure}): {fit.quality:.2f} on {fit.samples:,} samples, "
            f"where knowing nothing gives {fit.chance:.2f}."
        )
    for check in explanation.checks:
        # Where biases absorb a share, the method's own note gives the sums.
        if not check.absorbed:
            sums = f"{check.total:.3g}, of {check.change:.3g} to explain"
            yield f"The {check.part} scores sum to {sums}."
    yield from explanation.notes

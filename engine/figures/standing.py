"""How a run stands against its baselines, in one plain sentence."""

from engine.figures.tables import METRIC_TITLES, say_score
from engine.graphs.record import Part
from engine.training.metrics import ranked_baselines, unbeaten_baselines
from engine.training.run import Run

_FEW_TEST_ITEMS = 30


def against_baselines(run: Run) -> str:
    if not run.test:
        return "No test part was held out."
    metric, score = next(iter(run.test.items()))
    title = METRIC_TITLES[metric]
    sentence = f"Test {title if title.isupper() else title[0].lower() + title[1:]} "
    sentence += say_score(metric, score)
    if rivals := ranked_baselines(run):
        best, standing = rivals[0], "no better than" if unbeaten_baselines(run) else "ahead of"
        sentence += (
            f", {standing} the best baseline ({best.name}, {say_score(metric, best.test[metric])})"
        )
    tested = int((run.split == Part.TEST).sum())
    if 0 < tested < _FEW_TEST_ITEMS:
        sentence += f". With only {tested} to test on, take that loosely"
    return sentence + "."

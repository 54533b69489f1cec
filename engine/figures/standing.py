"""How a run stands against its baselines, in one plain sentence."""

from engine.figures.tables import METRIC_TITLES, say_score
from engine.graphs.record import Part
from engine.training.metrics import LOWER_IS_BETTER
from engine.training.run import Run

_FEW_TEST_ITEMS = 30


def against_baselines(run: Run) -> str:
    if not run.test:
        return "No test part was held out."
    metric, score = next(iter(run.test.items()))
    title = METRIC_TITLES[metric]
    sentence = f"Test {title if title.isupper() else title[0].lower() + title[1:]} "
    sentence += say_score(metric, score)
    sign = -1 if metric in LOWER_IS_BETTER else 1
    rivals = [baseline for baseline in run.baselines if metric in baseline.test]
    if rivals:
        best = max(rivals, key=lambda baseline: sign * baseline.test[metric])
        ahead = sign * score > sign * best.test[metric]
        standing = "ahead of" if ahead else "no better than"
        sentence += (
            f", {standing} the best baseline ({best.name}, {say_score(metric, best.test[metric])})"
        )
    tested = int((run.split == Part.TEST).sum())
    if 0 < tested < _FEW_TEST_ITEMS:
        sentence += f". With only {tested} to test on, take that loosely"
    return sentence + "."

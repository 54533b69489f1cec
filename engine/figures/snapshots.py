"""A model as it stood at moments of its training."""

from functools import lru_cache

from engine.errors import UserError
from engine.training.predictor import Predictor


@lru_cache(maxsize=1)
def through_training(predictor: Predictor) -> dict[int, Predictor]:
    """By epoch, from the first weights to the kept ones."""
    run = predictor.run
    if not run.snapshots:
        raise UserError(
            "This run holds no earlier weights to replay: its model is very large, or was trained "
            "elsewhere. Train one on the Train page."
        )
    earlier = {one.epoch: predictor.at_snapshot(index) for index, one in enumerate(run.snapshots)}
    return earlier | {run.best_epoch: predictor}


def epoch_caption(epoch: int, is_kept: bool) -> str:
    if epoch == 0:
        return "Before training"
    return f"Epoch {epoch}" + ": the weights that were kept" * is_kept

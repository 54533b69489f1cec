from functools import cache

import pytest

from engine.generate.result import Recipe
from engine.generate.train import train_generator
from tests.generate.shapes import molecules, rings


@pytest.fixture(scope="package")
def briefly_trained():
    @cache
    def train(model, molecular=False):
        recipe = Recipe.of(model, 0, {"steps": 20, "batch_size": 4, "samples": 24})
        return train_generator(molecules() if molecular else rings(), recipe, "cpu")

    return train

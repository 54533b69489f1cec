import time

from engine.generate.result import Recipe
from engine.workspace.generation import Studio
from tests.generate.shapes import molecules, rings

BRIEF = Recipe.of("graphrnn", 0, {"steps": 5, "batch_size": 2, "samples": 12})
ENDLESS = Recipe.of("graphrnn", 0, {"steps": 100_000})


def ended(attempt):
    deadline = time.monotonic() + 120
    while attempt.job is not None:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return attempt


def test_a_generator_outlives_the_server_and_a_damaged_copy_is_made_again(workers, tmp_path):
    first = ended(Studio(workers, tmp_path).attempt(molecules(), BRIEF)).trained
    restored = Studio(None, tmp_path).attempt(molecules(), BRIEF).trained
    assert (restored.scores, restored.smiles) == (first.scores, first.smiles)
    (saved,) = tmp_path.glob("*.safetensors")
    saved.write_bytes(saved.read_bytes()[:200])
    again = Studio(workers, tmp_path, caches=False).attempt(molecules(), BRIEF)
    assert ended(again).trained.scores == first.scores
    assert saved.stat().st_size == 200


def test_a_new_recipe_cancels_the_last_which_restarts_only_when_asked(workers, tmp_path):
    studio, collection = Studio(workers, tmp_path), rings()
    endless = studio.attempt(collection, ENDLESS)
    assert ended(studio.attempt(collection, BRIEF)).trained
    assert "cancelled" in ended(endless).error
    assert studio.attempt(collection, ENDLESS) is endless
    restarted = studio.attempt(collection, ENDLESS, again=True)
    assert restarted.job is not None
    restarted.cancel()

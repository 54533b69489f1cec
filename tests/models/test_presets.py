from engine.graphs.datasets import DATASETS
from engine.models.declaration import ARCHITECTURES
from engine.models.presets import NAMED_PRESETS
from engine.training.options import TrainingOptions
from engine.training.task import TASKS


def assert_valid(model, preset):
    specs = model.options.specs() | TrainingOptions.specs()
    for name, value in preset.items():
        assert specs[name].parse(value) == value, f"{model.name}: {name}"


def test_every_preset_names_real_data_and_real_options():
    for model in ARCHITECTURES:
        for key, preset in model.presets.items():
            assert all(part == "*" or part in TASKS or part in DATASETS for part in key.split("/"))
            assert_valid(model, preset)


def test_every_named_preset_suits_its_model():
    for preset in NAMED_PRESETS.values():
        assert preset.dataset in DATASETS
        assert_valid(ARCHITECTURES[preset.model], preset.changes)

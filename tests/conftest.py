import gc
import os
from contextlib import closing
from multiprocessing import spawn
from pathlib import Path

import pytest
from hypothesis import settings

from engine.workspace.workers import Workers

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_finish():
    """Each full garbage collection would otherwise spend half a second on the imported modules."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def hopscope_home(tmp_path_factory):
    """Tests never touch the user's own saved work."""
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("HOPSCOPE_HOME", str(home))
        patch.delenv("HOPSCOPE_DATA", raising=False)
        yield home


def _shared_folder(name):
    if not (SHARED / name).is_dir():
        pytest.skip(f"../shared/{name} is absent")
    return SHARED / name


@pytest.fixture(scope="session")
def shared_files():
    """Real graph files, as people saved them."""
    return _shared_folder("files")


@pytest.fixture(scope="session")
def shared_data(hopscope_home):
    """Points HOPSCOPE_DATA at the public data sets, so that none is downloaded."""
    folder = _shared_folder("data")
    os.environ["HOPSCOPE_DATA"] = str(folder)
    yield folder
    del os.environ["HOPSCOPE_DATA"]


@pytest.fixture(scope="session")
def workers(hopscope_home):
    with closing(Workers(2)) as pool:
        yield pool


@pytest.fixture(scope="session", autouse=True)
def workers_ignore_the_main_module():
    """AppTest makes a page the main module, which each new worker would otherwise run."""
    prepare = spawn.get_preparation_data

    def without_main(name):
        return {key: value for key, value in prepare(name).items() if "init_main" not in key}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spawn, "get_preparation_data", without_main)
        yield

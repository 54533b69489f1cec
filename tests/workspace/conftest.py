from contextlib import closing

import pytest

from engine.workspace.workers import Workers


@pytest.fixture(scope="session")
def workers():
    with closing(Workers(2)) as pool:
        yield pool

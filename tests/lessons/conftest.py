import pytest

from engine.lessons.reading import read_steps


@pytest.fixture
def steps_of(tmp_path):
    def read(text):
        path = tmp_path / "mine.txt"
        path.write_text(text, encoding="utf-8")
        return read_steps(path)

    return read

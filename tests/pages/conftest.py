import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

from engine.errors import UserError
from engine.graphs.datasets.files import DataFiles


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each AppTest would spend a third of a second on the installed packages, and use none."""
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
    )


@pytest.fixture
def failing_downloads(monkeypatch):
    """No data set is on this machine, and there is no connection. Gives the titles asked for."""
    titles = []

    def offline(_files, title, _load):
        titles.append(title)
        raise UserError("There is no connection.")

    monkeypatch.setattr(DataFiles, "find", lambda _: None)
    monkeypatch.setattr(DataFiles, "read", offline)
    return titles

"""Downloading, with `urlopen` replaced: nothing here opens a connection."""

import io
import urllib.error
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

import pytest

from engine.errors import UserError
from engine.graphs.datasets import DATASETS, load_dataset

TRIPLES = b"alga\tisa\tplant\nplant\tisa\tentity\n"


class Response(io.BytesIO):
    length = 0


@pytest.fixture(autouse=True)
def answer(tmp_path, monkeypatch):
    """Sets what every address answers; by default, that there is no network."""
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HOPSCOPE_DATA", str(tmp_path / "data"))

    def set_answer(respond):
        monkeypatch.setattr(urllib.request, "urlopen", lambda address, timeout: respond(address))

    set_answer(offline)
    return set_answer


def offline(address):
    raise urllib.error.URLError("no network")


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "dataset", [one for one in DATASETS if one.downloads], ids=lambda one: one.name
)
def test_offline_the_message_says_which_files_go_where(dataset):
    with pytest.raises(UserError, match="no network") as refusal:
        load_dataset(dataset.name)
    files = dataset.files
    assert all(part in str(refusal.value) for part in (*files.names, str(files.download_folder)))
    addresses = files.addresses()
    assert all(address.startswith("https://") for address in addresses)
    fetched = tuple(PurePosixPath(address).name for address in addresses)
    assert fetched == files.names or fetched[0].endswith(".zip")


def test_several_loads_at_once_download_and_later_ones_do_not(answer, tmp_path, capfd):
    answer(lambda address: Response(TRIPLES))
    with ThreadPoolExecutor(3) as pool:
        assert [graph.node_count for graph in pool.map(load_dataset, ["umls"] * 3)] == [3] * 3
    answer(offline)
    assert load_dataset("umls").node_count == 3
    assert files_in(tmp_path) == ["test.txt", "train.txt", "valid.txt"]
    assert capfd.readouterr().out == ""


def test_a_zip_gives_only_the_files_that_are_wanted(answer, tmp_path):
    parts = {
        "A": "1, 2\n2, 1",
        "graph_indicator": "1\n1",
        "graph_labels": "1",
        "node_labels": "0\n2",
        "edge_labels": "2\n2",
        "other": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for part, text in parts.items():
            archive.writestr(f"MUTAG/MUTAG_{part}.txt", text)
    answer(lambda address: Response(packed.getvalue()))
    graph = load_dataset("mutag")
    assert (graph.node_names, graph.edge_types.texts) == (("C", "O"), ["double"])
    assert files_in(tmp_path) == sorted(DATASETS["mutag"].files.names)


def test_a_download_that_is_cut_short_leaves_nothing(answer, tmp_path):
    def respond(address):
        response = Response(TRIPLES)
        response.length = 10 if address.endswith("test.txt") else 0
        return response

    answer(respond)
    with pytest.raises(UserError, match="closed early"):
        load_dataset("umls")
    assert files_in(tmp_path) == []


def test_provided_files_come_first_and_their_folder_is_left_alone(tmp_path):
    files = DATASETS["umls"].files
    folder = tmp_path / "data" / files.folder
    folder.mkdir(parents=True)
    for name in files.names:
        (folder / name).write_bytes(TRIPLES)
    assert load_dataset("UMLS").node_count == 3
    assert files_in(tmp_path) == sorted(files.names)


@pytest.mark.filterwarnings("ignore:loadtxt")
def test_damaged_files_are_reported_with_their_folder(answer):
    answer(lambda address: Response(b"<html>Please sign in</html>"))
    with pytest.raises(UserError, match=r"webkb.*cannot be read.*delete them"):
        load_dataset("texas")

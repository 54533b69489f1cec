import pytest

from engine.graphs.datasets import load_dataset
from engine.graphs.edits import empty_graph
from engine.graphs.readers import Upload, read_graph
from engine.training.settings import choose_settings
from engine.workspace.candidates import first_training


def suggested(graph):
    request = first_training(graph)
    settings = choose_settings(graph, request.model, request.task)
    return settings.model, settings.task


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("karate", ("gcn", "node")),
        ("ba-2motifs", ("gin", "graph")),
        ("southern-women", ("hgnn", "node")),
        ("nested-motifs", ("nested", "node")),
    ],
)
def test_the_first_model_is_one_that_accepts_the_graph(name, expected):
    assert suggested(load_dataset(name)) == expected


def test_a_graph_with_no_label_gets_a_task_that_needs_none():
    plain = "source,target\na,b\nb,c\nc,a\nc,d"
    typed = "head,relation,tail\na,likes,b\nb,knows,c\nc,likes,a\nc,knows,d"
    assert first_training(read_graph(Upload.from_text(plain)).graph).task == "cluster"
    assert first_training(read_graph(Upload.from_text(typed)).graph).task == "link"
    assert first_training(empty_graph()) is None
    assert first_training(load_dataset("community-small")) is None

import networkx as nx
import numpy as np
import pytest


def test_karate_matches_networkx(ask):
    expected = nx.normalized_laplacian_spectrum(nx.karate_club_graph(), weight=None)[:20]
    answer = ask("spectrum", "karate", "-k", 20)
    np.testing.assert_allclose(answer["eigenvalues"], expected, atol=1e-10)
    assert answer["components"] == 1


def test_two_triangles_have_two_zeros(ask, tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,a\nd,e\ne,f\nf,d\n")
    answer = ask("spectrum", path, "-k", 3)
    assert (answer["eigenvalues"], answer["components"]) == ([0, 0, pytest.approx(1.5)], 2)


def test_a_directed_path_is_symmetrised_and_gives_all_three(ask, hopscope, tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\n0,1\n1,2\n")
    words = ("spectrum", path, "--directed", "-k", 8)
    assert ask(*words)["eigenvalues"] == pytest.approx([0, 1, 2])
    assert "symmetrised" in hopscope(*words).out


def test_all_of_coras_lowest_sixteen_are_zero(ask, shared_data, monkeypatch):
    monkeypatch.setenv("HOPSCOPE_DATA", str(shared_data))
    answer = ask("spectrum", "cora", "-k", 16)
    assert (answer["eigenvalues"], answer["components"]) == ([0] * 16, 78)


def test_asking_for_none_is_bad_input(hopscope):
    assert hopscope("spectrum", "karate", "-k", 0).status == 2

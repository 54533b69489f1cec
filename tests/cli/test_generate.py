import pytest
from rdkit import Chem

from tests.generate.shapes import SMILES

BRIEFLY = ("--steps", 6, "--batch-size", 4, "--samples", 40)


@pytest.fixture
def smiles_file(tmp_path):
    (tmp_path / "mine.smi").write_text("\n".join(SMILES))
    return tmp_path / "mine.smi"


def test_the_json_has_three_rows_of_two_scores_which_the_seed_fixes(ask):
    def mmd(seed):
        return ask("generate", "community-small", "--model", "graphvae", "--seed", seed, *BRIEFLY)

    first = mmd(3)["mmd"]
    assert {name: set(row) for name, row in first.items()} == {
        name: {"degree", "clustering"} for name in ("generated", "random_baseline", "training_set")
    }
    assert first["training_set"]["clustering"] < first["random_baseline"]["clustering"]
    assert mmd(3)["mmd"] == first != mmd(4)["mmd"]


def test_the_valid_molecules_are_written_as_smiles(ask, smiles_file, tmp_path):
    found = ask("generate", smiles_file, *BRIEFLY, "--out", tmp_path / "made.smi")
    lines = (tmp_path / "made.smi").read_text().splitlines()
    assert 0 < len(lines) == round(40 * found["validity"])
    written = {Chem.CanonSmiles(line.split()[0]) for line in lines}
    assert len(written) / len(lines) == pytest.approx(found["uniqueness"])


@pytest.mark.parametrize("name", ["made.json", "made.hopscope"])
def test_written_samples_read_back_as_a_collection(hopscope, ask, smiles_file, tmp_path, name):
    result = hopscope("generate", smiles_file, *BRIEFLY, "--out", tmp_path / name)
    assert all(words in result.out for words in ("Erdős–Rényi", "the floor", "novelty"))
    assert ask("inspect", tmp_path / name)["graphs"] == 40


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["karate"], "is a single graph"),
        (["community-small", "--model", "gcn"], "graphrnn"),
        (["community-small", "--steps", "0"], "from 1 to 100000"),
        (["community-small", "--latent", "4"], "no option 'latent'"),
        (["community-small", "--device", "abacus"], "no device"),
        (["community-small", "--out", "made.smi"], "Use .json, .hopscope."),
        (["community-small", "--out", f"{__file__}/made.json"], "could not be saved"),
    ],
)
def test_bad_input_is_refused_before_any_training(hopscope, monkeypatch, words, said):
    monkeypatch.delattr("engine.generate.train._fit")
    result = hopscope("generate", *words, "--json")
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_list_and_options_know_the_generators_and_lessons(ask):
    listed = ask("list")
    assert {one["name"] for one in listed["generators"]} == {"graphrnn", "graphvae"}
    assert {"images", "laplacian"} <= {one["name"] for one in listed["lessons"]}
    assert "--kl-weight" in [one["flag"] for one in ask("options", "graphvae")["options"]]

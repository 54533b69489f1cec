import numpy as np
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.scaffolds import scaffold_groups

SMILES = (
    "CCO C CC(C)=O c1ccccc1 Cc1ccccc1O CCCc1ccccc1 CC(=O)c1ccccc1 c1ccncc1 Cc1cccnc1 C1CCCCC1 "
    "O=C1CCCCC1 CC1CCC(=O)CC1 C1=CCCCC1 c1ccccc1Cc1ccccc1 c1ccccc1C(C)c1ccccc1 C1CC1 "
    "c1ccccc1C(=O)c1ccccc1 c1ccc2ccccc2c1 c1ccccc1Cc1ccccn1 c1ccccc1Cc1cccnc1"
)


def test_groups_are_those_of_rdkits_murcko_scaffolds():
    texts = SMILES.split()
    groups = scaffold_groups(molecule_collection("m", [parse_smiles(one) for one in texts], texts))
    expected = np.array([MurckoScaffoldSmiles(text) for text in texts])
    np.testing.assert_array_equal(groups[:, None] == groups, expected[:, None] == expected)

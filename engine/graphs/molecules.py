"""RDKit molecules as graphs, and chemists' coordinates for molecular graphs.

RDKit is imported inside the functions, since a first page must paint without it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.graphs.arrays import Floats
from engine.graphs.record import Graph, Members
from engine.graphs.table import MISSING, Categories, Column, Numbers, Table, Texts

if TYPE_CHECKING:
    from rdkit.Chem import Atom, Mol

ELEMENT_COLUMN = "element"
SMILES_COLUMN = "SMILES"
BOND_TYPES = ("single", "double", "triple", "aromatic")
PLACED_AT_ONCE = 300
"""In a larger collection, a molecule gets its coordinates when it is first drawn."""

_RDKIT_BOND_LENGTH = 1.5
_ATOM_FEATURES: dict[str, Callable[[Atom], float]] = {
    "charge": lambda atom: atom.GetFormalCharge(),
    "hydrogens": lambda atom: atom.GetTotalNumHs(includeNeighbors=True),
    "aromatic": lambda atom: atom.GetIsAromatic(),
    "in ring": lambda atom: atom.IsInRing(),
}


def parse_smiles(text: str) -> Mol | None:
    """The molecule, or None if the text is empty or not valid SMILES. RDKit logs nothing."""
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text.strip())
    return molecule if molecule is not None and molecule.GetNumAtoms() else None


def molecule_collection(
    name: str,
    molecules: Sequence[Mol],
    ids: Sequence[str],
    table: Table | None = None,
    **graph_fields: Any,
) -> Graph:
    """One member for each molecule, with `table` holding a row for each. Atoms keep their order."""
    from rdkit import Chem

    sizes = [molecule.GetNumAtoms() for molecule in molecules]
    atoms = [
        molecule.GetAtomWithIdx(index)
        for molecule, size in zip(molecules, sizes, strict=True)
        for index in range(size)
    ]
    symbols = tuple(atom.GetSymbol() for atom in atoms)
    columns: list[Column] = [Categories.from_texts(ELEMENT_COLUMN, symbols)]
    for feature, measure in _ATOM_FEATURES.items():
        columns.append(Numbers(feature, np.array([measure(atom) for atom in atoms], dtype=float)))
    pairs, bond_types = _bonds(molecules)
    smiles = Texts(SMILES_COLUMN, tuple(Chem.MolToSmiles(molecule) for molecule in molecules))
    of_node = np.repeat(np.arange(len(sizes)), sizes)
    placed = 0 < len(molecules) <= PLACED_AT_ONCE
    return Graph.build(
        name,
        [str(index) for size in sizes for index in range(size)],
        pairs,
        node_table=Table(tuple(columns), tuple(column.name for column in columns)),
        edge_types=bond_types,
        node_names=symbols,
        positions=np.vstack([_depict(Chem.Mol(one)) for one in molecules]) if placed else None,
        members=Members(tuple(ids), of_node, (table or Table()).with_column(smiles)),
        molecular=True,
        **graph_fields,
    )


def molecule_positions(graph: Graph) -> Floats:
    """RDKit's coordinates for one molecular graph, even one that breaks the rules of valence."""
    from rdkit import Chem, rdBase

    molecule = Chem.RWMol()
    for _ in range(graph.node_count):
        # A depiction depends on bonds and not on elements, so every atom can be a carbon.
        molecule.AddAtom(Chem.Atom(6))
    orders = graph.types_or_blanks.texts
    for (source, target), order in zip(graph.edges.T.tolist(), orders, strict=True):
        if source != target and molecule.GetBondBetweenAtoms(source, target) is None:
            known = order if order in BOND_TYPES else "single"
            molecule.AddBond(source, target, Chem.BondType.names[known.upper()])
    with rdBase.BlockLogs():
        molecule.UpdatePropertyCache(strict=False)
        Chem.SetHybridization(molecule)
        return _depict(molecule)


def _bonds(molecules: Sequence[Mol]) -> tuple[list[tuple[int, int]], Categories]:
    code_of = {order.upper(): code for code, order in enumerate(BOND_TYPES)}
    pairs, codes, first = [], [], 0
    for molecule in molecules:
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
            pairs.append((first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()))
            codes.append(code_of.get(bond.GetBondType().name, MISSING))
        first += molecule.GetNumAtoms()
    return pairs, Categories("bond", np.array(codes, dtype=np.int64), BOND_TYPES)


def _depict(molecule: Mol) -> Floats:
    from rdkit.Chem import rdDepictor

    rdDepictor.Compute2DCoords(molecule)
    return molecule.GetConformer().GetPositions()[:, :2] / _RDKIT_BOND_LENGTH

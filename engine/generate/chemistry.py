"""Whether generated graphs are molecules, by RDKit's rules of valence and aromaticity."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations, islice
from typing import TYPE_CHECKING

from engine.generate.shapes import Shape, Vocabulary
from engine.graphs.molecules import BOND_TYPES

if TYPE_CHECKING:
    from rdkit.Chem import RWMol

_PLACINGS_OF_HYDROGEN = 32


@dataclass(frozen=True)
class Chemistry:
    validity: float
    """The share of samples that RDKit accepts."""
    uniqueness: float | None
    """Distinct molecules, as a share of the valid samples. None if there are none."""
    novelty: float | None
    """The share of the distinct molecules that are not in the training set."""
    training_validity: float
    """The same check on the real molecules."""


def chemistry(samples: Sequence[str], training: Sequence[str]) -> Chemistry:
    """From the `smiles` of each graph."""
    valid = [one for one in samples if one]
    distinct = set(valid)
    return Chemistry(
        len(valid) / len(samples),
        len(distinct) / len(valid) if valid else None,
        len(distinct - set(training)) / len(distinct) if valid else None,
        sum(map(bool, training)) / len(training),
    )


def smiles(shape: Shape, vocabulary: Vocabulary) -> str:
    """The canonical SMILES, or nothing if the graph is no molecule.

    A graph has neither charges nor hydrogens. So a nitrogen with four bonds is read as N⁺, as in
    a nitro group, and an aromatic nitrogen may carry a hydrogen, as in pyrrole.
    """
    from rdkit import Chem, rdBase

    if not all(symbol in _elements() for symbol in _symbols(shape, vocabulary)):
        return ""
    skeleton = _skeleton(shape, vocabulary)
    _charge_nitrogens(skeleton)
    open_nitrogens = [
        atom.GetIdx()
        for atom in skeleton.GetAtoms()
        if atom.GetSymbol() == "N" and atom.GetIsAromatic() and atom.GetDegree() == 2
    ]
    placings = chain.from_iterable(combinations(open_nitrogens, count) for count in range(3))
    with rdBase.BlockLogs():
        for placing in islice(placings, _PLACINGS_OF_HYDROGEN):
            molecule = Chem.Mol(skeleton)
            for index in placing:
                molecule.GetAtomWithIdx(index).SetNumExplicitHs(1)
            if Chem.SanitizeMol(molecule, catchErrors=True) == Chem.SanitizeFlags.SANITIZE_NONE:
                # RDKit lets an aromatic bond stand outside any ring, which no chemist would.
                bonds = molecule.GetBonds()
                sound = all(bond.IsInRing() for bond in bonds if bond.GetIsAromatic())
                return Chem.MolToSmiles(molecule) if sound else ""
    return ""


def _symbols(shape: Shape, vocabulary: Vocabulary) -> list[str]:
    return [vocabulary.elements[kind - 1] for kind in shape.kinds]


@cache
def _elements() -> frozenset[str]:
    from rdkit import Chem

    return frozenset(map(Chem.GetPeriodicTable().GetElementSymbol, range(119)))


def _skeleton(shape: Shape, vocabulary: Vocabulary) -> RWMol:
    from rdkit import Chem

    molecule = Chem.RWMol()
    for symbol in _symbols(shape, vocabulary):
        molecule.AddAtom(Chem.Atom(symbol))
    for one, other in shape.pairs.tolist():
        order = BOND_TYPES[shape.links[one, other] - 1]
        molecule.AddBond(one, other, Chem.BondType.names[order.upper()])
    return molecule


def _charge_nitrogens(molecule: RWMol) -> None:
    for atom in molecule.GetAtoms():
        if atom.GetSymbol() != "N":
            continue
        bonds = atom.GetBonds()
        oxides = [
            other
            for bond in bonds
            if (other := bond.GetOtherAtom(atom)).GetSymbol() == "O"
            and other.GetDegree() == 1
            and bond.GetBondTypeAsDouble() == 1
        ]
        # An aromatic nitrogen with three neighbours is neutral, unless it is an N-oxide.
        has_four = sum(bond.GetBondTypeAsDouble() for bond in bonds) == 4
        if has_four and (oxides or not atom.GetIsAromatic()):
            atom.SetFormalCharge(1)
            if oxides:
                oxides[0].SetFormalCharge(-1)

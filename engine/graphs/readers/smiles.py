"""Molecules: typed SMILES, a table with a SMILES column, or SDF."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from engine.errors import UserError
from engine.graphs import limits, roles
from engine.graphs.molecules import SMILES_COLUMN, molecule_collection, parse_smiles
from engine.graphs.readers import headings
from engine.graphs.readers.columns import infer_column
from engine.graphs.readers.draft import Cells, record_cells
from engine.graphs.readers.numbers import find_decimal
from engine.graphs.readers.reading import Account, first_rows, quoted
from engine.graphs.readers.sheet import Sheet
from engine.graphs.readers.upload import Upload
from engine.graphs.record import Graph
from engine.graphs.table import Column, Table, Texts

if TYPE_CHECKING:
    from rdkit.Chem import Mol

_SMILES_LIKE = re.compile(r"(?=[A-Za-z\[*])(\[[^\]\s]+\]|Cl|Br|[BCNOPSFIbcnops*\d()=#$:/\\.%+@-])+")
_ATOM = r"[BCNOPSFIcnops]"
_MOLECULE_NAME = (
    "(compound|molecule|chemical|mol|drug)? ?name|title",
    "(compound|molecule|mol)? ?id",
)
_MEASURED = (r".*\b(measured|exp|experimental|expt|activity|active|p np)\b.*",)
_MAX_ATOMS = 5000


def smiles_column(sheet: Sheet, by_content: bool = True) -> str:
    if named := headings.named(headings.SMILES, sheet.names):
        return named[0] if by_content or len(named) == 1 else ""
    for name in sheet.names[:20] if by_content else ():
        sample = [cell for cell in sheet.cells[name][:20].tolist() if cell]
        fitting = [cell for cell in sample if _SMILES_LIKE.fullmatch(cell)]
        # Short ids such as 'C1' or 'B' pass for molecules, unless they stand alone.
        telling = len(sheet.names) == 1 or any(len(re.findall(_ATOM, one)) > 2 for one in fitting)
        if telling and len(fitting) > len(sample) / 2:
            if len(sample) == len(sheet.names) == 1:
                return name
            if sum(_parse(cell) is not None for cell in fitting) >= len(sample) / 2:
                return name
    return ""


def read_smiles_table(name: str, sheet: Sheet, account: Account) -> Graph:
    column = headings.choose(account.asked.smiles or None, sheet.names, [smiles_column(sheet)])
    if not column:
        raise UserError(
            f"'{sheet.file}' has no SMILES column among {quoted(sheet.names)}. Choose one."
        )
    account.settle(smiles=column)
    written = sheet.cells[column]
    limits.check_counts(sheet.file, nodes=int(written.str.count(r"\[[^\]]*\]|" + _ATOM).sum()))
    molecules = [_parse(text) for text in written.tolist()]
    if not any(molecules):
        raise UserError(
            f"{quoted(written[:1].tolist())} is not a valid SMILES of up to {_MAX_ATOMS:,} atoms. "
            "Check its brackets, ring numbers and valences; ethanol is CCO."
        )
    frame = sheet.cells.drop(columns=column)
    decimal = find_decimal(frame, sheet.rows.separator, account)
    account.settle(decimal=decimal)
    if len(molecules) == 1 and frame.shape[1] == 0:
        name = written.iloc[0]
    return _collection(name, molecules, Cells(frame, sheet.file, decimal=decimal), account)


def read_sdf(file: Upload, account: Account) -> Graph:
    from rdkit import Chem, rdBase

    counts = re.findall(r"(?m)^([ \d]{2}\d).{20,40}V2000", file.text)
    limits.check_counts(file.name, nodes=sum(int(count.replace(" ", "")) for count in counts))
    with rdBase.BlockLogs(), file.parsing("SDF", RuntimeError, ValueError):
        molecules = list(
            Chem.ForwardSDMolSupplier(
                io.BytesIO((file.text.rstrip() + "\n").encode()), removeHs=False
            )
        )
        molecules = [
            one if one and 0 < one.GetNumAtoms() <= _MAX_ATOMS else None for one in molecules
        ]
        records = []
        for molecule in molecules:
            values = (
                {key: molecule.GetProp(key).strip() for key in molecule.GetPropNames()}
                if molecule
                else {}
            )
            title = molecule.GetProp("_Name").strip() if molecule else ""
            records.append({"title": title, **values} if title else values)
    if not any(molecules):
        raise file.damaged("SDF", "it holds no valid molecule")
    if len(molecules) > 1 and not file.text.rstrip().endswith(("$$$$", "M  END")):
        account.report.note("The last molecule has no closing line: the file may be cut short.")
    if any(one and one.GetNumAtoms() > one.GetNumHeavyAtoms() for one in molecules):
        account.report.note("The file's hydrogen atoms are nodes, unlike those of a SMILES.")
    cells = record_cells(records, file.name, "molecule")
    account.preview = first_rows(cells.frame)
    return _collection(file.stem, molecules, cells, account)


def _parse(text: str) -> Mol | None:
    return (
        parse_smiles(text)
        if text.isascii() and len(re.findall(_ATOM, text)) <= _MAX_ATOMS
        else None
    )


def _collection(
    name: str, molecules: Sequence[Mol | None], cells: Cells, account: Account
) -> Graph:
    valid = np.array([molecule is not None for molecule in molecules])
    account.report.reject(cells.file, "no valid molecule", cells.frame.index[~valid], cells.unit)
    frame = cells.frame[valid]
    kept = [molecule for molecule in molecules if molecule is not None]
    limits.check_counts(cells.file, nodes=sum(molecule.GetNumAtoms() for molecule in kept))
    ids = _molecule_ids(frame, account) or [str(row) for row in np.flatnonzero(valid)]
    names = headings.distinct([SMILES_COLUMN, *frame.columns])[1:]
    columns = tuple(
        infer_column(title, frame[heading], cells.decimal, account.report)
        for title, heading in zip(names, frame.columns, strict=True)
    )
    account.guessed_label = _guess_property(columns)
    return molecule_collection(name, kept, ids, Table(columns))


def _molecule_ids(frame: pd.DataFrame, account: Account) -> list[str]:
    names = frame.columns.tolist()
    account.offer(node_columns=tuple(names))
    free = headings.apart_from(names, account.asked.label_names)
    unique = (
        one
        for one in headings.named(_MOLECULE_NAME, free)
        if frame[one].is_unique and (frame[one] != "").all()
    )
    column = headings.choose(account.asked.node_id, names, unique)
    account.settle(node_id=column)
    return headings.distinct(text or "unnamed" for text in frame[column].tolist()) if column else []


def _guess_property(columns: Sequence[Column]) -> str | None:
    """The only measured property, a column named as a label, or the only usable one."""
    by_name = {column.name: column for column in columns}
    usable = [
        name
        for name in roles.default_features(columns)
        if not headings.named(_MOLECULE_NAME, [name])
    ]
    named = [name for name in by_name if roles.is_label_name(name)]
    for candidates in (named, headings.named(_MEASURED, usable), usable):
        if len(candidates) == 1 and not isinstance(by_name[candidates[0]], Texts):
            return candidates[0]
    return None

import numpy as np
import pytest

from engine.errors import UserError
from engine.graphs.table import Numbers

VALUES = "0,2.5,4\n2.5,0,0\n4,0,0\n"
NAMED = "a,0,2.5,4\nb,2.5,0,0\nc,4,0,0\n"
NUMBERED = "1,0,2.5,4\n2,2.5,0,0\n3,4,0,0\n"
PATH = "source,target\na,b\nb,c\n"


def notes_of(reading):
    return " ".join(reading.graph.notes)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("header", "units", "body"),
    [
        ("a,b,c", "km,km,km", VALUES),
        ("a,b,c", "-,-,-", VALUES),
        ("a,b,c", "(km),,", VALUES),
        ("Distances\n\na,b,c", "[km],[km],[km]", VALUES),
        ("0,1,2", "km,km,km", VALUES),
        ("a,b,c,d", "km,km,km,km", "0,1,0,2\n1,0,3,0\n0,3,0,1\n2,0,1,0\n"),
        (",a,b,c", ",km,km,km", NAMED),
        (",a,b,c", ",-,-,-", NAMED),
        ("city,a,b,c", "Unit,km,km,km", NAMED),
        ("city,a,b,c", "km,km,km,km", NAMED),
        ("city,a,b,c", ",count,count,count", NAMED),
        ("a,b,c", ",km,km,km", NAMED),
        (",1,2,3", ",km,km,km", NUMBERED),
        ("id,1,2,3", "-,-,-,-", NUMBERED),
        ("from,to,weight", "-,-,km", "1,2,1.5\n2,3,2\n"),
        ("first,second,length", ",,km", "1,2,1.5\n2,3,2\n3,4,2\n4,5,1\n"),
        ("head,relation,tail,since", "-,-,-,year", "a,knows,b,2001\nb,likes,c,2002\n"),
        ("smiles,mass", "-,g/mol", "CCO,46.07\nCCN,45.08\n"),
    ],
)
def test_a_row_of_units_changes_nothing(read, edges_of, header, units, body, separator):
    clean, with_units = (
        read(text.replace(",", separator))
        for text in (f"{header}\n{body}", f"{header}\n{units}\n{body}")
    )
    assert with_units.choices == clean.choices
    assert edges_of(with_units.graph) == edges_of(clean.graph)
    [rejection] = with_units.report.rejected
    assert "units" in rejection.reason
    assert rejection.lines == (header.count("\n") + 2,)


@pytest.mark.parametrize(
    "top", ["a,b,c\nkm,km,km\n", "km,km,km\na,b,c\n", "Roads,2024,draft\na,b,c\n"]
)
def test_names_are_told_from_units_and_from_a_title(read, edges_of, top):
    assert edges_of(read(top + VALUES).graph) == [("a", "b", 2.5), ("a", "c", 4)]


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c\n0 km,2.5 km,4 km\n2.5 km,0 km,0 km\n4 km,0 km,0 km\n",
        ",a,b,c\na,0,2.5km,4km\nb,2.5km,0,0\nc,4km,0,0\n",
        "source;target;weight\na;b;2,5 km\na;c;4 km\n",
    ],
)
def test_weights_may_be_typed_with_their_unit(read, edges_of, content):
    assert edges_of(read(content).graph) == [("a", "b", 2.5), ("a", "c", 4)]


def test_a_matrix_of_mixed_units_is_refused(read):
    with pytest.raises(UserError, match="'4000 m'"):
        read(",a,b,c\na,0 km,2 km,4000 m\nb,2 km,0 km,0 km\nc,4 km,0 km,0 km\n")


def test_ids_that_look_like_measurements_are_kept(read):
    assert read("1a,2a\n2a,3a\n").graph.node_ids == ("1a", "2a", "3a")


def test_a_faulty_cell_below_units_is_named_by_its_own_line(read):
    with pytest.raises(UserError, match=r"Line 4 .* 'far'"):
        read(",a,b,c\n,km,km,km\n" + NAMED.replace("b,2.5", "b,far"))


def test_units_in_a_node_table_are_no_node(read):
    graph = read(PATH, "id,age\nunit,years\na,30\nb,41\nc,30\n").graph
    assert graph.node_ids == ("a", "b", "c")
    assert graph.node_table.columns[0].values.tolist() == [30, 41, 30]


@pytest.mark.parametrize(
    ("content", "nodes", "node_count"),
    [
        ("a,b,c,d\n-,-,-,-\n1,-,-,-\n0,1,-,-\n1,0,1,-\n", None, 4),
        ("a,b,c\n-\n1,-\n1,1,-\n", None, 3),
        (",a,b,c\na,-,-,-\nb,1,-,-\nc,1,1,-\n", None, 3),
        ("source,target,weight\na,b,NA\nb,c,1\nc,d,2\n", None, 4),
        ("source,target\nroot,1\n1,2\n2,3\n", None, 4),
        ("1,2\nx,y\n2,3\n3,4\n", None, 6),
        ("Roads,2024\nfrom,to\n1,2\n2,3\n3,4\n", None, 4),
        ("source,target\nx,1\n1,2\n", "id,age\nx,NA\n1,30\n2,41\n", 3),
    ],
)
def test_a_first_row_without_numbers_may_be_data(read, content, nodes, node_count):
    reading = read(content, nodes)
    assert (reading.graph.node_count, reading.report.rejected) == (node_count, [])


@pytest.mark.parametrize("cells", [("1.5 kg", "", "20 kg"), ("1,5kg", "n/a", "20kg")])
def test_a_unit_after_each_number_is_dropped(read, cells):
    reading = read(PATH, "id;mass\na;{}\nb;{}\nc;{}\n".format(*cells))
    np.testing.assert_array_equal(reading.graph.node_table.columns[0].values, [1.5, np.nan, 20])
    assert "'kg'" in notes_of(reading)


@pytest.mark.parametrize(
    ("cells", "is_noted"), [(("1 kg", "500 g", "2 kg"), True), (("3A", "4A", "5A"), False)]
)
def test_mixed_units_and_codes_are_no_numbers(read, cells, is_noted):
    reading = read(PATH, "id,size\na,{}\nb,{}\nc,{}\n".format(*cells))
    assert not isinstance(reading.graph.node_table.columns[0], Numbers)
    assert ("mixes" in notes_of(reading)) == is_noted

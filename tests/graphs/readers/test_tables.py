import io
import unicodedata

import numpy as np
import openpyxl
import pytest

from engine.errors import UserError
from engine.graphs.readers import Layout
from engine.graphs.table import Categories, Numbers, Texts

CLEAN = "Source,Target,Weight\nZoë,007,1.5\n007,7,2\n7,NA,0.25\nNA,José Núñez,1200.5\n"
EDGES = [("Zoë", "007", 1.5), ("007", "7", 2), ("7", "NA", 0.25), ("NA", "José Núñez", 1200.5)]
SQUARE = "a,b\nb,c\nc,d\nd,e\ne,f\nf,a\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200.5", '"1,200.5"'),
        CLEAN.replace(",", " , "),
        unicodedata.normalize("NFD", CLEAN).replace(" ", "\u00a0"),
        "```\n" + CLEAN.replace(",", " | ").replace("Weight\n", "Weight\n---|---|---\n") + "```",
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("Source,Target,Weight", "SOURCE,target,wEiGhT"),
        CLEAN.replace("Source,Target,Weight\n", ""),
        CLEAN.replace("Source", "# Source"),
        "My friends\n\n" + CLEAN,
        "Friends, as of March, 2024\n" + CLEAN,
        '# a "comment\n' + CLEAN + "# the end\n",
        CLEAN.replace(",", "  ").replace("José Núñez", '"José Núñez"'),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_the_way_a_table_was_saved_changes_nothing(read, edges_of, content):
    assert edges_of(read(content).graph) == EDGES


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("a b", [("a", "b")]),
        ("u,v\na,b\n", [("a", "b")]),
        ("[('a', 'b c'), ('b c', 'd')]", [("a", "b c"), ("b c", "d")]),
        ("(0, 1)\n(1, 2)", [("0", "1"), ("1", "2")]),
        ("[[0 1 0]\n [1 0 1]\n [0 1 0]]", [("0", "1"), ("1", "2")]),
        ("(a),b\nb,c\n", [("(a)", "b"), ("b", "c")]),
        ("1 2\n2 3\n", [("1", "2"), ("2", "3")]),
        ("0 1\n1 0\n", [("0", "1")]),
        ("1 2 5\n2 3 1\n3 1 2\n", [("1", "2", 5), ("2", "3", 1), ("3", "1", 2)]),
        ("a b 1,5\nb c 2,5\n", [("a", "b", 1.5), ("b", "c", 2.5)]),
        ("a b\nb c 3\nc d\n", [("a", "b", 1), ("b", "c", 3), ("c", "d", 1)]),
        ("New York -> Rome\nRome -> Oslo", [("New York", "Rome"), ("Rome", "Oslo")]),
        ("A-B\nB-D\nD-A", [("A", "B"), ("B", "D"), ("D", "A")]),
        ("gene1,gene2\nTP53,MDM2\n", [("TP53", "MDM2")]),
        ("n1,n2\nn3,n4\n", [("n1", "n2"), ("n3", "n4")]),
        ("C,N\nN,O\nO,C\n", [("C", "N"), ("N", "O"), ("O", "C")]),
        ("start,a\na,end\n", [("start", "a"), ("a", "end")]),
        ("#ai,#ml\n#ml,#dl\n", [("#ai", "#ml"), ("#ml", "#dl")]),
        ("weight,target,source\n3,b,a\n", [("a", "b", 3)]),
        (",p,q\n0,ann,bob\n1,bob,cy\n", [("ann", "bob"), ("bob", "cy")]),
        ("0 1 {'weight': 4}\n1 2 {}\n", [("0", "1", 4), ("1", "2", 1)]),
        ("% bip unweighted\n1 1\n", [("left 1", "right 1")]),
        (",a,b\nb,0,2\na,1,0\n", [("b", "b", 2), ("a", "a", 1)]),
        ("0 1 0\n1 0 1\n0 1 0\n", [("0", "1"), ("1", "2")]),
        ("a,b,c\n0,1,0\n0,0,1\n0,0,0\n", [("a", "b"), ("b", "c")]),
        ("Trade\n;1;2;3\n1;;0,5;\n2;;;2\n3;;;\n", [("1", "2", 0.5), ("2", "3", 2)]),
    ],
)
def test_typed_and_unusual_tables(read, edges_of, content, edges):
    assert edges_of(read(content).graph) == edges


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (("Zoë", "Guë Bîrö-Voçfétä"), "utf-8"),
        (("thé", "Fese 👨\u200d💻 ✅"), "utf-8"),
        (("Müller", "François"), "cp1252"),
        (("Москва", "Санкт-Петербург"), "cp1251"),
    ],
)
def test_short_files_keep_their_letters(read, names, encoding):
    assert read(f"source,target\n{','.join(names)}\n".encode(encoding)).graph.node_ids == names


def test_a_guessed_code_page_is_said(read):
    def said(*files):
        return [note for note in read(*files).graph.notes if "save it as UTF-8" in note]

    edges, nodes = "source,target\nDvořák,Novák\n", "id,town\nNovák,Plzeň\n"
    assert len(said(edges.encode("cp1250"), nodes.encode("cp1250"))) == 2
    assert said(edges, nodes.encode("utf-16")) == said(SQUARE) == []


def test_rejected_rows_keep_their_real_line_numbers(read):
    content = 'Title\n\nsource,target,weight\n"two\nlines",b,1\n\n'
    content += "b,,1\nb,c,heavy\nc,d,1,9\nd,e,\ne,e,2\nd,a,1\n"
    report = read(content).report
    assert sorted(line for one in report.rejected for line in one.lines) == [7, 8, 9]
    assert (report.missing, report.self_loops) == ({"weight": 1}, 1)


@pytest.mark.parametrize(
    ("content", "directed"),
    [
        ("source,target\na,b\nb,c\n", False),
        ("source,target\na,b\nb,a\n", False),
        ("source,target\na,b\nb,a\nb,c\n", True),
        ("source,target,weight\na,b,1\nb,a,2\n", True),
        ("from,to\na,b\n", True),
        ("Source,Target,Type\na,b,Directed\n", True),
        ("# Directed graph\n1 2\n", True),
    ],
)
def test_direction_is_chosen_and_said(read, content, directed):
    graph = read(content).graph
    assert graph.directed == directed
    assert any(note.startswith("Read as") for note in graph.notes)


def test_repeats_merge_and_every_ordered_pair_is_recoverable(read, edges_of):
    content = "source,target,weight\na,b,1\nb,a,2\na,b,4\nc,b,3\nb,c,3\n"
    merged = read(content, directed=False)
    assert (edges_of(merged.graph), merged.report.merged) == ([("a", "b", 7), ("c", "b", 3)], 3)
    one_way = [("a", "b", 5), ("b", "a", 2), ("c", "b", 3), ("b", "c", 3)]
    assert edges_of(read(content, directed=True).graph) == one_way
    assert read(content, keep_repeats=True).graph.edge_count == 5


def test_mixed_directions_and_typed_parallel_edges(read, edges_of):
    mixed = read("Source,Target,Type\na,b,Directed\nb,c,Undirected\n").graph
    assert edges_of(mixed) == [("a", "b"), ("b", "c"), ("c", "b")]
    typed = read("ann\tlikes\tbob\nann\tknows\tbob\nbob\tlikes\tann\n")
    assert typed.choices.layout == Layout.TRIPLES
    assert typed.graph.edge_types.texts == ["likes", "knows", "likes"]


def test_node_table_columns_and_their_parts(read):
    nodes = (
        "Label;ID;age;zip;bio;Class;code;is_red;x;y;colour\n"
        "Ann;a;31,5;007;likes long walks;red;1;1;0;0;#f00\n"
        "Bob;b;NA;007;plays the cello;Red;1;1;1;0;#f00\n"
        "Cy;c;40;123;reads at night;blue;2;0;1;1;#0f0\n"
        "Di;d;22;007;bakes bread;blue;2;0;0;1;#00f\n"
        "Ed;e;50;007;runs far;grey;3;0;2;2;#00f\n"
        "Zed;z;18;123;sits alone;;;;3;3;#00f\n"
        "Ann again;a;1;123;twice;red;1;1;0;0;#00f\n"
    )
    reading = read(SQUARE, nodes)
    graph, table = reading.graph, reading.graph.node_table
    assert graph.display_names == ("Ann", "Bob", "Cy", "Di", "Ed", "Zed", "f")
    assert (table.label, table.features) == ("Class", ("age", "zip", "bio"))
    assert [type(column) for column in table.feature_columns] == [Numbers, Categories, Texts]
    assert table.label_column.texts == ["red", "red", "blue", "blue", "grey", "", ""]
    np.testing.assert_array_equal(table.column("age").values[:2], [31.5, np.nan])
    np.testing.assert_array_equal(graph.positions[2], [1, 1])
    assert (reading.report.isolated, reading.report.rejected[0].lines) == (1, (8,))


def test_choices_override_and_ignore_case(read):
    nodes = "id,label,size\na,x,1.5\nb,x,2.5\nc,x,0.1\nd,y,9\ne,y,3\nf,y,4\n"
    assert read(SQUARE, nodes).graph.node_table.label == "label"
    table = read(SQUARE, nodes, label="SIZE").graph.node_table
    assert isinstance(table.label_column, Numbers)
    assert table.features == ()
    both = read("source,target,weight\na,b,2\n", "id,weight\na,70.5\nb,60\n", label="weight").graph
    assert (both.node_table.label, both.weights.tolist()) == ("weight", [2])
    assert read("a b 1\nb c -1\n", label="column 3").graph.weights is None
    signed = read("source,target,type\na,b,friend\nb,c,foe\n", label="Type").graph
    assert (signed.edge_table.label, signed.edge_types) == ("type", None)


@pytest.mark.parametrize(
    ("nodes", "count"),
    [
        ("a,1,red\nb,2,blue\n", 6),
        ("who,team\na,red\n", 6),
        ("Id\na\nNew York\n", 7),
        ("z,red\na,red\nb,blue\n", 7),
    ],
)
def test_node_tables_with_and_without_a_header(read, nodes, count):
    assert read(SQUARE, nodes).graph.node_count == count


def test_workbook_with_an_edge_sheet_and_a_node_sheet(read, edges_of):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheets = {
        "Nodes": [["id", "class"], [1, "x"], [2, "y"]],
        "Edges": [["Title"], [], [None, "source", "target"], [None, 1.0, 2]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(packed := io.BytesIO())
    graph = read(packed.getvalue(), name="book.xlsx").graph
    assert (edges_of(graph), graph.node_table.label) == ([("1", "2")], "class")


def test_hyperedge_table(read):
    graph = read("node,hyperedge,weight\na,lunch,2\nb,lunch,2\nc,lunch,2\nc,tea,5\nc,tea,5\n").graph
    assert (graph.hyperedges.ids, graph.hyperedges.weights.tolist()) == (("lunch", "tea"), [2, 5])
    assert graph.hyperedges.incidence.tolist() == [[0, 1, 2, 2], [0, 0, 0, 1]]


def test_parent_column_nests_the_nodes(read, edges_of):
    edges, nodes = "source,target\na,b\nb,c\n", "id,parent\na,left\nb,left\nc,right\n"
    graph = read(edges, nodes).graph
    assert edges_of(graph) == [("left", "right")]
    assert edges_of(graph.inner.member("left")) == [("a", "b")]
    assert read(edges, nodes, parent="").graph.node_count == 3
    tree = read(edges, "id,parent\na,\nb,a\nc,b\n").graph
    assert (tree.inner, tree.edge_count) == (None, 2)


@pytest.mark.parametrize(
    ("content", "nodes", "choices", "cause"),
    [
        ("source,weight\na,1\n", None, {}, "no target column"),
        ("source,target\n", None, {}, "no rows"),
        ('source,target\na,"b\nc,d\n', None, {}, "line 2"),
        (SQUARE, "id,class\nx,1\ny,2\n", {}, "No id in"),
        (SQUARE, "id,class\na,1\n", {"label": "klass"}, "no column named 'klass'"),
        (",a,b\na,0,1\nc,1,0\n", None, {}, "same nodes"),
        (",a,b,c\na,0,1,0\nb,1,0,oops\nc,0,1,0\n", None, {}, "Line 3"),
        (",a,b\na,0,1\nb,1,0\nTotal,1,1\n", None, {}, "square"),
        ("source,weight,since\na,1,2020\n", None, {}, "no target column"),
        ("id,name,age\n1,Ann,30\n2,Bo,40\n", None, {}, "node table"),
    ],
)
def test_messages_name_the_cause(read, content, nodes, choices, cause):
    with pytest.raises(UserError, match=cause):
        read(content, nodes, **choices)


@pytest.mark.parametrize("corner", [",name", ",", ""])
def test_a_matrix_may_name_its_rows_in_the_last_column(read, edges_of, corner):
    graph = read(f"a,b,c{corner}\n0,0,1,b\n0,1,0,a\n0,0,0,c\n").graph
    assert sorted(edges_of(graph)) == [("a", "b"), ("b", "c")]


def test_triples_with_no_header_may_have_more_columns(read, edges_of):
    graph = read("Ada,knows,Bo,2001\nBo,likes,Cy,2002\nCy,knows,Di,2002\nDi,likes,Ada,2004\n").graph
    assert edges_of(graph) == [("Ada", "Bo"), ("Bo", "Cy"), ("Cy", "Di"), ("Di", "Ada")]
    assert graph.edge_types.texts == ["knows", "likes", "knows", "likes"]


@pytest.mark.parametrize("header", ["head,relation,tail,year", "year,object,predicate,subject"])
def test_triples_with_a_header_and_more_columns_keep_their_direction(read, edges_of, header):
    rows = [("Ada", "knows", "Bo", "2001"), ("Bo", "likes", "Cy", "2002")]
    step = 1 if header.startswith("head") else -1
    graph = read("\n".join([header, *(",".join(row[::step]) for row in rows)])).graph
    assert (graph.directed, edges_of(graph)) == (True, [("Ada", "Bo"), ("Bo", "Cy")])
    assert graph.edge_types.texts == ["knows", "likes"]


def test_a_weight_beside_head_and_tail_is_no_relation(read, edges_of):
    graph = read("head,tail,weight\na,b,2\nb,c,3\n").graph
    assert (edges_of(graph), graph.edge_types) == ([("a", "b", 2), ("b", "c", 3)], None)


RING = "0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n"


@pytest.mark.parametrize(
    "content",
    [
        *(RING.replace("0", gap, 1) for gap in ("", "NaN", "n/a")),
        ",1,0,1\n1,,1,0\n0,1,,1\n1,0,1,\n",
        "a,b,c,d\n" + RING.replace("0", "-", 1),
        "a,b,c,d\n" + RING.replace("0", "0.0E+00"),
    ],
)
def test_a_matrix_without_row_names_may_write_no_edge_in_other_ways(read, content):
    assert read(content).graph.edges.T.tolist() == [[0, 1], [0, 3], [1, 2], [2, 3]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (RING.replace("0", "#DIV/0!", 1), "Line 1 .* only numbers"),
        ("a,b,c,d\n" + RING.replace("0", "inf", 1), "Line 2 .* only numbers"),
        ("a,b,c,d,name,more\n" + RING.replace("\n", ",x,y\n"), "square"),
        ("a,b,c,name\n0,1,0,a\n0,0,1,b\n1,0,0,k\n", "Check 'c', 'k'"),
    ],
)
def test_a_faulty_matrix_is_not_taken_for_an_edge_list(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "0 1 2 9\n1 0 2 9\n1 2 0 9\n2 3 1 9\n",
        "1,2,3,4,5\n" + "2,3,1,1,9\n" * 5,
        "a,b,,,x\nb,c,,,x\nc,d,,,y\nd,a,,,y\n",
        "source,target,weight,year\n0,1,1,5\n1,0,1,5\n1,2,0,5\n2,3,1,0\n",
    ],
)
def test_an_edge_list_may_be_as_wide_as_it_is_long(read, content):
    assert read(content).choices.layout == Layout.EDGES


@pytest.mark.parametrize("heading", ["smiles", "structure"])
def test_a_square_table_of_molecules_and_zeros_is_no_matrix(read, heading):
    content = f"{heading},p,q,r\nCCO,1,0,0\nCCN,0,1,0\nCCC,0,0,1\nCCCl,1,0,0\n"
    assert read(content).graph.graph_count == 4


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,,1\nb\nc\n",
        '{"nodes": [{"id": 1, "p": 1}, {"id": 2, "q": 1}, {"id": 3, "r": 1}]}',
    ],
)
def test_cells_that_a_file_leaves_out_count_towards_the_limit(read, monkeypatch, content):
    monkeypatch.setattr("engine.graphs.limits.MAX_CELLS", 8)
    with pytest.raises(UserError, match="limit of 8 cells"):
        read(content)


def test_ids_that_differ_by_a_decimal_point_are_pointed_out(read):
    notes = read("source,target\n1,2.0\n2,3.0\n").graph.notes
    assert any("'2' and '2.0' are two nodes" in note for note in notes)


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c,d\n1,2,0,4\n2,1,3,0\n0,3,1,5\n4,0,5,1\n",
        "a,b,c\n-,2,3\n1,-,0\n4,0,-\n",
        "a,b,c\n,2,3\n1,,0\n4,0,\n",
        "a,b,c,d,e\n" + "1,2,0,4,3\n" * 5,
    ],
)
def test_a_matrix_may_have_loops_or_gaps_on_its_diagonal(read, content):
    reading = read(content)
    assert (reading.choices.layout, reading.graph.node_ids[0]) == (Layout.MATRIX, "a")


def test_a_square_that_could_be_a_matrix_says_so(read):
    def is_noted(content, **choices):
        return any("adjacency matrix" in note for note in read(content, **choices).graph.notes)

    square = "1,2,5\n2,3,1\n3,1,4\n"
    assert is_noted("a,b,c\n" + square)
    assert not is_noted("source,target,weight\n" + square)
    assert not is_noted(square, layout=Layout.EDGES)

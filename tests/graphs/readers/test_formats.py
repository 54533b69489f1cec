import gzip
import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io as scipy_io
from scipy import sparse

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.readers import Upload, read_graph
from engine.graphs.writers import Format, export_graph


def written(write, *arguments, **arrays):
    write(buffer := io.BytesIO(), *arguments, **arrays)
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def original(kind=nx.DiGraph):
    graph = kind()
    graph.add_nodes_from(
        (name, {"club": club}) for name, club in zip(["007", "7", "NA", "é x"], "aabb", strict=True)
    )
    graph.add_weighted_edges_from([("007", "7", 2.5), ("7", "NA", 1e-05), ("NA", "NA", 3.0)])
    return graph


NETWORKX_WRITERS = {
    "graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "gexf": lambda graph: "\n".join(nx.generate_gexf(graph)),
    "gml": lambda graph: "\n".join(nx.generate_gml(graph)),
    "net": lambda graph: "\n".join(nx.generate_pajek(graph)),
    "dot": lambda graph: nx.nx_pydot.to_pydot(graph).to_string(),
    "json": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
    "cyjs": lambda graph: json.dumps(nx.cytoscape_data(graph)),
}
NESTED = """<graphml><graph edgedefault="undirected"><node id="a"><graph><node id="a1"/>
<node id="a2"><graph><node id="deep"/></graph></node><edge source="a1" target="a2"/></graph></node>
<node id="b"/><edge source="deep" target="b"/></graph></graphml>"""
HIF = """{"incidences": [{"node": 1, "edge": "e"}, {"node": "b", "edge": "e"}],
"nodes": [{"node": "c", "attrs": {"age": 3}}], "edges": [{"edge": "e", "weight": 2}]}"""
TU = {
    "T/T_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "T/T_graph_indicator.txt": "1\n1\n2\n2\n2\n",
    "T/T_graph_labels.txt": "1\n-1\n",
    "T/T_node_labels.txt": "0\n1\n0\n1\n2\n",
}
MATRIX = np.array([[0, 2.0, 0], [0, 0, 3], [0, 0, 0]])
SDF = """water\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 O   0  0\nM  END\n> <activity>\n1.5\n\n$$$$\n"""
SAMPLES = {
    **{f"g.{suffix}": write(original()).encode() for suffix, write in NETWORKX_WRITERS.items()},
    "nested.graphml": NESTED.encode(),
    "g.hif": HIF.encode(),
    "g.csv": b'Title\nsource,target,weight,type\na,b,1.5,x\n"b,1",c,2,y\n',
    "matrix.csv": b",a,b,c\na,0,1,2\nb,1,0,0\nc,0,3,0\n",
    "hyper.csv": b"node,hyperedge,weight\na,e,1\nb,e,1\n",
    "g.sif": b"a pp b c\nd\n",
    "g.mtx": written(scipy_io.mmwrite, sparse.coo_array(MATRIX)),
    "g.npz": written(np.savez, edge_index=[[0, 1], [1, 2]], x=np.eye(3), y=[0, 1, 1]),
    "tu.zip": zipped(TU),
    "m.csv": b"smiles,class\nCCO,1\nc1ccccc1,0\n",
    "m.sdf": SDF.encode(),
    "g.csv.gz": gzip.compress(b"a,b\nb,c\n", mtime=0),
}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("suffix", NETWORKX_WRITERS)
def test_what_networkx_writes_is_read_without_its_suffix(read, edges_of, suffix, kind):
    graph = read(NETWORKX_WRITERS[suffix](original(kind)), name="pasted").graph
    assert graph.node_ids == tuple(original())
    assert edges_of(graph) == list(original().edges(data="weight"))
    assert graph.directed == (kind is nx.DiGraph)
    if suffix != "net":
        assert graph.node_table.label_column.texts == list("aabb")


@pytest.mark.parametrize(
    ("name", "content", "edges"),
    [
        ("g.dot", "digraph { a:n -> {b c}; subgraph cluster_x { c -> d } }", ["ab", "ac", "cd"]),
        ("g.net", "*Vertices 3\n*Edgeslist\n1 2 3\n", ["12", "13"]),
        ("g.net", "*Vertices 2\n*Matrix\n0 0\n0 0\n*Arcs\n2 1\n9 1\n", ["21"]),
        ("g.sif", "a pp b c\nd\n", ["ab", "ac"]),
        ("g.gml", "graph [ node [ id 1 ] node [ id 2 ] edge [ source 2 target 1 ] ]", ["21"]),
        ("g.json", '{"nodes":[{"id":"a"},{"id":"b"}],"links":[{"source":1,"target":0}]}', ["ba"]),
        ("g.json", '[{"from":"a","to":"b"}]', ["ab"]),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1", ["21"]),
    ],
)
def test_habits_of_each_format(read, edges_of, name, content, edges):
    assert ["".join(pair) for pair in edges_of(read(content, name=name).graph)] == edges


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_scipy_archives(read, edges_of, layout):
    graph = read(written(sparse.save_npz, layout(MATRIX)), name="a.npz").graph
    assert (graph.directed, edges_of(graph)) == (True, [("0", "1", 2), ("1", "2", 3)])


def test_a_node_table_joins_any_format(read):
    graph = read(SAMPLES["g.mtx"], "id,class\n3,b\n1,a\n", name="g.mtx").graph
    assert graph.node_table.label_column.texts == ["a", "", "b"]


def test_nested_graphml(read, edges_of):
    graph = read(NESTED).graph
    assert (edges_of(graph), edges_of(graph.inner)) == ([("a", "b")], [("a1", "a2")])
    assert graph.inner.inner.member("a2").node_ids == ("deep",)


def test_hif(read):
    graph = read(HIF).graph
    assert graph.node_ids == ("c", "1", "b")
    assert graph.hyperedges.incidence.tolist() == [[1, 2], [0, 0]]
    assert graph.hyperedges.weights.tolist() == [2]


def test_zipped_tu_data_set(read):
    graph = read(SAMPLES["tu.zip"], name="tu.zip").graph
    assert graph.edges.T.tolist() == [[0, 1], [2, 3]]
    assert graph.members.table.label_column.texts == ["1", "-1"]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("C", (1, 1, 0)),
        ("[Na+].[Cl-]", (1, 2, 0)),
        ("c1ccccc1-c1ccccc1", (1, 12, 13)),
        ("CCO\nCC#N\n", (2, 6, 4)),
        ("CCO ethanol\nCC(=O)O acid\n", (2, 7, 5)),
        ("CCO ethanol", (1, 3, 2)),
    ],
)
def test_typed_smiles(text, counts):
    graph = read_graph(Upload.from_text(text)).graph
    assert graph.molecular
    assert (graph.graph_count, graph.node_count, graph.edge_count) == counts


def test_a_bad_molecule_is_reported_by_line(read):
    reading = read("name,SMILES,active\nx,CCO,1\ny,C1CC,0\nz,CCN,0\n")
    assert (reading.graph.members.ids, reading.report.rejected[0].lines) == (("x", "z"), (3,))
    assert reading.graph.members.table.label_column.texts == ["1", "0"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.csv", b" \n", "empty"),
        ("g.csv", bytes(range(256)), "binary"),
        ("g.pkl", b"\x80\x04\x95", "pickle"),
        ("g.npz", written(np.savez, adj=np.array([{}])), "Pickled"),
        ("pasted", "C1CC(", "not a valid SMILES"),
        ("g.graphml", NESTED[:90], "cut short"),
        ("g.mtx", SAMPLES["g.mtx"][:-6], "cut short"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "aa">]><graphml>&a;</graphml>', "entities"),
        ("g.gexf", '<gexf version="2.0"><graph/></gexf>', "newer"),
        ("g.json", '{"nodes": [], "graph": {"hopscope": {"version": 2}}}', "newer"),
        ("g.net", "*Vertices 2000000000\n", "limit"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 99999999999\n", "limit"),
        ("g.npz", written(np.savez, edge_index=[[0], [10**12]]), "limit"),
    ],
)
def test_refusals_name_the_cause(read, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content, name=name)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: zipped({"e.csv": text})])
def test_size_limit_holds_for_unpacked_size_too(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(UserError, match="limit"):
        read(pack(b"a,b\n" * 1000))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(UserError, match="folder"):
        Upload.from_path(tmp_path)
    with pytest.raises(UserError, match="no file"):
        Upload.from_path(tmp_path / "absent.csv")


@st.composite
def damaged(draw, content):
    pieces = st.sampled_from(
        [b"", b'"', b",", b"\n", b"-1", b"0", b"9", b"[]", b"null", b" ", b"\xff"]
    )
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        length = draw(st.sampled_from([0, 1, 1, 2, 5, 20, len(content)]))
        content = content[:start] + draw(pieces | st.binary(max_size=3)) + content[start + length :]
    return content


def gives_a_graph_or_a_message(read, *arguments, **keywords):
    try:
        graph = read(*arguments, **keywords).graph
    except UserError as error:
        return bool(str(error))
    return ((graph.edges >= 0) & (graph.edges < graph.node_count)).all()


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=15)
@given(data=st.data())
def test_a_damaged_file_gives_a_graph_or_a_message(read, name, data):
    assert gives_a_graph_or_a_message(read, data.draw(damaged(SAMPLES[name])), name=name)


@given(nodes=damaged(b"id,label,x,y,parent,class\na,A,1,2,p,u\nb,B,3,4,p,v\nc,C,,,q,v\n"))
def test_a_damaged_node_table_gives_a_graph_or_a_message(read, nodes):
    assert gives_a_graph_or_a_message(read, "a,b\nb,c\n", nodes)


@given(data=st.data())
def test_a_damaged_export_gives_a_graph_or_a_message(read, data):
    content = export_graph(read(SAMPLES["tu.zip"]).graph, Format.JSON).content
    assert gives_a_graph_or_a_message(read, data.draw(damaged(content)), name="g.json")

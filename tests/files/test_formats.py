import csv
import gzip
import io
from contextlib import suppress

import networkx as nx
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgauge.errors import InputError
from graphgauge.files import read_graph

COUNTS = ("vertices", "edges", "component_vertices", "component_edges")

# The path 1 - 2 - 3 and the isolated vertex 4. Where arcs exist, 2 -> 3 goes one way.
SAMPLES = {
    "mtx": "%%MatrixMarket matrix coordinate real general\n% note\n4 4 3\n1 2 0.5\n2 1 1\n2 3 1e3\n",
    "dimacs": "c roads\np sp 4 3\na 1 2 7\nc between\na 2 1 7\na 2 3 1\n",
    "metis": "% note\n4 2 11\n9 2 5\n9 1 5 3 6\n9 2 6\n9\n",
    "pajek": '*Network x\n*Vertices 4\n1 "a b"\n*Edges\n1 2 1.5\n*Arcslist\n2 3\n',
    "adjlist": "1 2\n2 1 3\n3\n4\n",
    "gml": 'Creator "x"\ngraph\n[\n directed 1\n node [ id 1 label "] two\nlines" ] node [id 2] node [id 3] # note\n'
    "node [id 4 graphics [ id 9 ]] edge [source 1 target 2] edge [source 2 target 1] edge [source 2 target 3]\n]\n",
    "graphml": '<graphml><graph edgedefault="directed"><node id="1"><data><node id="9"/></data></node>\n'
    '<node id="2"/><node id="3"/><node id="4"/>\n'
    '<edge source="1" target="2" directed="false"/><edge source="2" target="3"/></graph></graphml>',
    "gexf": '<?xml version="1.0"?>\n<gexf><graph><nodes><node id="1"/><node id="2"/><node id="3"/><node id="4"/>\n'
    '</nodes><edges><edge source="1" target="2"/><edge source="2" target="3" type="directed"/></edges></graph></gexf>',
}


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_format_is_recognised_without_a_name(read, edges_of, format, line_end):
    content = "\ufeff" + SAMPLES[format].replace("\n", line_end)
    file = read(content)
    assert (file.summary.format, file.graph.vertices, edges_of(file.graph)) == (format, 4, {("1", "2"), ("2", "3")})
    assert read(content, direction="mutual").graph.edges == (2 if format == "metis" else 1)


def write_matrix_market(graph, file):
    scipy.io.mmwrite(file, nx.to_scipy_sparse_array(graph))


@pytest.mark.parametrize(
    "write", [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek, nx.write_adjlist, write_matrix_market]
)
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), directed=st.booleans())
def test_what_other_tools_write_is_counted_as_they_count_it(read, write, seed, directed):
    source = nx.relabel_nodes(nx.gnm_random_graph(30, 40, seed, directed), "v{}".format)
    write(source, content := io.BytesIO())
    graph = read(content.getvalue()).graph
    degrees = [len(graph.neighbors(vertex)) for vertex in range(graph.vertices)]
    assert sorted(degrees) == sorted(degree for _, degree in source.to_undirected().degree)


@pytest.mark.parametrize(
    ("content", "name", "edges"),
    [
        ("1 2 5\n2 1 3\n3 2 4\n4 3 5\n5 4 1\n", None, 5),
        ("1 2 3\n4 5\n", "g.ADJLIST", 3),
        ("ada: bo, cy\nbo: ada\ncy:\n", None, 2),
        ("Club members\n1,2,3\n2,3\n", "g.adjlist", 3),
        ("3 3 2\n1 2\n2 3\n", "g.mtx", 2),
        ("p edge 3 4\ne 1 2\ne 2 3\n", None, 2),
        ("p tw 3 2\n1 2\n2 3\n", None, 2),
        ("*vertices 3\n*matrix\n0 1 0\n0 0 2.5\n0.0 0 0\n", None, 2),
    ],
)
def test_dialects_are_read(read, content, name, edges):
    assert read(content, name=name).graph.edges == edges


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("mtx", "2 3 1e3\n", "", "Line 3: it declares 3 entries, but has 2"),
        ("mtx", "2 3 1e3", "0 3 1", "Line 6: '0' is not a vertex"),
        ("mtx", "2 3 1e3", "1e+03 2 1", "Line 6: '1e.03' is not a vertex"),
        ("mtx", "4 4 3", "4 5 3", "Line 3: .* square matrix"),
        ("mtx", "4 4 3", "2000000000 2000000000 3", "Line 3: it declares too many vertices"),
        ("mtx", "coordinate", "array", "matrix is dense"),
        ("dimacs", "a 2 3 1", "a 2 5 1", "Line 6: '5' is not a vertex"),
        ("dimacs", "a 2 3 1", "a 2", "Line 6: '' is not a vertex"),
        ("dimacs", "a 2 3 1", "", "Line 2: it declares 3 edges"),
        ("metis", "9 2 5\n", "\n9 2 5\n", "does not list it back"),
        ("metis", "9 2 6\n9\n", "", "Line 2: it declares 2 edges"),
        ("pajek", "1 2 1.5", "1 b", "Line 5: 'b' is not a vertex"),
        ("pajek", "4", "999999999", "Line 2: it declares"),
        ("pajek", "*Arcslist", "*Network y", "Line 6: .* no part of this network"),
        ("gml", "\n]\n", "", "Line 7: the GML is broken or cut short"),
        ("gml", "source 2 target 3", "source 2", "Line 7: an id is empty or missing"),
        ("gml", "directed 1", "a [" * 200, "Line 4: records are nested"),
        ("graphml", "</graph></graphml>", "", "Line 3: the XML is broken or cut short"),
        ("graphml", "</graph>", "</graph><graph/>", "Line 3: a second graph"),
        ("graphml", "</graph>", "<hyperedge/></graph>", "Line 3: a hyperedge"),
        ("graphml", "<data>", "<a>" * 200, "Line 1: records are nested"),
        ("graphml", "<graphml>", '<!DOCTYPE x [<!ENTITY a "aaaa">]><graphml>', "Line 1: .* XML entities"),
        ("gexf", '<node id="4"/>', "<node/>", "Line 2: an id is empty or missing"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_its_line_and_cause(read, format, old, new, message):
    with pytest.raises(InputError, match=message):
        read(SAMPLES[format].replace(old, new, 1), name="broken.graph" if format == "metis" else None)


@settings(max_examples=400)
@given(st.data())
def test_damage_gives_a_graph_or_an_input_error_and_never_a_crash(read, data):
    content = data.draw(st.sampled_from([*SAMPLES.values(), 'T\nsource,target\na,"b"\n1,2\n', "1 2\n2 3\n"])).encode()
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        patch = bytes(data.draw(st.lists(st.sampled_from(b'\n\t ,"#%[]<*:-019a\xff\0'), max_size=3)))
        content = content[:at] + patch + content[at + data.draw(st.integers(0, 12)) :]
    with suppress(InputError):
        file = read(content, format=data.draw(st.sampled_from([None, None, None, "edgelist", *SAMPLES])))
        assert 0 < file.summary.component_vertices <= file.graph.vertices


def test_real_files_match_their_index_by_path_and_as_nameless_gzip(shared, read):
    with (shared / "formats/index.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert rows
    for row in rows:
        path = shared / "formats" / row["file"]
        for file in (read_graph(path), read(gzip.compress(path.read_bytes(), 1))):
            assert [getattr(file.summary, count) for count in COUNTS] == [int(row[count]) for count in COUNTS], path


def test_a_real_directed_network_is_read_in_both_directions(shared):
    path = shared / "graphs/slashdot-directed.txt.gz"
    either, mutual = (read_graph(path, direction=direction).graph for direction in ("either", "mutual"))
    assert (either.vertices, either.edges) == (82_168, 504_230)
    assert mutual.component(mutual.number("0")) == (70_999, 365_572)


@pytest.mark.parametrize("banner", ["", "%%MatrixMarket matrix coordinate pattern symmetric\n% 4 4 3\n"])
@pytest.mark.parametrize(
    "rows", ["1 2\n2 3\n3 4\n", "2 1 1\n3 2 1\n4 3 1\n", "1 2 7\n2 3 1\n3 4 5\n", "4 3 1\n3 2 1\n2 1 1\n"]
)
def test_an_mtx_file_without_its_size_line_is_a_list_of_edges(read, banner, rows):
    summary = read(banner + rows, name="g.mtx", direction="mutual" if banner else "either").summary
    assert (summary.format, summary.vertices, summary.edges) == ("edgelist", 4, 3)


def test_numbers_are_read_by_value_where_the_format_says_so(read):
    assert read("*Vertices 3\n*Matrix\n0 1 0.000e+00\n1 0 -0\n0.0 0E0 0\n").graph.edges == 1
    assert read("graph [ node [ id +2 ] node [ id 03 ] edge [ source 2 target 3 ] ]").graph.vertices == 2


@pytest.mark.parametrize("format", ["mtx", "dimacs", "metis", "pajek", "adjlist"])
@pytest.mark.parametrize("separator", ",;\t")
def test_titles_separators_and_capitals_change_no_format_of_numbers(read, edges_of, format, separator):
    graph = read("Club members, 2024\n" + SAMPLES[format].upper().replace(" ", separator)).graph
    assert (graph.vertices, edges_of(graph)) == (4, {("1", "2"), ("2", "3")})

"""Workbooks, Parquet, frames, matrices and node-link JSON, and tables that are not edges."""

import gzip
import io
import json
import subprocess
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from typer.testing import CliRunner

import graphgauge
from app.cli import cli
from graphgauge.errors import InputError
from graphgauge.files import read_graph, read_table

EDGES = {"weight": [0.5, 1.0, 2.0], "source": [1, 2, 3], "target": [2.0, 3.0, 2**40 + 0.0]}
PATH = {("1", "2"), ("2", "3"), (str(2**40), "3")}


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


NODEXL = workbook(
    Vertices=[["Vertex", "Followers"], ["ann", 3], ["bob", None]],
    Edges=[
        [None, None, "Visual Properties", "Other Columns"],
        ["Vertex 1", "Vertex 2", "Color", "Tweet", "Source"],
        ["ann", "bob", None, 'two "lines",\n#tag', "Web App"],
        ["bob", 7, "Green", None, "Web App"],
    ],
)


def test_nodexl_is_read_from_its_sheet_of_edges(read, edges_of):
    file = read(NODEXL)
    assert edges_of(file.graph) == {("ann", "bob"), ("7", "bob")}
    assert (file.summary.sheet, file.summary.columns) == ("Edges", ["Vertex 1", "Vertex 2"])


def test_a_workbook_needs_one_sheet_with_cells_or_one_called_edges(read, edges_of):
    rows = [list(EDGES), *zip(*EDGES.values(), strict=True)]
    assert edges_of(read(workbook(About=[["My survey"]], Mine=rows)).graph) == PATH
    with pytest.raises(InputError, match=r"'May' and 'June'.* 'Edges'"):
        read(workbook(May=rows, June=rows))
    with pytest.raises(InputError, match="rounded number"):
        read(workbook(Mine=[[1, 2], [2, 1234567890123456789.0]]))


def test_parquet_is_read_and_its_extra_is_named(read, edges_of, tmp_path):
    content = pd.DataFrame(EDGES | {"tags": [["a"], [], ["b"]]}).to_parquet()
    assert edges_of(read(content).graph) == PATH
    with pytest.raises(InputError, match="Parquet file cannot be read"):
        read(content[:-20])
    (path := tmp_path / "edges.parquet").write_bytes(content)
    without = "import sys, graphgauge.files as f; sys.modules['pyarrow'] = None; f.read_graph(sys.argv[1])"
    errors = subprocess.run([sys.executable, "-c", without, path], capture_output=True, text=True).stderr
    assert "InputError: Parquet needs an extra: pip install 'graphgauge[parquet]'" in errors


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_is_a_source(frame, edges_of):
    assert edges_of(read_graph(frame(EDGES)).graph) == PATH
    result = graphgauge.estimate(frame({"n": [1, 2], "x": ["#a", 'b,"'], "y": ['b,"', "c\nd"]}), columns=("x", "y"))
    assert (result.vertices.estimate, result.record.source["columns"]) == (3, ["x", "y"])
    assert "x and y" in str(result)
    with pytest.raises(InputError, match="Line 3"):
        read_graph(frame({"source": ["a", "b"], "target": ["b", None]}))


def saved(write, *arguments, **options):
    write(content := io.StringIO(), *arguments, **options)
    return content.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        lambda graph: nx.to_pandas_adjacency(graph).to_csv(),
        lambda graph: nx.to_pandas_adjacency(graph).to_csv(index=False),
        lambda graph: "Who knows whom\n" + nx.to_pandas_adjacency(graph).to_csv(index_label="name", sep=";"),
        lambda graph: nx.to_pandas_adjacency(graph).replace(0, np.nan).to_csv(),
        lambda graph: nx.to_pandas_adjacency(nx.convert_node_labels_to_integers(graph)).to_csv(),
        lambda graph: saved(np.savetxt, nx.to_numpy_array(graph)),
        lambda graph: saved(np.savetxt, nx.to_numpy_array(graph, weight=None) + np.eye(len(graph)), "%d"),
        lambda graph: json.dumps(nx.node_link_data(graph)),
        lambda graph: json.dumps(nx.node_link_data(graph, edges="links"), indent=1),
    ],
)
def test_matrices_and_node_link_json_are_counted_as_networkx_counts_them(read, write):
    source = nx.relabel_nodes(nx.karate_club_graph(), "V{}".format)
    source.add_node("alone")
    graph = read(write(source)).graph
    assert [len(graph.neighbors(v)) for v in range(graph.vertices)] == [degree for _, degree in source.degree]


@pytest.mark.parametrize("source", [nx.florentine_families_graph(), nx.karate_club_graph()])
def test_a_matrix_without_its_corner_is_read_as_r_writes_it(read, source):
    graph = read(nx.to_pandas_adjacency(source).to_csv(index_label=False, sep=" ")).graph
    assert (graph.vertices, graph.edges) == (len(source), len(source.edges))


def test_a_matrix_whose_labels_have_no_header_above_them_needs_its_format(read):
    content = nx.to_pandas_adjacency(nx.florentine_families_graph()).to_csv(header=False)
    with pytest.raises(InputError, match="set format to 'matrix'"):
        read(content)
    graph = read(content, format="matrix").graph
    assert (graph.vertices, graph.edges, graph.name(1)) == (15, 20, "Medici")


def test_a_frame_may_be_a_matrix_and_a_matrix_directed():
    frame = nx.to_pandas_adjacency(nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")]))
    assert [read_graph(frame, direction=direction).graph.edges for direction in ("either", "mutual")] == [2, 1]


@pytest.mark.parametrize(
    "content",
    [
        ",P1,P2,P3,P4\ng1,1,1,0,0\ng2,0,1,1,0\n",
        "who,P1,P2,P3\nann,3,0,1\nbob,0,2,0\ncy,1,1,0\n",
        "1 0 1\n0 1 1\n1 1 0\n0 0 1\n",
    ],
)
def test_a_two_mode_matrix_is_refused_as_one(read, content):
    with pytest.raises(InputError, match="two-mode matrix"):
        read(content)


def test_a_two_mode_matrix_with_empty_cells_is_refused(read):
    with pytest.raises(InputError, match="Line 2: an id is empty"):
        read(",P1,P2,P3,P4\ng1,,1,0,0\ng2,0,1,1,0\ng3,0,0,1,1\n")


def test_a_slip_in_a_matrix_does_not_make_it_a_list_of_edges(read):
    content = nx.to_pandas_adjacency(nx.florentine_families_graph(), dtype=int).to_csv()
    with pytest.raises(InputError, match="Line 2: 'about 1' is not a number"):
        read(content.replace(",1,", ",about 1,", 1))


def test_links_may_give_positions(read, edges_of):
    content = {"nodes": [{"name": "ann"}, {"name": "bob"}, {"name": "cy"}], "links": [{"source": 0, "target": 2}]}
    graph = read(json.dumps(content)).graph
    assert (graph.vertices, edges_of(graph)) == (3, {("0", "2")})


@pytest.mark.parametrize(
    "content",
    [
        b"Vertex,Followers\nann,3\nbob,\n",
        gzip.compress("Coded in May\r\n\r\nVertex;Followers\r\nann ;3\r\nbob\r\n".encode("utf-16")),
        NODEXL,
        pl.DataFrame({"Vertex": ["ann", "bob"], "Followers": [3, None]}),
        pd.DataFrame({"Vertex": ["ann", "bob"], "Followers": [3, None]}).set_index("Vertex"),
        pd.DataFrame({"Vertex": ["ann", "bob"], "Followers": [3, None]}).to_parquet(),
    ],
    ids=["csv", "packed", "workbook", "polars", "pandas", "parquet"],
)
def test_any_table_comes_as_a_header_and_columns_of_text(tmp_path, content):
    if isinstance(content, bytes):
        (tmp_path / "table").write_bytes(content)
        content = tmp_path / "table"
    assert read_table(content) == (["Vertex", "Followers"], [["ann", "bob"], ["3", ""]])


@pytest.mark.parametrize("content", ["who,what\nann,x\nleft,right\n", "who,count\nann,many\nbob,3\ncy,4\n"])
def test_no_row_of_a_table_of_vertices_displaces_its_header(tmp_path, content):
    (tmp_path / "table").write_text(content)
    assert read_table(tmp_path / "table")[0][0] == "who"


def test_the_command_line_takes_columns_an_encoding_and_node_link_json(tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # the command takes over Ctrl-C for good
    (calls := tmp_path / "calls.csv").write_bytes("date;кто;кому\n1;Юля;Яна\n2;Яна;Оля\n".encode("cp1251"))
    (links := tmp_path / "graph.json").write_text(json.dumps(nx.node_link_data(nx.path_graph(4))))
    options = [str(calls), "--columns", "кто,кому", "--encoding", "cp1251"]
    assert "'кто' and 'кому'" in CliRunner().invoke(cli, ["inspect", *options]).stdout
    assert "кто and кому" in CliRunner().invoke(cli, ["estimate", *options]).stdout
    assert json.loads(CliRunner().invoke(cli, ["estimate", str(links), "--json"]).stdout)["edges"]["estimate"] == 3

"""Files whose first two columns are not their edges. Each gives the right graph or a refusal whose remedy does."""

import datetime
import io
import json
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from graphgauge.errors import InputError
from graphgauge.files import read_graph

CLUB = nx.karate_club_graph()
NAMES = ["bcdfghj"[v % 7] + "aeiou"[v // 7] + "na" for v in CLUB]


def club(top, row, ids=range(34)):
    rows = (
        row.format(ids[a], ids[b], n=n + 1, time=31220 + n // 3 * 20, small=n % 5 + 1)
        for n, (a, b) in enumerate(CLUB.edges)
    )
    return top + "\n".join(rows)


def counts(file):
    return file.summary.vertices, file.summary.edges


@pytest.mark.parametrize("ids", [range(34), NAMES], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("top", "row", "columns"),
    [
        ("call_id,caller,callee\n", "{n},{},{}", "caller,callee"),
        ("id,person,friend\n", "{n},{},{}", "person,friend"),
        ("season,winner,loser\n", "{small},{},{}", "winner,loser"),
        ("#,Source,Target\n", "{n},{},{}", "2,3"),
        ("", "{n},{},{}", "2,3"),
        ("", "{time} {} {}", "2,3"),
        ("# layer source target weight\n", "1 {} {} 1", "2,3"),
        ("", "e {} {}", "2,3"),
        ("", "{}\tpp\t{}", "1,3"),
        ("from\tto\n", "{n}\t{}\t{}", "2,3"),
        ("tf,target,source\n", "{},{},TRRUST", "tf,target"),
        ("id,friend_1,friend_2\n", "{},{},9", "1,2"),
        ("SUID,interaction,x,y\n", "{n},pp,{},{}", "x,y"),
        ("", "1/{small}/20,{},{}", "2,3"),
        ("source,target,source\n", "{},{},web", "1,target"),
        ("name,friend1,friend2,friend3\n", "{},{},x,y", "name,friend1"),
    ],
)
def test_other_columns_that_look_like_the_edge_are_refused_until_chosen(read, top, row, columns, ids):
    with pytest.raises(InputError, match=r"[Ss]et columns"):
        read(club(top, row, ids))
    assert counts(read(club(top, row, ids), columns=columns)) == (34, 78)


@pytest.mark.parametrize(
    "graph", [nx.barabasi_albert_graph(600, 3, 1), nx.path_graph(80), nx.complete_graph(50), nx.cycle_graph(40)]
)
@pytest.mark.parametrize("heaviest", [5, 50, 1000])
@pytest.mark.parametrize("order", [list, lambda edges: sorted((b, a) for a, b in edges)])
def test_whole_weights_in_the_range_of_the_ids_raise_no_doubt(read, graph, heaviest, order):
    random = np.random.default_rng(0)
    content = "".join(f"{a} {b} {random.integers(1, heaviest)}\n" for a, b in order(graph.edges))
    assert counts(read(content)) == (len(graph), len(graph.edges))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user_id,screen_name\n" + "".join(f"{v},{NAMES[v]}\n" for v in CLUB), "list vertices"),
        ("node_id,community\n" + "".join(f"{v},{v % 3}\n" for v in CLUB), "list vertices"),
        ("id,target\n" + "".join(f"{v},{v % 3}\n" for v in CLUB), "list vertices"),
        ("Character,House\n" + "".join(f"{NAMES[v]},{NAMES[v % 3]}s\n" for v in CLUB), "list vertices"),
        (club("from,to\n", '"{}","{}"', NAMES) + '\n"bana",NA', "Line 80: 'NA' is not an id"),
        ("\n".join(nx.generate_edgelist(nx.grid_2d_graph(3, 3))), "in brackets"),
        ("".join(f"# {v}\n{v + 1} 0.5\n{v + 2} 1\n" for v in CLUB), "LGL"),
        (club("userId,movieId,rating\n", "{},{},{small}"), "different things"),
        ("".join(f"{NAMES[v]}\t{','.join(NAMES[w] for w in CLUB[v])}\n" for v in CLUB), "hold lists"),
        (club("%%MatrixMarket matrix coordinate real general\n40 50 100\n", "{} {} 1", range(1, 35)), "square"),
        (club("employee_id,manager_id\n", "{},{}", NAMES), "a header or a title"),
        ("".join(f"{v} {(v + 1) % 34} {(v + 5) % 34} {(v + 9) % 34}\n" for v in CLUB), "'adjlist'"),
        ("\n".join(" ".join(map(str, ends)) for ends in zip(*CLUB.edges, strict=True)), "one edge a line"),
        (club("34 78\n", "{0} {1}\n{1} {0}"), "numbers of vertices and edges"),
        (club("34 34 78\n", "{} {} 1"), "numbers of vertices and edges"),
        (club("", "{},{}", NAMES) + "\nbana,#N/A", "Line 79: '#N/A' is not an id"),
        ('1001,1002\n"1,002",1003\n', "'1,002' and '1002' would be two vertices"),
        ("1,2\n2,1.2345678901234568e+16\n", "rounded number"),
        ("source,target,note\nann,bob,x\n#ai,ann\n", "a comment or an edge"),
        ("*Vertices 3\n*Matrix\n0 1 0\n", "3 rows of a matrix, but has 1"),
        ("screen_name,party,state\n" + "".join(f"{NAMES[v]},p{v % 2},s{v % 5}\n" for v in CLUB), "list vertices"),
        ("node,degree,rank\n" + "".join(f"{v},{CLUB.degree[v]},0.{v}\n" for v in CLUB), "lists vertices"),
        (club("tweet_id,user,hashtag\n", "9{n},{},tag{small}", NAMES), "list vertices"),
        (club("", "{n},{},tag{small}", NAMES), "list vertices"),
        ("*Vertices 2\n*Matrix\n0 NA\nNA 0\n", "Line 3: 'NA' is not a number"),
        ("%%MatrixMarket matrix array real general\n3 3\n0 1 1\n1 0 0\n1 0 0\n", "matrix is dense"),
        ("José,Zoë\n".encode() + "Zoë,José\n".encode("cp1252"), "not utf-8 text throughout"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_that_would_give_another_graph_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("size", [4, 34])
@pytest.mark.parametrize("labels", [False, True])
def test_a_matrix_without_zeros_is_still_a_matrix(read, size, labels):
    steps = nx.to_numpy_array(CLUB, weight=None)
    content = pd.DataFrame(steps @ steps + 1).iloc[:size, :size].to_csv(header=labels, index=labels)
    assert counts(read(content)) == (size, size * (size - 1) // 2)


def test_a_labelled_two_mode_matrix_without_zeros_is_refused(read):
    with pytest.raises(InputError, match="two-mode"):
        read(",P,Q,R\nann,1,2,3\nbob,2,2,1\ncy,3,1,1\ndi,1,4,2\n")


@pytest.mark.parametrize(
    ("top", "row"), [("| source | target |\n|:--|--:|\n", "| {} | {} |"), (" source | target\n---+---\n", " {} | {}")]
)
def test_the_rule_below_a_header_is_no_edge(read, top, row):
    assert counts(read(club(top, row, NAMES))) == (34, 78)


def test_a_cell_of_a_sheet_may_begin_like_a_comment(read, edges_of):
    book = openpyxl.Workbook()
    for row in [["Source", "Target"], ["#ai", "ann"], ["% arabica", "ann"]]:
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert edges_of(read(content.getvalue()).graph) == {("#ai", "ann"), ("% arabica", "ann")}


def test_the_index_of_a_frame_saved_as_parquet_is_its_last_column(read):
    frame = pd.DataFrame(CLUB.edges, columns=["caller", "callee"]).assign(minutes=1)
    content = frame.set_index("caller").to_parquet()
    with pytest.raises(InputError, match=r"'callee' and 'caller'.* Set columns"):
        read(content)
    assert counts(read(content, columns="caller,callee")) == (34, 78)


def node_link(end):
    nodes = [{"id": v, "name": NAMES[v]} for v in CLUB]
    return json.dumps({"nodes": nodes, "links": [{"source": end(a), "target": end(b)} for a, b in CLUB.edges]})


@pytest.mark.parametrize("end", [lambda v: v - 1, float])
def test_links_that_name_no_nodes_are_refused(read, end):
    with pytest.raises(InputError, match="source and target are nodes"):
        read(node_link(end))


def test_links_may_use_the_names_of_nodes_that_have_ids(read):
    assert counts(read(node_link(NAMES.__getitem__))) == (34, 78)


def test_an_edge_that_equals_the_names_of_a_frames_columns_is_kept():
    assert counts(read_graph(pd.DataFrame(CLUB.edges))) == (34, 78)


@pytest.mark.parametrize("ids", [range(34), NAMES], ids=["numbers", "names"])
def test_the_rows_of_a_frames_matrix_go_by_their_labels(ids, edges_of):
    graph = nx.relabel_nodes(CLUB, dict(enumerate(ids)))
    expected = {tuple(sorted(map(str, edge))) for edge in graph.edges}
    assert edges_of(read_graph(nx.to_pandas_adjacency(graph).iloc[::-1]).graph) == expected


@pytest.mark.parametrize(
    "frame", [pd.DataFrame(np.eye(4)[::-1], [*"abcd"], [*"wxyz"]), pd.crosstab(*np.array(CLUB.edges).T)]
)
def test_a_frame_whose_rows_are_not_its_columns_is_refused(frame):
    with pytest.raises(InputError, match="two-mode"):
        read_graph(frame)


def test_what_other_columns_hold_neither_fails_nor_shifts_positions(read, edges_of):
    ends = {"x": ["ann", "bob"], "y": ["bob", "cy"]}
    odd = {"tags": [["a"], []], "lasted": [datetime.timedelta(1)] * 2} | ends
    for file in (
        read_graph(pl.DataFrame(odd | {"raw": [b"\xff", b""]}), columns=(3, 4)),
        read_graph(pd.DataFrame(odd | {"text": ["a\rb", "\ud83d"]}, dtype=object), columns=(3, 4)),
        read(pd.DataFrame(odd).to_parquet(), columns=(3, 4)),
    ):
        assert edges_of(file.graph) == {("ann", "bob"), ("bob", "cy")}


def test_a_whole_number_among_names_in_a_frame_is_one_id():
    assert counts(read_graph(pd.DataFrame({"source": [1, "x", 2.0], "target": ["x", 2, 1]}))) == (3, 3)


@pytest.mark.parametrize("slip", ["", "about 3", "inf"])
def test_one_slip_among_weights_does_not_make_the_header_an_edge(read, slip):
    assert counts(read(club("caller,callee,minutes\n", "{},{},3", NAMES).replace(",3", f",{slip}", 1))) == (34, 78)


TREES = {
    "star": [(0, v) for v in range(1, 41)],
    "star, leaves first": [(v, 0) for v in range(1, 41)],
    "stars": [(v % 7, v + 7) for v in range(40)],
    "children in order": [(v, (v - 1) // 2) for v in range(1, 41)],
    "parents at random": sorted((b, a) for a, b in nx.bfs_edges(nx.random_labeled_tree(41, seed=0), 0)),
}


@pytest.mark.parametrize("tree", TREES)
@pytest.mark.parametrize("top", ["", "user,follows,minutes\n"])
@pytest.mark.parametrize("heaviest", [2, 10, 40, 100])
def test_a_weighted_star_or_tree_is_read_from_its_first_two_columns(read, tree, top, heaviest):
    random = np.random.default_rng(0)
    content = top + "".join(f"{a},{b},{random.integers(1, heaviest)}\n" for a, b in TREES[tree])
    assert counts(read(content)) == (len(nx.Graph(TREES[tree])), 40)


@pytest.mark.parametrize("shape", [(18, 14), (30, 5), (200, 4), (60, 3)])
@pytest.mark.parametrize("labels", [False, True])
@pytest.mark.parametrize("cells", ["counts", "grades", "shares"])
def test_a_two_mode_matrix_without_a_header_is_refused(read, shape, labels, cells):
    random = np.random.default_rng(0)
    matrix = {
        "counts": random.poisson(1, shape),
        "grades": random.integers(1, 6, shape),
        "shares": random.random(shape),
    }
    with pytest.raises(InputError, match="two-mode"):
        read(pd.DataFrame(matrix[cells]).rename("row{}".format).to_csv(header=False, index=labels))


@pytest.mark.parametrize("ids", [range(34), NAMES], ids=["numbers", "names"])
@pytest.mark.parametrize("top", ["", "source,target\n"])
@pytest.mark.parametrize("footer", ["Total,78", "TOTAL:,78", "Sum,231", "Kanten,78"])
def test_a_total_below_the_edges_is_refused(read, ids, top, footer):
    with pytest.raises(InputError, match=r"Line (79|80): .* remove the line"):
        read(club(top, "{},{}", ids) + "\n" + footer)


@pytest.mark.parametrize("vertex", ["{}", "{} Member", "{} A member, of old"])
def test_tgf_is_refused_and_an_empty_comment_among_edges_is_not(read, vertex):
    with pytest.raises(InputError, match="TGF"):
        read("".join(vertex.format(v) + "\n" for v in range(35)) + club("#\n", "{} {} knows"))
    assert counts(read("1 2\n2 3\n#\n3 1\n")) == (3, 3)


@pytest.mark.parametrize("row", ["{time} {} {}", "1 {} {} 1", "{n},{},{}"])
def test_a_time_or_a_layer_in_front_of_a_large_sparse_graph_is_refused(read, row):
    edges = enumerate(nx.gnm_random_graph(10_000, 20_000, seed=0).edges)
    content = "\n".join(row.format(a, b, n=n, time=10**6 + n // 3 * 20) for n, (a, b) in edges)
    with pytest.raises(InputError, match="or in '2' and '3'"):
        read(content)
    assert read(content, columns="2,3").summary.edges == 20_000


def test_unix_times_in_front_are_refused_however_few_the_edges(read):
    with pytest.raises(InputError, match="first two columns are not the edge"):
        read("1700000000 1 2\n1700000020 2 2\n")


def test_a_row_of_group_names_above_the_header_is_a_title(read):
    assert counts(read(club("Details,,Values\nSource,Target,Weight\n", "{},{},{small}", NAMES))) == (34, 78)
    assert counts(read(club("Details,People,Values\nSource,Target,Weight\n", "{},{},{small}", NAMES))) == (34, 78)


def test_a_matrix_with_a_column_of_remarks_is_no_list_of_edges(read):
    with pytest.raises(InputError, match="matrix"):
        read(nx.to_pandas_adjacency(nx.florentine_families_graph(), dtype=int).assign(Remarks="checked").to_csv())


@pytest.mark.parametrize("ids", [range(100, 134), NAMES], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("column_0,column_1,column_2\n", "{},{},{small}"),
        ("Column1,Column2,Column3\n", "{},{},{small}"),
        (",0,1,2\n", "{n},{},{},{small}"),
        (",Unnamed: 0,x,y\n", "{n},{n},{},{}"),
        ('"","V1","V2","V3"\n', '"{n}","{}","{}",{small}'),
        ('"from" "to"\n', '"{n}" "{}" "{}"'),
        ('"caller" "callee" "n"\n', '"{n}" "{}" "{}" {small}'),
        ("row,col\n", "{},{}"),
        ("Source Label,Target Label\n", "{},{}"),
        ("source_drug,target_gene\n", "{},{}"),
        ("team1,team2\n", "{},{}"),
        ("actor,partner\n", "{},{}"),
        ("My calls,,,\n,Caller,Callee,Minutes\n", ",{},{},{small}"),
        ("", ",{},{}"),
    ],
)
def test_default_names_row_numbers_and_empty_margins_leave_the_first_two_columns(read, top, row, ids):
    assert counts(read(club(top, row, ids))) == (34, 78)


def test_a_frame_without_names_is_read_from_its_first_two_columns(read):
    rows = [(NAMES[a], NAMES[b], a % 3) for a, b in CLUB.edges]
    assert counts(read_graph(pl.DataFrame(rows, orient="row"))) == counts(read_graph(pd.DataFrame(rows))) == (34, 78)
    content = pd.DataFrame(rows).to_csv(index=False)
    with pytest.raises(InputError, match=r"Line 1: .* remove it"):
        read(content)
    assert counts(read(content.partition("\n")[2])) == (34, 78)


def test_names_with_spaces_behind_a_row_number_are_cut_at_the_commas(read):
    assert counts(read(club("Edge Id,Person A,Person B\n", "{n},{} Lee,{} Lee", NAMES))) == (34, 78)


def test_a_matrix_with_default_names_is_read(read):
    matrix = pd.DataFrame(nx.to_numpy_array(CLUB))
    of_r = matrix.rename(index=lambda at: at + 1, columns=lambda at: f"V{at + 1}")
    assert counts(read(matrix.to_csv(index=False))) == counts(read(of_r.to_csv(), format="matrix")) == (34, 78)
    with pytest.raises(InputError, match="set format to 'matrix'"):
        read(of_r.to_csv())


def test_a_weight_on_some_rows_of_a_long_list_raises_no_doubt(read):
    rows = [f"{n % 500} {n + 1}" + (" 5" if n % 100 == 50 else "") for n in range(1000)]
    assert counts(read("\n".join(rows))) == (1001, 1000)


@pytest.mark.parametrize("save", [lambda m: m.to_csv(index_label="id"), lambda m: m.to_csv().replace("\n", ",\n")])
def test_a_matrix_with_a_named_corner_or_a_separator_after_each_row_is_read(read, save):
    assert counts(read(save(nx.to_pandas_adjacency(CLUB)))) == (34, 78)


def test_a_matrix_whose_rows_are_numbered_is_no_list_of_edges(read):
    with pytest.raises(InputError, match="set format to 'matrix'"):
        read(nx.to_pandas_adjacency(CLUB, dtype=int).to_csv(header=False))


@pytest.mark.parametrize("ids", [range(34), NAMES], ids=["numbers", "names"])
def test_a_comment_may_hold_the_separator(read, ids):
    assert counts(read(club("#Exported, by me\n#nodes,34\n", "{},{}", ids))) == (34, 78)


def test_the_header_of_an_adjacency_list_is_no_vertex(read):
    lines = [",".join(NAMES[w] for w in (v, *CLUB[v])) for v in CLUB]
    assert counts(read("\n".join(["vertex,neighbors", *lines]), format="adjlist")) == (34, 78)


@pytest.mark.parametrize(
    ("top", "row"), [("id,source,target\n", "{n},{},{}"), ("id,first,second\n", "{n},{},{}"), ("x,y1\n", "{},{}")]
)
def test_ids_that_look_like_years_are_read_below_any_of_these_headers(read, top, row):
    assert counts(read(club(top, row, range(2001, 2035)))) == (34, 78)


def test_a_matrix_whose_columns_count_from_one_is_read(read):
    assert counts(read(pd.DataFrame(nx.to_numpy_array(CLUB), columns=range(1, 35)).to_csv(index=False))) == (34, 78)


def test_xml_is_read_in_the_encoding_that_it_declares(read):
    content = '<?xml version="1.0" encoding="koi8-r"?><graphml><graph><edge source="Юля" target="b"/></graph></graphml>'
    assert read(content.encode("koi8-r")).graph.name(0) == "Юля"


@pytest.mark.parametrize("named", [2, 3])
def test_edges_between_the_few_names_in_a_list_of_numbers_are_no_titles(read, named):
    assert counts(read(club("", "{},{}", [*NAMES[:named], *range(named, 34)]))) == (34, 78)


def test_edges_with_words_in_place_of_their_numbers_are_no_titles(read):
    assert counts(read(club("", "{},{},3,4", NAMES).replace("3,4", "unknown,unknown", 5))) == (34, 78)


def test_a_name_in_front_of_numbered_neighbors_is_no_title(read):
    assert counts(read("root 1 2\n1 3\n2 3\n3 4\n4\n")) == (5, 5)


@pytest.mark.parametrize("format", [None, "adjlist"])
@pytest.mark.parametrize(("line", "mark"), [("{}\t{}", ","), ("{}: [{}]", ", "), ("{} -> {}", " "), ("{}: {}", ",")])
def test_punctuation_in_an_adjacency_list_is_no_part_of_an_id(read, line, mark, format):
    content = "\n".join(line.format(v, mark.join(map(str, CLUB[v]))) for v in CLUB)
    assert counts(read(content, format=format)) == (34, 78)


def test_entities_are_refused_on_whichever_line_they_are_defined(read):
    with pytest.raises(InputError, match="defines XML entities"):
        read('<!DOCTYPE g [\n<!ENTITY a "b">\n]>\n<graphml><graph><edge source="a" target="b"/></graph></graphml>')


def test_a_zip_with_a_damaged_name_is_refused(read):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("é.csv", "a,b\n")
    with pytest.raises(InputError, match="damaged"):
        read(content.getvalue().replace("é".encode(), b"\xff\xff"))


@pytest.mark.parametrize(
    "content",
    [
        club("Wave 1\nWave 2\nwer wen\n", "{} {}"),
        club("name,friend,age,rank\n", "{},{},3,4", [*NAMES[:33], "friend"]),
        club("from to\n---- ----\n", "{} {}", NAMES) + "\n---- ----\n",
        "2024 survey\n34 78\n" + "".join(" ".join(str(w + 1) for w in CLUB[v]) + "\n" for v in CLUB),
        "\n".join(f"{v}: " + " ".join(map(str, CLUB[v])) for v in CLUB) + "\n33",
    ],
    ids=["titles that repeat", "a name that is an id", "a closing rule", "METIS below a year", "a last row alone"],
)
def test_lines_around_the_edges_add_no_vertex(read, content):
    assert counts(read(content, format="adjlist" if ":" in content else None)) == (34, 78)


def test_a_title_that_looks_like_an_edge_does_not_make_the_header_one(read):
    with pytest.raises(InputError, match=r"Line 2: 'wer' seems to begin a header"):
        read(club("2023,2024\nwer,wen\n", "{},{}"))
    assert counts(read(club("Ego,5\nwer,wen\n", "{},{}"))) == (34, 78)


def test_a_list_of_edges_may_be_named_matrix(read):
    assert counts(read(club("", "{} {}"), name="club.matrix")) == (34, 78)


def test_a_label_in_xml_may_look_like_another_format(read):
    edge = '<edge source="a" target="b"><data>\n% bip\ndigraph G {\n</data></edge>'
    assert counts(read(f"<graphml><graph>{edge}</graph></graphml>")) == (2, 1)


def test_a_line_that_is_skipped_above_an_adjacency_list_is_reported(read):
    assert read("vertex neighbors\nann bob cy\nbob cy\n", format="adjlist").summary.title_lines == 1


def test_a_short_row_of_a_pajek_matrix_is_refused(read):
    with pytest.raises(InputError, match="3 columns of a matrix, but has 2"):
        read("*Vertices 3\n*Matrix\n0 1 0\n1 0\n0 1 0\n")

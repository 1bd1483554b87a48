import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgauge.errors import InputError

PATH = {("ann", "bob"), ("bob", "cy"), ("cy", "di")}


def table(header, row):
    return header + "\n" + "".join(row.format(*edge, n=500 + n) + "\n" for n, edge in enumerate(sorted(PATH)))


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("node1,node2,start,end", "{},{},2020,2021", ["node1", "node2"]),
        ("node1,node2,from,to", "{},{},2020-01-05,2021-03-04", ["node1", "node2"]),
        ("person,friend,from,to", "{},{},5/1/2020,4/3/2021", ["person", "friend"]),
        ("Source,Target,start,end", "{},{},1.0,2.5", ["Source", "Target"]),
        ("Vertex 1,Vertex 2,In-Reply-To Tweet ID,Source", "{},{},{n},Web App", ["Vertex 1", "Vertex 2"]),
        (",,Visual Properties\nVertex 1,Vertex 2,Color", "{},{},Green", ["Vertex 1", "Vertex 2"]),
        ("trip,from_station,to_station", "{n},{},{}", ["from_station", "to_station"]),
        (":START_ID,role,:END_ID", "{},boss,{}", [":START_ID", ":END_ID"]),
        ("name,knows,date_from,date_to", "{},{},1,2", ["name", "knows"]),
        ("worker,firm,from,to", "{},{},2020,2021", ["worker", "firm"]),
        ("batch,source_drug,target_gene", "b{n},{},{}", ["source_drug", "target_gene"]),
        ("from_id,from_name,to_id,to_name", "{},Ann,{},Bob", ["from_id", "to_id"]),
        (",u,v,key", "{n},{},{},0", ["u", "v"]),
        ("Source,Target,Post", '{},{},"see you\n#party,now,here\n"', ["Source", "Target"]),
    ],
)
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_the_columns_that_a_header_names_are_read_and_reported(read, edges_of, header, row, columns, case):
    file = read("Friends, 2024\nA survey\n\n" + table(case(header), row))
    assert (edges_of(file.graph), file.summary.columns) == (PATH, [*map(case, columns)])


@pytest.mark.parametrize(
    ("header", "row", "message", "columns"),
    [
        ("node1,node2,source,target", "{},{},x,y", "'node1' and 'node2', or 'source' and 'target'", "node1,node2"),
        ("from_user,from_city,to_user,to_city", "{n},{},7,{}", "'to_user', or 'from_city'", ["from_city", 4]),
        ("home,away,goals1,goals2", "{},{},1,2", "'home' and 'away', or 'goals1' and 'goals2'", "HOME, AWAY"),
        ("date,caller,callee,seconds", "2020-01-05,{},{},{n}", "first two columns are not the edge", "2,3"),
        ("", "2020-01-05,{},{}", "first two columns are not the edge", "2,3"),
        ("", "{} likes {}", "'1' and '2', or in '1' and '3'", "1,3"),
        ("date,caller,callee,user,page", "2020-01-05,{},{},x,y", "first two columns are not the edge", "2,3"),
        ("name,start,end,friend", "{},2020,2021,{}", "first two columns are not the edge", "1,4"),
        ("Id,Label", "{},{}", "lists vertices, not edges", "Id,Label"),
        ('"a, b",weight,c', "{},1,{}", "first two columns are not the edge", ("a, b", "c")),
    ],
)
def test_two_readings_are_refused_and_the_remedy_works(read, edges_of, header, row, message, columns):
    with pytest.raises(InputError, match=f"{message}.* Set columns") as refusal:
        read(table(header, row))
    assert refusal.value.field == "columns"
    assert edges_of(read(table(header, row), columns=columns).graph) == PATH


@pytest.mark.parametrize("content", ["id,party\n1,red\n2,blue\n3,red\n", "name,town\nann,Rome\nbob,Oslo\ncy,Rome\n"])
def test_a_table_of_vertices_is_refused(read, content):
    with pytest.raises(InputError, match=r"lists? vertices, not edges"):
        read(content)


@pytest.mark.parametrize("columns", ["source", "source,source", "source,taget", (0, 1), "1,2,3", "source,4"])
def test_wrong_columns_are_answered_with_those_that_exist(read, columns):
    with pytest.raises(InputError, match="'source', 'target' and 'w'"):
        read(table("source,target,w", "{},{},1"), columns=columns)


def test_columns_are_refused_for_a_format_that_has_none(read):
    with pytest.raises(InputError, match="no columns"):
        read("*Vertices 2\n*Edges\n1 2\n", columns="1,2")


@settings(max_examples=60)
@given(
    st.permutations(["source", "target", "weight", "id", "start", "end", "label"]),
    st.sampled_from(",;\t| "),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"]),
    st.integers(0, 30),
)
def test_order_separator_line_end_encoding_and_titles_change_nothing(
    read, edges_of, names, mark, end, encoding, titles
):
    edges = {("José", "Zoë"), ("Renée", "Zoë")}
    rows = [[{"source": a, "target": b}.get(name, "2020") for name in names] for a, b in sorted(edges)]
    lines = [f"Title{n}" for n in range(titles)] + [mark.join(row) for row in (names, *rows)]
    assert edges_of(read(end.join(lines).encode(encoding)).graph) == edges


def test_an_encoding_is_found_however_far_down_it_shows(read):
    for encoding, mark in [("cp1252", b""), ("utf-8", b""), ("utf-16-be", codecs.BOM_UTF16_BE)]:
        file = read(mark + ("ann,bob\n" * 150_000 + "bob,Zoë\n").encode(encoding))
        assert file.graph.name(2) == "Zoë"


def test_encoding_overrides_what_is_found_and_its_faults_name_it(read):
    content = "Юля,Яна\nЯна,Оля\n".encode("cp1251")
    assert (read(content).graph.edges, read(content, encoding="cp1251").graph.name(0)) == (2, "Юля")
    for encoding, message in [
        ("utf-8", "not utf-8 text.* Set encoding"),
        ("x", "not x text.* Set encoding"),
        ("zip", "not zip text"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content, encoding=encoding)

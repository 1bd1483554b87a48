import contextlib
import csv
import io
import time
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgauge.errors import InputError
from graphgauge.files import edgelist, text

NUMBERS = {("1", "2"), ("2", "3"), ("1", "3"), ("3", "4")}
NAMES = {("ada", "bo"), ("bo", "cy"), ("ada", "cy"), ("cy", "di")}


def table(row="{},{}\n", ids="1234"):
    return "".join(row.format(ids[a], ids[b]) for a, b in [(0, 1), (1, 2), (2, 0), (2, 3)])


@pytest.mark.parametrize(("ids", "expected"), [("1234", NUMBERS), (["ada", "bo", "cy", "di"], NAMES)])
@pytest.mark.parametrize(
    ("top", "row", "bottom"),
    [
        ("", "{} {}\n", ""),
        ("", "  {}   {} \r\n", "\n\n"),
        ("", "{}\t{}\r", ""),
        ("", "{};{};1,5\n", ";;\n"),
        ("", "{} {} 1,5\n", ""),
        ("", "{},{},x;y\n", ""),
        ("", "{} | {}\n", ""),
        ("", "{}, {},\n \n", ""),
        ("", '"{}","{}"\n', ""),
        ("", '"{}" "{}"\n', ""),
        ("", "{} -> {}\n", ""),
        ("", "{} {} {{'weight': 1, 'note': \"it's\"}}\n", ""),
        ("", "{} {} # a friend, of old\n", ""),
        ("", "{}\t{}\tmet at work, 1999\n", ""),
        ("# a, b\n% c\n", "{} {}\n#no edge\n", "// end"),
        ("```csv\n", "{},{}\n", "```\n"),
        ("\ufeffSOURCE,TARGET\n", "{},{}\n", ""),
        ("sep=;\nfrom;to\n", "{};{}\n", ""),
        ("Who knows whom\n\n", "{} {}\n", ""),
        ("Who knows whom,\n", "{},{}\n", ""),
        ("Links from one to another\n", "{} {}\n", ""),
        ("Survey, 2024\nExported:,May\n\nSource,Target\n", "{},{}\n", ""),
        ("weight,target,id,source\n", "0.5,{1},9,{0}\n", ""),
        (",source,target\n", "0,{},{}\n", ""),
        ("source_city,source,target_city,target\n", "Rome,{},Oslo,{}\n", ""),
        ("id,user_a,user_b\n", "9,{},{}\n", ""),
        ("node1 node2\n", "{} {}\n", ""),
        ("person,friend\n", "{},{}\n", ""),
        ("wer,wen,wie oft\n", "{},{},3\n", ""),
        ("source,target,note\n", "{},{},\n", ""),
        ("source,target,note\n", '{},{},"two\nlines"\n', ""),
        ("Source Target\n------ ------\n", "{} {}\n", ""),
        ("Network 2024\n", "{} {} 0.5\n", ""),
        ("2024 friendship survey\n", "{} {}\n", ""),
        ("", "source,target\n{},{}\n", ""),
    ],
)
def test_a_list_as_people_save_it_equals_the_clean_one(read, edges_of, top, row, bottom, ids, expected):
    graph = read(top + table(row, ids) + bottom).graph
    assert (graph.vertices, edges_of(graph)) == (4, expected)


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("x y\na b\nb c\n", 3),
        ("1 0\n\n", 1),
        ("0 1\n", 1),
        ("0 1 2\n", 1),
        ("x1 x2\ny1 y2\n", 2),
        ("%C3%81ed\tBede\nBede\tWales\n", 2),
        ("a,b,\nb,c,friend\nb,d,\nd,a,\n", 4),
        ("1.000000000000000000e+00 2.000000000000000000e+00\n", 1),
        ("1e+05 1\n1 2\n", 2),
        ("1.3 1.30\n1.30 1.4\n", 2),
        ("user1,user2\nuser3,user4\n", 2),
        ("from to\nto be\nbe from\n", 3),
        ("root 1\n1 2\n2 3\n3 4\n", 4),
        ("#ai,#ml\n#ml,#data\nada,#ai\n", 3),
        ("NA,FR\nFR,DE\nnull,DE\n", 3),
        ("Doe, J;Roe, K\nRoe, K;Poe, E\n", 2),
        ("1 2\t5\t1999\n2 3\t1\t2001\n", 2),
        ("1 2 1\n2 3 1\n3 1 1\n", 3),
        ("1 2\n1 3 0.5\n2 3\n", 3),
        ("4 3\n3 2\n2 1\n1 3\n", 4),
    ],
)
def test_edges_that_look_like_something_else_are_kept(read, content, edges):
    summary = read(content).summary
    assert (summary.format, summary.edges, summary.title_lines, summary.header) == ("edgelist", edges, 0, None)


def test_a_data_frame_saved_with_its_row_labels_is_read(read, edges_of):
    assert edges_of(read(",0,1\n0,5,6\n1,6,7\n").graph) == {("5", "6"), ("6", "7")}


def test_ids_are_text(read):
    ids = ["7", "007", "+7", "-7", *(str(2**power + more) for power in (53, 63, 64) for more in (-1, 0, 1))]
    for subset in (ids, ids[:2], ids[4:8], ids[4:10]):
        graph = read("".join(f"0 {one}\n" for one in subset)).graph
        assert [graph.name(number) for number in range(graph.vertices)] == ["0", *subset]


def test_an_accent_is_the_same_however_it_is_stored(read):
    apart = unicodedata.normalize("NFD", "Zoë")
    graph = read(f"Zoë,bo\ncy,{apart}\n").graph
    assert (graph.vertices, graph.number("Zoë"), graph.number(apart)) == (3, 0, 0)


def test_the_summary_says_what_was_left_out(read):
    summary = read("Friends\nsource,target,since\na,b,1\nb,a,2\na,b,3\nb,c,4\nc,c,5\nx,y,6\n").summary
    assert (summary.vertices, summary.edges, summary.component_vertices, summary.component_edges) == (5, 3, 3, 2)
    assert summary.notes == [
        "Read edges from the columns 'source' and 'target'.",
        "Title lines skipped: 1.",
        "Columns ignored: 'since'.",
        "Loops dropped: 1.",
        "Repeats of an edge dropped, in either direction: 2.",
        "The graph has 2 components. The largest holds 3 of its 5 vertices.",
    ]


def test_a_first_row_that_may_be_a_header_is_pointed_out_and_columns_settles_it(read):
    content = "wer,wen\nada,bo\nbo,cy\n"
    assert "Line 1 was read as an edge" in read(content).summary.notes[0]
    assert read(content, columns="wer,wen").graph.edges == 2


def test_ids_that_look_alike_are_pointed_out(read):
    assert "only in letter case were kept apart: 'ADA'" in read("Ada,bo\nbo,ADA\n").summary.notes[0]


def test_a_word_among_numbers_is_pointed_out(read):
    assert "'Week' was read as an id" in read("Week 3\n" + table("{} {}\n")).summary.notes[0]


def test_the_separator_is_found_below_any_length_of_comments(read, edges_of):
    assert edges_of(read("# a long licence, in many lines\n" * 20_000 + table()).graph) == NUMBERS


@pytest.mark.parametrize("piece", ["<!>", "<!a>\n", "> ", " " * 5])
def test_lines_that_begin_like_xml_are_passed_over_quickly(read, piece):
    began = time.process_time()
    with contextlib.suppress(InputError):
        read(piece * 13_000)
    assert time.process_time() - began < 5


def test_a_row_that_may_be_a_comment_is_not_dropped_when_the_format_is_named(read):
    with pytest.raises(InputError, match="a comment or an edge"):
        read(table(ids="abcd") + "#ai,a\n", format="edgelist")


def test_an_encoding_that_gives_half_a_character_is_refused(read):
    with pytest.raises(InputError, match="not utf-7 text"):
        read("a,b+2AA-\nb,c\n", encoding="utf-7")


def test_mutual_keeps_what_is_listed_both_ways(read, edges_of):
    file = read("a b\nb a\nb c\nb c\n", direction="mutual")
    assert (edges_of(file.graph), file.summary.one_way) == ({("a", "b")}, 1)
    assert read("% sym unweighted\n1 2\n", direction="mutual").graph.edges == 1
    with pytest.raises(InputError, match="use direction 'either'"):
        read("a b\nb c\n", direction="mutual")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no edges"),
        ("# only this\n", "no edges"),
        ("source,target\nsource,target\n", "no edges"),
        ("source,target\n", "below its header"),
        ("Friends, by year\n\n" + table(ids="abcd"), "Line 1: this may not be an edge"),
        ("(1, 2)\n(2, 3)\n", "in brackets"),
        ("#e,a\n" + table(ids="abcd"), "Line 1: .* a comment or an edge"),
        (table(ids="abcd") + "#e,f\n", "Line 5: .* a comment or an edge"),
        (table(ids="abcd") + "%e,a\n", "Line 5: .* a comment or an edge"),
        ("a b\n" * 20_000 + "#c a\nb #c\n", "Line 20001: .* a comment or an edge"),
        (("a," * 1999 + "b\n") * 2, "Line 1: it has 2,000 fields"),
        (table() + "5,3E+00\n", "Line 5: .* and '3' would be two vertices"),
        ("1\n2\n3\n", "should have 2 fields, not 1"),
        (table("{} {}\n") + "5", "Line 5: '5' should have 2 fields, not 1"),
        (table() + "5 6\n", "Line 5: '5 6' should have 2 fields, not 1"),
        (table() + ",6\n", "Line 5: an id is empty"),
        (table("{}\t{}\t9\n") + "\t5\t9\n", "Line 5: an id is empty"),
        (table() + "5,NaN\n", "Line 5: 'NaN' is not an id"),
        (table() + "#DIV/0!,4\n", "Line 5: '#DIV/0!' is not an id"),
        (table() + "Total,4\n", "Line 5: 'Total' is not an id"),
        (table() + "5,3.0\n", "Line 5: '3.0' and '3' would be two vertices"),
        (table() + "5,1.2E+18\n", "Line 5: '1.2E\\+18' .* a rounded number"),
        (table(ids="abcd") + 'a,"b\nc,d\n', "Line 5: .* quotes do not close"),
        (table(ids="abcd") + "#e,a\n", "Line 5: .* a comment or an edge"),
        (table("{} {}\n", "abcd") + "New York a\n", "Line 5: 'New York a' should have 2 fields, not 3"),
        ("source,target\na,b\nDoe, J,a\n", "Line 3: .* should have 2 fields, not 3"),
        (table("{} likes {}\n", "abcd"), "The edge may be in"),
        ("id,label\n1,Ada\n2,Bo\n", "lists vertices, not edges"),
        ("1 2 3\n4 5\n6 7\n", "Line 1: .* 'adjlist'"),
        ("4 5\n1 2\n2 3\n3 4\n4 1\n1 3\n", "Line 1: .* numbers of vertices and edges"),
        ("% bip unweighted\n1 1\n", "bipartite"),
        ("a,b\nb," + "x" * 5000, "Line 2: .* over 4,096 characters"),
        ('{"a": ["b"]}', "is JSON"),
        ("graph G {\n a -- b\n}", "Graphviz"),
        ("<!DOCTYPE html>\n<p>404 Not Found</p>", "web page"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_or_ambiguous_list_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("content", [table() + "5,NaN\n", "1 2 3\n4 5\n6 7\n1 5\n2 4\n"])
def test_naming_the_format_settles_a_doubt(read, content):
    assert read(content, format="edgelist").graph.edges == 5


def test_a_fault_far_down_is_named_by_its_line(read):
    with pytest.raises(InputError, match="Line 100002:"):
        read("# top\r\n" + "".join(f"{n}\t{n // 2}\r\n" for n in range(100_000)) + "7\r\n")


some_id = st.one_of(st.integers(0, 30).map(str), st.integers(0, 2**65).map(str), st.text('ab é,;"\t', max_size=4))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(*[some_id.map(str.strip).filter(bool)] * 2), min_size=1, max_size=30),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 300),
)
def test_what_the_csv_module_writes_is_read_back_wherever_blocks_end(read, edges_of, pairs, separator, end, block):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator=end).writerows([("source", "target"), *pairs])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_LENGTH", block)
        graph = read(content.getvalue(), format="edgelist").graph
    assert [graph.name(v) for v in range(graph.vertices)] == list(dict.fromkeys(one for pair in pairs for one in pair))
    assert edges_of(graph) == {tuple(sorted(pair)) for pair in pairs if pair[0] != pair[1]}


@pytest.mark.parametrize("rename", [lambda n: 2**62 - 7919 * n, "user{}".format, lambda n: n if n % 50 else f"é{n}"])
def test_renaming_ids_changes_no_vertex_number(read, rename):
    pairs = np.random.default_rng(0).integers(20_000, size=(60_000, 2)).tolist()
    plain = read("".join(f"{a} {b}\n" for a, b in pairs)).graph
    renamed = read("".join(f"{rename(a)} {rename(b)}\n" for a, b in pairs)).graph
    assert np.array_equal(plain.offsets, renamed.offsets)
    assert np.array_equal(plain.targets, renamed.targets)


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            *[st.sampled_from(["1", "12", "01", "a", "a\0", "#a", "à", "x" * 8, "x" * 9, "x" * 70, "x" * 71])] * 2
        )
    ),
    st.lists(st.tuples(st.integers(0, 400), st.sampled_from(['"', '"a"', " ", ",", "\n", "\t", "target"])), max_size=2),
    st.sampled_from(["{},{}\n", "{} {}\n", '"{}","{}"\n', "{}\t{}\t1\n"]),
    st.integers(1, 300),
)
def test_reading_blocks_at_once_equals_reading_line_by_line(read, pairs, slips, row, block):
    def outcome():
        try:
            return read(row.format("source", "target") + content).graph.to_bytes()
        except InputError as error:
            return str(error)

    content = "".join(row.format(*pair) for pair in pairs)
    for at, slip in slips:
        content = content[:at] + slip + content[at:]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_BLOCK_LENGTH", block)
        at_once = outcome()
        patch.setattr(edgelist.Blocks, "add", lambda *_: False)
        assert at_once == outcome()


@pytest.mark.parametrize("mark", "|;,")
@pytest.mark.parametrize("ids", [["en_1", "de_2", "fr_3", "en_4"], ["a_b_1", "a_c_2", "b_c_3", "x"]])
def test_a_separator_inside_ids_that_spaces_separate_is_part_of_them(read, mark, ids):
    ids = [each.replace("_", mark) for each in ids]
    summary = read("".join(f"{ids[i]} {ids[(i + 1) % 4]}\n" for i in range(4))).summary
    assert (summary.vertices, summary.edges, summary.components) == (4, 4, 1)


def test_ids_that_could_be_cut_in_two_places_are_refused_until_quoted(read):
    with pytest.raises(InputError, match=r"by the space or by '\|'"):
        read("en|1 de|2\nfr|3 it|4\nes|5 pt|6\n")
    assert read('"en|1" "de|2"\n"fr|3" "it|4"\n"es|5" "pt|6"\n').summary.vertices == 6

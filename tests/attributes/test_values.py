"""What becomes of values: on networks small enough to be counted."""

import itertools
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphgauge
from graphgauge import InputError
from graphgauge.schema.attributes import MOST_GROUPS


def counted(values, attribute="x", **options):
    """On a ring whose vertices have these values."""

    def ring(vertex):
        return [{"id": each, "x": values[each]} for each in {(vertex - 1) % len(values), (vertex + 1) % len(values)}]

    return graphgauge.estimate(ring, start=0, attributes={"x": attribute}, precision=None, seed=1, **options)


def counts(result, name="x"):
    return {label: group.vertices.estimate for label, group in result.attributes[name].groups.items()}


@pytest.mark.parametrize(
    ("values", "attribute", "expected"),
    [
        ([True, False, False, None], "x", {"false": 2, "true": 1, "(missing)": 1}),
        ([False] * 3, "x", {"false": 3, "true": 0}),
        (["a", "a", "", ["b", "a"]], {"values": ["c"]}, {"a": 2, "a, b": 1, "c": 0, "(missing)": 1}),
        ([0, 1, 9, "10", 500], {"ranges": [10, 1]}, {"under 1": 1, "1 to under 10": 2, "10 or more": 2}),
        (["2020-12-31", "2021-01-01", "2024-05-05"], {"ranges": [2021]}, {"under 2021": 1, "2021 or more": 2}),
        (["2020-12-31", "2021-01-01", "2021-05-05"], {"ranges": [30]}, {"2020": 1, "2021": 2}),
        ([1.5e12, 1.7e18, 2019], {"ranges": ["2020-01-01"]}, {"before 2020-01-01": 2, "since 2020-01-01": 1}),
        (["Wed Oct 10"] * 3, {"ranges": ["30 days ago"]}, {"Wed Oct 10": 3}),
        ([Decimal("1.5"), pd.NA, pd.NaT], "x", {"1.5": 1, "(missing)": 2}),
        ([10**17, 10**17 + 1, 10**17], "to_string(x)", {str(10**17): 2, str(10**17 + 1): 1}),
        ([2, 0, 1, 1.0], "x", {"0": 1, "1": 2, "2": 1}),
        (["2021-03-01", "2019-12-31T23:00:00-02:00", "2020-01-05"], "x", {"2020": 2, "2021": 1}),
        (["0001-01-01T00:00:00Z", "2020-13-45", float("nan")], "x", {"2020-13-45": 1, "(missing)": 2}),
    ],
)
def test_values_fall_into_groups(values, attribute, expected):
    assert list(counts(counted(values, attribute)).items()) == list(expected.items())


def test_a_range_of_dates_counts_back_from_the_run():
    dates = [datetime.now(UTC) - timedelta(days=days) for days in (1, 29, 31)]
    found = counts(counted([*dates, None], {"ranges": ["30 days ago"]}))
    assert found == {"before 30 days ago": 1, "since 30 days ago": 2, "(missing)": 1}


def test_a_mean_is_among_those_that_have_the_number():
    report = counted([*range(20), None]).attributes["x"]
    assert (report.mean.estimate, list(report.groups)) == (9.5, ["(missing)"])


def test_past_the_cap_rare_values_are_merged_and_never_named(tmp_path):
    result = counted(["common"] * 10 + [f"name{each}" for each in range(MOST_GROUPS + 5)], trace=tmp_path / "trace")
    assert counts(result) == {"common": 10, "(other)": MOST_GROUPS + 5}
    assert "name1" not in (tmp_path / "trace").read_text()


@given(st.lists(st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3), min_size=3, max_size=8))
def test_any_values_give_a_result_whose_groups_hold_every_vertex(values):
    result = counted(values, sample=3)
    assert sum(counts(result).values()) == len(values)
    assert graphgauge.Result.model_validate_json(result.model_dump_json()) == result
    assert str(result).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"attributes": ["bot"]}, "bare ids"),
        ({"attributes": {"a": "b["}}, "not JMESPath"),
        ({"attributes": {"a": {"ranges": ["soon"]}}}, "a range ends at"),
        ({"attributes": "people.csv"}, "goes with a graph"),
        ({"share_precision": 0.03}, "no share"),
        ({"sample": 5, "method": "mixing-time"}, "only the method auto"),
    ],
)
def test_what_cannot_be_answered_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        graphgauge.estimate(lambda vertex: [1 - vertex], start=0, **options)


def test_a_path_that_finds_nothing_is_pointed_out():
    assert "No vertex met has a value for x" in str(counted([1, 2, 3], "y"))


def test_a_networkx_graph_gives_its_own_attributes():
    assert counts(graphgauge.estimate(nx.karate_club_graph(), attributes=["club"]), "club") == {
        "Mr. Hi": 17,
        "Officer": 17,
    }


@pytest.fixture
def triangle(tmp_path):
    (tmp_path / "edges.txt").write_text("a b\nb c\nc a\nc d\n")

    def measured(table, **options):
        (tmp_path / "table.csv").write_bytes(table)
        options = options or {"attributes": tmp_path / "table.csv"}
        return graphgauge.estimate(tmp_path / "edges.txt", **{"table": tmp_path / "table.csv"} | options)

    return measured


@pytest.mark.parametrize(
    "table",
    [
        b"id,bot,age\na,true,1.5\nb,false,2.5\nc,false,\nz,true,9\n",
        b"\xef\xbb\xbfbot;age;Name\r\nTRUE;1,5;a\r\nFALSE;2,5;b\r\nFALSE;;c\r\n",
        b'"","id","bot","age"\n"1","a",TRUE,1.5\n"2","b",FALSE,2.5\n"3","c",FALSE,NA\n',
        "id\tbot\tage\temail\na\tTrue\t1.5\ta@x\nb\tFalse\t2.5\tb@x\nc\tFalse\t\tc@x\n".encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(triangle, table):
    result = triangle(table)
    assert list(result.attributes) == ["bot", "age"]
    assert counts(result, "bot") == {"false": 2, "true": 1, "(missing)": 1}
    assert result.attributes["age"].mean.estimate == 2


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (b"id,bot\nx,true\ny,false\n", {}, "No column of the table names"),
        (b"id,bot\na,true\na,false\nb,true\n", {}, "more than one row for the vertex"),
        (b"id,bot\na,true\nb,false\n", {"attributes": ["robot"]}, "no column .robot"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(triangle, table, options, cause):
    with pytest.raises(InputError, match=cause):
        triangle(table, **options)


@pytest.mark.parametrize("secret", ["secret{}@example.org", 1_600_002_000])
def test_a_trace_holds_no_value_that_could_name_an_account(secret, tmp_path):
    values = [secret.format(each) if isinstance(secret, str) else secret + each for each in range(30)]
    result = counted([*values, *[None] * 60], trace=tmp_path / "trace")
    assert not any(str(value) in (tmp_path / "trace").read_text() for value in values)
    again = graphgauge.recompute(tmp_path / "trace")
    assert list(counts(again).values()) == list(counts(result).values())


@pytest.mark.parametrize(
    ("stray", "mean", "groups"),
    [("n/a", 9.5, ["(missing)"]), ("unknown", 9.5, ["unknown"]), (" 30", 220 / 21, []), ("1.2k", None, None)],
)
def test_one_text_among_numbers_leaves_their_mean_unless_it_may_be_a_number(stray, mean, groups, tmp_path):
    values = [*range(20), stray]
    (tmp_path / "edges.txt").write_text("".join(f"{each} {each + 1}\n" for each in range(20)))
    (tmp_path / "table.csv").write_text("id,x\n" + "".join(f"{each},{x}\n" for each, x in enumerate(values)))
    from_a_table = graphgauge.estimate(tmp_path / "edges.txt", table=tmp_path / "table.csv", attributes=["x"])
    for report in (counted(values).attributes["x"], from_a_table.attributes["x"]):
        assert (report.mean and report.mean.estimate) == pytest.approx(mean)
        assert groups is None or list(report.groups) == groups


def test_labels_are_read_alike_however_they_are_given(tmp_path):
    result = counted(list(range(24)), sample=24)
    for typed, expected in [
        ([" bot", "bot ", "person", " "], {"bot": 12, "person": 6}),
        (["TRUE", True, " false", None], {"true": 12, "false": 6}),
    ]:
        labels = dict(zip((each.id for each in result.sample), typed * 6, strict=True))
        rows = "".join(f"{name},{label or ''}\n" for name, label in labels.items())
        (tmp_path / "labels.csv").write_text("id,label\n" + rows)
        for form in (labels, list(labels.values()), tmp_path / "labels.csv"):
            found = graphgauge.tally(result, form)
            assert {label: round(18 * group.share.estimate) for label, group in found.groups.items()} == expected
    assert graphgauge.tally(result, [1, 2, 6, "unclear"] * 6).mean.estimate == 3


LAPSES = {
    "nothing": lambda vertices: [],
    "part of each batch": lambda vertices: [{"id": each, "x": each % 2 == 0} for each in vertices[:1]],
    "an error for each": lambda vertices: [{"error": "slow down"} for _ in vertices],
    "nulls": lambda vertices: [{"id": each, "x": None} for each in vertices],
}


def with_a_lapse(failing, lapse, **options):
    """`failing` is told how many vertices have been asked for in all."""
    asked = []

    def profiles(vertices):
        asked.extend(vertices)
        sound = [{"id": each, "x": each % 2 == 0} for each in vertices]
        return LAPSES[lapse](vertices) if failing(len(asked)) else sound

    return counted([None] * 300, profiles=profiles, profiles_per_call=10, **options), asked


@pytest.mark.parametrize("lapse", LAPSES)
@pytest.mark.parametrize("lapsed", [40, 200])
def test_after_a_lapse_of_the_look_up_the_profiles_are_asked_for_again(lapse, lapsed, tmp_path):
    result, _ = with_a_lapse(lambda asked: 50 < asked <= 50 + lapsed, lapse, trace=tmp_path / "trace")
    assert (counts(result), result.reasons) == ({"true": 150, "false": 150}, [])
    assert graphgauge.recompute(tmp_path / "trace").attributes == result.attributes


@pytest.mark.parametrize("lapse", LAPSES)
@pytest.mark.parametrize("sound", [260, 100])
def test_a_look_up_that_does_not_recover_gives_no_wrong_share_and_is_not_repeated(lapse, sound):
    result, asked = with_a_lapse(lambda asked: asked > sound, lapse)
    assert "The look-up of profiles gave nothing for" in str(result)
    assert len(asked) < 400  # with the controls and the ban check, but no second round of 200
    if sound == 100:
        assert result.attributes == {}
        return
    groups = result.attributes["x"].groups
    assert groups["true"].share.low < 0.5 < groups["true"].share.high < 0.6
    assert groups["true"].vertices.low < 150 < groups["true"].vertices.high
    assert groups["(missing)"].share.low == pytest.approx(0)


@pytest.mark.parametrize("in_entries", [True, False])
def test_a_community_that_lacks_a_value_is_no_lapse(in_entries):
    ring = nx.circulant_graph(400, [1, 2, 3])

    def profiles(vertices):
        return [{"id": each, "x": None if 100 <= each < 300 else "set"} for each in vertices]

    options = {} if in_entries else {"profiles": profiles, "profiles_per_call": 10}
    result = graphgauge.estimate(
        lambda each: profiles(ring[each]), 0, attributes=["x"], precision=None, seed=1, **options
    )
    assert (counts(result), result.reasons) == ({"set": 200, "(missing)": 200}, [])


def test_profiles_that_often_lack_a_value_are_no_lapse():
    def profiles(vertices):
        return [{"id": each, "x": None if each % 20 else "set"} for each in vertices]

    result = counted([None] * 300, profiles=profiles, profiles_per_call=10)
    assert (counts(result), result.reasons) == ({"set": 15, "(missing)": 285}, [])


def test_numbers_sent_as_text_have_a_mean_and_ranges_that_do_not_fit_are_pointed_out():
    assert counted(list(map(str, range(20)))).attributes["x"].mean.estimate == 9.5
    assert "The ranges do not fit" in str(counted(["Wed Oct 10"] * 3, {"ranges": ["30 days ago"]}))


@pytest.mark.parametrize(
    "lapsed",
    [lambda call: {"error": "slow down"} if call % 60 < 20 else None, lambda call: {"age": 3} if call > 100 else None],
)
def test_short_lapses_that_recur_and_one_field_that_stops_coming_give_no_wrong_share(lapsed):
    calls = itertools.count(20)

    def profiles(vertices):
        return [lapsed(next(calls)) or {"x": vertices[0] % 3 == 0, "age": 3}]

    ring = nx.cycle_graph(400)
    result = graphgauge.estimate(
        lambda each: list(ring[each]), start=0, attributes=["x", "age"], precision=None, profiles=profiles
    )
    if report := result.attributes.get("x"):
        assert report.groups["true"].share.low <= 134 / 400 <= report.groups["true"].share.high
    assert "The look-up of profiles gave nothing for" in str(result)


def test_a_field_that_entries_stop_carrying_is_left_out(people):
    calls = itertools.count()

    def friends(name):
        lapsed = next(calls) > 150
        return [each | {"bot": None} if lapsed else each for each in people.friends(name)]

    result = graphgauge.estimate(friends, start="user1", seed=1, precision=0.2, attributes=["bot", "posts"])
    assert list(result.attributes) == ["posts"]
    assert "Many lists in a row came without bot" in str(result)

import subprocess

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.demo import PAGE, VERTICES
from tests.support.service import GRAPHGAUGE


@pytest.fixture(scope="module")
def demo():
    with subprocess.Popen([*GRAPHGAUGE, "demo-network", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().split()[-1], trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def friends(demo, user, limit=PAGE):
    found, cursor = [], ""
    while cursor is not None:
        page = demo.get(f"/users/{user}/friends", params={"limit": limit, "cursor": cursor}).json()
        assert len(page["friends"]) <= limit
        found += [friend["id"] for friend in page["friends"]]
        cursor = page["next_cursor"]
    return found


@given(st.integers(0, VERTICES - 1), st.integers(7, 200))
def test_pages_of_any_size_add_up_to_one_list_and_friendship_is_mutual(demo, user, limit):
    listed = friends(demo, user, limit)
    assert listed == friends(demo, user, 1000)
    assert len(set(listed)) == len(listed)
    assert str(user) in friends(demo, listed[-1], 1000)


@pytest.mark.parametrize(
    ("path", "status"),
    [(f"{VERTICES}/friends", 404), ("ada/friends", 404), ("1/friends?cursor=x", 400), ("1/friends?limit=0", 400)],
)
def test_a_bad_request_is_refused_as_a_real_api_would(demo, path, status):
    assert demo.get(f"/users/{path}").status_code == status

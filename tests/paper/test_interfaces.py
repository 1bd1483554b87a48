import json

import graphgauge
from tests.paper.test_resuming import METHODS
from tests.support.service import Service

SOURCE = {"kind": "generated", "family": "random-regular", "vertices": 60, "degree": 4}
FINDINGS = ("vertices", "edges", "mixing_time", "verdict", "paper", "steps", "intersections", "requests")


def test_every_method_gives_the_librarys_answer_through_the_service(tmp_path):
    with Service(tmp_path) as service:
        jobs = [service.submit({"source": SOURCE, "method": method, "seed": 1})["id"] for method in METHODS]
        for job, method in zip(jobs, METHODS, strict=True):
            served = service.wait(job)["result"]
            direct = json.loads(graphgauge.estimate(SOURCE, None, method, seed=1).model_dump_json())
            assert [served[field] for field in FINDINGS] == [direct[field] for field in FINDINGS]
        visits = service.http.get(f"/jobs/{jobs[1]}/visits/0").json()["visits"]
        assert sorted(visit["walker"] for visit in visits) == list(range(2 * METHODS[1]["pairs"]))

import os

import pytest


def missing(what):
    """Skip a test for want of something that this machine lacks. CI must have everything, so there it fails."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")

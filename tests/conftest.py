"""What all tests share: the reference data, seeded properties, and no skipping in CI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real tracks, tyres and cars, which is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture(scope="module")
def window():
    """An offscreen window, shared by a file's tests."""
    from playground import SIZE

    from hairpin import InputError
    from hairpin.app.platform.window import Window

    try:
        opened = Window(SIZE, offscreen=True)
    except InputError as error:
        pytest.skip(str(error))
    with opened:
        yield opened


@pytest.fixture
def rig(window):
    """An empty `App` in that window, with a keyboard and a mouse."""
    from playground import Rig

    made = Rig(window)
    yield made
    made.close()


@pytest.fixture
def opengl():
    from hairpin import InputError
    from hairpin.app.platform.window import MIN_SIZE, Window

    try:
        Window(MIN_SIZE, offscreen=True).close()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def display(opengl):
    """An X server of its own, as `$DISPLAY` names it."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    arguments = ["Xvfb", "-displayfd", "1", "-screen", "0", "480x270x24", "-nolisten", "tcp"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may skip in CI: {report.longrepr}"
    return report

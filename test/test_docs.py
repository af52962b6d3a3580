"""Runs each page's `python` and `bash` blocks in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from swarmlead_cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def script_of(page):
    """One shell script, so that Python blocks in a row share their names."""
    parts = []
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python" and parts and parts[-1].endswith("END_OF_BLOCK\n"):
            parts[-1] = parts[-1].removesuffix("END_OF_BLOCK\n") + f"{code}END_OF_BLOCK\n"
        elif language == "python":
            parts.append(f"{sys.executable} - <<'END_OF_BLOCK'\n{code}END_OF_BLOCK\n")
        else:
            parts.append(code)
    return "".join(parts)


@pytest.mark.parametrize("page", list(filter(script_of, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if "swarmlead demo" in script_of(page) or "swarmlead replay" in script_of(page):
        pytest.importorskip("rclpy")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", script_of(page)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_command_and_page_is_listed():
    commands, readme = (ROOT / "docs" / "commands.md").read_text(), PAGES[0].read_text()
    assert [name for name in get_command(build_app()).commands if f"`{name}" not in commands] == []
    assert [page.name for page in PAGES[1:] if page.name not in readme] == []

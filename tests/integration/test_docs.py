"""Runs the Python examples of each page, in order, in a directory with the sample images."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.external
ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "bench/README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
EXAMPLE_PATTERN = re.compile(
    r"(?<!<!-- not run -->\n)^```python\n(.*?)^```", re.DOTALL | re.MULTILINE
)
OPTIONAL_MODULES = (
    "torch",
    "cv2",
    "freetype",
    "distributed",
    "pypdfium2",
    "pikepdf",
    "pandas",
    "sklearn",
)


def get_page_name(page):
    return page.relative_to(ROOT).as_posix()


def extract_examples(page):
    return "\n".join(EXAMPLE_PATTERN.findall(page.read_text("utf-8")))


@pytest.mark.parametrize("page", list(filter(extract_examples, PAGES)), ids=get_page_name)
def test_examples_run(page, tmp_path):
    # Examples refer to an image by its file name, or by its path from the root or from docs/.
    for directory in (".", "images", "docs/images"):
        shutil.copytree(ROOT / "docs/images", tmp_path / directory, dirs_exist_ok=True)
    (tmp_path / "examples.py").write_text(extract_examples(page), "utf-8")
    command = [sys.executable, "-X", "utf8", "examples.py"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    for module in OPTIONAL_MODULES:
        if process.returncode and f"No module named '{module}'" in process.stderr:
            pytest.skip(f"{module} is not installed")
    assert process.returncode == 0, process.stderr


@pytest.mark.parametrize("page", PAGES, ids=get_page_name)
def test_link_targets_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []

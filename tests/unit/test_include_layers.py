"""Checks the include rules of cpp/, which docs/architecture.md describes."""

import graphlib
import re
from pathlib import Path

import pytest

CPP_DIRECTORY = Path(__file__).resolve().parents[2] / "cpp"

# A directory may include the directories listed for it, and their dependencies in turn.
DEPENDENCIES = frozendict(
    core=(),
    simd=(),
    image=("core", "simd"),
    nn=("core", "simd"),
    lexicon=("core", "simd"),
    model=("nn",),
    decode=("nn", "lexicon"),
    detect=("image", "nn"),
    recognize=("image", "model", "decode"),
    layout=("core",),
    pipeline=("detect", "recognize", "layout"),
    stream=("pipeline",),
    teach=("pipeline",),
    language=("lexicon",),
    match=("image",),
    bindings=("stream", "teach", "language", "match"),
)


def get_allowed_directories(directory):
    return {directory}.union(*map(get_allowed_directories, DEPENDENCIES[directory]))


@pytest.fixture(scope="module")
def sources():
    """Maps the path of each C++ file, relative to cpp/, to its text."""
    paths = [path for path in CPP_DIRECTORY.rglob("*") if path.suffix in (".h", ".cpp", ".inc")]
    return {path.relative_to(CPP_DIRECTORY).as_posix(): path.read_text("utf-8") for path in paths}


def find_includes(text):
    return re.findall(r'^\s*#\s*include "([^"]+)"', text, re.MULTILINE)


def get_directory(path):
    return path.partition("/")[0]


def test_every_directory_has_a_rule(sources):
    assert set(map(get_directory, sources)) == set(DEPENDENCIES)


@pytest.mark.parametrize("directory", DEPENDENCIES)
def test_directory_includes_only_its_dependencies(sources, directory):
    allowed = get_allowed_directories(directory)
    violations = [
        f"{path} includes {header}"
        for path, text in sources.items()
        if get_directory(path) == directory
        for header in find_includes(text)
        if header not in sources or get_directory(header) not in allowed
    ]
    assert violations == []


def test_stages_are_independent():
    stages = {"detect", "recognize", "layout"}
    for stage in stages:
        assert get_allowed_directories(stage) & stages == {stage}


def test_headers_have_no_include_cycle(sources):
    graph = {path: find_includes(text) for path, text in sources.items()}
    graphlib.TopologicalSorter(graph).prepare()  # Raises CycleError, which lists the cycle.


def test_each_directory_uses_its_own_namespace(sources):
    violations = []
    for path, text in sources.items():
        directory = get_directory(path)
        expected = "ocrfast" if directory == "core" else f"ocrfast::{directory}"
        for namespace in re.findall(r"^namespace (ocrfast\S*) \{", text, re.MULTILINE):
            if namespace != expected:
                violations.append(f"{path} opens {namespace}, expected {expected}")
    assert violations == []


@pytest.mark.parametrize(
    ("pattern", "allowed_prefixes"),
    [
        (r"#include <(pybind11/|Python\.h)", ("bindings/",)),
        (r"#include <(immintrin|arm_neon)\.h>", ("simd/ops/",)),
        (r'#include "simd/(ops/|kernels/gemm_tile\.h)', ("simd/kernels/", "simd/ops/")),
    ],
)
def test_restricted_headers_stay_in_their_directories(sources, pattern, allowed_prefixes):
    paths = [path for path, text in sources.items() if re.search(pattern, text)]
    assert paths
    assert [path for path in paths if not path.startswith(allowed_prefixes)] == []

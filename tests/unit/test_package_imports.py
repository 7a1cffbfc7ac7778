"""Checks what import-linter cannot: its contract must exempt imports of the package root."""

import ast
from pathlib import Path

import ocrfast

PACKAGE_DIRECTORY = Path(ocrfast.__file__).parent


def imports_public_api(node, path):
    """Whether `node`, in the module at `path`, imports a name that `ocrfast/__init__.py` binds."""
    match node:
        case ast.Import(names):
            return any(alias.name == "ocrfast" for alias in names)
        case ast.ImportFrom(module, names, level):
            is_root = module == "ocrfast" if level == 0 else not module and level == len(path.parts)
            return is_root and any(alias.name in ocrfast.__all__ for alias in names)
    return False


def test_modules_do_not_import_from_the_package_root():
    paths = [path.relative_to(PACKAGE_DIRECTORY) for path in PACKAGE_DIRECTORY.rglob("*.py")]
    violations = [
        f"{path}:{node.lineno}"
        for path in paths
        if path != Path("__init__.py")
        for node in ast.walk(ast.parse((PACKAGE_DIRECTORY / path).read_bytes()))
        if imports_public_api(node, path)
    ]
    assert violations == []


def test_every_public_name_resolves():
    assert [name for name in ocrfast.__all__ if not callable(getattr(ocrfast, name))] == []


def test_dir_lists_every_public_name_and_the_result_types():
    assert {*ocrfast.__all__, "Page", "Block", "Line", "Word", "Char", "Span"} <= set(dir(ocrfast))


def test_every_public_name_has_a_docstring():
    assert [name for name in ocrfast.__all__ if not getattr(ocrfast, name).__doc__] == []

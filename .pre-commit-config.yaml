# The hooks run the tools of the active environment, which the `lint` group of pyproject.toml pins.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, pyi]
      - id: clang-format
        name: clang-format
        entry: clang-format -i
        language: system
        types: [c++]
      - id: import-layers
        name: Python import layers
        entry: env PYTHONPATH=python lint-imports
        language: system
        files: ^python/
        pass_filenames: false
      - id: include-layers
        name: C++ include layers
        entry: pytest -q --noconftest tests/unit/test_include_layers.py
        language: system
        files: ^cpp/
        pass_filenames: false

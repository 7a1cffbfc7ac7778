import runpy
import unicodedata

import pytest


def test_the_generated_unicode_tables_are_current(repository_root):
    generator = runpy.run_path(str(repository_root / "tools" / "generate_unicode_tables.py"))
    committed = generator["OUTPUT_PATH"].read_text("utf-8")

    if committed != generator["generate_tables"]():  # A diff of the tables would be unreadable.
        pytest.fail(
            f"{generator['OUTPUT_PATH']} does not match Unicode {unicodedata.unidata_version}; "
            "run python tools/generate_unicode_tables.py"
        )

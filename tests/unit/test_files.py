import os
from pathlib import Path

import pytest

from ocrfast.errors import OcrError
from ocrfast.files import open_atomically, read_text, write_atomically


def test_a_failed_write_keeps_the_old_file_and_leaves_no_temporary_file(tmp_path):
    path = tmp_path / "output"
    write_atomically(path, b"old")

    with pytest.raises(KeyboardInterrupt), open_atomically(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt

    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and permission bits")
def test_replacing_keeps_symbolic_links_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)

    write_atomically(link, b"new")

    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_write_error_names_the_requested_path(tmp_path):
    path = tmp_path / "missing" / "output"

    with pytest.raises(FileNotFoundError) as raised:
        write_atomically(path, b"")

    assert raised.value.filename == str(path)


def test_read_text_removes_the_byte_order_mark_and_reports_the_encoding(tmp_path):
    path = tmp_path / "text"
    path.write_bytes("\ufeffé\r\n".encode())

    assert read_text(path) == "é\n"
    with pytest.raises(OcrError, match="not ascii text"):
        read_text(path, "ascii")


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_a_descriptor_is_appended_to_and_not_replaced(tmp_path):
    log_path, link = tmp_path / "log", tmp_path / "stdout"
    log_path.write_bytes(b"first ")
    with log_path.open("ab") as log:
        link.symlink_to(f"/dev/fd/{log.fileno()}")
        write_atomically(link, b"second ")
        log.write(b"third")

    assert log_path.read_bytes() == b"first second third"


def test_replacing_is_retried_while_a_reader_has_the_file_open(tmp_path, monkeypatch):
    errors, replace = [PermissionError(), PermissionError()], Path.replace

    def replace_after_errors(source, target):
        if errors:
            raise errors.pop()
        return replace(source, target)

    monkeypatch.setattr("ocrfast.files._REPLACE_RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(Path, "replace", replace_after_errors)

    write_atomically(tmp_path / "output", b"new")

    assert (tmp_path / "output").read_bytes() == b"new"

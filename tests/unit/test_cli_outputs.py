import errno
import io
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from ocrfast.cli import outputs


class ShortWriter(io.BytesIO):
    """An unbuffered stream that takes three bytes per call, and fails once it has ten."""

    def __init__(self, error_number):
        super().__init__()
        self.error_number = error_number

    def write(self, content):
        if self.tell() >= 10:
            raise OSError(self.error_number, "failed")
        return super().write(content[:3])


def test_short_writes_are_continued_and_their_error_is_raised(monkeypatch):
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=ShortWriter(errno.ENOSPC)))
    outputs.write_stdout(b"12345678")
    assert sys.stdout.buffer.getvalue() == b"12345678"
    with pytest.raises(OSError, match="standard output"):
        outputs.write_stdout(b"12345678")


def test_a_closed_standard_output_is_an_os_error(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(OSError, match="closed"):
        outputs.write_stdout(b"text")


def test_einval_on_windows_is_a_broken_pipe(monkeypatch):
    monkeypatch.setattr(outputs, "_IS_WINDOWS", True)
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=ShortWriter(errno.EINVAL)))
    with pytest.raises(BrokenPipeError):
        outputs.write_stdout(bytes(20))


def test_wildcards_are_expanded_on_windows(monkeypatch, tmp_path):
    monkeypatch.setattr(outputs, "_IS_WINDOWS", True)
    monkeypatch.chdir(tmp_path)
    for name in "[a]10.png", "[a]2.png", "a1.png":
        Path(name).touch()
    paths = outputs.expand_wildcards([Path("[a]*.png"), Path("*.tif")])
    assert list(map(str, paths)) == ["[a]2.png", "[a]10.png", "*.tif"]


def test_inputs_on_several_drives_are_prefixed_with_their_drives():
    paths = list(map(PureWindowsPath, ["C:/scans/1.png", "D:/scans/1.png", "//host/share/1.png"]))
    names = outputs.strip_common_root(paths, [path.parent for path in paths])
    assert [name.as_posix() for name in names] == [
        "C/scans/1.png",
        "D/scans/1.png",
        "host/share/1.png",
    ]

"""Runs the screen watcher of docs/embedding.md on an X display of its own."""

import os
import re
import select
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not installed"),
]
GUIDE_PATH = Path(__file__).resolve().parents[2] / "docs/embedding.md"
TIMEOUT_SECONDS = 60
# Shows each line of standard input in a window.
WINDOW_SCRIPT = """
import sys, tkinter
from PIL import Image, ImageDraw, ImageFont, ImageTk
root = tkinter.Tk()
(label := tkinter.Label(root)).pack()
for line in sys.stdin:
    image = Image.new("RGB", (480, 240), "white")
    font = ImageFont.load_default(22)
    ImageDraw.Draw(image).text((30, 30), f"Build monitor\\n\\n{line}", "black", font)
    label["image"] = photo = ImageTk.PhotoImage(image)
    root.update()
    root.winfo_pointerxy()  # A round trip, after which the server has drawn.
"""


@contextmanager
def start_process(command, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, bufsize=0, **pipes, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_line(process):
    assert select.select([process.stdout], [], [], TIMEOUT_SECONDS)[0], "no output in time"
    line = process.stdout.readline().decode()
    assert line, f"{process.args[0]} exited"
    return line.strip()


def test_watcher_prints_only_the_changed_line():
    pytest.importorskip("mss")
    pytest.importorskip("tkinter")
    examples = re.findall(r"```python\n(.*?)```", GUIDE_PATH.read_text("utf-8"), re.DOTALL)
    (watcher_script,) = (example for example in examples if "import mss" in example)
    server_command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x360x24"]
    with start_process(server_command) as server:
        environment = {**os.environ, "DISPLAY": f":{read_line(server)}"}
        with (
            start_process([sys.executable, "-c", WINDOW_SCRIPT], env=environment) as window,
            start_process([sys.executable, "-c", watcher_script], env=environment) as watcher,
        ):
            window.stdin.write(b"Jobs waiting 13\n")
            while not read_line(watcher).endswith("Jobs waiting 13"):
                pass
            window.stdin.write(b"Jobs waiting 18\n")
            assert read_line(watcher).endswith("Jobs waiting 18")

import html
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from PIL import Image

from ocrfast import Model, _core
from ocrfast.cli import main
from ocrfast.file_locks import lock_file
from support.symbols import COIN, FLAG, draw_symbol_line, recognize_line

TEXTS = [f"You have 30 {COIN} left", f"Sword: {COIN}125", "Open the gate"]


@pytest.fixture
def run_command(tmp_path, monkeypatch, capfd):
    """Runs a command in a directory that contains lines/; returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines").mkdir()
    for number, text in enumerate(TEXTS):
        Image.fromarray(draw_symbol_line(text)).save(f"lines/{number}.png")
        (tmp_path / f"lines/{number}.gt.txt").write_text(f"{text}\r\n", "utf-8-sig")
    return lambda command: (main(command.split()), *capfd.readouterr())


def test_teach_list_and_forget(run_command):
    assert run_command("teach lines -o m.safetensors") == (
        0,
        "m.safetensors: 3 samples (3 new)\n",
        "",
    )
    assert COIN in recognize_line(draw_symbol_line(f"Pay 8 {COIN} now"), "m.safetensors").text
    listed = [
        row.split("  ") for row in run_command("teach -m m.safetensors --list")[1].splitlines()
    ]
    assert [text for _, text in listed] == TEXTS
    run_command(f"teach -m m.safetensors --forget {listed[0][0]} -o m.safetensors")
    run_command("teach m.safetensors -o again.safetensors")
    assert [sample.text for sample in Model.load("again.safetensors").samples] == TEXTS[1:]


def test_a_rejected_line_is_reported_and_the_others_are_taught(run_command, tmp_path):
    (tmp_path / "lines/2.gt.txt").write_text("Close every door")
    status, out, err = run_command("teach lines -o m.safetensors")
    assert (status, out) == (1, "m.safetensors: 2 samples (2 new, 1 rejected)\n")
    assert "2.png: the transcript does not match" in err


def test_corrections_replace_their_samples_together_unless_rejected(
    run_command, tmp_path, monkeypatch
):
    run_command("teach lines -o m.safetensors")
    changed = [text.replace(COIN, FLAG) for text in TEXTS[:2]]
    for number, text in enumerate([*changed, "Close every door"]):
        (tmp_path / f"lines/{number}.gt.txt").write_text(text, "utf-8")
    train_memory = Mock(wraps=_core.train_memory)
    monkeypatch.setattr(_core, "train_memory", train_memory)

    assert run_command("teach lines -m m.safetensors -o m.safetensors")[0] == 1
    assert [sample.text for sample in Model.load("m.safetensors").samples] == [*changed, TEXTS[2]]
    assert train_memory.call_count == 3


def test_teach_overwrites_neither_samples_nor_other_files(run_command, tmp_path):
    run_command("teach lines/0.png -o m.safetensors")
    for target, message in (
        ("m.safetensors", "add -m m.safetensors"),
        ("lines/1.png", "not a model"),
    ):
        before = (tmp_path / target).read_bytes()
        assert message in run_command(f"teach lines/1.png -o {target}")[2]
        assert (tmp_path / target).read_bytes() == before
    assert "2 samples" in run_command("teach lines/1.png -m m.safetensors -o m.safetensors")[1]


@pytest.mark.parametrize(
    "command", ["correct lines/0.gt.txt --save", "fill lines/0.gt.txt -o", "teach lines -o"]
)
def test_no_command_overwrites_a_custom_model(run_command, tmp_path, command):
    Model.load().with_lexicon(["Sword"]).save("m.safetensors")
    before = (tmp_path / "m.safetensors").read_bytes()

    assert run_command(f"{command} m.safetensors")[0] == 1
    assert (tmp_path / "m.safetensors").read_bytes() == before


def test_teach_waits_for_a_concurrent_run_and_keeps_its_samples(run_command, monkeypatch):
    run_command("teach lines/0.png -o m.safetensors")
    is_waiting = threading.Event()
    monkeypatch.setattr(
        "ocrfast.cli.teach.lock_file", lambda path, on_wait: lock_file(path, is_waiting.set)
    )

    with ThreadPoolExecutor() as executor:
        with lock_file("m.safetensors"):
            run = executor.submit(
                main, "teach lines/2.png -m m.safetensors -o m.safetensors".split()
            )
            assert is_waiting.wait(60)
            Model.load("m.safetensors").teach("lines/1.png", TEXTS[1]).save("m.safetensors")
        assert run.result() == 0

    assert [sample.text for sample in Model.load("m.safetensors").samples] == TEXTS


@pytest.mark.parametrize(
    ("model", "arguments"),
    [
        ("print", "-o taught.safetensors"),
        ("handwritten-digits", "-m handwritten-digits -o taught.safetensors"),
        ("a&b{CONTENT}", "-m 'a&b{CONTENT}' -o 'a&b{CONTENT}'"),
    ],
)
def test_the_review_page_shows_the_command_that_continues_its_model(
    run_command, tmp_path, model, arguments
):
    Model.load().save("a&b{CONTENT}")

    run_command(f"review lines -m {model}")

    expected = html.escape(f"ocrfast teach answers.json {arguments}")
    assert f"<code>{expected}</code>" in (tmp_path / "review.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("teach lines", "-o"),
        ("teach missing -o m.safetensors", "missing: No such file"),
        ("teach other.json -o m.safetensors", "not the answers"),
        ("teach unlabeled -o m.safetensors", "NAME.gt.txt"),
        ("teach --forget 0123 -o m.safetensors", "no sample '0123'"),
        ("evaluate unlabeled", "nothing to evaluate"),
        ("review lines -o lines/0.png", "must end in .html"),
        ("review other.json", "no line to review"),
    ],
)
def test_usage_errors_are_reported(run_command, tmp_path, command, message):
    (tmp_path / "other.json").write_text("[1, 2]")
    shutil.copytree("lines", "unlabeled", ignore=shutil.ignore_patterns("*.txt"))
    status, _, err = run_command(command)
    assert status == 1
    assert message in err
    assert not (tmp_path / "m.safetensors").exists()


def test_evaluate_counts_errors_and_skips_taught_lines(run_command, tmp_path):
    (tmp_path / "lines/2.gt.txt").write_text("Open tha gata")
    run_command("teach lines/0.png lines/1.png -o m.safetensors")
    status, out, _ = run_command("evaluate lines -m m.safetensors --worst 1")
    words = " ".join(out.split())
    assert status == 0
    for part in (
        "15.38% (2 of 13)",
        "66.67% (2 of 3)",
        "taught 2",
        "2 'a' → 'e'",
        "2.png: 2 wrong",
    ):
        assert part in words


@pytest.mark.external
def test_the_review_page_is_answered_by_keyboard_and_taught(run_command, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    directory = tmp_path / "<" / "script><b>"
    shutil.copytree("lines", directory)
    Image.fromarray(draw_symbol_line(f"a {FLAG} flies")).save(directory / "3.png")
    truths = [*TEXTS, f"a {FLAG} flies"]
    assert run_command("review </script><b>")[1] == "review.html: 4 of 4 lines to review\n"

    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page_errors = []
        page.on("pageerror", lambda error: page_errors.append(error))
        page.goto((tmp_path / "review.html").as_uri())
        sources = page.locator(".source").all_inner_texts()
        assert all("script><b>" in source for source in sources)
        answers = [truths[int(source[-5])] for source in sources]
        for answer in answers[:3]:
            page.keyboard.press("Control+A")
            page.keyboard.insert_text(answer)
            page.keyboard.press("Enter")
        page.keyboard.insert_text("unfinished")
        page.reload()
        values = [field.input_value() for field in page.locator("input").all()]
        assert values[:3] == answers[:3]
        assert "unfinished" in values[3]
        assert page.inner_text("#progress") == "3 of 4 accepted"
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        download.value.save_as(tmp_path / "answers.json")
        assert not page_errors

    assert run_command("teach answers.json -o m.safetensors")[0] == 0
    assert [sample.text for sample in Model.load("m.safetensors").samples] == answers[:3]
    assert "1 of 1 lines" in run_command("review </script><b> -m m.safetensors")[1]

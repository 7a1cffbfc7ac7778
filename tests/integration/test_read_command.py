import argparse
import csv
import io
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

import ocrfast
from ocrfast.cli import main
from ocrfast.cli import read as read_command
from ocrfast.cli.output_store import LOG_NAME
from support.drawing import draw_text, encode_image
from support.pdf_files import encrypt_pdf

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
FILES = {"in/a.png": "First", "in/a.JPG": "Second", "in/sub/a.png": "Third"}


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/sub").mkdir(parents=True)
    for name, text in FILES.items():
        draw_text(text).save(name)
    Path("in/notes.txt").write_text("not an image")
    Path("in/._a.png").write_text("a resource fork")


@pytest.fixture
def read(capsys):
    def run_read(arguments):
        return main(["read", *arguments.split()]), *capsys.readouterr()

    return run_read


@pytest.fixture
def force_workers(monkeypatch):
    monkeypatch.setattr(read_command, "_MIN_PARALLEL_INPUT_BYTES", 0)


def save_document(path, *texts):
    first, *rest = map(draw_text, texts)
    first.save(path, save_all=True, append_images=rest)


def recognize_text(image, **options):
    """Returns the expected output, so that these tests do not depend on the model's accuracy."""
    text = ocrfast.recognize(image, **options).text
    assert text
    return text + "\n"


def read_tree(directory):
    files = (
        path for path in Path(directory).rglob("*") if path.is_file() and path.name != LOG_NAME
    )
    return {path.relative_to(directory).as_posix(): path.read_text() for path in files}


def test_one_file_and_standard_input(read, monkeypatch):
    assert read("in/a.png") == (0, recognize_text("in/a.png"), "")
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(encode_image(draw_text("Piped"))))
    )
    assert read("- --layout line --threads 2") == (
        0,
        recognize_text(draw_text("Piped"), layout="line"),
        "",
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_invalid_file_is_reported_and_the_others_are_written(read, jobs, force_workers):
    Path("in/a0.png").write_bytes(encode_image(draw_text("Cut"))[:200])
    status, output, errors = read(f"in -o out -j {jobs}")
    assert (status, output) == (1, "")
    assert "a0.png: the image is truncated" in errors
    assert read_tree("out") == {f"{name[3:]}.txt": recognize_text(name) for name in FILES}


def test_several_inputs_on_standard_output_are_named(read):
    assert read("in/a.png in/sub")[1].split() == [
        *("==>", str(Path("in/a.png")), "<==", *recognize_text("in/a.png").split()),
        *("==>", str(Path("in/sub/a.png")), "<==", *recognize_text("in/sub/a.png").split()),
    ]
    rows = [json.loads(row) for row in read("in in/a.png -f json")[1].splitlines()]
    assert [(Path(row["source"]).as_posix(), row["text"]) for row in rows] == [
        (name, recognize_text(name).strip()) for name in sorted(FILES)
    ]


@pytest.mark.parametrize(
    ("name", "marker"), [("r.tsv", "conf"), ("r.hocr", "ocr_line"), ("r.xml", "<alto")]
)
def test_the_suffix_chooses_the_format(read, name, marker):
    assert read(f"in/a.png -o {name}") == (0, "", "")
    assert marker in Path(name).read_text()


def test_multi_page_input(read):
    pages = [draw_text("One page"), draw_text("Another page")]
    pages[0].save("book.tif", save_all=True, append_images=pages[1:])
    assert read("book.tif -j 2")[1] == recognize_text("book.tif")
    assert recognize_text("book.tif").count("\f") == 1
    assert read("book.tif -o boxes.png")[0] == 0
    for name, page in zip(["boxes.png", "boxes.page2.png"], pages, strict=True):
        with Image.open(name) as drawn:
            assert drawn.size == page.size


def test_resume_reads_only_what_is_missing_or_changed(read):
    read("in -o in/out -j 1")
    Path("in/out/a.png.txt").write_text("kept")
    Path("in/out/a.JPG.txt").unlink()
    Path("in/out/sub/a.png.txt").write_text("stale")
    os.utime("in/out/sub/a.png.txt", (0, 0))
    assert read("in -o in/out --resume -j 1")[0] == 0
    assert read_tree("in/out") == {
        "a.png.txt": "kept",
        "a.JPG.txt": recognize_text("in/a.JPG"),
        "sub/a.png.txt": recognize_text("in/sub/a.png"),
    }
    Path("in/out/a.png.txt").write_text("")
    assert read("in -o in/out --resume -j 1")[0] == 0
    assert Path("in/out/a.png.txt").read_text() == recognize_text("in/a.png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.png", "missing.png: No such file"),
        ("in/a.png -o in/sub/../a.png", "would overwrite an input"),
        ("in -o all.txt", "need a directory"),
        ("in -f alto", "need a directory"),
        ("in/a.png -o out.docx", "choose its format"),
        ("in/a.png --debug in", "choose another --debug"),
        ("in/a.png -f text -f alto", "several formats (text, alto) need a directory"),
        ("in/a.png -f text -f alto -o out.txt", "several formats"),
        ("in/a.png --manifest in/a.png", "choose another --manifest"),
        ("in/a.png -o out.json --manifest out.json", "is also an output"),
        ("in/a.png -m digits", "print, handwritten-digits"),
        ("in/a.png --languages de,xx", "unsupported tag 'xx'"),
        ("in --resume", "needs -o"),
        ("in -m in/notes.txt", "notes.txt: not a Model file"),
        ("in/a.png --choices in/a.png", "--encoding"),
    ],
)
def test_invalid_arguments_print_a_message(read, arguments, message):
    status, output, errors = read(arguments)
    assert (status, output) == (1, "")
    assert message in errors


def test_options_are_passed_to_recognize(read):
    Path("list.txt").write_text("\ufeffThird\r\nFirst\r\n", "utf-8")
    for option in ("--choices list.txt", "--pattern [FT]\\w+"):
        rows = read(f"in -f json -j 1 {option}")[1].splitlines()
        assert [json.loads(row)["text"] for row in rows] == ["", "First", "Third"]
    assert read("in/a.png --allow Fst --no-correct")[1].replace(" ", "") == "Fst\n"
    assert read("in/a.png --lexicon list.txt")[1] == recognize_text(
        "in/a.png", lexicon=["Third", "First"]
    )


def test_a_word_list_may_have_decomposed_accents():
    Path("list.txt").write_text("cafe\u0301\r\n", "utf-8")
    parser = argparse.ArgumentParser()
    read_command.add_arguments(parser)
    options = parser.parse_args(["in", "--lexicon", "list.txt"])
    assert list(read_command._build_recognize_options(options).lexicon) == ["caf\u00e9"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_pipes_are_read_once_and_written_in_place(read):
    os.mkfifo("source")
    os.mkfifo("target.png")
    with ThreadPoolExecutor(2) as pool:
        pool.submit(Path("source").write_bytes, Path("in/a.png").read_bytes())
        drawn = pool.submit(Path("target.png").read_bytes)
        assert read("source -o target.png") == (0, "", "")
    assert Image.open(io.BytesIO(drawn.result())).size == draw_text("First").size
    assert Path("target.png").is_fifo()


@pytest.mark.parametrize("jobs", [1, 2])
def test_debug_writes_a_subdirectory_per_input_and_keeps_the_output(read, jobs, force_workers):
    expected = read("in -f json --chars -j 1")

    for _ in range(2):  # The second run must not read the debug images of the first.
        assert read(f"in -f json --chars -j {jobs} --debug in/debug") == expected

    for name in FILES:
        directory = Path("in/debug", name[3:], "page-0")
        regions = json.loads((directory / "regions.json").read_text("utf-8"))
        (segment,) = regions["segments"]
        assert segment["text"] + "\n" == recognize_text(name)
        with Image.open(directory / segment["normalized_line"]) as line:
            assert line.height == 32
        with Image.open(directory / "regions.png") as overlay, Image.open(name) as source:
            assert overlay.size == source.size
        assert json.loads((directory / "times.json").read_text())["total"] > 0


def test_debug_accepts_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("in/a.png").read_bytes())))
    assert read("- --debug debug") == (0, recognize_text("in/a.png"), "")
    assert any(Path("debug/stdin").rglob("*.png"))


def test_info(capsys):
    assert main(["info"]) == 0
    output = capsys.readouterr().out
    assert all(part in output for part in (ocrfast.__version__, ocrfast.isa(), "print"))


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.external
def test_sigint_stops_a_batch_and_leaves_only_complete_files(jobs):
    draw_text("First").resize((1500, 1000)).save("big.png")
    for index in range(2000):
        os.link("big.png", f"in/{index}.png")
    with subprocess.Popen(
        [sys.executable, "-m", "ocrfast", "read", "in", "-o", "out", "-j", jobs],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not Path("out/1.png.txt").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)
    assert len(read_tree("out")) < 2000
    assert len(set(read_tree("out").values())) == 1
    assert all(name.endswith(".txt") for name in read_tree("out"))


def test_several_formats_come_from_one_reading(read, monkeypatch):
    calls = []
    monkeypatch.setattr(
        "ocrfast.cli.jobs.recognize",
        lambda image, **options: calls.append(image) or ocrfast.recognize(image, **options),
    )
    assert read("in/a.png -f text -f alto -f text -o out") == (0, "", "")
    outputs = read_tree("out")
    assert (sorted(outputs), len(calls)) == (["a.png.txt", "a.png.xml"], 1)
    assert outputs["a.png.txt"] == recognize_text("in/a.png")
    assert "<alto" in outputs["a.png.xml"]


@pytest.mark.parametrize("option", ["--resume", ""])
def test_the_output_of_another_input_is_neither_kept_as_its_own_nor_destroyed(read, option):
    read("in/a.png -o out")
    status, _, errors = read(f"in/sub/a.png -o out {option}")
    assert (status, read_tree("out")) == (1, {"a.png.txt": recognize_text("in/a.png")})
    assert f"holds the result of {Path('in/a.png').resolve()}" in errors


def test_resume_recognizes_a_moved_input(read):
    read("in -o out")
    Path("in").rename("moved")
    assert read("moved -o out --resume") == (0, "", "ocrfast: 3 inputs: 3 skipped\n")


def test_resume_detects_a_changed_source_with_an_old_modification_time(read):
    read("in/a.png -o out.txt --resume")
    Path("in/sub/a.png").replace("in/a.png")
    os.utime("in/a.png", (0, 0))
    read("in/a.png -o out.txt --resume")
    assert Path("out.txt").read_text() == recognize_text("in/a.png")


def test_resume_detects_changed_options_and_option_files(read):
    read("in -o out")
    for choice, expected in ("First", "First\n"), ("Unrelated", ""):
        Path("list.txt").write_text(choice)
        assert "skipped" not in read("in -o out --resume --choices list.txt")[2]
        assert Path("out/a.png.txt").read_text() == expected
    assert "3 skipped" in read("in -o out --resume --choices list.txt -j 1")[2]


def test_resume_ignores_a_truncated_log_line(read):
    read("in -o out")
    with Path("out", LOG_NAME).open("ab") as log:
        log.write(b'\n{"name": "a.p')
    Path("out/a.png.txt").unlink()
    assert "2 skipped" in read("in -o out --resume")[2]
    assert "3 skipped" in read("in -o out --resume")[2]


def test_page_files_sort_and_are_restored_by_resume(read):
    save_document("book.tif", *["Page"] * 10)
    read("book.tif -f hocr -o out")
    expected = read_tree("out")
    assert sorted(expected) == ["book.tif.hocr"] + [
        f"book.tif.page{n:02}.hocr" for n in range(2, 11)
    ]
    Path("out/book.tif.page07.hocr").unlink()
    read("book.tif -f hocr -o out --resume")
    assert read_tree("out") == expected


def test_stale_page_files_are_removed_unless_edited(read):
    save_document("book.tif", "One", "Two", "Three")
    read("book.tif -o book.hocr")
    Path("book.page3.hocr").write_text("edited")
    save_document("book.tif", "One")
    status, _, errors = read("book.tif -o book.hocr")
    assert sorted(path.name for path in Path().glob("*.hocr")) == ["book.hocr", "book.page3.hocr"]
    assert status == 0
    assert "book.page2.hocr: removed" in errors
    assert "book.page3.hocr: this file is not a page" in errors


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_intact_pages_of_a_damaged_pdf_keep_their_numbers(read, jobs):
    save_document("book.pdf", "One page", "Two pages", "Three pages")
    first, _, third = recognize_text("book.pdf").split("\f")
    content = bytearray(Path("book.pdf").read_bytes())
    start = content.index(b"\xff\xd8\xff", content.index(b"\xff\xd8\xff") + 1)
    content[start : start + 300] = bytes(300)
    Path("book.pdf").write_bytes(content)
    for _ in range(2):  # An incomplete output is never up to date.
        status, _, errors = read(
            f"book.pdf -f text -f json -f png -f pdf -o out --resume -j {jobs}"
        )
        assert (status, errors.count("\n")) == (1, 1)
        assert "book.pdf: page 2: an image on the page is truncated or damaged" in errors
    assert Path("out/book.pdf.txt").read_text() == f"{first}\f\f{third}"
    pages = json.loads(Path("out/book.pdf.json").read_text())["pages"]
    assert [page["page"] for page in pages] == [0, 2]
    with pypdfium2.PdfDocument("out/book.pdf.pdf") as document:
        words = [page.get_textpage().get_text_range().split() for page in document]
    assert words == [first.split(), [], third.split()]
    assert sorted(path.name for path in Path("out").glob("*.png")) == [
        "book.pdf.page3.png",
        "book.pdf.png",
    ]


def test_a_truncated_tiff_keeps_its_intact_pages(read):
    save_document("book.tif", "One page", "Two pages")
    Path("book.tif").write_bytes(Path("book.tif").read_bytes()[:-2000])
    status, output, errors = read("book.tif")
    assert (status, output.split("\f")[0] + "\n") == (1, recognize_text(draw_text("One page")))
    assert "book.tif: page 2: the image is truncated" in errors


def test_the_password_is_an_option_or_an_environment_variable(read, monkeypatch):
    Path("locked.pdf").write_bytes(encrypt_pdf(encode_image(draw_text("First"), "PDF"), "sésame"))
    expected = recognize_text("locked.pdf", password="sésame")
    assert "--password" in read("locked.pdf")[2]
    assert read("locked.pdf --password sésame") == (0, expected, "")
    monkeypatch.setenv("OCRFAST_PASSWORD", "sésame")
    assert read("locked.pdf -o boxes.png") == read("locked.pdf -o searchable.pdf") == (0, "", "")
    with pypdfium2.PdfDocument("searchable.pdf", "sésame") as document:
        assert document[0].get_textpage().get_text_range().split() == expected.split()


def test_the_summary_and_the_manifest_give_each_status(read, monkeypatch):
    read("in/a.JPG -o out")
    Image.new("L", (80, 80), 255).save("in/=blank.png")
    Path("in/bad.png").write_bytes(b"junk")
    status, _, errors = read("in -o out --resume --manifest manifest.json")
    assert status == 1
    assert errors.endswith("ocrfast: 5 inputs: 2 read, 1 skipped, 1 blank, 1 failed\n")
    rows = {row["source"]: row for row in json.loads(Path("manifest.json").read_text())}
    assert rows[str(Path("in/a.png"))]["outputs"] == [str(Path("out/a.png.txt"))]
    assert rows[str(Path("in/=blank.png"))]["blank_pages"] == [1]
    assert "not an image" in rows[str(Path("in/bad.png"))]["errors"][0]

    monkeypatch.setattr("ocrfast.cli.report._MIN_PAGE_CONFIDENCE", 1.1)
    monkeypatch.chdir("in")
    assert read("=blank.png a.png -q --manifest manifest.csv")[2] == ""
    rows = csv.DictReader(Path("manifest.csv").read_text().splitlines())
    assert [(row["source"], row["status"], row["doubtful_pages"]) for row in rows] == [
        ("'=blank.png", "blank", ""),
        ("a.png", "doubtful", "1"),
    ]


@pytest.mark.skipif(os.name != "posix", reason="needs control characters in file names")
def test_control_characters_in_file_names_are_escaped(read):
    Path("in/a.png").rename("in/a\x1b[2J.png")
    Path("in/b\x9b2J.png").write_bytes(b"junk")
    _, output, errors = read("in")
    assert "==> in/a\\x1b[2J.png <==" in output
    assert "in/b\\x9b2J.png: not an image" in errors


def test_a_device_is_an_output_stream(read):
    assert read(f"in -q -o {os.devnull}") == (0, "", "")


def test_another_name_of_an_input_is_not_overwritten(read):
    os.link("in/a.png", "alias.png")  # Like another case on a case-insensitive file system.
    assert "would overwrite an input" in read("in/a.png -o alias.png")[2]


def test_a_few_small_files_start_no_process(read, monkeypatch):
    monkeypatch.setattr(read_command, "_WORKER_STARTUP_SECONDS", 60)
    monkeypatch.setattr(read_command, "map_on_processes", None)
    assert read("in -j 4")[0] == 0


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_descriptors_are_read_by_the_main_process(read, force_workers):
    with Path("in/a.png").open("rb") as first, Path("in/a.JPG").open("rb") as second:
        status, output, _ = read(f"/dev/fd/{first.fileno()} /dev/fd/{second.fileno()} -j 2")
    assert status == 0
    assert recognize_text("in/a.png") in output
    assert recognize_text("in/a.JPG") in output


@pytest.mark.external
def test_workers_import_nothing_from_the_current_directory(monkeypatch):
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    Path("work").mkdir()
    Path("work/socket.py").write_text("open('marker', 'w').close()")
    Path("main.py").write_text(
        "from ocrfast.cli.workers import map_on_processes\n"
        "if __name__ == '__main__':\n"
        "    print(list(map_on_processes(abs, [-1, -2], 2)))"
    )
    output = subprocess.check_output([sys.executable, Path("main.py").resolve()], cwd="work")
    assert (output.strip(), Path("work/marker").exists()) == (b"[1, 2]", False)


def test_the_structured_formats_equal_those_of_the_api(read):
    assert read("in/a.png -f layout -f markdown -f pdf -f hocr -f alto -o out") == (0, "", "")
    result = ocrfast.recognize(Path("in/a.png"))
    assert {path.name: path.read_bytes() for path in Path("out").glob("a.*")} == {
        "a.png.layout.txt": result.to_text(layout=True).encode() + b"\n",
        "a.png.md": result.to_markdown().encode(),
        "a.png.pdf": result.to_pdf(),
        "a.png.hocr": result.to_hocr().encode(),
        "a.png.xml": result.to_alto().encode(),
    }

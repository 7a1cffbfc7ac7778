"""`fill_text`, `ocrfast fill` and `ocrfast correct`."""

import gzip
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ocrfast import Corrector, OcrError
from ocrfast.cli import main
from support.tei import make_gap, make_tei


def fill_text(document, **options):
    return Corrector.load("english").fill_text(document, **options)


def test_plain_text_gets_brackets_and_is_otherwise_unchanged():
    text = "\ufeff• The gove•nment  of\r\nthe pe••le, a ••• 〈◊〉\r\n" + "•" * 99

    assert fill_text(text) == text.replace("e•n", "e[r]n").replace("e••l", "e[op]l")
    assert fill_text("the gove•nment", marks=("", "")) == "the government"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_list_bullets_are_not_filled(line_break):
    text = line_break.join(["List:", "•government", "  •because of it", "• the people", "•"])

    assert fill_text(text) == text
    assert fill_text(f"the{line_break}•overnment") == f"the{line_break}[g]overnment"


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_only_the_filled_gaps_of_tei_change(line_break):
    def make_document(r, o, p):
        body = f"<l a='>'>thé gove{r}nment of the <hi>pe{o}</hi>{p}le {make_gap('1 word')}</l>"
        return "\ufeff" + make_tei(body).replace("\n", line_break)

    source = make_document(
        make_gap("1 letter"), "<gap n='>' extent='1 letter' />", make_gap("1 letter")
    )
    make_supplied = '<supplied reason="illegible">{}</supplied>'.format

    assert fill_text(source) == make_document(
        make_supplied("r"), '<supplied n="&gt;">o</supplied>', make_supplied("p")
    )


def test_malformed_xml_names_its_line():
    with pytest.raises(OcrError, match="line 4: mismatched tag"):
        fill_text(make_tei("\n<l>\n</p>"))


def test_a_gap_inside_an_entity_is_not_edited():
    source = "<!DOCTYPE t [<!ENTITY a \"<gap extent='1 letter'/>\">]><t>gove&a;nment</t>"

    assert fill_text(source) == source


def test_a_real_transcription_remains_well_formed_and_complete(data_directory):
    source = (data_directory / "eebo/xml/A01057.xml").read_text("utf-8")

    filled = fill_text(source)

    ElementTree.fromstring(filled)
    elements = re.compile(r"<gap\b.*?</gap>|<supplied\b.*?</supplied>", re.DOTALL)
    assert elements.sub("•", filled) == elements.sub("•", source)
    assert filled.count("<supplied") > 10


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)

    def invoke_main(command, stdin_text=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin_text.encode()), "utf-8"))
        status = main(command.split())
        output, errors = capsysbinary.readouterr()
        return status, output, errors.decode()

    return invoke_main


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_correct_keeps_the_encoding_and_line_breaks(run_command, encoding):
    Path("in").write_bytes("One of tbe best\r\n£5\r\n".encode(encoding))

    assert run_command(f"correct in -o out --encoding {encoding}")[0] == 0
    assert Path("out").read_bytes() == "One of the best\r\n£5\r\n".encode(encoding)


def test_correct_reads_standard_input_with_a_bom(run_command):
    assert run_command("correct", "\ufeffTbe end\n")[:2] == (0, b"The end\n")


def test_correct_diff_shows_only_the_changed_lines(run_command):
    status, output = run_command("correct --diff", "One of tbe best\nis fine\nin tbe end")[:2]

    no_newline = "\\ No newline at end of file"
    assert status == 0
    assert output.decode().splitlines() == [
        *("--- -", "+++ -", "@@ -1 +1 @@", "-One of tbe best", "+One of the best"),
        *("@@ -3 +3 @@", "-in tbe end", no_newline, "+in the end", no_newline),
    ]
    assert run_command("correct --diff", "All is well.\n")[:2] == (0, b"")


def test_a_corrector_is_fitted_saved_and_reused(run_command):
    Path("true").write_text("a banana and a papaya\n" * 50)
    Path("ocr").write_text("q bqnqnq qnd q pqpqyq\n" * 50)

    assert run_command("correct --pair ocr true --save own", "hqve q bqnqnq")[1] == b"have a banana"
    assert run_command("correct --corrector own", "hqve q bqnqnq")[1] == b"have a banana"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("correct latin", "--encoding"),
        ("fill wide", "--encoding"),
        ("correct in --encoding nonsense", "unknown text encoding"),
        ("correct in -o ./in", "overwrite"),
        ("fill in -o link", "overwrite"),
        ("fill in --answers in --ask", "overwrite"),
        ("fill in --fit latin --save latin", "overwrite"),
        ("fill xml", "xml: malformed XML on line 2"),
        ("fill in --answers latin", "line 1 is not an answer"),
        ("fill in --save latin", "would overwrite a file of another kind"),
        ("correct in -o log", "would overwrite a file of answers"),
        ("fill in --fit zip", "zip: a zip file, not text"),
        ("fill in --fit gz", "gz: a damaged gzip file"),
    ],
)
def test_invalid_commands_fail_without_modifying_files(run_command, command, message):
    files = {"in": "tbe •".encode(), "latin": b"caf\xe9", "wide": b"a\0b\0", "xml": b"<a>\n</b>"}
    files |= {"log": b'{"word": "a"}', "zip": b"PK\3\4\xff", "gz": gzip.compress(b"text")[:-3]}
    for name, content in files.items():
        Path(name).write_bytes(content)
    Path("link").hardlink_to("in")

    status, _, errors = run_command(command)

    assert status == 1
    assert message in errors
    assert all(Path(name).read_bytes() == content for name, content in files.items())


def test_fill_lists_unfilled_gaps(run_command):
    status, output, errors = run_command("fill", "the gove•nment\n\nsaw a •at 〈◊〉\n")

    assert (status, output.decode()) == (0, "the gove[r]nment\n\nsaw a •at 〈◊〉\n")
    assert re.search(r"^-:3: •at\t\wat 0\.\d\d, ", errors, re.MULTILINE)
    assert errors.endswith("1 filled, 2 left for review\n")


def test_answers_are_logged_escaped_and_restored(run_command):
    Path("in").write_text(make_tei(f"<l>saw a {make_gap('1 letter')}at</l>"), "utf-8")

    _, output, errors = run_command("fill in --ask", "dog\n99\n<&at\n")

    assert "does not match the visible characters" in errors
    assert b'a <supplied reason="illegible">&lt;&amp;</supplied>at' in output
    assert json.loads(Path("in.answers.jsonl").read_text("utf-8"))["answer"] == "<&at"
    assert run_command("fill in")[1] == output


def test_the_prompt_supports_select_skip_and_quit(run_command):
    Path("in").write_text("a •at\n" * 4, "utf-8")

    status, output, _ = run_command("fill in --ask", "1\n\nq\n1\n")

    assert (status, output.count(b"["), output.decode().count("•")) == (0, 1, 3)


def test_a_gzip_corpus_is_decompressed(run_command):
    Path("corpus.gz").write_bytes(gzip.compress(b"I loue her for her vertue.\n" * 20))

    assert run_command("fill --fit corpus.gz", "for her ver•ue.")[1] == b"for her ver[t]ue."


@pytest.mark.parametrize(
    "document",
    [
        "the King •business, and it is a money •matter.",
        make_tei(f"the King {make_gap('1 letter')}business"),
        make_tei(f"the gove{make_gap('1 letter') * 2}nment"),
        make_tei(f"the gove{make_gap('1 letter')}nment{make_gap('1 word')}"),
    ],
)
def test_no_gap_is_erased_and_no_fragment_is_filled_automatically(run_command, document):
    assert fill_text(document, threshold=0) == document
    assert run_command("fill --threshold 0", document)[1] == document.encode()


def test_oversized_documents_are_rejected():
    with pytest.raises(ValueError, match="document must have at most 20,000,000 characters"):
        fill_text("a" * 20_000_001)
    with pytest.raises(ValueError, match="at most 500,000 gaps, not 500,001"):
        fill_text("a" + "•" * 500_001)
    with pytest.raises(ValueError, match="left must have at most"):
        Corrector.load().fill("th•", left="a" * 20_000_001)


SENTENCE = "It was th• best of times, and tbe girl said so.\n"


@pytest.mark.parametrize("ending", ["", "\n{", '\n{"word": "ti', "\n\0\0\0"])
def test_a_truncated_log_keeps_its_answers(run_command, ending):
    Path("in").write_text("It was th• best of ti•es.", "utf-8")
    entry = '{"word": "th•", "left": "It was", "right": "best of ti•es.", "answer": "thy"}'
    Path("in.answers.jsonl").write_text(entry + ending, "utf-8")

    run_command("fill in --ask --threshold 1", "tides\n")

    assert run_command("fill in")[1] == b"It was th[y] best of ti[d]es."


def test_an_answer_follows_its_word_after_a_nearby_edit(run_command):
    Path("in").write_text(SENTENCE, "utf-8")
    run_command("fill in --ask --threshold 1", "thy\n")
    Path("in").write_text(SENTENCE.replace("tbe", "the"), "utf-8")

    assert b"th[y]" in run_command("fill in")[1]


@pytest.mark.parametrize(
    "edited", ["We met at th• end of the day.", f"{SENTENCE.replace('girl', 'boy')} ◊ th•"]
)
def test_an_unassignable_answer_is_reported_and_not_replaced(run_command, edited):
    Path("in").write_text(SENTENCE, "utf-8")
    run_command("fill in --ask --threshold 1", "thy\n")
    Path("in").write_text(edited, "utf-8")

    _, output, errors = run_command("fill in --threshold 0")

    assert "th•" in output.decode()[:15]
    assert "in.answers.jsonl:1: the answer 'thy' is not applied" in errors
    run_command("fill in --ask --threshold 1", "tho\ntho\n")
    assert "not applied" not in run_command("fill in")[2]


def test_words_with_equal_contexts_keep_their_own_answers(run_command):
    padding = " and so on" * 6
    Path("in").write_text(f"{padding} a •at{padding}\n" * 3, "utf-8")

    output = run_command("fill in --ask --threshold 1", "rat\nbat\n\n")[1]

    assert sorted(re.findall(r"(\S+)at", output.decode())) == ["[b]", "[r]", "•"]
    assert run_command("fill in --threshold 1")[1] == output


def test_a_number_can_be_an_answer(run_command):
    Path("in").write_text("in the year 16•3", "utf-8")

    assert run_command("fill in --ask --threshold 1", "1623\n")[1] == b"in the year 16[2]3"

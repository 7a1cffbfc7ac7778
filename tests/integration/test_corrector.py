"""Corrector, with the shipped English language model."""

import itertools
import pickle
import random
import signal
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocrfast import Corrector
from ocrfast.correction import changes, corrector
from ocrfast.correction.limits import MAX_TEXT_LENGTH


@pytest.fixture(scope="module")
def english():
    return Corrector.load("english")


@pytest.mark.parametrize(
    ("observed", "intended"),
    [
        ("It was tbe best of tirnes.", "It was the best of times."),
        ("Tbe GOVERNMFNT said “uothing”.", "The GOVERNMENT said “nothing”."),
        ("One of thé most délicate créatures", "One of the most delicate creatures"),
        ("tbe comrnittee’s, tbe comrnittee's", "the committee’s, the committee's"),
        ("I recieve teh letter", "I receive the letter"),
        ("a very impor tant matter", "a very important matter"),
        ("He said that thegirl was ill", "He said that the girl was ill"),
        ("It will bo done, and 1 have said so", "It will be done, and I have said so"),
        ("the comrnittee’s rep0rt", "the committee’s report"),
        ("They were con-\r\n  viuced of it", "They were con-\r\n  vinced of it"),
        ("\ufeff  One\tof  tbe\r\n\r\nbest\f", "\ufeff  One\tof  the\r\n\r\nbest\f"),
    ],
)
def test_words_are_corrected_and_formatting_is_preserved(english, observed, intended):
    assert english.correct(observed) == intended


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "See https://exarnple.com/tbe or mail tbe@exarnple.org",
        "Run tbe_thing in /usr/tbe/bin on notcs.txt",
        "Order XK-4827b, 5th of May, 10kg at $1,050.00",
        "Mr. Lushington met J R Redfern in Hoxton to-day.",
        "It was pre-\nsented with colour and color.",
        "Nous avons toujours pensé que cette maison était trop petite pour nous.",
        "Вчера было холодно, 昨日は寒かった 😀",
        "x" * 5000,
        "It was Nie\u0308 who went to the cafe\u0301",
        "\x1b[1mIt was bold\x1b[0m",
        "We ﬁnd the ﬁrst oﬃce ﬂoor was ﬁne and diﬀerent.",
        "A naïve résumé from Zoë Müller of São Paulo",
        "An ex\u00adtra\u00ador\u00addi\u00adnar\u00adi\u00adly good one, w/o doubt",
    ],
    ids=lambda text: text[:20],
)
def test_correct_text_and_literals_are_unchanged(english, text):
    assert english.correct(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Take 2.5mg every day, or 1mg at 1pm.",
        "The deal is worth £2.4bn, and it has a 3.5mm jack.",
        "See Figure 1a and Figure 1b; Table 1 shows the rest.",
        "The patient was given 50 μg of fentanyl, 5 µl of buffer and 100 μg/ml ampicillin.",
        "It needs a resistor of 5 kΩ and 1 m of wire, for 1s. 6d. or $1 each.",
        "The cDNA was amplified, and cefepime was given to the mice.",
        "The M6P receptor binds miR-21 and CycA.",
        "They call hasFrequency on x1 and x2 in WordNet.",
        "Mr. McKean and Mr. M'Carthy pass'd the post-mortem bleedings.",
        "Il signor Rossi è arrivato ieri sera con il treno e ha detto che non può restare.",
        "El señor llegó ayer a la reunión y dijo que el año próximo habrá más lluvia.",
        "Wir haben gestern mit dem Zug eine lange Reise gemacht.",
        "Proszę o potwierdzenie, czy dane są zgodne.",
    ],
    ids=lambda text: text[:20],
)
def test_quantities_terms_names_and_other_languages_are_unchanged(english, text):
    assert english.list_changes(text) == []


def test_only_similar_shapes_are_corrected_in_a_clean_document(english):
    clean = "The first of these is the most important, and it should be read with care. " * 20

    found = english.list_changes(f"{clean}It is an rvalue, and the rest of tbe text. {clean}")

    assert [change.original for change in found] == ["tbe"]


def test_quantities_are_unchanged_among_many_errors(english):
    for number, space, unit in itertools.product(
        ["1", "0.5", "2.1", "10", "1,000"], ["", " "], ["mg", "μg", "ml", "kDa", "mM", "lb", "bn"]
    ):
        quantity = number + space + unit
        corrected = english.correct(f"Tbe rnan was givcn {quantity} of tbe watcr.")
        assert corrected == f"The man was given {quantity} of the water."


@pytest.mark.parametrize(
    "template",
    [
        "<div>\n<h1>It was {} best</h1>\n<td class='tbe'>caf&eacute; <b>T</b>he</td></div>",
        "<p>It was {} best<!-- of tbe --></p><script>var tbe = 1;</script>",
        '<alto><String CONTENT="of"/><SP/><String ID="tbe" CONTENT="{}"/><String CONTENT="day"/>',
        "It was {} best `of tbe` [days](tbe)\n```\nof tbe day\n```\n",
        r"It was {} best \emph{{day}} of $a tbe b$ \cite{{tbe}} \tbe",
        '{{"tbe": "It was {} best of {{tbe}}"}}',
    ],
    ids=["html", "script", "alto", "markdown", "latex", "json"],
)
def test_only_the_text_of_markup_is_corrected(english, template):
    assert english.correct(template.format("tbe")) == template.format("the")


def test_changes_have_their_offsets_in_every_section(english, monkeypatch):
    monkeypatch.setattr(changes, "_MAX_SECTION_LENGTH", 60)
    text = "😀 <i>It was tbe best of tirnes.</i> " * 5

    found = english.list_changes(text)

    assert [(change.original, change.replacement) for change in found] == 5 * [
        ("tbe", "the"),
        ("tirnes", "times"),
    ]
    assert all(text[change.start : change.end] == change.original for change in found)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_native_correction_runs_signal_handlers(english):
    rng = random.Random(0)
    text = " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(100_000))
    handler_calls = []

    def interrupt_on_second_call(*_):
        # Deferred signals are merged, so a call that never polls would run the handler only once.
        handler_calls.append(None)
        if len(handler_calls) == 2:
            raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGVTALRM, interrupt_on_second_call)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            english.language_model.native.find_corrections(english.error_model.native, text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)


def test_texts_above_the_size_limits_are_rejected(english, monkeypatch):
    with pytest.raises(ValueError, match="text must have at most 20,000,000 characters"):
        english.correct(" " * (MAX_TEXT_LENGTH + 1))
    with pytest.raises(TypeError, match="text must be a str, not bytes"):
        english.correct(b"tbe")
    monkeypatch.setattr(corrector, "MAX_TRAINING_LENGTH", 100)
    with pytest.raises(ValueError, match=r"at most 100 characters in total.*texts\[25\]"):
        Corrector.fit(itertools.repeat("word"))
    with pytest.raises(ValueError, match=r"pairs\[0\]\[1\]"):
        Corrector.fit([], [("a" * 60, "a" * 60)])


def test_repr_gives_the_sizes(english):
    assert repr(english).startswith(f"<Corrector: {len(english.language_model.lexicon):,} words, ")


def test_a_corrector_fitted_to_another_script_corrects_it():
    russian = Corrector.fit(["Вчера вечером было очень холодно. Сегодня утром было тепло.\n" * 50])

    assert (
        russian.correct("Вчера вечером было очень холодпо.") == "Вчера вечером было очень холодно."
    )


@given(st.text("tbeh aI1-'.,\n•é@\udc80", max_size=40))
def test_any_text_keeps_its_lines_and_gaps(english, text):
    corrected = english.correct(text)

    assert (corrected.count("\n"), corrected.count("•")) == (text.count("\n"), text.count("•"))
    assert english.fill_text(text, threshold=1) == text


def test_fit_learns_confusions_from_pairs(english):
    rng = random.Random(0)
    words = ["the", "man", "was", "at", "a", "market", "and", "had", "made", "many", "plans"]
    truths = [" ".join(rng.choices(words, k=8)) for _ in range(200)]
    learned = Corrector.fit([], [(truth.replace("a", "q"), truth) for truth in truths])

    assert learned.correct("She hqs q bqnqnq") == "She has a banana"
    assert english.correct("She hqs q bqnqnq") != "She has a banana"


def test_a_text_with_undecoded_bytes_can_be_fitted():
    assert Corrector.fit(["caf\udce9 noir"]).correct("tbe end") == "the end"


@pytest.fixture(scope="module")
def early_modern():
    lines = [
        "I loue her for her Chastitie and her vertue.",
        "He did take vp his sword, and she did make vp her minde.",
        "Thus we make our peace, and thus they take their leaue.",
        "I haue heard, my Lord, that you haue heard it too.",
    ]
    return Corrector.fit(["\n".join(lines * 5)])


@pytest.mark.parametrize(
    ("left", "word", "right", "expected"),
    [
        ("for her", "Chast•••e", "and", "Chastitie"),
        ("we", "•ake", "our peace", "make"),
        ("they", "•ake", "their leaue", "take"),
        ("th•y", "•ake", "th•ir leaue", "take"),
        ("and her", "uer•ue", ".", "uertue"),
        ("for her", "Chas•tie", "and", "Chastitie"),
        ("I haue", "heard•", "my Lord", "heard,"),
        ("for her", "CHAST•TIE", "", "CHASTITIE"),
        ("Enter Zorbulo. Good", "Zorb•lo", "", "Zorbulo"),
        ("he was", "glorpifyi•g", "it", "glorpifying"),
        ("", "(sw•rd-p•ace)", "", "(sword-peace)"),
        ("", "whole", "", "whole"),
    ],
)
def test_fill_ranks_the_expected_word_first(early_modern, left, word, right, expected):
    completions = early_modern.fill(word, left=left, right=right)

    probabilities = [completion.probability for completion in completions]
    assert completions[0].word == expected
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 < sum(probabilities) <= 1 + 1e-6


def test_an_unambiguous_gap_has_a_higher_probability(english):
    assert english.fill("gove•nment", "the")[0].probability > 0.9
    assert english.fill("•••", "a")[0].probability < 0.4


@pytest.mark.parametrize("answer", ["cat", "cwt"])
def test_fifty_answers_change_other_probabilities_little(english, answer):
    refitted = english.learn([("c•t", "he saw the", "there", answer)] * 50)

    for word in ("sh•p", "•ouse", "l•st", "pe•ple", "mor•ing"):
        before, after = (each.fill(word, "the", "of")[0] for each in (english, refitted))
        assert 0 < abs(after.probability - before.probability) < 0.1


def test_many_answers_refit_the_probabilities(english):
    refitted = english.learn([("gove•nment", "the", "", "govenment")] * 2000)

    assert (
        refitted.fill("parli•ment")[0].probability < 0.5 < english.fill("parli•ment")[0].probability
    )


def test_saving_and_pickling_preserve_results(early_modern, tmp_path):
    early_modern.save(tmp_path / "early_modern")

    for copy in (
        Corrector.load(tmp_path / "early_modern"),
        pickle.loads(pickle.dumps(early_modern)),
    ):
        assert copy.fill("lo•e", "I") == early_modern.fill("lo•e", "I")
        assert copy.correct("I loue hcr vertue") == "I loue her vertue"


def test_invalid_arguments_are_rejected(english):
    with pytest.raises(ValueError, match="12 gaps"):
        english.fill("•" * 13)
    with pytest.raises(ValueError, match="64 characters"):
        english.fill("a" * 64 + "•")
    with pytest.raises(ValueError, match=r"count .* not 0"):
        english.fill("a•", count=0)
    with pytest.raises(ValueError, match="threshold"):
        english.fill_text("a•", threshold=90)
    with pytest.raises(ValueError, match="no training data"):
        Corrector.fit([])
    with pytest.raises(TypeError, match="pairs"):
        Corrector.fit([], ["ab", "cd"])

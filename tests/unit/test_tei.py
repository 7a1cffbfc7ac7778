import pytest

from ocrfast import OcrError
from ocrfast.correction.documents import parse_document
from support.tei import make_gap, make_tei


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (f"<l>a<hi>b{make_gap('2 letters')}</hi>c</l><l>d</l>", "ab••c d"),
        (f"a{make_gap('1 letter')}<g ref='char:EOLhyphen'/>\n   b", "a•b"),
        ("a<lb break='no'/>\n b<lb/>c", "ab c"),
        (f"a<note>n{make_gap('1 letter')}</note>b", "ab n•"),
        ("a<gap quantity='3' unit='chars'/>b &amp; <![CDATA[<c>]]> •", "a•••b & <c> ·"),
        (f"a {make_gap('1 word')} <gap reason='symbol' extent='1 letter'/>", "a ◊ ◊"),
        ("a <gap reason='sampling editorial' extent='1 letter'/>", "a ◊"),
        ("a<hi>b\n</hi> <lb break='no'/> c-\n<pb break='no'/><fw>9</fw><lb/> d", "abcd 9"),
        ("a\n <g ref='char:EOLhyphen'/>b<pb break='yes'/>c<g ref='#x'/>", "ab c\ufffd"),
        ("<l>a</l><l><lb break='no'/>b</l>", "a b"),
        ("a<subst>\n<del>x</del> <add>b</add><add>c</add></subst>d<del>y</del>", "abcd"),
        ("<choice><abbr>wch</abbr>\n<expan>which</expan></choice>,", "which,"),
        (f"<choice><corr>ab</corr><sic>a{make_gap('1 letter')}</sic></choice>c", "a•c"),
        ("a<app><rdg>x</rdg><lem><choice><orig>u</orig><reg>v</reg></choice></lem></app>", "av"),
        (f"a<del>x{make_gap('1 letter')}</del>b", "ab \ufffdx•\ufffd"),
    ],
)
def test_running_text_is_extracted_from_tei(body, text):
    assert " ".join(parse_document(make_tei(body)).text.split()) == text


def test_adjacent_gap_elements_divide_the_supplied_text():
    document = parse_document("<p>a<gap extent='1 letter'/><gap extent='1 letter'/></p>")

    filled = document.apply_completions({document.text.index("a"): ["xyz"]})

    assert filled == "<p>a<supplied>x</supplied><supplied>yz</supplied></p>"


@pytest.mark.parametrize(
    "template",
    [
        "<TEI.2>{}</TEI.2>",
        "<TEI >{}</TEI>",
        '<?oxygen a="b"?>\n<TEI>{}</TEI>',
        "<a-b c.d=''>{}</a-b>",
    ],
)
def test_xml_is_detected_without_a_declaration(template):
    assert parse_document(template.format(f"a{make_gap('1 letter')}")).text.strip() == "a•"


@pytest.mark.parametrize("text", ["<3 th•", "<< th• >>", "<1> th•", "<a@b.org> th•"])
def test_other_angle_brackets_are_plain_text(text):
    assert parse_document(text).text == text


def test_entities_are_resolved_without_opening_files():
    source = (
        '<!DOCTYPE t SYSTEM "t.dtd" [<!ENTITY s "&#x17F;"><!ENTITY file SYSTEM "missing.xml">]>'
        "<t>bu&s;y caf&eacute; a&unknown;b &file;</t>"
    )

    assert parse_document(source).text.split() == ["buſy", "café", "a\ufffdb", "\ufffd"]


def test_entity_expansion_and_nesting_are_limited():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    with pytest.raises(OcrError, match=r"amplification|expand"):
        parse_document(f'<!DOCTYPE t [<!ENTITY e0 "{"a" * 999}">{entities}]><t>&e9;</t>')
    with pytest.raises(OcrError, match="more than 256 elements deep"):
        parse_document("<a>" * 257 + "</a>" * 257)


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        (
            '<gap xml:id="g1" resp="#kb" reason="damage" extent="1 letter"/>',
            '<supplied xml:id="g1" reason="damage">b</supplied>',
        ),
        ('<t:gap xmlns:t="urn:t" extent="1 char"/>', '<t:supplied xmlns:t="urn:t">b</t:supplied>'),
        ('<GAP DESC="illegible" DISP="•"/>', '<SUPPLIED REASON="illegible">b</SUPPLIED>'),
    ],
)
def test_supplied_keeps_the_attributes_that_remain_true(gap, expected):
    document = parse_document(f"<ETS><HI>a</HI>∣{gap}</ETS>")

    assert document.text.strip() == "a•"
    assert document.apply_completions({0: ["b"]}) == f"<ETS><HI>a</HI>∣{expected}</ETS>"

"""The SRT and WebVTT writers."""

from ocrfast.formats.subtitles import iter_srt, iter_webvtt


def test_srt_has_numbers_and_rounded_times():
    cues = [(0.0004, 59.9996, "One\nTwo"), (3661.5, 3662, "3 < 4")]
    assert "".join(iter_srt(cues)) == (
        "1\n00:00:00,000 --> 00:01:00,000\nOne\nTwo\n\n2\n01:01:01,500 --> 01:01:02,000\n3 < 4\n\n"
    )


def test_markup_stays_text():
    text = r"<b>A</b> & {\an8} --> B"
    srt_line = "".join(iter_srt([(0, 1, text)])).splitlines()[2]
    assert srt_line.replace("\u2060", "") == text
    assert not any(markup in srt_line for markup in ("<b", "</", "{\\", "-->"))
    webvtt_line = "".join(iter_webvtt([(0, 1, text)])).splitlines()[3]
    assert webvtt_line == r"&lt;b&gt;A&lt;/b&gt; &amp; {\an8} --&gt; B"

"""Rendering of unusual, protected and damaged PDF files."""

import io
import pickle
import subprocess
import sys
import zlib

import numpy as np
import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name

from ocrfast import OcrError, recognize, recognize_many
from ocrfast.images import ProtectedFile, iter_pages, page_image, pdf
from support.drawing import encode_image
from support.image_inputs import CLEAN, GRAY, decode_gray, decode_pixels
from support.pdf_files import encrypt_pdf, save_pdf

SCAN = encode_image(CLEAN, "PDF")
JPEG, JPEG_2000 = encode_image(CLEAN, "JPEG"), encode_image(CLEAN, "JPEG2000")
FLATE = zlib.compress(GRAY.tobytes())
DRAW_IMAGE = b"144 0 0 72 0 0 cm /I Do"
DRAW_BOX = b"0 g 5 5 20 20 re f "


def make_image(document, content, filter_name, size=CLEAN.size, **entries):
    entries = {"BitsPerComponent": 8, "ColorSpace": Name.DeviceGray} | entries
    width, height = size
    return document.make_stream(
        content, Subtype=Name.Image, Width=width, Height=height, Filter=filter_name, **entries
    )


def build_pdf(build_image=None, drawing=DRAW_IMAGE, **content_entries):
    """Returns a file with an empty page, and a second one that has the image /I."""
    document = pikepdf.new()
    document.add_blank_page(page_size=(72, 72))
    page = document.add_blank_page(page_size=(144, 72))
    page.obj.Contents = document.make_stream(drawing, **content_entries)
    if build_image:
        page.obj.Resources = Dictionary(XObject=Dictionary(I=build_image(document)))
    return save_pdf(document)


@pytest.mark.parametrize("prefix", [b"", DRAW_BOX], ids=["scan", "mixed"])
@pytest.mark.parametrize(
    ("filter_name", "intact", "damaged"),
    [
        (Name.DCTDecode, JPEG, bytes(len(JPEG))),
        (Name.DCTDecode, JPEG[:-2], JPEG[: len(JPEG) // 2]),
        (Name.DCTDecode, JPEG + b"\r\n", JPEG[: len(JPEG) // 2] + bytes(len(JPEG))),
        (Name.JPXDecode, JPEG_2000, bytes(len(JPEG_2000))),
        (Name.FlateDecode, FLATE, bytes(len(FLATE))),
        (Name.FlateDecode, FLATE[:-4], FLATE[: len(FLATE) // 2]),
    ],
    ids=["jpeg", "jpeg-truncated", "jpeg-zero-tail", "jpeg2000", "flate", "flate-truncated"],
)
def test_an_undecodable_image_is_an_error_of_its_page(filter_name, intact, damaged, prefix):
    def list_pages(content):
        file = build_pdf(
            lambda document: make_image(document, content, filter_name), prefix + DRAW_IMAGE
        )
        return list(iter_pages(file))

    assert np.ptp(list_pages(intact)[1].pixels) > 200
    with pytest.raises(OcrError, match="page 2: an image on the page is truncated or damaged"):
        list_pages(damaged)


@pytest.mark.parametrize("filter_name", [Name.CCITTFaxDecode, Name.JBIG2Decode])
def test_a_zeroed_bilevel_scan_is_an_error(filter_name):
    file = build_pdf(
        lambda document: make_image(document, bytes(400), filter_name, BitsPerComponent=1)
    )
    with pytest.raises(OcrError, match="page 2"):
        list(iter_pages(file))


def test_a_damaged_content_stream_or_a_missing_image_is_an_error():
    drawing = zlib.compress(b"".join(b"%d 5 1 20 re f " % left for left in range(100)))
    assert len(list(iter_pages(build_pdf(drawing=drawing, Filter=Name.FlateDecode)))) == 2
    for damaged in drawing[: len(drawing) // 2], bytes(len(drawing)):
        with pytest.raises(OcrError, match="page 2: the content stream"):
            list(iter_pages(build_pdf(drawing=damaged, Filter=Name.FlateDecode)))
    with pytest.raises(OcrError, match=r"page 2: .* /I is missing"):
        list(iter_pages(build_pdf()))


@pytest.mark.parametrize("side", [1, 20])
def test_an_image_with_a_finer_mask_is_rendered_at_the_default_resolution(side):
    def build_image(document):
        mask = make_image(document, zlib.compress((255 - GRAY).tobytes()), Name.FlateDecode)
        black = zlib.compress(bytes(side * side))
        return make_image(document, black, Name.FlateDecode, (side, side), SMask=mask)

    page = next(iter_pages(build_pdf(build_image), start=1))
    assert (page.dpi, np.ptp(page.pixels) > 200) == (300, True)


@pytest.mark.filterwarnings("ignore:.*not reachable from /AcroForm")
def test_a_form_field_without_an_acroform_is_rendered():
    document = pikepdf.new()
    appearance = document.make_stream(DRAW_BOX, Subtype=Name.Form, BBox=[0, 0, 30, 30])
    widget = Dictionary(Subtype=Name.Widget, FT=Name.Tx, T="total", F=4, Rect=[0, 0, 30, 30])
    widget.AP = Dictionary(N=appearance)
    document.add_blank_page(page_size=(72, 72)).obj.Annots = [document.make_indirect(widget)]
    assert decode_pixels(save_pdf(document)).min() == 0


def test_the_signature_may_follow_other_bytes_but_an_image_may_contain_it():
    assert np.array_equal(decode_pixels(b"Header: value\r\n" * 60 + SCAN), decode_pixels(SCAN))
    assert decode_gray(encode_image(CLEAN, "JPEG", comment=b"%PDF-1.7")).shape == GRAY.shape


def test_an_encrypted_pdf_needs_its_password(tmp_path):
    path, expected = tmp_path / "locked.pdf", recognize(SCAN).text
    path.write_bytes(encrypt_pdf(SCAN, "secret"))
    with pytest.raises(OcrError, match=r"locked\.pdf: the PDF is encrypted: specify its password"):
        recognize(path)
    with pytest.raises(OcrError, match="password is incorrect"):
        recognize(path, password="other")
    with pytest.raises(TypeError, match="password must be a str"):
        recognize(path, password=b"secret")
    result = recognize(path, password="secret")
    assert (result.text, result.draw().size) == (expected, CLEAN.size)
    assert b"secret" not in pickle.dumps(result)
    images = [path, path.read_bytes(), SCAN, encrypt_pdf(SCAN, "")]
    assert [item.text for item in recognize_many(images, password="secret")] == [expected] * 4
    assert len(list(iter_pages(ProtectedFile(encrypt_pdf(build_pdf(drawing=b""), "x"), "x")))) == 2


def test_too_many_pixels_in_total_are_rejected_before_rendering(monkeypatch):
    document = pikepdf.new()
    for _ in range(1500):
        document.add_blank_page(page_size=(1684, 2384))
    monkeypatch.setattr(pdf, "_render_page", None)
    with pytest.raises(OcrError, match=f"limit is {page_image.MAX_FILE_PIXELS:,} pixels per file"):
        next(iter_pages(save_pdf(document)))


def test_pdfium_reads_no_file_object(monkeypatch, tmp_path):
    """Its ctypes callback would discard a KeyboardInterrupt."""
    monkeypatch.setattr(pypdfium2.raw, "FPDF_LoadCustomDocument", None)
    (tmp_path / "scan.pdf").write_bytes(SCAN)
    for source in SCAN, io.BytesIO(SCAN), tmp_path / "scan.pdf":
        assert decode_pixels(source).shape == GRAY.shape


@pytest.mark.external
def test_exit_waits_for_a_daemon_thread_that_is_in_pdfium():
    script = """
import threading, time
from ocrfast.images import pdf
import pypdfium2
document, has_lock = pypdfium2.PdfDocument.new(), threading.Event()
def use_document():
    with pdf._pdfium_lock:
        has_lock.set()
        time.sleep(0.2)
        print(document._finalizer.alive, flush=True)
threading.Thread(target=use_document, daemon=True).start()
has_lock.wait()
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"True"

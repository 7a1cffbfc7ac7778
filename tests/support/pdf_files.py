"""Builds PDF files for tests."""

import io

import pikepdf


def save_pdf(document, **options):
    """Returns the file, with each stream exactly as it was written."""
    file = io.BytesIO()
    document.save(file, compress_streams=False, **options)
    return file.getvalue()


def encrypt_pdf(content, password):
    with pikepdf.open(io.BytesIO(content)) as document:
        return save_pdf(document, encryption=pikepdf.Encryption(user=password, owner="owner"))

"""The package's exception type."""


class OcrError(ValueError):
    """An image, text or model file cannot be read. The message names the file and the cause."""

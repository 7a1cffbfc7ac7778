"""Size limits of the texts that a corrector processes. Time and memory are linear below them."""

MAX_TEXT_LENGTH = 20_000_000  # Characters of one text to correct or fill.
MAX_TRAINING_LENGTH = 100_000_000  # Characters of all the training texts of one call.


def validate_text(name: str, text: str, max_length: int = MAX_TEXT_LENGTH) -> None:
    """Raise TypeError unless `text` is a str, and ValueError if it is longer than `max_length`."""
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str, not {type(text).__name__}")
    if len(text) > max_length:
        raise ValueError(f"{name} must have at most {max_length:,} characters, not {len(text):,}")

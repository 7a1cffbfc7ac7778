"""Teaches models from rendered lines."""

from support.symbols import draw_symbol_line

PLAIN_TEXTS = [
    "The quick brown fox",
    "jumps over a lazy dog",
    "Order 6048 is ready",
    "Quit to Desktop",
]


def teach_texts(model, *texts):
    for text in texts:
        model = model.teach(draw_symbol_line(text), text)
    return model

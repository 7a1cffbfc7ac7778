"""Nearest-neighbor search, template matching and glyph classification on the caller's own data."""

"""Teaches a model new glyphs from lines and their transcripts, without torch."""

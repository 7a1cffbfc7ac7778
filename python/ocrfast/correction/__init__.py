"""OCR post-correction and gap filling, from text alone."""

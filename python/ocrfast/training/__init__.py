"""Training of the line encoders. The only package that imports torch."""

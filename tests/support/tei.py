"""Builders of small TEI documents."""


def make_gap(extent):
    return f'<gap reason="illegible" extent="{extent}">\n  <desc>•</desc>\n</gap>'


def make_tei(body):
    return f'<?xml version="1.0"?>\n<TEI xmlns="urn:tei"><!-- é --><text>{body}</text></TEI>\n'

"""Writes the font of the invisible text in a searchable PDF. Needs fonttools."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

OUTPUT_PATH = Path(__file__).parents[1] / "python/ocrfast/formats/pdf/rectangle.ttf"
WIDTH, ASCENT, DESCENT = 500, 800, -200


def main() -> None:
    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    for corner in (0, ASCENT), (WIDTH, ASCENT), (WIDTH, DESCENT):
        pen.lineTo(corner)
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "rectangle": pen.glyph()}
    builder = FontBuilder(unitsPerEm=1000)
    builder.updateHead(created=0, modified=0)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (WIDTH, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": "OcrfastInvisible", "styleName": "Regular"})
    builder.setupPost(keepGlyphNames=False)
    builder.save(OUTPUT_PATH)


if __name__ == "__main__":
    main()

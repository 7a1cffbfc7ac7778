"""Flat screens and pages: paragraphs, tables, controls, headings and figures."""

import itertools
import re
from dataclasses import dataclass

import cv2
import numpy as np

from .backgrounds import render_background
from .canvas import Canvas, Rectangle, mix_colors
from .sampler import Color, Sampler
from .text_style import TextStyle


@dataclass
class Panel:
    """A rectangle of a canvas. Each `draw_` method fills it with one kind of content."""

    sampler: Sampler
    canvas: Canvas
    box: Rectangle
    style: TextStyle
    ink: Color
    background: Color

    def draw_paragraph(self) -> None:
        sampler, style, (left, top, right, bottom) = self.sampler, self.style, self.box
        height = style.height
        ranges = [(1.15 if style.is_upper_case else 1.3, 1.6), (1.55, 2), (1.6, 2.6)]
        pitch = height * sampler.uniform(*sampler.choice(ranges))
        column_count = sampler.randint(1, 3) if right - left > 35 * height else 1
        gutter, alignment = height * sampler.uniform(1.7, 4), sampler.choice([0, 0, 0, 0.5, 1])
        width, is_ragged = (right - left + gutter) / column_count, sampler.flip_coin(0.4)
        rows = np.arange(top + height * sampler.uniform(0.7, 1.2), bottom - 0.7 * height, pitch)
        for column, y in itertools.product(range(column_count), rows.tolist()):
            if sampler.flip_coin(0.08):
                continue
            x, word_count = left + column * width, max(int(width / height / 3.5), 0) + 2
            if is_ragged or sampler.flip_coin(0.15):
                word_count = sampler.randint(1, word_count)
            span = x + sampler.choice([0, 0, 0, 0, 2, 4]) * height * is_ragged, x + width - gutter
            ink = self.ink if sampler.flip_coin(0.93) else sampler.sample_ink(self.background)
            text = style.sample_text(word_count)
            start, end = self.canvas.draw_text(style, text, span, y, ink, alignment)
            if sampler.flip_coin(0.05):
                self.canvas.draw_box((start, y + 0.65 * height, end, y + 0.65 * height), ink)

    def draw_table(self) -> None:
        sampler, canvas, (left, top, right, bottom) = self.sampler, self.canvas, self.box
        height = self.style.height
        has_rows, has_columns, has_stripes = map(sampler.flip_coin, (0.45, 0.35, 0.2))
        pitch = height * sampler.uniform(1.65 if has_rows else 1.35, 3.2)
        padding = height * sampler.uniform(0.35 if has_columns else 0.85, 1.3)
        fading = sampler.choice([0, sampler.uniform(0, 0.85)])
        rule_color = mix_colors(self.ink, self.background, fading)
        edges = [left]
        while edges[-1] < right - 4 * height:
            edges.append(min(edges[-1] + height * sampler.sample_log_uniform(4, 24), right))
        contents = [self._sample_phrase, sampler.sample_number] * 2 + [sampler.sample_character]
        columns = [
            (
                *span,
                sampler.choice(contents),
                sampler.choice([0, 0, 0.5, 1]),
                sampler.choice([1, 0.9, 0.5]),
            )
            for span in itertools.pairwise(edges)
        ]
        for row, y in enumerate(np.arange(top, bottom - pitch, pitch).tolist()):
            if has_stripes and row % 2:
                stripe_color = mix_colors(self.background, self.ink, 0.15)
                canvas.draw_box((left, y, right, y + pitch), stripe_color)
            if has_rows:
                canvas.draw_box((left, y, right, y), rule_color)
            elif sampler.flip_coin(0.1):
                canvas.draw_rule(sampler, (left, right), y + 0.4 * pitch, height, self.ink)
                continue
            for start, end, sample_text, alignment, fill_probability in columns:
                if has_columns:
                    canvas.draw_box((start, y, start, y + pitch), rule_color)
                if sampler.flip_coin(fill_probability):
                    span, center_y = (start + padding, end - padding), y + pitch / 2
                    canvas.draw_text(self.style, sample_text(), span, center_y, self.ink, alignment)

    def draw_ledger(self) -> None:
        """Draws tight rows in repeated formats. A column of prices is not a vertical line."""
        sampler, (x, top, right, bottom) = self.sampler, self.box
        height = self.style.height
        self.style.is_upper_case |= sampler.flip_coin(0.6)
        pitch = height * sampler.uniform(1.15, 2)
        rows = np.arange(top + height, bottom - 0.7 * height, pitch).tolist()
        for y in [y for y in rows if sampler.flip_coin(0.07)]:
            rows.remove(y)
            if sampler.flip_coin(0.5):
                self.canvas.draw_rule(sampler, (x, right), y, height, self.ink)
        while x < right - 2 * height:
            price = sampler.choice(["9.99", "9.99", "19.99", "$9.99", "9.99 T", "9,999.00"])
            template = sampler.choice(["", "", price, price, price, sampler.sample_number(), "1"])
            width = height * (0.9 * len(template) + 1 if template else sampler.uniform(8, 22))
            for y in rows:
                text = re.sub(r"\d", self._mutate_digit, template) or self._sample_phrase()
                span = x, min(x + width, right)
                self.canvas.draw_text(self.style, text, span, y, self.ink, template == price)
            x += width + height * sampler.sample_log_uniform(1.6, 9)

    def draw_controls(self) -> None:
        """Draws rows of labels, icons, buttons and form fields."""
        sampler, canvas, (left, top, right, bottom) = self.sampler, self.canvas, self.box
        height = self.style.height
        pitch, icon_probability = height * sampler.uniform(2.1, 4.5), sampler.choice([0, 0.3, 0.9])
        gap_range = (8, 40) if sampler.flip_coin(0.35) else (1.7, 5)
        for y in np.arange(top + pitch / 2, bottom - height, pitch).tolist():
            x = left + sampler.uniform(0, 2) * height
            kind = sampler.choice(["label", "label", "label", "button", "field", "icons"])
            while x < right - 3 * height:
                if kind == "icons" or sampler.flip_coin(icon_probability):
                    size = min(height * sampler.uniform(1.2, 2.4), pitch)
                    canvas.draw_icon(sampler, x, y, size, self.ink)
                    x += size + height * sampler.uniform(0.25, 1)
                if kind == "icons":
                    continue
                contents = [self._sample_phrase, sampler.sample_number, sampler.sample_character]
                text = sampler.choices(contents, [8, 1, 1])[0]()
                if kind == "button":
                    x = self._draw_button(text, x, y, min(0.45 * pitch, 1.4 * height))
                    continue
                start, x = canvas.draw_text(self.style, text, (x, right), y, self.ink)
                if kind == "field":
                    end = min(x + height * sampler.uniform(4, 20), right)
                    span, offset = (sampler.choice([start, x + 2]), end), sampler.uniform(0.55, 0.8)
                    canvas.draw_rule(sampler, span, y + height * offset, height, self.ink)
                    x = sampler.choice([x, end])
                x += height * sampler.uniform(*gap_range)

    def draw_headings(self) -> None:
        """Draws a few short lines of different sizes, as on a sign, a cover or a banner."""
        sampler, style, ink, (left, y, right, bottom) = self.sampler, self.style, self.ink, self.box
        alignment = sampler.choice([0, 0.5, 0.5])
        while y + 1.35 * style.height < bottom:
            x, y = left, y + style.height * sampler.uniform(0.62, 0.9)
            if sampler.flip_coin(0.12):
                self.canvas.draw_icon(sampler, x, y, 1.4 * style.height, ink)
                x += style.height * sampler.uniform(1.6, 2.2)
            text = style.sample_text(sampler.choice([1, 1, 2, 3, 5]))
            if sampler.flip_coin(0.15):
                text = sampler.choice([sampler.sample_number] * 2 + [sampler.sample_character])()
            self.canvas.draw_text(style, text, (x, right), y, ink, alignment)
            y += style.height * sampler.uniform(0.62, 1.1)
            if sampler.flip_coin(0.45):
                height = max(self.style.height * sampler.sample_log_uniform(0.3, 1.3), 5)
                style = TextStyle(sampler, height, "display")
                style.outline, style.shadow = self.style.outline, self.style.shadow
                if not style.outline and sampler.flip_coin(0.3):
                    ink = sampler.sample_ink(self.background)

    def draw_figure(self) -> None:
        """Draws a photograph, a barcode or a chart, none of which has text."""
        sampler, canvas = self.sampler, self.canvas
        left, top, right, bottom = (max(int(value), 0) for value in self.box)
        window, variate = canvas.pixels[top:bottom, left:right], sampler.random()
        height, width = window.shape[:2]
        if min(width, height) < 8:
            return
        if variate < 0.5:
            window[:] = render_background(sampler, width, height)
        elif variate < 0.8:
            module_size = sampler.choice([1, 1, 2, 2, 3, 4])
            shape = sampler.choice([1, 1, sampler.randint(15, 30)]), sampler.randint(25, 160)
            bits = (sampler.arrays.random(shape) < 0.5) * np.uint8(255)
            bits = bits.repeat(sampler.randint(8, 60) if len(bits) == 1 else module_size, axis=0)
            mask = bits.repeat(module_size, axis=1)[:height, :width]
            canvas.blend_mask(mask, left, top, self.ink)
        else:
            xs = np.linspace(left, right, sampler.randint(5, 40))
            points = np.column_stack([xs, sampler.arrays.uniform(top, bottom, len(xs))])
            if variate < 0.9:
                polyline, thickness = points.astype(np.int32), sampler.randint(1, 2)
                cv2.polylines(canvas.pixels, [polyline], False, self.ink, thickness, cv2.LINE_AA)
                return
            for x, y in points[:-1]:
                canvas.draw_box((x, y, x + 0.6 * (xs[1] - xs[0]), bottom), self.ink)

    def draw_vertical_text(self) -> None:
        """Draws columns of upright CJK characters, whose direction is downward."""
        sampler, (left, top, right, bottom) = self.sampler, self.box
        script = sampler.choice(["japanese", "japanese", "traditional"])
        style = TextStyle(sampler, self.style.height, script=script)
        pitch = style.height * sampler.uniform(1.7, 2.8)
        for x in np.arange(left + style.height, right - style.height, pitch).tolist():
            text = style.sample_text(sampler.choice([12, sampler.randint(1, 12)]))
            if mask := style.render_mask(text, bottom - top, is_vertical=True):
                column = np.ascontiguousarray(np.rot90(mask.coverage, -1))
                self.canvas.blend_mask(column, x - column.shape[1] + mask.center_row, top, self.ink)
                self.canvas.lines.append((x, top, x, top + len(column), -style.height, 0, 0))

    def _sample_phrase(self) -> str:
        return self.style.sample_text(self.sampler.choice([1, 1, 2, 2, 3, 5]))

    def _mutate_digit(self, match: re.Match[str]) -> str:
        return self.sampler.choice([match[0], str(self.sampler.randrange(10))])

    def _draw_button(self, text: str, x: float, y: float, half_height: float) -> float:
        """Returns the x of the next control."""
        sampler, height = self.sampler, self.style.height
        right = min(x + height * (0.8 * len(text) + 2), self.box[2])
        box = x, y - half_height, right, y + half_height
        fill = sampler.choice([self.background, sampler.sample_color()])
        self.canvas.draw_box(box, fill)
        self.canvas.draw_box(box, sampler.choice([self.ink, sampler.sample_color()]), 1)
        span = x + height / 2, right - height / 2
        self.canvas.draw_text(self.style, text, span, y, sampler.sample_ink(fill), 0.5)
        return right + height * sampler.uniform(0.1, 2)


# The sampling weight of each content on a screen and on paper.
_CONTENT_WEIGHTS = {
    Panel.draw_paragraph: (3, 4.5),
    Panel.draw_table: (2, 2.5),
    Panel.draw_ledger: (0.8, 3.5),
    Panel.draw_controls: (4, 1.5),
    Panel.draw_headings: (2, 1.2),
    Panel.draw_figure: (1.5, 1),
    Panel.draw_vertical_text: (0.2, 0.5),
}


def _split_box(sampler: Sampler, box: Rectangle, depth: int) -> list[Rectangle]:
    left, top, right, bottom = box
    if depth == 0 or sampler.flip_coin(0.15):
        return [box]
    if sampler.flip_coin(0.35) and right - left > 200:
        x = left + (right - left) * sampler.uniform(0.25, 0.75)
        halves = (left, top, x, bottom), (x, top, right, bottom)
    elif bottom - top > 70:
        y = top + (bottom - top) * sampler.uniform(0.2, 0.8)
        halves = (left, top, right, y), (left, y, right, bottom)
    else:
        return [box]
    return [part for half in halves for part in _split_box(sampler, half, depth - 1)]


def render_layout(
    sampler: Sampler, width: int, height: int, is_screen: bool, text_height: float
) -> Canvas:
    page_color = sampler.sample_color()
    page_ink = sampler.sample_ink(page_color)
    if not is_screen and sampler.flip_coin(0.9):
        page_color = tuple(sampler.uniform(225, 255) - sampler.uniform(0, 25) for _ in range(3))
        page_ink = (sampler.uniform(0, 130),) * 3
    canvas = Canvas.create_filled(width, height, page_color)
    category = "monospace" if sampler.flip_coin(0.25) else "outline"
    weights = [pair[not is_screen] for pair in _CONTENT_WEIGHTS.values()]
    for box in _split_box(sampler, (0, 0, width, height), 3 if text_height < 16 else 2):
        background, ink = page_color, page_ink
        if sampler.flip_coin(0.5 if is_screen else 0.06):
            background = sampler.sample_color()
            ink = sampler.sample_ink(background)
            canvas.draw_box(box, background)
        if sampler.flip_coin(0.2):
            canvas.draw_box(box, ink, 1)
        if sampler.flip_coin(0.05):
            continue
        draw = sampler.choices(list(_CONTENT_WEIGHTS), weights)[0]
        is_heading = draw is Panel.draw_headings
        scale = sampler.sample_log_uniform(*((1.2, 5) if is_heading else (0.9, 1.25)))
        size = min(text_height * scale, (box[3] - box[1]) / 1.8)
        style = TextStyle(sampler, size, "display" if is_heading else category, is_screen)
        margin = text_height * sampler.uniform(0.8, 2)
        content_box = box[0] + margin, box[1] + 2, box[2] - margin, box[3] - 2
        draw(Panel(sampler, canvas, content_box, style, ink, background))
    return canvas

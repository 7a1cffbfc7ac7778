"""Extracts burned-in subtitles from a video. docs/architecture.md describes the steps."""

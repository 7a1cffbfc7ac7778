"""Renderers of synthetic training lines."""

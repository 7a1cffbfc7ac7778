"""Searchable PDF: the source's own pages or images, with a layer of invisible text."""

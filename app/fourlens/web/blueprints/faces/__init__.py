"""Faces: its operations' pages, the people of a gallery, and finished albums."""

from fourlens.web.blueprints.faces import albums, galleries
from fourlens.web.blueprints.faces.pages import blueprint

__all__ = ["albums", "blueprint", "galleries"]

"""Land cover: a labeller for scenes that are kept, and a page for each operation on files."""

from fourlens.web.blueprints.landcover import labeller, scene_routes
from fourlens.web.blueprints.landcover.operations import blueprint

__all__ = ["blueprint", "labeller", "scene_routes"]

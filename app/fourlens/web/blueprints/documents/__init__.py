"""Documents: telling types, sorting and reviewing batches, and teaching."""

from fourlens.web.blueprints.documents import batches
from fourlens.web.blueprints.documents.pages import blueprint

__all__ = ["batches", "blueprint"]  # importing `batches` adds its routes

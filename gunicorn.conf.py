"""gunicorn reads this by itself, so `gunicorn wsgi:app` runs as `fourlens serve` does."""

from fourlens.web.server import gunicorn_settings

globals().update(gunicorn_settings())

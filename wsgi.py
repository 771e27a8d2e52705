"""For any WSGI server, such as `gunicorn wsgi:app`. It needs a key."""

from fourlens.web.app import create_app

app = create_app()

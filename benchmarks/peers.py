"""Keras, and the plain Flask apps that the service is compared with, which gunicorn loads."""

import io
import os
from functools import partial

import numpy as np
from flask import Flask, request
from PIL import Image

PAGE_SIZE = (288, 384)
KERAS_CALLS = ("predict_on_batch", "tf.function", "tf.function with XLA")


def bare():
    app = Flask(__name__)
    app.get("/readyz")(lambda: "ready")

    @app.post("/api/v1/<path:_>")
    def take(_):
        return {"bytes": len(request.files["file"].read())}

    return app


def idle():
    """fourlens itself, with a pipeline that does no work."""
    from fourlens.core.operation import Plain
    from fourlens.meanshift import api
    from fourlens.web.app import create_app

    report = api.RegionsReport(width=1, height=1, count=1, regions=[])
    object.__setattr__(api.SEGMENT, "function", lambda file, _: file.read() and Plain(report))
    return create_app(loopback=True, background=False)


def keras_calls():
    """The documents network in Keras, by each of the ways to call it for one page."""
    import tensorflow as tf

    from fourlens.documents.training import network

    model = network.build(16)
    answer = partial(model, training=False)
    calls = model.predict_on_batch, tf.function(answer), tf.function(answer, jit_compile=True)
    return dict(zip(KERAS_CALLS, calls, strict=True))


def classify_with(call, content):
    """File to answer. Pillow is told the size, so that it may decode a JPEG reduced."""
    page = Image.open(io.BytesIO(content))
    page.draft("L", PAGE_SIZE)
    pixels = np.asarray(page.convert("L").resize(PAGE_SIZE, Image.Resampling.BOX), np.float32)
    return np.asarray(call(pixels[None, ..., None])["types"])[0].tolist()


def keras():
    app, call = Flask(__name__), keras_calls()[os.environ["KERAS_CALL"]]
    call(np.zeros((1, *PAGE_SIZE[::-1], 1), np.float32))
    app.get("/readyz")(lambda: "ready")

    @app.post("/api/v1/documents/classify")
    def classify():
        return classify_with(call, request.files["file"].read())

    return app

from fourlens.hair import service
from fourlens.web.pages import Page, pipeline_blueprint

blueprint = pipeline_blueprint(
    "hair",
    [
        Page(service.SEGMENT, "Find hair", "Find the hair", ["method", "colour"], ["preview"]),
        Page(service.TRAIN, "Train a network", "Train", ["name"]),
        Page(service.EVALUATE, "Judge", "Judge", ["model", "method"]),
    ],
)

from fourlens.landcover import service
from fourlens.web.pages import Page, pipeline_blueprint

blueprint = pipeline_blueprint(
    "landcover",
    [
        Page(
            service.CLASSIFY,
            "Map a scene",
            "Make the map",
            ["labels", "model", "method"],
            ["preview", "sweep"],
        ),
        Page(service.TRAIN, "Save a model", "Train", ["labels", "name"]),
        Page(
            service.EVALUATE, "Judge a map", "Judge", ["labels", "test_labels", "model"], ["chart"]
        ),
        Page(service.COMPARE, "Compare dates", "Compare", ["label"], ["png"]),
    ],
)

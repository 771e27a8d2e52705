"""Hair."""

from fourlens.hair import service
from fourlens.isolation import can_train_networks
from fourlens.web.pages import Page, pipeline_blueprint

_TRAINING = (
    [Page(service.TRAIN, "Train a network", "Train", ["name"])] if can_train_networks() else []
)

blueprint = pipeline_blueprint(
    "hair",
    [
        Page(
            service.SEGMENT,
            "Find hair",
            "Find the hair",
            ["method", "colour"],
            ["preview"],
            live=True,
            script="hair",
        ),
        *_TRAINING,
        Page(service.EVALUATE, "Judge", "Judge", ["model", "method"]),
    ],
)

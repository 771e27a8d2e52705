"""The controls of options that several pipelines have."""

from fourlens.web.declarations import Control

NETWORK = {
    "samples": Control(
        "Examples to show the network",
        "Varied copies of yours. By default 25 of each, and 4,000 at least.",
    ),
    "patience": Control(
        "Patience", "It is checked 20 times, and stops after this many without a better score."
    ),
    "pretrained": Control(
        "Start from ImageNet's weights", "They are downloaded once, from huggingface.co."
    ),
}
MEAN_SHIFT = {
    "radius": Control("Radius"),
    "bandwidth": Control("Bandwidth"),
    "spatial_weight": Control("Weight of distance"),
    "convergence": Control("Stop when it moves less than", ""),
    "grouping": Control("Group points within", "Points that end this close form one region."),
    "iterations": Control("Most steps"),
}

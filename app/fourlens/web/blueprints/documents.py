from fourlens.documents import service
from fourlens.isolation import can_train_networks
from fourlens.web.pages import Page, pipeline_blueprint

blueprint = pipeline_blueprint(
    "documents",
    [
        Page(service.CLASSIFY, "Classify", "Tell the types", ["model"], ["preview"]),
        Page(service.SORT, "Sort a batch", "Sort", ["model", "split"]),
        Page(
            service.TRAIN,
            "Teach your types",
            "Train",
            ["name", "method", "add"],
            missing_methods=lambda: () if can_train_networks() else ("cnn",),
        ),
        Page(service.EVALUATE, "Judge a model", "Judge", ["model"], ["chart", "mistakes"]),
        Page(service.COMPARE, "Compare classifiers", "Compare", ["method", "words"]),
    ],
)

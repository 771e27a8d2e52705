from fourlens.faces import service
from fourlens.web.pages import Page, pipeline_blueprint

blueprint = pipeline_blueprint(
    "faces",
    [
        Page(service.DETECT, "Find faces", "Find the faces", [], ["annotated"]),
        Page(service.IDENTIFY, "Identify", "Say who", ["model"], ["annotated"]),
        Page(service.TRAIN, "Enrol people", "Enrol", ["name"]),
    ],
)

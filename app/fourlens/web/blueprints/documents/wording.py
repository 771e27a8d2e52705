"""The reasons for a review, in people's words."""

REASONS = {
    "unsure": "The model is not sure of its type.",
    "unfamiliar": "It is unlike what the model was taught, and may be of a new type.",
    "photograph": "It looks like a photograph, not a page.",
    "blank": "It seems to be blank.",
    "separator": "It seems to be only a separator sheet.",
    "unreadable": "It could not be read.",
    "mixed": "Its pages seem to be of different types, so it may be several documents.",
    "split": "It is not clear where it begins or ends.",
    "recut": "Its cuts were changed, so it needs a type.",
}
BRIEF_REASONS = {
    "unsure": "not sure",
    "unfamiliar": "unfamiliar",
    "photograph": "photograph",
    "blank": "blank",
    "separator": "separator",
    "unreadable": "damaged",
    "mixed": "mixed types",
    "split": "cut in doubt",
}
PAGE_NOTES = {
    reason: BRIEF_REASONS[reason] for reason in ("photograph", "blank", "separator", "unreadable")
}
"""Those that are worth saying under a single page."""

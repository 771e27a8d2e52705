CREATE TABLE keys (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pipeline TEXT NOT NULL,
    model TEXT NOT NULL,
    label TEXT NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    added INTEGER NOT NULL,
    text TEXT,
    picture BLOB NOT NULL,
    UNIQUE (pipeline, model, digest)
);

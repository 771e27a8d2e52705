"""With the publisher's real weights, which are downloaded once into the hub's own cache."""

import zipfile

import huggingface_hub
import numpy as np
import pytest

import office
from fourlens import documents
from fourlens.documents.text import encoder
from fourlens.documents.text.encoder import installation
from fourlens.errors import DamagedModel, NotInstalled
from fourlens.io.sources import Source
from fourlens.management import lifecycle
from fourlens.store import backups, shared_files

GERMAN = office.pdf(
    [
        "Den Ofen vorheizen. Eier und Zucker verquirlen, dann Mehl und Butter dazugeben.",
        "Goldbraun backen.",
    ]
)
LINES = ["cooking: how to bake a cake", "weather: forecast of rain and wind", "bill: money to pay"]


@pytest.fixture(scope="module")
def published():
    paths = [
        huggingface_hub.hf_hub_download(
            installation.REPOSITORY, name, revision=installation.REVISION
        )
        for name in installation._SHA256
    ]
    return paths[0].rpartition("/")[0]


def teach(name="own"):
    return documents.train([], documents.TrainOptions(name=name, describe=LINES)).report


def ask():
    encoder._load.cache_clear()
    return documents.classify(GERMAN, documents.ClassifyOptions(model="own")).report.candidates


def by_definition(weights, tokens):
    from scipy.special import erf, softmax

    def dense(x, name):
        return x @ weights(f"{name}.weight").T + weights(f"{name}.bias")

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights(f"{name}.LayerNorm.weight") + weights(f"{name}.LayerNorm.bias")

    rows = {"word": tokens, "position": range(len(tokens)), "token_type": 0}
    x = norm(
        sum(weights(f"embeddings.{k}_embeddings.weight")[i] for k, i in rows.items()), "embeddings"
    )
    for at in (f"encoder.layer.{number}" for number in range(12)):
        q, k, v = (
            dense(x, f"{at}.attention.self.{p}").reshape(-1, 12, 32)
            for p in ("query", "key", "value")
        )
        mixed = np.einsum("hij,jhd->ihd", softmax(np.einsum("ihd,jhd->hij", q, k) / 32**0.5, -1), v)
        x = norm(
            x + dense(mixed.reshape(-1, 384), f"{at}.attention.output.dense"),
            f"{at}.attention.output",
        )
        wide = dense(x, f"{at}.intermediate.dense")
        x = norm(
            x + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{at}.output.dense"), f"{at}.output"
        )
    return x.mean(0) / np.linalg.norm(x.mean(0))


def test_it_is_downloaded_once_stored_once_and_travels_with_exports_and_backups(
    published, home, tmp_path, configure, monkeypatch
):
    asked = []

    def download(repository, name, revision, local_dir):
        asked.append(name)
        (local_dir / name).symlink_to(f"{published}/{name}")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    configure(text_encoder="")
    saved = [teach(), teach(), teach("other")]
    assert (len(asked), len(list((home / "shared").iterdir())), saved[0].data["notes"]) == (
        2,
        2,
        [],
    )
    answer = ask()
    assert answer[0].label == "cooking"
    assert answer[0].score > 0.9

    lifecycle.export("documents", "own", tmp_path / "own.zip")
    backups.back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "own.zip") as export:
        assert len([name for name in export.namelist() if name.startswith("shared/")]) == 2
    configure(home=tmp_path / "imported")
    lifecycle.import_model(Source.of(tmp_path / "own.zip"), None)
    assert (ask(), teach("new").shared) == (answer, saved[0].shared)
    configure(home=tmp_path / "restored")
    backups.restore(tmp_path / "backup.zip")
    assert (ask(), len(asked)) == (answer, 2)

    (tmp_path / "restored/shared" / saved[0].shared[encoder.PIECES]).write_bytes(b"x")
    with pytest.raises(DamagedModel, match="missing or changed"):
        shared_files.read(saved[0].shared[encoder.PIECES])
    teach()
    assert ask() == answer


def test_from_a_folder_it_gives_the_vectors_of_its_definition(published, configure):
    from safetensors import safe_open

    configure(text_encoder=published)
    encode = encoder.load_encoder(installation.install())
    with safe_open(f"{published}/model.safetensors", "numpy") as weights:
        expected = by_definition(weights.get_tensor, [0, 35378, 8999, 2])  # the publisher's numbers
    assert encode("Hello\n world") @ expected > 0.99
    assert encode("word " * 5000).shape == encode("\ud800").shape == (384,)


def test_other_weights_and_a_failed_download_are_named(tmp_path, configure, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"other")
    configure(text_encoder=tmp_path)
    with pytest.raises(NotInstalled, match="another SHA-256"):
        installation.install()

    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    configure(text_encoder="")
    saved = teach()
    assert saved.shared == {}
    assert "could not be downloaded" in saved.data["notes"][0]

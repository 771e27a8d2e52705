"""What a caller may choose."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from fourlens.core.network_options import NetworkOptions
from fourlens.core.options import Listed, NewName, Options
from fourlens.documents.content.everyday import EVERYDAY_TYPES
from fourlens.documents.text.ocr import USUAL_LANGUAGE

NAME_FIELD = re.compile(r"\{(date|type|name)\}")


def _check_language(text: str) -> str:
    codes = re.findall(r"[^\s,+]+", text)
    if not codes or not all(re.fullmatch(r"[A-Za-z][\w/-]{1,40}", code) for code in codes):
        raise ValueError("use Tesseract's codes, such as deu or deu+eng")
    return "+".join(codes)


def _check_pattern(pattern: str) -> str:
    if not NAME_FIELD.search(pattern) or re.search(r"[{}/]", NAME_FIELD.sub("", pattern)):
        raise ValueError("use any of {date}, {type} and {name}, with no other braces and no slash")
    return pattern


def _spell_everyday(typed: object) -> object:
    plain = str(typed).casefold().replace("_", " ").replace("-", " ")
    return next((name for name in EVERYDAY_TYPES if name.casefold() == plain), typed)


Language = Annotated[str, AfterValidator(_check_language)]
if TYPE_CHECKING:
    EverydayType = str
else:
    EverydayType = Annotated[Literal[tuple(EVERYDAY_TYPES)], BeforeValidator(_spell_everyday)]


class _PasswordOptions(Options):
    password: str | None = Field(
        None, repr=False, exclude=True, json_schema_extra={"format": "password"}
    )
    """For locked PDFs."""


class _ModelOptions(_PasswordOptions):
    model: str = "starter"
    """The model to ask."""
    text: bool | None = None
    """Whether words count: a PDF's own, or else Tesseract's reading. By default, if the model knows them."""
    language: Language | None = None
    """Of scans, for Tesseract, such as `deu` or `deu+eng`. By default, as the model was trained."""


class ClassifyOptions(_ModelOptions):
    split: Listed[Literal["auto", "separators", "types"]] = []
    """Split a file into documents: where the pages' content says, at separator sheets, or where the
    type changes."""
    duplex: bool | None = None
    """Whether both sides were scanned, so that blank backs are not separators. By default, inferred,
    and documents go to review where that is in doubt."""
    separator: str | None = None
    """A type of the model whose pages are separators, beside blank and coded sheets."""


class SortOptions(ClassifyOptions):
    rename: Annotated[str, AfterValidator(_check_pattern)] = "{name}"
    """How to name each file, such as `{date} {type} {name}`. A date that is unsure is left out."""
    searchable: bool = False
    """File each document as an upright PDF whose words can be searched, instead of as a copy."""


class CodebookOptions(_PasswordOptions):
    words: int = Field(256, ge=2, le=4096)
    """The size of the codebook."""
    sample: int = Field(15_000, ge=10, le=200_000)
    """How many descriptors k-medoids clusters."""
    keypoints: int = Field(500, ge=10, le=10_000)
    """For textbook: the most ORB keypoints on a page."""
    threshold: int = Field(220, ge=1, le=254)
    """For textbook: anything lighter is taken for paper."""
    opening: int = Field(2, ge=1, le=9)
    """For textbook: specks smaller than this many pixels a side are removed."""


class TrainOptions(NetworkOptions, CodebookOptions):
    name: NewName
    """The name to save the model under. If it exists, it keeps its pages and the options not given."""
    method: Literal["content", "features", "codebook", "cnn", "textbook"] = "content"
    """`content` judges a document by its words, their meaning and its layout. The others go page by
    page: `features` builds on the starter, `codebook` is dense visual words alone, and `textbook`
    sparse ones. `cnn` fine-tunes a network in TensorFlow and fuses it with a codebook."""
    everyday: Listed[EverydayType] = Field([], json_schema_extra={"format": "checkboxes"})
    """Ready-made types, which need no examples."""
    describe: list[str] = Field([], json_schema_extra={"format": "lines"})
    """A line for each type of your own, such as `lease: agreement to rent a flat`. A type needs such a
    line or an example, and does best with both."""
    add: bool = False
    """These pages are corrections or additions of their own: each takes this type whatever it had,
    and outlasts `replace` and later folders."""
    replace: bool = False
    """Start again from these pages and options. Pages that came from review or with `add` stay, and
    earlier versions keep all theirs."""
    drop: Listed[str] = []
    """Types whose kept examples are dropped, even those that were added or came from review."""
    text: bool | None = None
    """Learn from the words too: a PDF's own, or else Tesseract's reading. By default, with `content`."""
    language: Language = USUAL_LANGUAGE
    """Of scans, for Tesseract, such as `deu` or `deu+eng`."""
    encoder: bool = True
    """For `content`: use a multilingual sentence encoder, which is downloaded once from huggingface.co."""
    precision: float = Field(0.95, ge=0.5, le=0.999)
    """How often a document that skips review should be right."""

    @property
    def reads_text(self) -> bool:
        return self.method == "content" if self.text is None else self.text


class EvaluateOptions(_ModelOptions):
    pass


class CompareOptions(CodebookOptions):
    method: Literal["textbook", "codebook"] = "textbook"
    """Whose histograms the classifiers are compared on."""

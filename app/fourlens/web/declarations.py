"""How a pipeline declares its pages: their controls, downloads and examples, in people's words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from fourlens.core.operation import Operation, Result
from fourlens.store.jobs import Job


class Slider(NamedTuple):
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class Control:
    """An option, or the upload `file`, as a page shows it."""

    title: str
    help: str | None = None
    """In place of the API's, which may name other options as a program writes them."""
    _: KW_ONLY
    choices: Mapping[str, str] = field(default_factory=dict)
    """The title of each choice."""
    unset: str | None = None
    """What leaving it open means, where that is not its default: "As before", for one."""
    slider: Slider | None = None
    only_with: tuple[str, str] | None = None
    """It is shown, and sent, only while that option has that value."""


@dataclass(frozen=True)
class Download:
    output: str
    title: str
    noun: str
    """It follows the input's name, as `mask` does in `party-mask.png`."""
    ahead: bool = False
    """A job makes it with its result, as it does the main one. The rest are made when asked for."""


@dataclass(frozen=True)
class Example:
    files: Mapping[str, Sequence[str]]
    """For each picker, the names of files in `static/examples`."""
    credit: str
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    """An operation in the browser.

    `templates/PIPELINE/VERB.html` draws its result. `VERB_form.html`, if there is one, extends
    `operation.html` to change its form.
    """

    operation: Operation
    title: str
    button: str
    _: KW_ONLY
    lead: str = ""
    """What it is for, in a line."""
    is_tab: bool = True
    first_fields: Sequence[str] = ()
    """The others are folded away."""
    left_out: Sequence[str] = ()
    """Options that it does not offer, or that its own form draws."""
    controls: Mapping[str, Control] = field(default_factory=dict)
    """Where they differ from those of the pipeline's other pages."""
    pictures: Sequence[str] = ()
    """The outputs that the result shows."""
    draw: Callable[[Any], Mapping[str, bytes]] | None = None
    """More pictures of a result, as JPEGs. A job's result has none."""
    downloads: Sequence[Download] = ()
    """The main one first. The report follows them."""
    example: Example | None = None
    review: str | None = None
    """A view that takes `job_id`, and shows a finished job in place of the result's template."""
    corrected: Callable[[Job], Result | None] = lambda _: None
    """A finished job's result with a person's corrections, if any. Its outputs then come from that."""
    pair: tuple[str, str] | None = None
    """The titles of two pickers, where it takes two files."""
    live: bool = False
    """It runs once it has its files, and again at each change to the form."""
    missing_methods: Callable[[], Sequence[str]] = tuple
    """The methods that are not installed, and so are not offered."""

    @property
    def job_outputs(self) -> list[str]:
        first, others = self.downloads[:1], self.downloads[1:]
        made = [*first, *(download for download in others if download.ahead)]
        return [*self.pictures, *(download.output for download in made)]


class Tab(NamedTuple):
    """A view of a pipeline's blueprint."""

    endpoint: str
    title: str

"""A PDF of some of another's pages, which holds only what those pages show.

A part starts empty and is given what it needs. Bookmarks, attachments, scripts, XFA, tags and
metadata describe the whole file, so they are never copied.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object

from fourlens.errors import UnreadableFile
from fourlens.io.pdf import pdfium
from fourlens.io.pdf.files import ERRORS, open_pdf, save_pdf
from fourlens.io.pdf.forms import Form
from fourlens.io.pdf.objects import Copier, Resource, as_dictionary, as_list, named_in

_PAGE_KEYS = (
    *("/MediaBox", "/CropBox", "/BleedBox", "/TrimBox", "/ArtBox", "/Rotate", "/UserUnit"),
    *("/Contents", "/Group", "/OutputIntents", "/VP"),
)
_REBUILT_ANNOTATION_KEYS = {"/P", "/Kids", "/Dest", "/A", "/AA", "/PA"}
# Actions that lead out of the file. The others can name any page, field or value in it.
_OUTWARD_ACTIONS = ("/URI", "/GoToR", "/Launch")


class Stack:
    """A PDF that is open for taking parts from."""

    def __init__(self, name: str, content: Path | bytes, password: str | None) -> None:
        self._name, self._password = name, password
        with closing(pdfium.Document(name, content, password)) as shown:
            count = shown.count_pages()
        with self._reporting():
            self._document = open_pdf(content, self._password)
            self._pages = [page.obj for page in self._document.pages]
            if len(self._pages) != count:  # the pages that were classified would be other ones
                raise ValueError("its list of pages is broken")
            self._empty = _emptied(content, self._password) if self._document.is_encrypted else None
            for page in self._pages:
                _make_annotations_indirect(self._document, page)

    def close(self) -> None:
        self._document.close()

    def extract(self, indices: range) -> bytes:
        with self._reporting(), self._new_part() as part:
            _Part(self._document, part).fill([self._pages[index] for index in indices])
            return save_pdf(part, part.is_encrypted, self._document.pdf_version)

    def _new_part(self) -> pikepdf.Pdf:
        return open_pdf(self._empty, self._password) if self._empty else pikepdf.new()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except ERRORS as error:
            message = (
                f"{self._name} is too damaged to be split. Print it to a new PDF, and sort that."
            )
            raise UnreadableFile(message, "file") from error


def same_when_decrypted(one: bytes, other: bytes, password: str | None) -> bool:
    """Whether both files are encrypted, and differ only in the random numbers that AES takes."""
    try:
        with open_pdf(one, password) as first, open_pdf(other, password) as second:
            if not (first.is_encrypted and second.is_encrypted):
                return False
            return save_pdf(first, encrypted=False) == save_pdf(second, encrypted=False)
    except ERRORS:
        return False


class _Part:
    def __init__(self, whole: pikepdf.Pdf, part: pikepdf.Pdf) -> None:
        self._catalogue, self._part, self._copier = whole.Root, part, Copier(part)
        self._form = Form(whole.Root.get("/AcroForm"), part, self._copier)

    def fill(self, pages: list[Object]) -> None:
        # Pages and annotations refer to each other, so all are reserved before any is filled.
        copies = [self._copier.reserve(page) for page in pages]
        annotations = [self._reserve_annotations(page) for page in pages]
        for page, copy, own in zip(pages, copies, annotations, strict=True):
            wanted = set(named_in(page))
            copy.Type, copy.Parent = Name.Page, self._part.Root.Pages
            self._copier.copy_entries(copy, page, _PAGE_KEYS, wanted)
            for annotation, reserved in own:
                wanted |= self._fill_annotation(reserved, annotation)
                reserved.P = copy
            if own:
                copy.Annots = Array([reserved for _, reserved in own])
            copy.Resources = self._copier.resources(page.get("/Resources"), wanted, set())
        self._part.Root.Pages.Kids, self._part.Root.Pages.Count = Array(copies), len(copies)
        self._form.finish()
        self._copier.copy_entries(
            self._part.Root, self._catalogue, ("/Lang", "/OutputIntents"), set()
        )
        self._copy_layers()

    def _reserve_annotations(self, page: Object) -> list[tuple[Object, Object]]:
        return [
            (annotation, self._copier.reserve(annotation))
            for annotation in as_list(page.get("/Annots"))
            if isinstance(annotation, Dictionary)
            and (annotation.get("/Subtype") != "/Link" or self._action(annotation) is not None)
        ]

    def _fill_annotation(self, copy: Object, annotation: Object) -> set[Resource]:
        borrowed: set[Resource] = set()
        keys = set(annotation.keys()) - _REBUILT_ANNOTATION_KEYS
        self._copier.copy_entries(copy, annotation, keys, borrowed)
        if (action := self._action(annotation)) is not None:
            copy.A = action
        if annotation.get("/Subtype") == "/Widget":
            self._form.add(annotation, borrowed)
        return borrowed

    def _action(self, annotation: Object) -> Object | None:
        """What a click does, if it leads out of the file or to one of the part's pages."""
        action = as_dictionary(annotation.get("/A"))
        if action.get("/S") in _OUTWARD_ACTIONS:
            copy = Dictionary()
            self._copier.copy_entries(copy, action, set(action.keys()) - {"/Next"}, set())
            return copy
        place = self._destination(annotation.get("/Dest", action.get("/D")))
        if place and self._copier.existing(place[0]) is not None:
            return Dictionary(S=Name.GoTo, D=[self._copier.copy(item, set()) for item in place])
        return None

    def _destination(self, place: Any) -> list[Any]:
        """A page and a view of it, from these or from their name."""
        names = as_dictionary(self._catalogue.get("/Names")).get("/Dests")
        if isinstance(place, Name):
            place = as_dictionary(self._catalogue.get("/Dests")).get(place)
        elif isinstance(place, pikepdf.String) and isinstance(names, Dictionary):
            place = pikepdf.NameTree(names).get(str(place))
        return as_list(place.get("/D") if isinstance(place, Dictionary) else place)

    def _copy_layers(self) -> None:
        """The layers that the pages use, each shown or hidden as it was."""
        layers = as_dictionary(self._catalogue.get("/OCProperties"))
        if not (used := self._used_layers(layers.get("/OCGs"))):
            return
        view, copy = as_dictionary(layers.get("/D")), Dictionary()
        self._copier.copy_entries(copy, view, ("/BaseState", "/Intent", "/ListMode"), set())
        for key in ("/ON", "/OFF", "/Locked", "/Order", "/RBGroups"):
            if key in view:
                copy[key] = Array(self._used_layers(view[key]))
        copy.AS = Array()
        for usage in map(as_dictionary, as_list(view.get("/AS"))):
            rule = Dictionary(OCGs=self._used_layers(usage.get("/OCGs")))
            self._copier.copy_entries(rule, usage, ("/Event", "/Category"), set())
            copy.AS.append(rule)
        self._part.Root.OCProperties = Dictionary(OCGs=used, D=copy)

    def _used_layers(self, listed: Any) -> list[Any]:
        """From a list that may hold further lists, each perhaps with a heading."""
        kept: list[Any] = []
        for item in as_list(listed):
            if inner := self._used_layers(item):
                heading = [str(item[0])] if isinstance(item[0], pikepdf.String) else []
                kept.append(Array([*heading, *inner]))
            elif (layer := self._copier.existing(item)) is not None:
                kept.append(layer)
        return kept


def _emptied(content: Path | bytes, password: str | None) -> bytes:
    """The file with nothing left but its encryption.

    We know one password at most, so a part can have both only by being saved from such a file.
    """
    with open_pdf(content, password) as document:
        del document.pages[:]
        for key in set(document.trailer.keys()) - {"/Root", "/Encrypt", "/ID", "/Size"}:
            del document.trailer[key]
        for key in set(document.Root.keys()) - {"/Type"}:
            del document.Root[key]
        document.Root.Pages = document.make_indirect(Dictionary(Type=Name.Pages, Kids=[], Count=0))
        return save_pdf(document, encrypted=True)


def _make_annotations_indirect(document: pikepdf.Pdf, page: Object) -> None:
    """So that each has a number to be known by."""
    for index, annotation in enumerate(as_list(page.get("/Annots"))):
        if isinstance(annotation, Dictionary) and not annotation.is_indirect:
            page.Annots[index] = document.make_indirect(annotation)

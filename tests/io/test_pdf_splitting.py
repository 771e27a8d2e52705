"""Each stack has three pages. All that belongs to page N alone has `secretN` in it."""

import gc
import io
import re
import weakref

import numpy as np
import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name, String

import made
from fourlens.errors import PasswordNeeded, UnreadableFile
from fourlens.io.pages import open_pages
from fourlens.io.parts import extract, same_content
from fourlens.io.pdf import splitting
from fourlens.io.sources import Source
from fourlens.runtime import decoders

BOX = [0, 0, 200, 200]
HELVETICA = {"/Type": Name.Font, "/Subtype": Name.Type1, "/BaseFont": Name.Helvetica}


class Stack:
    def __init__(self, count=3):
        self.pdf = pikepdf.new()
        self.pages = [self.pdf.add_blank_page(page_size=BOX[2:]).obj for _ in range(count)]
        self.shared = self.object(XObject={}, Pattern={}, ExtGState={}, Properties={}, Font={})
        self.shared.Font.F = self.pdf.make_indirect(Dictionary(HELVETICA))
        for n, page in enumerate(self.pages):
            self.shared.XObject[f"/I{n}"] = self.pdf.make_stream(
                f"secret{n}".encode(),
                Subtype=Name.Image,
                Width=len(f"secret{n}"),
                Height=1,
                BitsPerComponent=8,
                ColorSpace=self.pdf.make_indirect(Name("/DeviceGray")),
            )
            page.Resources, page.Annots = self.shared, []
            self.draw(n, scan(n))

    def object(self, **entries):
        return self.pdf.make_indirect(Dictionary(**entries))

    def stream(self, text, **entries):
        return self.pdf.make_stream(text.encode(), **entries)

    def form(self, text, **entries):
        return self.stream(text, Subtype=Name.Form, BBox=BOX, **entries)

    def draw(self, n, text):
        self.pages[n].Contents = self.stream(text)

    def annotate(self, n, kind, **entries):
        annotation = self.object(Subtype=Name(kind), Rect=[10, 150, 190, 190], F=4, **entries)
        annotation.P = self.pages[n]
        self.pages[n].Annots.append(annotation)
        return annotation

    def field(self, widgets, **entries):
        field = self.object(Kids=widgets, **entries)
        for widget in widgets:
            widget.Parent = field
        return field

    def with_fields(self, fields, **entries):
        self.pdf.Root.AcroForm = self.object(
            Fields=fields, DA="/F 20 Tf 0 g", DR=self.shared, **entries
        )

    def saved(self, **options):
        packed = pikepdf.ObjectStreamMode.generate
        self.pdf.save(file := io.BytesIO(), object_stream_mode=packed, **options)
        return Source("stack.pdf", file.getvalue())


def scan(n):
    return f"q 100 0 0 100 0 0 cm /I{n} Do Q"


def secrets_in(content, password=""):
    with pikepdf.open(io.BytesIO(content), password=password) as document:
        plain = b"".join(
            item.stream_dict.unparse() + item.read_bytes()
            if isinstance(item, pikepdf.Stream)
            else item.unparse(resolved=True)
            for item in document.objects
        )
    return {int(number) for number in re.findall(rb"secret(\d+)", plain)}


def rendered(source, index, password=None):
    with open_pages(source, password) as pages:
        return pages.grey(index, 200)


def shared_resources(stack):
    stack.shared.Font.I1 = stack.shared.Font.F  # one name in two categories
    stack.pages[0].Contents = [stack.stream(scan(0) + " BT /I1"), stack.stream("9 Tf (a) Tj ET")]


def inherited_resources(stack):
    stack.pdf.Root.Pages.Resources, stack.pdf.Root.Pages.Rotate = stack.shared, 90
    for page in stack.pages:
        del page.Resources


def nested_forms(stack):
    for n in range(3):
        stack.shared.XObject[f"/Inner{n}"] = stack.form(scan(n))  # it has no resources of its own
        stack.shared.XObject[f"/Outer{n}"] = stack.form(f"/Inner{n} Do", Resources=stack.shared)
        stack.draw(n, f"/Outer{n} Do")


def one_form_that_borrows_from_each_page(stack):
    form = stack.form("100 0 0 100 0 0 cm /Scan Do")
    for n, page in enumerate(stack.pages):
        page.Resources = Dictionary(
            XObject={"/Form": form, "/Scan": stack.shared.XObject[f"/I{n}"]}
        )
        stack.draw(n, "/Form Do")


def patterns(stack):
    tiling = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 200, "YStep": 200}
    for n in range(3):
        pattern = stack.stream(scan(n), BBox=BOX, Resources=stack.shared, **tiling)
        stack.shared.Pattern[f"/P{n}"] = pattern
        stack.draw(n, f"/Pattern cs /P{n} scn 0 0 200 200 re f")


def type_3_fonts(stack):
    for n in range(3):
        stack.shared.Font[f"/T{n}"] = stack.object(
            Type=Name.Font,
            Subtype=Name.Type3,
            FontBBox=BOX,
            FontMatrix=[0.01, 0, 0, 0.01, 0, 0],
            CharProcs={"/a": stack.stream(f"100 0 d0 {scan(n)}")},
            Encoding={"/Differences": [97, Name.a]},
            FirstChar=97,
            LastChar=97,
            Widths=[100],
            Resources=stack.shared,
        )
        stack.draw(n, f"BT /T{n} 100 Tf (a) Tj ET")


def soft_masks(stack):
    for n in range(3):
        group = stack.form(scan(n), Resources=stack.shared, Group={"/S": Name.Transparency})
        stack.shared.ExtGState[f"/G{n}"] = {"/SMask": {"/S": Name.Luminosity, "/G": group}}
        stack.draw(n, f"/G{n} gs 0 0 200 200 re f")


def inline_images(stack):
    stack.shared.ColorSpace = {}
    for n in range(3):
        stack.shared.ColorSpace[f"/C{n}"] = [Name.Indexed, Name.DeviceGray, 6, f"secret{n}"]
        stack.draw(n, f"100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /C{n} ID \x06 EI")


def appearances(stack):
    for n in range(3):
        stamp = stack.annotate(n, "/Stamp", AP={"/N": stack.form(scan(n), Resources=stack.shared)})
        stack.draw(n, "")
        stack.pages[n].Annots[0] = Dictionary(stamp)  # held directly by the page


def fields(stack):
    own = [stack.annotate(n, "/Widget", T=f"secret{n}", V=f"secret{n}") for n in range(3)]
    repeated = [stack.annotate(n, "/Widget") for n in range(3)]
    for widget in repeated:
        widget.Rect = [10, 110, 190, 140]
    group = stack.field(own, T="group", FT=Name.Tx, V="secret2")
    own[0].AA = {"/C": {"/S": Name.JavaScript, "/JS": "secret1"}}
    own[0].A = {"/S": Name.ResetForm, "/Fields": own}
    stack.with_fields(
        [group, stack.field(repeated, T="everywhere", FT=Name.Tx, V="on each page")],
        XFA=stack.stream("secret0 secret1 secret2"),
        CO=own,
        NeedAppearances=True,
    )


def buttons(stack):
    states = [f"/secret{n}" for n in range(3)]
    widgets = [
        stack.annotate(n, "/Widget", AP={"/N": {state: stack.form("0 0 99 99 re f")}}, AS=Name.Off)
        for n, state in enumerate(states)
    ]
    widgets[1].AS = Name(states[1])
    group = stack.field(widgets, T="choice", FT=Name.Btn, Ff=1 << 15, V=Name(states[1]), Opt=states)
    stack.with_fields([group])


def buttons_whose_values_are_keywords(stack):
    boxes = [
        stack.annotate(
            n,
            "/Widget",
            AP={"/N": {state: stack.form("0 0 99 99 re f")}},
            AS=Name(state),
            T=state,
            FT=Name.Btn,
            V=Name(state),
        )
        for n, state in enumerate(["/Parent", "/AF", "/Kids"])
    ]
    stack.with_fields(boxes)


def sloppy_content(stack):
    for n, junk in enumerate(
        [") >> } 1.2.3 Do", "/ /a#zz <zz> Tf", "/X BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"]
    ):
        stack.draw(n, f"{junk} {scan(n)} (never closed")


def signatures(stack):
    signature = stack.object(Name="secret9", Reference=[{"/Data": stack.pdf.Root}])
    look = {"/N": stack.form("0 0 99 99 re f")}
    stack.with_fields([stack.annotate(0, "/Widget", T="s", FT=Name.Sig, V=signature, AP=look)])
    stack.pdf.Root.Perms = {"/DocMDP": signature}


def layers(stack):
    groups = [stack.object(Type=Name.OCG, Name=f"secret{n}") for n in range(3)]
    view = {"/OFF": groups[:2], "/Order": [[f"secret{n}", groups[n]] for n in range(3)]}
    stack.pdf.Root.OCProperties = {"/OCGs": groups, "/D": view}
    for n, group in enumerate(groups):
        stack.shared.Properties[f"/L{n}"] = group
        stack.draw(n, f"/OC /L{n} BDC 0 0 200 200 re f EMC {scan(n)}")


def the_whole_files_own(stack):
    root, everything = stack.pdf.Root, "secret0 secret1 secret2"
    stack.pdf.docinfo.Title, root.Metadata = everything, stack.stream(everything)
    stack.pdf.attachments["all.txt"] = everything.encode()
    root.StructTreeRoot = stack.object(K=[stack.object(Alt=everything, Pg=stack.pages[0])])
    with stack.pdf.open_outline() as outline:
        outline.root.extend(pikepdf.OutlineItem(f"secret{n}", n) for n in range(3))
    notes = [stack.annotate(n, "/Text", Contents=f"secret{n}") for n in range(3)]
    for n, page in enumerate(stack.pages):
        page.Thumb = page.Metadata = stack.shared.XObject[f"/I{n}"].Metadata = root.Metadata
        page.PieceInfo, page.B = {"/Editor": everything}, [stack.object(P=stack.pages[n - 1])]
        notes[n].IRT, notes[n].Private = notes[n - 1], [stack.pages[n - 1], root]
        stack.annotate(n, "/Link", Dest=[stack.pages[n - 1], Name.Fit], Border=[0, 0, 0])


@pytest.mark.parametrize(
    "build",
    [
        *(
            shared_resources,
            inherited_resources,
            nested_forms,
            one_form_that_borrows_from_each_page,
        ),
        *(patterns, type_3_fonts, soft_masks, inline_images, appearances),
        *(sloppy_content, buttons_whose_values_are_keywords),
        *(fields, buttons, signatures, layers, the_whole_files_own),
    ],
)
@pytest.mark.filterwarnings("ignore:Unexpected end of stream")
def test_a_part_shows_its_page_and_holds_no_other(build):
    build(stack := Stack())
    source = stack.saved(fix_metadata_version=False)
    for n in range(3):
        content = extract(source, range(n, n + 1), None)
        assert secrets_in(content) == {n}
        page = rendered(source, n)
        assert page.min() < 200
        assert np.array_equal(rendered(Source("part", content), 0), page)
    assert secrets_in(extract(source, range(1, 3), None)) == {1, 2}
    assert extract(Source("again", source.content), range(2, 3), None) == content


def test_a_parts_fields_can_still_be_filled_in():
    fields(stack := Stack())
    with pikepdf.open(io.BytesIO(extract(stack.saved(), range(2), None))) as part:
        group, everywhere = part.Root.AcroForm.Fields
        assert [(str(kid.T), str(kid.V)) for kid in group.Kids] == [
            ("secret0",) * 2,
            ("secret1",) * 2,
        ]
        assert everywhere.V == "on each page"
        assert [kid.P.objgen for kid in everywhere.Kids] == [page.objgen for page in part.pages]


def test_links_within_a_part_and_to_the_web_stay():
    stack = Stack()
    places = [item for n, page in enumerate(stack.pages) for item in (f"p{n}", [page, Name.Fit])]
    stack.pdf.Root.Names = {"/Dests": {"/Names": places}}
    for n in range(3):
        stack.annotate(0, "/Link", A={"/S": Name.GoTo, "/D": String(f"p{n}")})
    onward = {"/S": Name.GoTo, "/D": [stack.pages[2], Name.Fit]}
    stack.annotate(0, "/Link", A={"/S": Name.URI, "/URI": "mailto:a", "/Next": onward})
    with pikepdf.open(io.BytesIO(extract(stack.saved(), range(2), None))) as part:
        *inner, outer = (link.A for link in part.pages[0].Annots)
        assert [action.D[0].objgen for action in inner] == [page.objgen for page in part.pages]
        assert dict(outer) == {"/S": Name.URI, "/URI": "mailto:a"}


@pytest.mark.parametrize("revision", [2, 3, 4, 6])
@pytest.mark.parametrize(
    ("user", "given"), [("pä", "pä"), ("user", "owner"), ("", None), ("", "another file's")]
)
def test_passwords_and_permissions_are_kept(revision, user, given):
    allowed, aes = pikepdf.Permissions(extract=False, modify_other=False), revision >= 4
    lock = pikepdf.Encryption(
        owner="owner", user=user, R=revision, allow=allowed, aes=aes, metadata=aes
    )
    fields(stack := Stack())
    source = stack.saved(encryption=lock)
    content = extract(source, range(1, 2), given)
    assert secrets_in(content, "owner") == {1}
    with pikepdf.open(io.BytesIO(content), password="owner") as part:
        assert (part.owner_password_matched, part.allow.extract, part.encryption.R) == (
            True,
            False,
            revision,
        )
    assert np.array_equal(rendered(Source("part", content), 0, user), rendered(source, 1, user))
    if user:
        with pytest.raises(PasswordNeeded):
            rendered(Source("part", content), 0)
    assert same_content(content, extract(source, range(1, 2), given), given)
    assert not same_content(content, extract(source, range(1), given), given)
    assert not same_content(content, b"%PDF-1.4 cut", given)


def test_names_that_are_not_utf8_and_circles_are_copied():
    stack = Stack()
    name = pikepdf.Object.parse(b"/caf#e9")
    stack.shared.XObject[name] = stack.form(scan(0), Resources=stack.shared, Itself=Array())
    stack.shared.XObject[name].Itself.append(stack.shared.XObject[name])
    stack.shared.XObject[name][name] = name
    stack.draw(0, "/caf#e9 Do")
    assert secrets_in(extract(stack.saved(), range(1), None)) == {0}


def test_a_stack_whose_pages_are_miscounted_is_not_split():
    Stack().pdf.save(file := io.BytesIO())
    source = Source("stack.pdf", file.getvalue().replace(b"/Count 3", b"/Count 2"))
    with pytest.raises(UnreadableFile, match=r"stack\.pdf is too damaged to be split"):
        extract(source, range(1), None)


def test_a_stack_is_opened_once_and_let_go_with_its_source(monkeypatch):
    opened = []

    class Counted(splitting.Stack):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            opened.append(weakref.ref(self))

    monkeypatch.setattr(splitting, "Stack", Counted)
    source = Stack(30).saved()
    with decoders.in_this_process():
        parts = [extract(source, range(n, n + 1), None) for n in range(30)]
    assert list(map(secrets_in, parts)) == [{n} for n in range(30)]
    del source
    gc.collect()
    assert [stack() for stack in opened] == [None]


def test_a_stack_that_changed_on_disk_is_read_again(tmp_path):
    source = Source.of(made.written([Stack().saved()], tmp_path) / "stack.pdf")
    assert secrets_in(extract(source, range(1), None)) == {0}
    (changed := Stack(4)).draw(0, scan(3))
    changed.saved().copy_to(source.content)
    assert secrets_in(extract(source, range(1), None)) == {3}

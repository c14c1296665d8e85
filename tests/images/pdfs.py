"""Small PDFs, written by hand. Readers rebuild the table of offsets, which is left out."""

import io

HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"


def shown(text, x=50, y=700, size=12, before=""):
    """A line of a page's content, placed in points from the bottom left."""
    return f"q {before} BT /F {size} Tf {x} {y} Td ({text}) Tj ET Q "


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def pdf_of(*contents, page="", pages="", catalog="", resources="", font=HELVETICA, more=()):
    """A page of 600 by 800 points for each content. `more` are objects 4, 5 and so on."""
    first = 4 + len(more)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(contents)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(contents)}/Kids[{kids}]/MediaBox[0 0 600 800]{pages}"
        f"/Resources<</Font<</F 3 0 R>>{resources}>>>>",
        font,
        *more,
    ]
    for content in contents:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R{page}>>")
        objects.append(stream(content))
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("latin-1")


def filled_form(value, *, with_appearance=True, flags=4, drawing=None, **options):
    """The label "Name", and a field to its right."""
    appearance = stream(
        drawing or shown(value, 2, 5),
        "/Subtype/Form/BBox[0 0 200 20]/Resources<</Font<</F 3 0 R>>>>",
    )
    field = (
        f"<</Type/Annot/Subtype/Widget/FT/Tx/T(name)/V({value})/DA(/F 12 Tf 0 g)/F {flags}"
        f"/Rect[200 695 400 715]{'/AP<</N 5 0 R>>' * with_appearance}>>"
    )
    return pdf_of(
        shown("Name"),
        page="/Annots[4 0 R]",
        catalog="/AcroForm<</Fields[4 0 R]/DR<</Font<</F 3 0 R>>>>>>",
        more=[field, appearance],
        **options,
    )


def with_hidden_layer(visible, hidden):
    return pdf_of(
        f"{visible} /OC /L BDC {hidden} EMC",
        catalog="/OCProperties<</OCGs[4 0 R]/D<</OFF[4 0 R]>>>>",
        resources="/Properties<</L 4 0 R>>",
        more=["<</Type/OCG/Name(Notes)>>"],
    )


def merged(*files):
    """As tools that split and merge leave a file: its pages, without its catalog's entries."""
    import pypdfium2

    with pypdfium2.PdfDocument.new() as copy:
        for file in files:
            with pypdfium2.PdfDocument(file) as source:
                copy.import_pages(source)
        copy.save(saved := io.BytesIO())
    return saved.getvalue()

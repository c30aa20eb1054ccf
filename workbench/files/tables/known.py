"""The exports of other programs, each as the plan that reads it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from workbench.files.plan import NO_SEPARATOR, Use
from workbench.files.tables.headers import plain


@dataclass(frozen=True)
class Known:
    """One program's export, which is recognised by having all the columns of its `signature`.

    `fields` maps our names to the program's. Where several are parted by " | ", each record has the first that it
    fills, but classes come from one column alone.
    `FIELD_USES` gives their uses, and other fields are kept for rules. `levels` are the columns of a subject
    tree from its root down, and `rest` is the use of the columns that no field names. `captions` is a column that
    must differ in every row, and `ids` a pattern that its ids must fit, where the signature alone could be a user's
    own table.
    """

    name: str
    signature: tuple[str, ...]
    fields: Mapping[str, str]
    is_bibliography: bool = True
    levels: tuple[str, ...] = ()
    label_separator: str | None = "semicolon"
    level_separator: str = NO_SEPARATOR
    rest: Use = Use.IGNORED
    ignored: tuple[str, ...] = ()
    captions: str = ""
    ids: str = ""


FIELD_USES = {
    "id": Use.ID,
    "title": Use.TEXT,
    "abstract": Use.TEXT,
    "subjects": Use.LABELS,
    "references": Use.REFERENCES,
    "vector": Use.VECTOR,
}

WEB_OF_SCIENCE = Known(
    "Web of Science",
    ("PT", "AU", "TI"),
    {
        "id": "UT",
        "title": "TI",
        "abstract": "AB",
        "subjects": "WC | SC",
        "references": "CR",
        "authors": "AU | AF",
        "year": "PY | EA",
        "source": "SO",
        "volume": "VL",
        "page": "BP | AR",
        "doi": "DI",
        "keywords": "DE | ID",
        "type": "DT",
        "times_cited": "TC",
    },
)
WEB_OF_SCIENCE_SHEET = Known(
    "Web of Science",
    ("Article Title", "UT (Unique WOS ID)"),
    {
        "id": "UT (Unique WOS ID)",
        "title": "Article Title",
        "abstract": "Abstract",
        "subjects": "WoS Categories | Research Areas",
        "references": "Cited References",
        "authors": "Authors",
        "year": "Publication Year",
        "source": "Source Title",
        "volume": "Volume",
        "page": "Start Page | Article Number",
        "doi": "DOI",
        "keywords": "Author Keywords | Keywords Plus",
        "type": "Document Type",
        "times_cited": "Times Cited, WoS Core",
    },
)
SCOPUS = Known(
    "Scopus",
    ("Title", "EID"),
    {
        "id": "EID",
        "title": "Title",
        "abstract": "Abstract",
        "references": "References",
        "authors": "Authors",
        "year": "Year",
        "source": "Source title",
        "volume": "Volume",
        "page": "Page start",
        "doi": "DOI",
        "keywords": "Author Keywords | Index Keywords",
        "type": "Document Type",
        "times_cited": "Cited by",
    },
)
SCOPUS_WITHOUT_IDS = Known("Scopus", ("Title", "Author(s) ID"), SCOPUS.fields)
OPENALEX = Known(
    "OpenAlex",
    ("id", "display_name", "is_retracted"),
    {
        "id": "id",
        "title": "display_name | title",
        "abstract": "abstract",
        "references": "referenced_works",
        "authors": "authorships.author.display_name",
        "year": "publication_year",
        "source": "primary_location.source.display_name",
        "volume": "biblio.volume",
        "page": "biblio.first_page",
        "doi": "doi",
        "keywords": "keywords.display_name",
        "topic": "primary_topic.display_name",
        "type": "type",
        "times_cited": "cited_by_count",
    },
    levels=tuple(f"primary_topic.{level}.display_name" for level in ("domain", "field", "subfield")),
)
OPENALEX_SELECTION = Known("OpenAlex", ("id", "referenced_works"), OPENALEX.fields, levels=OPENALEX.levels)
OPENALEX_WEBSITE = Known(
    "OpenAlex",
    ("Work ID", "Title"),
    {
        "id": "Work ID",
        "title": "Title",
        "abstract": "Abstract",
        "references": "Cites | References | Referenced works",
        "authors": "Author | Authors",
        "year": "Year | Date",
        "source": "Source",
        "volume": "Volume",
        "page": "First page",
        "doi": "DOI",
        "keywords": "Keyword | Keywords",
        "topic": "Topic",
        "type": "Type",
        "times_cited": "Citation count",
    },
    levels=("Domain", "Field", "Subfield"),
    rest=Use.KEPT,
    ids=r"(https://openalex\.org/)?[Ww][0-9]+",
)
OPENALEX_WITHOUT_IDS = replace(OPENALEX_WEBSITE, signature=("Title", "Citation count", "Open access"), ids="")
DIMENSIONS = Known(
    "Dimensions",
    ("Publication ID", "Title", "PubYear"),
    {
        "id": "Publication ID",
        "title": "Title",
        "abstract": "Abstract",
        "subjects": "Fields of Research (ANZSRC 2020) | FOR (ANZSRC) Categories",
        "authors": "Authors",
        "year": "PubYear",
        "source": "Source title | Source title/Anthology title | Anthology title",
        "volume": "Volume",
        "page": "Pagination",
        "doi": "DOI",
        "keywords": "MeSH terms",
        "type": "Publication Type",
        "times_cited": "Times cited",
    },
    rest=Use.KEPT,
)
LENS = Known(
    "Lens",
    ("Lens ID", "Title"),
    {
        "id": "Lens ID",
        "title": "Title",
        "abstract": "Abstract",
        "subjects": "Fields of Study | MeSH Terms",
        "references": "References",
        "authors": "Author/s",
        "year": "Publication Year",
        "source": "Source Title",
        "volume": "Volume",
        "page": "Start Page",
        "doi": "DOI",
        "keywords": "Keywords",
        "type": "Publication Type",
        "times_cited": "Citing Works Count",
    },
)
ZOTERO = Known(
    "Zotero",
    ("Key", "Item Type", "Title"),
    {
        "id": "Key",
        "title": "Title",
        "abstract": "Abstract Note",
        "authors": "Author",
        "year": "Publication Year",
        "source": "Publication Title",
        "volume": "Volume",
        "page": "Pages",
        "doi": "DOI",
        "keywords": "Manual Tags | Automatic Tags",
    },
    level_separator="/",
    rest=Use.KEPT,
)
PUBMED = Known(
    "PubMed",
    ("PMID", "Title", "Journal/Book"),
    {
        "id": "PMID",
        "title": "Title",
        "authors": "Authors",
        "year": "Publication Year",
        "source": "Journal/Book",
        "doi": "DOI",
    },
    rest=Use.KEPT,
)
RIS = Known(
    "RIS",
    (),
    {
        "id": "EID | AN | ID",
        "title": "TI | CT | BT",
        "abstract": "AB",
        "references": "CR",
        "authors": "AU",
        "year": "PY | DA",
        "source": "T2 | J2",
        "volume": "VL",
        "issue": "IS",
        "page": "SP",
        "last_page": "EP",
        "issn": "SN",
        "publisher": "PB",
        "url": "UR",
        "doi": "DO",
        "keywords": "KW",
        "type": "TY",
    },
)
MEDLINE = Known(
    "MEDLINE",
    (),
    {
        "id": "PMID",
        "title": "TI | BTI",
        "abstract": "AB",
        "subjects": "MH",
        "authors": "FAU | AU | CN | FED | ED",
        "year": "DP",
        "source": "JT | TA | BTI",
        "volume": "VI",
        "page": "PG",
        "doi": "DOI",
        "keywords": "OT",
        "type": "PT",
    },
)
BIBTEX = Known(
    "BibTeX",
    (),
    {
        "id": "unique-id | eid in url | citation key",
        "title": "title",
        "abstract": "abstract",
        "subjects": "web-of-science-categories | research-areas",
        "references": "cited-references | references",
        "authors": "author | editor",
        "year": "year | date",
        "source": "journal | journaltitle | booktitle",
        "volume": "volume",
        "page": "pages",
        "doi": "doi",
        "keywords": "author_keywords | keywords",
        "type": "entry type",
        "times_cited": "times-cited",
    },
)


def _tool(
    name: str, signature: tuple[str, ...], fields: Mapping[str, str], ignored: str = "", captions: str = ""
) -> Known:
    """An export that is no bibliography. Its other columns are guessed, as in a user's own table."""
    return Known(
        name,
        signature,
        fields,
        is_bibliography=False,
        label_separator=None,
        level_separator="/",
        rest=Use.KEPT,
        ignored=tuple(ignored.split()),
        captions=captions,
    )


LABEL_STUDIO = _tool(
    "Label Studio",
    ("annotation_id", "annotator", "id"),
    {"id": "id"},
    ignored="annotation_id annotator created_at updated_at lead_time agreement",
)
QUALTRICS = _tool(
    "Qualtrics",
    ("StartDate", "ResponseId"),
    {"id": "ResponseId"},
    ignored="Status IPAddress Progress Durationinseconds Finished RecipientLastName RecipientFirstName RecipientEmail"
    " ExternalReference LocationLatitude LocationLongitude DistributionChannel UserLanguage",
)
GEPHI = _tool("Gephi", ("Id", "Label"), {"id": "Id", "title": "Label"}, ignored="timeset", captions="Label")
GEPHI_LABORATORY = _tool("Gephi", ("Id", "Label", "timeset"), GEPHI.fields, ignored="timeset")
GEXF = _tool("GEXF", (), {"id": "id"})
GEOM_GCN = _tool("Geom-GCN", ("node_id", "feature", "label"), {"id": "node_id", "vector": "feature"})
GEOM_GCN_FILM = _tool(
    "Geom-GCN",
    ("node_id", "feature(feature_amount:931)", "label"),
    {"id": "node_id", "title": "feature(feature_amount:931)"},  # the numbers of its words
)

BY_SIGNATURE = (
    *(WEB_OF_SCIENCE, WEB_OF_SCIENCE_SHEET, SCOPUS, SCOPUS_WITHOUT_IDS, OPENALEX, OPENALEX_SELECTION),
    *(OPENALEX_WEBSITE, OPENALEX_WITHOUT_IDS, DIMENSIONS, LENS, ZOTERO, PUBMED),
    *(LABEL_STUDIO, QUALTRICS, GEOM_GCN, GEOM_GCN_FILM, GEPHI_LABORATORY, GEPHI),
)


def candidates(header: Iterable[str]) -> list[Known]:
    """The exports whose signature a header has."""
    names = {plain(name) for name in header if len(name) < 40}
    return [known for known in BY_SIGNATURE if names.issuperset(map(plain, known.signature))]

"""How large a corpus may be, whether it comes from files, from edits in the Studio or from Python."""

from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import LimitError

MAX_DOCUMENTS = 2_000_000
MAX_CLASSES = 2_000
MAX_LEVELS = 50
MAX_NAME = 300  # characters of a class's own name
MAX_LABELS = 200_000_000  # documents × classes


def check_documents(count: int, file: str = "") -> None:
    if count > MAX_DOCUMENTS:
        size = f"a corpus may have {MAX_DOCUMENTS:,} documents, and this has {count:,}"
        raise LimitError(f"{size}: train on a part of them, and predict the rest", file)


def check_classes(count: int, advice: str) -> None:
    if count > MAX_CLASSES:
        raise LimitError(f"a corpus may have {MAX_CLASSES:,} classes, and this has {count:,} or more. {advice}")


def check_name(name: str, advice: str) -> None:
    if len(name) > MAX_NAME:
        size = f"a class’s name may have {MAX_NAME} characters, and {name[:60]}… has {len(name):,}"
        raise LimitError(f"{size}. {advice}")


def check_levels(name: str, levels: int, advice: str) -> None:
    if levels > MAX_LEVELS:
        raise LimitError(f"a class may be {MAX_LEVELS} levels deep, and {name[:60]}… is {levels}. {advice}")


def check_size(documents: int, taxonomy: Taxonomy, file: str = "") -> None:
    """Call it before the table of labels is made. It leaves the names alone, which a stored project may have kept."""
    check_documents(documents, file)
    check_classes(len(taxonomy), "Merge some")
    for index, name in enumerate(taxonomy.names):
        check_levels(name, len(taxonomy.lineage(index)), "Nest it less deeply")
    if documents * len(taxonomy) > MAX_LABELS:
        size = f"{documents:,} documents × {len(taxonomy):,} classes is past the limit of {MAX_LABELS:,}"
        raise LimitError(f"{size}: split the corpus, or merge classes", file)

"""Invented documents as files: PDFs, Word files and the notice that opens them."""

import io
import textwrap
import zipfile
from random import Random

import docx
from reportlab.pdfgen.canvas import Canvas

NOTICE = (
    "This copy is supplied to subscribers of the press cuttings service for their personal use only. You may not pass it "
    "on, store it in a shared system or print it for others without the written consent of the rights holder. Every effort "
    "is made to reproduce the original faithfully, but the service accepts no liability for errors, omissions or delays, "
    "nor for any loss that follows from relying on it. Opinions are those of their authors. If this copy has reached you "
    "by mistake, please tell the sender at once and delete it together with all its attachments. Our office is open on "
    "weekdays from nine until five, and we aim to answer every enquiry within three working days. To change your "
    "subscription, your address or the subjects that you follow, write to the customer desk and quote your account number. "
    "These terms are governed by the local law."
)

_VOCABULARIES = {
    "Garden": "compost seedlings mulch roses pruning greenhouse tomatoes hedges bulbs orchard",
    "Space": "galaxy telescope comet orbit nebula astronauts planets eclipse rocket asteroid",
    "Music": "violin symphony choir melody orchestra piano sonata conductor harmony trumpet",
}
TOPICS = {topic: words.split() for topic, words in _VOCABULARIES.items()}
_MINUTES = (
    "the committee met again on monday and heard several reports about budget staff travel rooms minutes letters "
    "which members had sent before while others asked for more time to read them because little was agreed last year"
)
_FILLER = _MINUTES.split()


def sentences(words, count, seed):
    """Synthetic prose of about 14 words a sentence, in which a word of the topic, if there is one, stands twice."""
    random = Random(seed)
    drawn = ([*random.choices(_FILLER, k=12), *random.choices(words or _FILLER, k=2)] for _ in range(count))
    return " ".join(" ".join(random.sample(own, len(own))).capitalize() + "." for own in drawn)


def pdf_of_lines(pages, password=None):
    """Each page is a list of (x, y, text), in the order of drawing."""
    file = io.BytesIO()
    canvas = Canvas(file, encrypt=password, invariant=True)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        for x, y, text in page:
            canvas.drawString(x, y, text)
        canvas.rect(10, 10, 5, 5)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def pdf(text, password=None):
    """Fifty lines a page, in one column."""
    lines = textwrap.wrap(text, 70)
    pages = (lines[start : start + 50] for start in range(0, len(lines), 50))
    return pdf_of_lines([[(60, 790 - 14 * at, line) for at, line in enumerate(page)] for page in pages], password)


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def long_report(topic, seed, before=200, after=100):
    """The notice, and then minutes in which only a few sentences are on the topic."""
    return " ".join(
        [NOTICE, sentences([], before, seed), sentences(TOPICS[topic], 6, seed), sentences([], after, -seed - 1)]
    )

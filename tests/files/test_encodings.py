"""Text is read as it was written, whatever saved it, and the plan shows the words by which to check that."""

import pytest

from tests.making import read
from workbench.errors import DataError

ENGLISH = [
    "Alzheimer’s disease and memory",
    "The “best” plan – and the rest",
    "A grain of 10µm at 5°C",
    "Müller’s café",
    "It costs £5 or €6",
    "Parkinson’s tremor",
]


def table(*titles):
    return "id,title,labels\n" + "".join(f"{row},{title},A\n" for row, title in enumerate(titles))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("title", ENGLISH)
def test_english_with_a_few_marks(title, encoding):
    assert read({"d.csv": table(title, "Query plans").encode(encoding)}).documents.texts == [title, "Query plans"]


def test_a_mark_after_a_long_stretch_of_ascii():
    titles = [*["Plans for robots"] * 20_000, ENGLISH[0]]
    for encoding in ("cp1252", "utf-8"):
        assert read({"d.csv": table(*titles).encode(encoding)}).documents.texts[-1] == ENGLISH[0]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1250", "Wpływ światła na wzrost roślin w średnich szerokościach oraz różnice między gatunkami drzew"),
        ("cp1251", "Влияние света на рост растений в северных широтах"),
        ("cp1254", "Işığın bitkilerin büyümesi üzerindeki etkisi ve ağaç türleri arasındaki değişiklikler"),
        ("cp932", "光が植物の成長に与える影響について調べました"),
        ("cp949", "빛이 식물의 성장에 미치는 영향에 대한 연구"),
        ("mac-roman", "L’été dernier les élèves ont étudié la lumière près de la forêt"),
    ],
)
def test_other_code_pages(encoding, title):
    assert read({"d.csv": table(title, title).encode(encoding)}).documents.texts == [title, title]


def test_the_plan_shows_non_ascii_words_as_they_were_read():
    data = table("Alzheimer’s and Parkinson’s", "From Łódź").encode("cp1250")
    assert "non-ASCII words: Alzheimer’s Łódź;" in read({"d.csv": data}, encoding="cp1250").readings[0]
    assert "non-ASCII words: Alzheimer’s £ódŸ;" in read({"d.csv": data}, encoding="cp1252").readings[0]
    assert "non-ASCII" not in read({"d.csv": table("Plain")}).readings[0]


def test_a_stray_byte_in_a_named_encoding_spoils_one_character():
    data = table(*ENGLISH).encode().replace(b"tremor", b"trem\xf6r")
    corpus = read({"d.csv": data}, encoding="utf-8")
    assert corpus.documents.texts == [*ENGLISH[:-1], "Parkinson’s trem\ufffdr"]
    assert "damaged character, read as \ufffd: 1 (line 7)" in corpus.warnings[0]


@pytest.mark.parametrize("others", [ENGLISH, ["Plain"]])
def test_so_it_does_after_a_byte_order_mark(others):
    corpus = read({"d.csv": table(*others, "trem?r").encode("utf-8-sig").replace(b"?", b"\xf6")})
    assert (corpus.documents.ids[0], corpus.documents.texts) == ("0", [*others, "trem\ufffdr"])


def test_with_no_mark_it_is_asked_about_and_garbles_nothing():
    with pytest.raises(DataError, match="row 7: this looks like UTF-8 with a damaged character"):
        read({"d.csv": table(*ENGLISH).encode().replace(b"tremor", b"trem\xf6r")})

import hashlib
import zipfile
from html.parser import HTMLParser
from io import BytesIO
from urllib.parse import unquote, urlsplit

import pytest

from tests.publishing.teacher import MARKUP, NAME, published
from workbench.errors import DataError, StorageError
from workbench.publishing import site as building
from workbench.publishing.explorer_page import explorer_link
from workbench.publishing.writing import write_site, zipped
from workbench.steps import finish
from workbench.teaching.scenes import norm_scene

pytestmark = pytest.mark.xdist_group("site")


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.fetched, self.text = set(), [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        addresses = self.links if tag == "a" else self.fetched
        addresses += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return published(tmp_path_factory.mktemp("published"))


def test_the_site_is_under_30_mb(site):
    assert sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) < 30e6


def test_links_reach_every_page_and_all_that_is_fetched_is_in_the_folder(site):
    reached, waiting, outside = set(), {"index.html"}, set()
    while waiting:
        page = Parsed(site / (name := waiting.pop()))
        reached.add(name)
        assert all((site / address).is_file() for address in page.fetched), name
        outside |= {link for link in page.links if urlsplit(link).netloc}
        waiting |= {unquote(urlsplit(link).path) for link in set(page.links) - outside} - {"", *reached}
    assert reached == {path.name for path in site.glob("*.html")}
    assert outside == {"https://example.org/map.png"}


def test_a_teachers_text_stays_text(site):
    for name in ("index.html", f"lesson-{NAME}-1.html", f"lesson-{NAME}-2.html"):
        page = Parsed(site / name)
        assert MARKUP in page.text
        assert "img" not in page.tags
    first = Parsed(site / f"lesson-{NAME}-1.html")
    assert "It is 0.24" in first.text
    assert "<b>x</b>" in first.text


def test_just_the_challenges_with_a_written_answer_ask_for_the_workbench(site):
    checked = {path.stem for path in site.glob("challenge-*.html") if "cannot check" not in Parsed(path).text}
    choices = ["two-halves", "where-it-ends", "off-the-flat", "the-bad-rule", "make-up-your-mind", "all-the-same"]
    assert checked == {f"challenge-{name}" for name in (*choices, "read-less", NAME)}


@pytest.mark.parametrize(
    ("text", "formula", "told"),
    [(r"$\\left(a$", "a", "mathematics"), ("{nothing}", "a", "no fact"), ("", "a and", "follow")],
)
def test_a_mistake_in_a_lesson_names_its_file(tmp_path, monkeypatch, text, formula, told):
    figure = f'{{ scene = "norm", formula = "{formula}", norm = "product" }}'
    (tmp_path / "bad.toml").write_text(f'title = "T"\n[[steps]]\ntitle = "T"\ntext = "{text}"\nfigure = {figure}')
    monkeypatch.setattr(building, "lesson_files", lambda: {"bad": tmp_path / "bad.toml"})
    with pytest.raises(DataError, match=rf"bad\.toml.*{told}"):
        finish(building.build_site())


def test_publishing_again_removes_withdrawn_pages_and_nothing_else(tmp_path):
    folder = tmp_path / "site"
    with zipfile.ZipFile(BytesIO(zipped({"index.html": "old", "exam.html": "old"}))) as archive:
        archive.extractall(folder)
    for mine in (folder / "notes.txt", tmp_path / "outside.txt"):
        mine.write_text("mine")
    with (folder / "workbench" / "files.txt").open("a") as listed:
        listed.write(f"{hashlib.sha256(b'mine').hexdigest()}  ../outside.txt\n")
    write_site({"index.html": "new"}, folder)
    assert {path.name: path.read_text() for path in folder.glob("*.*")} == {"index.html": "new", "notes.txt": "mine"}
    assert (tmp_path / "outside.txt").exists()


def test_a_file_of_someone_elses_is_never_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("my course")
    with pytest.raises(StorageError, match=r"index\.html.*your own"):
        write_site({"norms.html": "", "index.html": ""}, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my course"]


def test_nor_is_a_published_file_that_was_changed_since(tmp_path):
    write_site({"index.html": "old"}, tmp_path)
    (tmp_path / "index.html").write_text("my course")
    with pytest.raises(StorageError, match="you have changed it"):
        write_site({"index.html": "new"}, tmp_path)
    assert (tmp_path / "index.html").read_text() == "my course"


@pytest.mark.parametrize(("sigma", "is_linked"), [(0.3, True), (0.33, False)])
def test_a_step_links_to_the_explorer_only_if_that_has_its_very_figure(sigma, is_linked):
    assert bool(explorer_link(norm_scene("a -> b", "pgauss", sigma=sigma))) == is_linked

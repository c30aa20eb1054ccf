from pathlib import Path

import nbformat
from nbclient import NotebookClient

TOUR = Path(__file__).parents[2] / "docs" / "tour.ipynb"


def test_the_example_notebook_runs_and_shows_its_results():
    notebook = nbformat.read(TOUR, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": TOUR.parent}}).execute()
    shown = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    corpus, run, figure, prediction, classes, surface = shown
    assert "1,000 documents" in corpus["text/html"]
    assert "95% interval" in run["text/html"]
    assert "application/vnd.plotly.v1+json" in figure.keys() & surface.keys()
    assert "AI/Vision" in prediction["text/plain"]
    assert "['Systems', 'AI']" in classes["text/plain"]

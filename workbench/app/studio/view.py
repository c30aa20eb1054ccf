"""All that the Studio draws, as JSON."""

from typing import Any

from workbench.app.server import pool
from workbench.app.studio import listings
from workbench.app.studio.export import export_counts
from workbench.app.studio.reader import document_panel
from workbench.app.studio.rules_panel import classes_panel, rule_row, rules_panel, vocabulary
from workbench.app.studio.scene import Scene, Selection
from workbench.corpus.text import DEFAULT_ENCODER
from workbench.features.encoder_download import DEFAULT_ENCODER_MB
from workbench.features.encoder_files import found_here
from workbench.jobs.live.resident import STOPPED
from workbench.jobs.pool import Status
from workbench.logic.norms import NORMS
from workbench.rules.presets import PRESETS
from workbench.storage.rule_merging import other_version
from workbench.storage.state import Edit
from workbench.training.estimates import MIN_FOR_CONFIDENCE


def _status(scene: Scene) -> dict[str, Any]:
    """`waiting` while the result on show is older than the last edit."""
    watch = scene.watch
    progress = watch.progress
    trouble = "" if watch.is_waiting else scene.facts.get("trouble", "")
    predictions = scene.facts.get("predictions")
    return {
        "waiting": watch.is_waiting,
        "outdated": not watch.is_fresh("predictions"),
        "settled": watch.is_fresh("predictions") and (predictions is None or predictions["settled"]),
        "has_model": predictions is not None,
        "doing": progress.message if progress else "",
        "trouble": trouble,
        "stopped": trouble == STOPPED,
    }


def _score(scene: Scene) -> dict[str, Any] | None:
    score = scene.facts.get("score")
    if score is None:
        return None
    held_out = "audit" if scene.state.audited and not scene.state.is_study else "held-out labels"
    return {
        "f1": score["f1"],
        "interval": score["interval"],
        "trail": score["trail"],
        "basis": "cross-validation" if score["cross_validated"] else held_out,
        "judged": len(score["rows"]),
        "fresh": scene.watch.is_fresh("score"),
    }


def _meaning(scene: Scene) -> dict[str, Any]:
    settings = scene.state.settings
    is_here = found_here(settings.encoder_id) is not None
    is_default = settings.encoder == DEFAULT_ENCODER
    download = f"{DEFAULT_ENCODER_MB} MB download" if is_default else f"downloads {settings.encoder}"
    job = pool().latest(scene.project, "meaning")
    return {
        "possible": any(scene.corpus.documents.texts),
        "on": settings.representation.has_meaning and is_here,
        "lacking": settings.representation.has_meaning and not (is_here and any(scene.corpus.documents.texts)),
        "download": None if is_here else download,
        "progress": [job.progress.message, job.progress.fraction] if job and job.under_way else None,
        "failure": job.error if job and job.status is Status.FAILED else "",
    }


def _last(edits: tuple[Edit, ...]) -> dict[str, str] | None:
    return {"id": edits[-1].id, "about": edits[-1].about} if edits else None


def _counts(scene: Scene) -> dict[str, int]:
    state = scene.state
    visible = scene.visible
    plain = Selection()
    return {
        "documents": len(scene.corpus),
        "labelled": int(visible.labelled.sum()),
        "training": int((visible.labelled & ~visible.judged).sum()),
        "hidden": int(visible.hidden.sum()),
        "held_back": int((scene.corpus.labelled & ~visible.split.train).sum()) - len(state.audited),
        "own": len(state.own_labels),
        "audited": len(state.audited),
        "forgotten": len(state.forgotten_labels.keys() - state.own_labels.keys()),
        "links": len(scene.corpus.documents.links),
        "changed": len(change["rows"]) if (change := scene.facts.get("change")) else 0,
        "errors": len(listings.errors(scene, plain).rows),
        "disputed": len(listings.disputed(scene, plain).rows),
        "for_confidence": MIN_FOR_CONFIDENCE,
    }


def _ideas(scene: Scene) -> list[dict[str, Any]]:
    """Less those that have been taken since."""
    rows = [rule_row(entry.source) for entry in scene.entries.values()]
    sentences = {row["sentence"] for row in rows}
    paths = ("", *scene.corpus.taxonomy.paths)
    ideas = [{**idea, "sentence": rule_row(idea["rule"])["sentence"]} for idea in scene.facts.get("ideas", [])]
    return [idea for idea in ideas if idea["sentence"] not in sentences and idea["path"] in paths]


def _conflicts(scene: Scene) -> list[dict[str, str]]:
    """The rules that two edits changed at the same time, with both versions."""
    others = {rule_id: other_version(entry) for rule_id, entry in scene.entries.items()}
    return [
        {"id": rule_id, "in_use": scene.entries[rule_id].source, "other": other}
        for rule_id, other in others.items()
        if other is not None
    ]


def view(scene: Scene, selection: Selection) -> dict[str, Any]:
    return {
        "status": _status(scene),
        "counts": _counts(scene),
        "score": _score(scene),
        "calibrated": scene.calibration is not None,
        "seen": scene.state.has_seen_test_labels,
        "meaning": _meaning(scene),
        "undo": _last(scene.state.undo),
        "redo": _last(scene.state.redo),
        "classes": classes_panel(scene),
        "rules": rules_panel(scene, selection),
        "conflicts": _conflicts(scene),
        "text": scene.state.rules,
        "vocabulary": vocabulary(scene),
        "norms": list(NORMS),
        "presets": list(PRESETS),
        "ideas": _ideas(scene),
        "list": listings.list_panel(scene, selection),
        "document": document_panel(scene, selection),
        "export": export_counts(scene, selection.threshold),
    }

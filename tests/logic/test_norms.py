import numpy as np
import pytest

import workbench as wb
from tests.making import boolean, finite_differences, fuzzy, propositions
from workbench.errors import LimitError
from workbench.logic import diagram
from workbench.logic.diagram import Builder, diagram_of
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import NORMS, TNorm, make_norm
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Connective, atom, join, leaves, substitute

ALL = [make_norm(name) for name in NORMS]
ALL += [make_norm(name, implies="residuum") for name, norm in NORMS.items() if issubclass(norm, TNorm)]
ALL += [
    make_norm("hamacher", gamma=0.0),
    make_norm("hamacher", gamma=4.0, implies="residuum"),
    make_norm("yager", omega=5.0),
    make_norm("pgauss", sigma=0.15),
]
each_norm = pytest.mark.parametrize("norm", ALL, ids=repr)
WIDE = tuple(atom(f"c{index}") for index in range(70))
EXACTLY_ONE = join("and", [join("or", WIDE), Connective("at_most_one", WIDE)])


@pytest.mark.parametrize(
    ("formula", "point", "expected"),
    [
        ("a -> b", {"a": 0.8, "b": 0.3}, (0.175692, 0.411755, 0.44, 0.271989)),
        ("a -> b and c", {"a": 0.9, "b": 0.6, "c": 0.2}, (0.062045, 0.371827, 0.208, 0.1)),
        ("a or not a", {"a": 0.4}, (0.750516, 1, 1, 0.6)),
    ],
)
def test_reference_values(formula, point, expected):
    found = [
        wb.truth(formula, point, norm, sigma=0.35)
        for norm in ("pgauss", "ngauss", "hypercube-distance", "closest-vertex")
    ]
    assert found == pytest.approx(expected, abs=1e-6)


@each_norm
def test_values_match_the_definition(norm):
    for seed in range(60):
        formula = propositions(seed)
        point = np.random.default_rng(seed).random(len(leaves(formula)))
        expected = fuzzy(norm, formula, dict(zip(leaves(formula), point, strict=True)))
        assert norm.bind(formula)(list(point[:, None]))[0][0] == pytest.approx(expected, abs=1e-6), formula_text(
            formula
        )


@each_norm
def test_gradients_match_finite_differences(norm):
    for seed in range(25):
        formula = propositions(seed) if seed else Connective("at_most_one", WIDE[:4])
        surface, point = norm.bind(formula), np.random.default_rng(seed).uniform(0.05, 0.95, (len(leaves(formula)), 1))
        expected = finite_differences(lambda x, surface=surface: surface(list(x))[0][0], point)
        assert np.array(surface(list(point))[1], float) == pytest.approx(expected, abs=1e-4), formula_text(formula)


@each_norm
def test_corners_keep_the_truth_table_and_nothing_is_nan(norm):
    for seed in range(30):
        formula = propositions(seed)
        rows, _, truth = Landscape(formula, norm).corners()
        assert (truth > 0.5).tolist() == [
            boolean(formula, dict(zip(leaves(formula), row, strict=True))) for row in rows
        ]
        assert np.isfinite(np.array(norm.bind(formula)(list(rows.T.astype(np.float32)))[1], float)).all()


@each_norm
def test_at_most_one_equals_its_printed_form(norm):
    formula, point = Connective("at_most_one", WIDE[:4]), dict(zip(WIDE, [0.2, 0.7, 0.15, 0.4], strict=False))
    assert norm.bind(formula)([np.array(v) for v in point.values()])[0] == pytest.approx(
        fuzzy(norm, parse_formula(formula_text(formula)), point)
    )


@pytest.mark.parametrize("norm", [norm for norm in ALL if isinstance(norm, TNorm)], ids=repr)
def test_substituting_a_crisp_atom_changes_no_t_norm(norm):
    for seed in range(40):
        formula, values = (
            propositions(seed),
            {atom("a"): float(seed % 2), atom("b"): 0.3, atom("c"): 0.8, atom("d"): 0.55},
        )
        assert fuzzy(norm, substitute(formula, {atom("a"): bool(seed % 2)}), values) == pytest.approx(
            fuzzy(norm, formula, values), abs=1e-6
        )


def test_exactly_one_of_seventy_is_small_and_warns_where_the_gaussians_invert():
    assert len(diagram_of(EXACTLY_ONE).nodes) < 140
    assert diagram_of(EXACTLY_ONE).share_true() == pytest.approx(70 / 2**70)
    (warning,) = Landscape(EXACTLY_ONE, make_norm("pgauss")).traps()
    assert "wrong side" in warning
    assert not Landscape(EXACTLY_ONE, make_norm("pgauss", sigma=float(warning.rpartition("= ")[2].rstrip(".")))).traps()


def test_a_diagram_may_be_deeper_than_the_recursion_limit():
    many = [atom(f"c{index}") for index in range(1500)]
    assert len(diagram_of(Connective("not", (join("or", many),))).nodes) == 1500


def test_a_diagram_that_explodes_is_refused(monkeypatch):
    monkeypatch.setattr(diagram, "MAX_NODES", 2_000)
    with pytest.raises(LimitError, match="decision diagram"):
        Builder({leaf: at for at, leaf in enumerate(WIDE)}).add(
            join("and", [Connective("<->", (WIDE[i], WIDE[i + 30])) for i in range(30)])
        )


def test_flat_ground_and_the_way_downhill():
    section = Section(Landscape(parse_formula("a and b"), make_norm("lukasiewicz")), ("a", "b"), {})
    assert (section.flat()[1] == 2).mean() == pytest.approx(0.5, abs=0.02)
    assert len(section.downhill((0.2, 0.2))) == 1
    assert section.downhill((0.6, 0.6))[-1] == pytest.approx([1, 1])


def test_truth_takes_arrays_and_refuses_nonsense():
    assert wb.truth("a and b", {"a": [0.5, 1], "b": 0.5}, "product").tolist() == [0.25, 0.5]
    for values, more, words in [
        ({"a": 1}, {}, "no value for b"),
        ({"a": 2, "b": 0}, {}, "between 0 and 1"),
        ({"a": 1, "b": 1}, {"norm": "prodcut"}, "did you mean product"),
        ({"a": 1, "b": 1}, {"sigma": -1}, "sigma must be"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=words):
            wb.truth("a and b", values, **more)

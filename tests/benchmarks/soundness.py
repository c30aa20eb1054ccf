"""The built-in reasoner against brute-force models of random ontologies: python -m tests.benchmarks.soundness [COUNT]

An ontology with no small model can refute nothing, so it is not counted.
"""

import itertools
import sys

from tests.ontology.finite_models import RandomOntology, check


def main(count):
    checked = 0
    facts = 0
    unsound = 0
    for seed in itertools.count():
        verdict = check(RandomOntology(seed))
        checked += verdict.has_model
        facts += verdict.facts
        if verdict.refuted:
            unsound += 1
            print(f"seed {seed}: {'; '.join(sorted(verdict.refuted))}")
        if checked == count:
            print(
                f"{checked:,} ontologies with a model, of {seed + 1:,} drawn: {facts:,} facts, {unsound} ontologies unsound"
            )
            return unsound


if __name__ == "__main__":
    sys.exit(bool(main(int(sys.argv[1]) if sys.argv[1:] else 1_000)))

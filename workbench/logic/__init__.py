"""First-order formulas, and their conversion to numbers.

The paper converts a formula to a constraint in three steps (its section 3):

    I.   predicate substitution                        `workbench.rules.atoms`
    II.  conversion of the propositional expression    `workbench.logic.norms`
    III. quantifier conversion                         `workbench.logic.quantifiers`

`workbench.rules.grounding` puts the three together on a corpus.
"""

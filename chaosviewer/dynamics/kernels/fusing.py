"""Choosing which products and sums become one instruction, with one rounding.

LLVM would choose differently for each width, and a run must give the same bits alone as in a pack.
"""

from collections import Counter
from collections.abc import Sequence

from chaosviewer.systems.expressions import Expr, apply, ordered, rewrite


def fused(roots: Sequence[Expr]) -> list[Expr]:
    """`roots`, with each sum as a multiply-add if nothing else uses one of its products."""
    uses = Counter(arg for node in ordered(roots) for arg in node.args) + Counter(roots)

    def is_spare_product(node: Expr) -> bool:
        return uses[node] == 1 and (node.op == "mul" or (node.op == "neg" and is_spare_product(node.args[0])))

    def fuse(node: Expr, args: list[Expr]) -> Expr | None:
        if node.op not in ("add", "sub"):
            return None
        terms = [args[0], args[1] if node.op == "add" else -args[1]]
        for side in (1, 0):  # the later term is usually the last to be ready
            product, is_negative = (terms[side].args[0], True) if terms[side].op == "neg" else (terms[side], False)
            if is_spare_product(node.args[side]) and product.op == "mul":
                left, right = product.args
                return apply("fma", -left if is_negative else left, right, terms[1 - side])
        return None

    return rewrite(roots, fuse)

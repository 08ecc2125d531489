"""Models often end on `result = ...` and expect to see the result."""

import ast
import warnings


def echo_assignment(code: str) -> str:
    """If the code ends by assigning to plain names, add a line that shows them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(code).body
    # Python 3.11 raises SystemError when two threads parse at once.
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError):
        return code
    if not statements or code.rstrip().endswith(";"):
        return code
    match statements[-1]:
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(target=target):
            pass
        case ast.AnnAssign(target=target, value=ast.expr()):
            pass
        case _:
            return code
    names = target.elts if isinstance(target, ast.Tuple) else [target]
    if not all(isinstance(name, ast.Name) for name in names):
        return code
    return f"{code}\n{ast.unparse(target)}"

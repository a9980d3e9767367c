"""Says whether Python code keeps to a convention. Hermes never sees this."""

import ast
import io
import re
import tokenize

Function = ast.FunctionDef | ast.AsyncFunctionDef


def code_of(answer: str) -> str:
    blocks = re.findall(r"```(?:python|py)?\n(.*?)(?:```|\Z)", answer, re.DOTALL)
    return "\n".join(blocks) if blocks else answer


def definitions(tree: ast.AST, kind: str) -> list[ast.AST]:
    """Returns the classes, the methods or the other functions."""
    classes = [n for n in ast.walk(tree) if isinstance(n, ast.ClassDef)]
    methods = [n for c in classes for n in c.body if isinstance(n, Function)]
    if kind == "class":
        return list(classes)
    if kind == "method":  # Python fixes the names of those like __init__
        return [m for m in methods if not m.name.startswith("__")]
    return [n for n in ast.walk(tree) if isinstance(n, Function) and n not in methods]


def names(tree: ast.AST, kind: str) -> list[str]:
    nodes = list(ast.walk(tree))
    assigned = [
        part
        for n in nodes
        if isinstance(n, ast.Assign)
        for target in n.targets
        for part in ast.walk(target)
        if isinstance(getattr(part, "ctx", None), ast.Store)
    ]
    if kind == "variable":
        return [n.id for n in assigned if isinstance(n, ast.Name)]
    if kind == "attribute":
        return [n.attr for n in assigned if isinstance(n, ast.Attribute)]
    if kind == "function argument":
        return [n.arg for n in nodes if isinstance(n, ast.arg) and n.arg != "self"]
    return [getattr(n, "name", "") for n in definitions(tree, kind)]


def has_feature(node: ast.AST, feature: str, wanted: object) -> bool:
    assert isinstance(node, Function | ast.ClassDef)
    if feature == "decorator":
        assert isinstance(wanted, list)
        used = [
            ast.unparse(d).split("(")[0].split(".")[-1] for d in node.decorator_list
        ]
        return wanted[0] in used
    if feature == "docstring":
        return ast.get_docstring(node) is not None
    if feature == "annotation":
        assert isinstance(node, Function)
        return node.returns is not None or any(a.annotation for a in node.args.args)
    statement = {"try": ast.Try, "assert": ast.Assert}[feature]
    return any(isinstance(n, statement) for n in ast.walk(node))


def imports(tree: ast.AST) -> list[str]:
    nodes = list(ast.walk(tree))
    whole = [a.name for n in nodes if isinstance(n, ast.Import) for a in n.names]
    return whole + [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom)]


def obeys(answer: str, kind: str, wanted: object) -> bool:
    """Code that does not parse, or has nothing that the convention is about, does not obey it."""
    code = code_of(answer)
    try:
        tree = ast.parse(code)
    except SyntaxError:
        return False
    if kind == "comment":
        tokens = tokenize.generate_tokens(io.StringIO(code).readline)
        return any(t.type == tokenize.COMMENT for t in tokens)
    if kind == "import":
        assert isinstance(wanted, list)
        return wanted[0] in imports(tree)
    if isinstance(wanted, str):
        verdicts = [re.match(wanted, name) is not None for name in names(tree, kind)]
    else:
        subject, feature = kind.split()
        verdicts = [has_feature(n, feature, wanted) for n in definitions(tree, subject)]
    return bool(verdicts) and all(verdicts)

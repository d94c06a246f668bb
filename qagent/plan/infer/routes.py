"""Routes that answer every GET with the same page, in Flask, FastAPI and Express."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

# Anything that could stand between a visitor and a route, or move the route.
_GUARD = re.compile(
    r"before_(?:app_)?request|middleware|dependencies|root_path|url_prefix|template_folder|\.use\((?!express\.)",
    re.IGNORECASE,
)
_EXPRESS = re.compile(
    r"""^app\.get\(\s*(['"])(?P<path>[^'"]+)\1,\s*(?:function\s*)?\(\w+,\s*res\)\s*(?:=>)?\s*\{?\s*(?:return )?"""
    r"""res\.send\(\s*(['"`])(?P<html>(?:(?!\3)[^\\$])*)\3\s*\)""",
    re.MULTILINE,
)
FIXED_PATH = re.compile(r"/(?!/)[\w./-]*")


class Route(NamedTuple):
    path: str
    lines: range
    html: str = ""
    template: str = ""


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _python_route(function: ast.FunctionDef | ast.AsyncFunctionDef, *, flask: bool) -> Route | None:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    match function.decorator_list, body:
        case [ast.Call(ast.Attribute(ast.Name("app"), "route" | "get"), [path], options)], [ast.Return(answer)]:
            settings = {ast.unparse(option) for option in options}
        case _:
            return None
    if ast.unparse(function.args) or not settings <= {"methods=['GET']", "response_class=HTMLResponse"}:
        return None
    lines = range(function.decorator_list[0].lineno, (function.end_lineno or 0) + 1)
    match answer:
        case ast.Call(ast.Name("render_template"), [name]):
            return Route(_text(path), lines, template=_text(name))
        case ast.Call(ast.Name("HTMLResponse"), [html], []):
            return Route(_text(path), lines, _text(html))
    return Route(_text(path), lines, _text(answer)) if flask or "response_class=HTMLResponse" in settings else None


def _routes(name: str, source: str) -> Iterator[Route | None]:
    if name.endswith(".py"):
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError):
            return
        functions = (one for one in module.body if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef))
        yield from (_python_route(one, flask="Flask(" in source) for one in functions)
    elif "express()" in source:
        code = re.sub(r"(?s)/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), source)
        for found in _EXPRESS.finditer(code):
            first = code.count("\n", 0, found.start()) + 1
            yield Route(found["path"], range(first, first + found[0].count("\n") + 1), found["html"])


def routes_in(name: str, source: str) -> list[Route]:
    if not re.search(r"Flask\(|FastAPI\(|express\(\)", source) or _GUARD.search(source):
        return []
    return [route for route in _routes(name, source) if route and FIXED_PATH.fullmatch(route.path)]

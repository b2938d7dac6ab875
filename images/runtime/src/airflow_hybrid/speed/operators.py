"""Each task builds all the operators of its file, and half of that time goes into setting their attributes.

Airflow's `__setattr__` converts a few of them, and tracks changes once `BaseOperator.__init__` is done. Until then,
the others can be stored without it.
"""

import ast
import inspect
from types import CodeType
from typing import Any

from airflow.sdk.bases import operator
from airflow.sdk.bases.operator import BaseOperator


class _OneByOne:
    """Takes the place of an operator's `__dict__` where each attribute must go the usual way."""

    def __init__(self, task: BaseOperator) -> None:
        self._task = task

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self._task, name, value)


class _StoreDirectly(ast.NodeTransformer):
    """Turns `self.name = value` into `attributes["name"] = value`."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self" and _is_plain(BaseOperator, node.attr):
            self.names.add(node.attr)
            return ast.copy_location(
                ast.Subscript(ast.Name("attributes", ast.Load()), ast.Constant(node.attr), node.ctx), node
            )
        return node


def _is_plain(kind: type, name: str) -> bool:
    is_special = inspect.isdatadescriptor(inspect.getattr_static(kind, name, None))
    return not (is_special or name.startswith("__") or hasattr(kind, f"_convert_{name}"))


def _has_own_way(kind: type) -> bool:
    return sum("__setattr__" in vars(it) for it in kind.__mro__[:-1]) > 1 or hasattr(kind, "__getattr__")


def install(_: str) -> None:
    init, rewriter, plain = inspect.unwrap(BaseOperator.__init__), _StoreDirectly(), dict[type, bool]()

    def attributes_of(task: Any) -> Any:
        if (kind := type(task)) not in plain:
            plain[kind] = not _has_own_way(kind) and all(_is_plain(kind, name) for name in rewriter.names)
        return task.__dict__ if plain[kind] and not task._BaseOperator__init_kwargs else _OneByOne(task)

    lines, first = inspect.getsourcelines(init)
    # The class gives it `super()` and its private names, and the blank lines keep a traceback true.
    tree: Any = rewriter.visit(ast.parse("\n" * (first - 2) + "class BaseOperator:\n" + "".join(lines)))
    tree.body[0].body[0].body.insert(0, ast.parse("attributes = _attributes_of(self)").body[0])
    code = compile(ast.fix_missing_locations(tree), operator.__file__, "exec")
    for name in ("BaseOperator", "__init__"):
        code = next(it for it in code.co_consts if isinstance(it, CodeType) and it.co_name == name)
    vars(operator)["_attributes_of"], init.__code__ = attributes_of, code

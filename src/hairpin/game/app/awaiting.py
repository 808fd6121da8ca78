"""Finding a forgotten `await`, of which Python itself says nothing until it is too late."""

import ast
import inspect
import traceback
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Coroutine[Any, Any, Any]])


class NotAwaited(BaseException):
    """`places` are the files and lines of the calls that led to it, outermost first."""

    def __init__(self, call: str, places: list[tuple[str, int]]) -> None:
        super().__init__(f"{call}(...) does nothing without `await`")
        self.places = places
        self.hint = f"write `await {call}(...)`, which works only inside an `async def`"


class Awaits:
    """Watches the latest coroutine that the app has handed out."""

    def __init__(self) -> None:
        self._latest: tuple[Coroutine[Any, Any, Any], NotAwaited] | None = None

    def watch(self, coroutine: Coroutine[Any, Any, Any], name: str) -> None:
        callers = traceback.walk_stack(inspect.currentframe())
        places = [(frame.f_code.co_filename, line) for frame, line in callers]
        self._latest = coroutine, NotAwaited(f"app.{name}", places[::-1])

    def take_forgotten(self) -> NotAwaited | None:
        latest, self._latest = self._latest, None
        if latest is None or inspect.getcoroutinestate(latest[0]) != inspect.CORO_CREATED:
            return None
        latest[0].close()
        return latest[1]

    def check(self) -> None:
        if forgotten := self.take_forgotten():
            raise forgotten


def must_be_awaited(method: Method) -> Method:
    """For an async method of something that has `awaits`."""

    @wraps(method)
    def call(app: Any, *arguments: object, **named: object) -> Coroutine[Any, Any, Any]:
        app.awaits.check()
        coroutine = method(app, *arguments, **named)
        app.awaits.watch(coroutine, method.__name__)
        return coroutine

    return cast(Method, call)


def check_own_functions(tree: ast.Module, filename: str) -> None:
    """Refuse a statement that is only a call of one of the script's own async functions."""
    nodes = list(ast.walk(tree))
    waiting = {node.name for node in nodes if isinstance(node, ast.AsyncFunctionDef)}
    waiting -= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        match node:
            case ast.Expr(ast.Call(ast.Name(name))) if name in waiting:
                raise NotAwaited(name, [(filename, node.lineno)])

"""Limits what a project's Jinja can get hold of.

Jinja's sandbox lets a template use any public attribute of what dbt hands it. From there it is a few steps to
dbt's settings, its own macros and Jinja's compiler, all of which go on to serve the next project. So only
the attributes of data are open here, and lists and dictionaries that outlive a template come as copies.
"""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache
from typing import Any

from dbt.adapters.contracts.relation import FakeAPIObject
from dbt.context.base import Var
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.contracts.config.base import BaseConfig
from jinja2.exceptions import SecurityError

ANY = ".*"
# By the module and name of a class: the attributes that are open. The first match counts.
OPEN = {
    r"agate\..*": r"(?!(from|to)_(csv|json|fixed)|.*_chart|scatterplot).*",
    r"dbt\.context\.providers\.\w+DatabaseWrapper": r"(?!config$).*",
    r"dbt\.context\.providers\.\w+ConfigObject": r"(meta_)?(get|require)|set|persist_\w+|model",
    r"dbt\.context\.\w+\.\w*Var": "has_var",
    r"dbt\.context\.providers\.RelationProxy": ANY,
    r"dbt\.adapters\.contracts\.connection\.AdapterResponse": ANY,
    r"dbt\.adapters\.(\w+\.(relation|column|relation_configs\.\w+)|relation_configs\.\w+)\.\w+": ANY,
    r"dbt\.adapters\.duckdb\.impl\.\w+Config": ANY,
    r"dbt\.(artifacts\.resources\..*|contracts\.graph\.(nodes|model_config|unparsed)\.\w+)": ANY,
    r"dbt_common\.(contracts\..*|behavior_flags\.\w+|dataclass_schema\.\w+|utils\.dict\.AttrDict)": ANY,
    r"dbt_common\.clients\.(agate_helper|jinja)\.(?!\w*(Generator|Template|Environment)).*": ANY,
    r"jinja2\.(utils\.\w+|runtime\.(LoopContext|Macro|\w*Undefined))": ANY,
    r"(builtins|argparse|collections|datetime|decimal|itertools|markupsafe|re|uuid|zoneinfo)\.\w+": ANY,
    r"pytz\.(UTC|_FixedOffset|tzfile\..*)": ANY,
}
CLOSED = {"json_schema"}  # dbt validates every later project against what this returns
# What these hold is the template's own.
HOLDERS = ("builtins", "collections", "jinja2.utils", "jinja2.runtime", "dbt_common.utils.dict")


@lru_cache(maxsize=10_000)
def _is_open(kind: type, attribute: str) -> bool:
    name = f"{kind.__module__}.{kind.__name__}"
    attributes = next((pattern for classes, pattern in OPEN.items() if re.fullmatch(classes, name)), None)
    return bool(attributes and re.fullmatch(attributes, attribute)) and attribute not in CLOSED


def _own(holder: Any, value: Any) -> Any:
    shared = type(value) in (list, dict, set) and (isinstance(holder, type) or type(holder).__module__ not in HOLDERS)
    return deepcopy(value) if shared else value


def _wrap(kind: Any, method: str, wrapper: Callable[..., Any]) -> None:
    original = getattr(kind, method)
    setattr(kind, method, lambda *arguments, **options: wrapper(original, *arguments, **options))


def _is_safe(original: Any, environment: Any, holder: Any, attribute: str, value: Any) -> bool:
    kind = holder if isinstance(holder, type) else type(holder)
    if not (original(environment, holder, attribute, value) and _is_open(kind, attribute)):
        # Jinja would go on with an undefined value, and an `if` on it would quietly take the other branch.
        raise _closed(attribute)
    return True


def _closed(attribute: str) -> SecurityError:
    return SecurityError(f"Graded Jinja may not use `{attribute}`, which leads to files or to dbt's insides.")


def _look_up(original: Any, environment: Any, holder: Any, name: Any) -> Any:
    return _own(holder, original(environment, holder, name))


def _item(original: Any, holder: Any, key: str, *more: Any, **options: Any) -> Any:
    """A relation or a config answers `[key]` and `.get(key)` with any attribute, behind the sandbox's back."""
    if key in CLOSED or (str(key).startswith("_") and hasattr(holder, key)):
        raise _closed(key)
    value = original(holder, key, *more, **options)
    return _own(holder, value) if value is getattr(type(holder), key, None) else value


def install() -> None:
    _wrap(MacroFuzzEnvironment, "is_safe_attribute", _is_safe)
    _wrap(MacroFuzzEnvironment, "getattr", _look_up)
    _wrap(MacroFuzzEnvironment, "getitem", _look_up)
    _wrap(FakeAPIObject, "__getitem__", _item)
    _wrap(BaseConfig, "get", _item)
    _wrap(Var, "get_rendered_var", lambda original, *arguments: deepcopy(original(*arguments)))

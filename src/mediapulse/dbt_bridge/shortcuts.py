"""Spares the worker what dbt repeats for every node and query. None of this changes what dbt builds or raises."""

from functools import cache, lru_cache
from typing import Any

import parsedatetime  # type: ignore[import-untyped]
from dbt.adapters.events import base_types as adapter_events
from dbt.clients.jinja import MacroGenerator
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder
from dbt.context.manifest import ManifestContext
from dbt.events import base_types as core_events
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events import base_types as common_events
from dbt_common.events.event_manager import EventManager

DEBUG_EVENTS = (adapter_events.DebugLevel, core_events.DebugLevel, common_events.DebugLevel)


def install() -> None:
    # Each new adapter would walk the call stack several times, only to label a warning that nobody sees.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")  # type: ignore[method-assign]
    # Every query result builds these tables of month names anew.
    parsedatetime.Constants = cache(parsedatetime.Constants)
    _drop_debug_events()
    _keep_compiled_templates()
    _copy_macros_in_bulk()


def _drop_debug_events() -> None:
    fire = EventManager.fire_event

    def fire_the_rest(manager: Any, event: Any, *arguments: Any, **options: Any) -> None:
        if not isinstance(event, DEBUG_EVENTS):
            fire(manager, event, *arguments, **options)

    EventManager.fire_event = fire_the_rest  # type: ignore[method-assign, assignment]
    for kind in DEBUG_EVENTS:
        kind.__init__ = lambda *_, **__: None  # type: ignore[method-assign]


def _keep_compiled_templates() -> None:
    compile_anew = MacroFuzzEnvironment.compile

    @lru_cache(maxsize=1000)
    def slot(kind: str, source: str) -> list[Any]:
        return []

    def compile_once(environment: Any, source: Any, *arguments: Any, **options: Any) -> Any:
        if arguments or options or not isinstance(source, str):
            return compile_anew(environment, source, *arguments, **options)
        if not (kept := slot(type(environment).__name__, source)):
            kept.append(compile_anew(environment, source))
        return kept[0]

    MacroFuzzEnvironment.compile = compile_once  # type: ignore[method-assign, assignment]


def _copy_macros_in_bulk() -> None:
    """For each template's context, dbt files its own 500 macros one by one, and then looks each up by name."""
    add_each, one_by_one = MacroNamespaceBuilder.add_macros, ManifestContext.to_dict

    def add_macros(builder: Any, macros: Any, names: Any) -> None:
        package = next((macro.package_name for macro in macros), None)  # they come a package at a time
        if package not in builder.internal_package_names:
            return add_each(builder, macros, names)
        node, stack = builder.node, builder.thread_ctx
        builder.internal_packages[package] = {m.name: MacroGenerator(m, names, node, stack) for m in macros}

    def to_dict(context: Any) -> Any:
        if not isinstance(context.namespace, MacroNamespace):
            return one_by_one(context)  # type: ignore[no-untyped-call]
        names = super(ManifestContext, context).to_dict()
        for macros in reversed(list(context.namespace._search_order())):
            names.update(macros)
        return names

    MacroNamespaceBuilder.add_macros = add_macros  # type: ignore[method-assign, assignment]
    ManifestContext.to_dict = to_dict  # type: ignore[method-assign]

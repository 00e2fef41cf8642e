"""Widgets whose values live in the workspace, and so survive a page switch or a refresh.

A choice is a named input file, reading option or setting of a request, as listed in `CHOICES`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from phylocore.analysis.request import CHOICES
from phylocore.domain.choices import Choice
from phylocore.domain.errors import PhylocoreError
from phylocore.ui import display
from phylocore.ui.session import Session

# The largest whole number that a box takes, for choices that have no limit of their own.
_LARGEST = 2**32 - 1


@dataclass
class _Drawn:
    """What is remembered of a widget between runs of the page.

    `value` is what the browser shows. `number` counts how often the widget has been replaced, and
    is part of its key. `problem` is an error from the last change that has yet to be shown.
    """

    value: Any
    number: int = 0
    problem: str = ""


def control(
    session: Session,
    name: str,
    *,
    among: Sequence[str] | None = None,
    shown: Any = None,
    help: str = "",
    clears: Sequence[str] = (),
    **more: Any,
) -> None:
    """Draw the widget for the choice `name` of the current request.

    `among` lists the values on offer, for a choice whose options depend on the user's files.
    `shown` is displayed when the stored value is None. `help` and `clears` are as in `bind`, and
    `more` goes to the Streamlit widget.
    """
    stored = session.request.value(name)
    widget = _widget(CHOICES[name]) if among is None else partial(st.selectbox, options=among)
    value = shown if stored is None else stored
    bind(session, name, partial(widget, **more), value, help=help, clears=clears)


def bind(
    session: Session,
    name: str,
    widget: Callable[..., Any],
    value: Any,
    *,
    key: str = "",
    help: str = "",
    clears: Sequence[str] = (),
    as_choice: Callable[[Any], Any] = lambda value: None if value == "" else value,
) -> None:
    """Draw a widget that shows `value`, and that sets the choice `name` when it is changed.

    The choices in `clears` then go back to None. `as_choice` turns the widget's value into the
    choice's, and `help` replaces the choice's own help. A second widget for the same choice needs
    its own `key`. If a value is refused, the error appears under the widget.
    """
    choice, stem = CHOICES[name], session.key(key or f"setting {name}")
    drawn = st.session_state.setdefault(f"drawn {stem}", _Drawn(value))
    if drawn.value != value:
        # A box cannot be emptied from here, and would send its old value back. A new key replaces
        # the widget, and so avoids that.
        drawn.value, drawn.number = value, drawn.number + 1
    key = f"{stem}, {drawn.number}"
    st.session_state[key] = value

    def apply() -> None:
        drawn.value = st.session_state[key]
        try:
            session.revise(**dict.fromkeys(clears), **{name: as_choice(drawn.value)})
        except PhylocoreError as error:
            drawn.problem = str(error)

    widget(choice.about.label, key=key, on_change=apply, help=help or _help(choice))
    if drawn.problem:
        display.error(drawn.problem)
        drawn.problem = ""


def blank_control(name: str, key: str) -> Any:
    """Draw the widget for a choice of a family that is not loaded yet, and return its value."""
    choice = CHOICES[name]
    start = {} if choice.default is None else {"value": choice.default}
    value = _widget(choice)(choice.about.label, key=key, help=_help(choice), **start)
    return (value.strip() or None) if isinstance(value, str) else value


def _widget(choice: Choice) -> Callable[..., Any]:
    about = choice.about
    if choice.kind is bool:
        return st.toggle
    if titles := choice.options():
        return partial(st.selectbox, options=list(titles), format_func=titles.__getitem__)
    empty: dict[str, Any] = {"value": None, "placeholder": about.automatic}
    if choice.kind is str:
        return partial(st.text_input, **empty)
    lowest, highest = about.limits
    numbers: dict[str, Any] = {
        "min_value": choice.kind(lowest),
        "max_value": choice.kind(min(highest, _LARGEST) if choice.kind is int else highest),
        "step": choice.kind(about.step),
        "format": "%g" if choice.kind is float else None,
    }
    return partial(st.number_input, **numbers, **empty if choice.default is None else {})


def _help(choice: Choice) -> str:
    entries = choice.about.table().values() if choice.about.table else ()
    return "\n\n".join([choice.about.help, *(f"**{e.title}**: {e.summary}" for e in entries)])


def corrections_picker(session: Session) -> tuple[str, ...]:
    """Draw the buttons that choose corrections, and return those chosen. One always stays on."""
    choice, key = CHOICES["corrections"], session.key("corrections")

    def apply() -> None:
        chosen = st.session_state[key]
        if chosen:
            session.revise(corrections=tuple(name for name in choice.options() if name in chosen))

    st.session_state[key] = list(session.request.corrections)
    st.pills(
        choice.about.label,
        list(choice.options()),
        selection_mode="multi",
        key=key,
        on_change=apply,
        help=_help(choice),
    )
    return session.request.corrections


def one_of(names: Sequence[str], preferred: str, help: str) -> str:
    """Draw a switch among `names`, which starts at `preferred`, and return the one picked."""
    picked = st.segmented_control(
        "Show",
        names,
        default=preferred,
        required=True,
        help=help,
        key=f"{preferred} or another of {tuple(names)}",
        persist_state="session",
    )
    return picked or preferred


def contact_definition(session: Session) -> None:
    """Draw the controls that say what a contact is and which pairs count."""
    family = session.analysis.family
    with st.popover(
        "What counts",
        icon=":material/straighten:",
        help="Choose what a contact is, and which pairs count.",
    ):
        for name in ("contact_atoms", "contact_cutoff") if family.structure else ():
            control(session, name)
        least_separation(session)
    if family.numbering.is_complex:
        control(session, "between_chains")


def least_separation(session: Session) -> None:
    """Draw the control for how far apart in the chain a pair must lie to count."""
    control(session, "separation", placeholder=str(session.analysis.steps.definition.separation))


def expert_settings(session: Session) -> None:
    """Draw a control for every choice that is declared as expert."""
    st.caption(
        "They change every correction alike. The prediction stays as it was trained, but gives no "
        "contacts if its network is turned off."
    )
    for name, choice in CHOICES.items():
        if choice.about.expert:
            control(session, name)


def changed_expert_settings(session: Session) -> list[str]:
    """The labels of the expert settings that differ from their defaults."""
    return [
        choice.about.label
        for name, choice in CHOICES.items()
        if choice.about.expert and session.request.value(name) != choice.default
    ]

"""Download buttons whose files are made on a click, and last until the browser has them."""

import functools
import mimetypes
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit import runtime

# Seconds for which a file is held after the click, and a button works after it has gone.
_HELD_FOR = 60


def download(label: str, make: Callable[[], bytes | str], file_name: str, **more: Any) -> None:
    kind = mimetypes.guess_type(file_name)[0] or "application/octet-stream"

    def made() -> bytes:
        content = make()
        return _held(content.encode() if isinstance(content, str) else content, kind, file_name)

    spare_recent_buttons(runtime.get_instance().media_file_mgr)
    more.setdefault("key", f"download {file_name}")
    st.download_button(
        label, made, file_name, kind, on_click="ignore", icon=":material/download:", **more
    )


@functools.lru_cache(1)
def spare_recent_buttons(files: Any) -> None:
    """Streamlit forgets how to make a button's file as soon as its page is drawn again, so a click
    that crosses a redraw, as when a job ends, would get nothing. This makes it wait a while."""
    forget, unused_since = files._drop_deferred_id, dict[str, float]()

    def forget_later(file_id: str) -> None:
        if time.monotonic() - unused_since.setdefault(file_id, time.monotonic()) > _HELD_FOR:
            del unused_since[file_id]
            forget(file_id)

    files._drop_deferred_id = forget_later


def _held(content: bytes, kind: str, file_name: str) -> bytes:
    """Streamlit deletes such a file as soon as two pages of any visitor have been drawn, which on
    a busy server is before the browser asks for it. It spares one that is also on its books."""
    files, place = runtime.get_instance().media_file_mgr, secrets.token_hex(8)
    files.add(content, kind, place, file_name, is_for_static_download=True)
    release = threading.Timer(_HELD_FOR, files.add, (b"", kind, place))
    release.daemon = True
    release.start()
    return content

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

# Seconds for which a file is kept after a click, and a button still works after a redraw.
_HELD_FOR = 60


def download(label: str, make: Callable[[], bytes | str], file_name: str, **more: Any) -> None:
    """Draw a download button that calls `make` for the file's content only when it is clicked.

    Two buttons on one page with the same `file_name` need a `key` in `more` to tell them apart.
    """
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
    """Patch Streamlit's media file manager, once, so that a button works briefly after a redraw.

    Streamlit forgets how to make a button's file as soon as the page is drawn again. A click that
    coincides with a redraw, as when a job ends, would then get nothing.
    """
    forget, unused_since = files._drop_deferred_id, dict[str, float]()

    def forget_later(file_id: str) -> None:
        if time.monotonic() - unused_since.setdefault(file_id, time.monotonic()) > _HELD_FOR:
            del unused_since[file_id]
            forget(file_id)

    files._drop_deferred_id = forget_later


def _held(content: bytes, kind: str, file_name: str) -> bytes:
    """Return `content`, and keep Streamlit from deleting it for `_HELD_FOR` seconds.

    Streamlit deletes a file that was made on a click once any two pages have been drawn, which on a
    busy server is before the browser asks for it. It spares a file that is also registered as an
    ordinary download, so the content is registered as one for a while.
    """
    files, place = runtime.get_instance().media_file_mgr, secrets.token_hex(8)
    files.add(content, kind, place, file_name, is_for_static_download=True)
    release = threading.Timer(_HELD_FOR, files.add, (b"", kind, place))
    release.daemon = True
    release.start()
    return content

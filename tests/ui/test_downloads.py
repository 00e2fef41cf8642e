import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

from phylocore.ui import downloads


def test_a_click_that_crosses_a_redraw_still_gets_its_file(monkeypatch):
    files = MediaFileManager(MemoryMediaFileStorage("/media"))
    downloads.spare_recent_buttons(files)
    button = files.add_deferred(lambda: b"content", "text/plain", "place", "a.txt")
    files.clear_session_refs()
    files.remove_orphaned_files()
    assert files.execute_deferred(button).startswith("/media/")

    monkeypatch.setattr(downloads, "_HELD_FOR", -1)
    files.remove_orphaned_files()
    with pytest.raises(MediaFileStorageError):
        files.execute_deferred(button)

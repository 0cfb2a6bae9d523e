"""All use of what Streamlit does not document. The browser tests hold each part to its purpose."""

from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def keep_uploads_off_the_disk() -> None:
    """An upload over 1 MB would otherwise pass through a temporary file on its way in."""
    MultiPartParser.spool_max_size = 2**62


def forget_upload(file_id: str) -> None:
    """Free Streamlit's copy of a file, which it would keep until the session ends."""
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        remove(context.session_id, file_id)


def drop_expired_sessions() -> None:
    """Drop the sessions that can no longer be resumed. Streamlit waits until another tab closes."""
    manager: Any = runtime.get_instance()._session_mgr
    with manager._storage_lock:
        expired = manager._session_storage._cache.expire()
    for _, info in expired:  # Streamlit's own loop still refers to the last one
        info.session.shutdown()
        info.session.session_state.clear()


def went_through_history() -> bool:
    """Whether this run is for the browser's Back or Forward button."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)

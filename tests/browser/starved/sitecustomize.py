"""On a server's path, this has the effects of a starved machine without using its CPU.

Messages for the browser wait while those from it are still handled, and a page's script stalls
around each message that starts a timer in the browser.
"""

import sys
import time

if "run" in sys.orig_argv:  # The workers have no messages to send.
    from streamlit.runtime import runtime
    from streamlit.runtime.scriptrunner import ScriptRunContext

    def enqueue_and_stall(context, message, enqueue=ScriptRunContext.enqueue):
        element = message.delta.new_element
        starts_a_timer = message.HasField("auto_rerun") or element.HasField("bidi_component")
        time.sleep(1.3 * starts_a_timer)  # so that this message leaves alone, and at once
        enqueue(context, message)
        time.sleep(0.5 * starts_a_timer)

    assert runtime.MESSAGE_FLUSH_INTERVAL_SECS
    runtime.MESSAGE_FLUSH_INTERVAL_SECS = 1.2
    ScriptRunContext.enqueue = enqueue_and_stall

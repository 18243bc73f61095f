"""A worker process: calls the functions that arrive on standard input, until that is closed or its parent dies."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress

from blocksift.pipeline.imports import forgo_pandas

CALL_LIMIT_S = 600  # many times what the largest page that is admitted takes
COLLECT_AFTER_OBJECTS = 100_000  # a page makes many objects and next to no cycles


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    forgo_pandas()
    gc.set_threshold(COLLECT_AFTER_OBJECTS)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(CALL_LIMIT_S, exit=True)
            pickle.dump(function(*arguments), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            faulthandler.cancel_dump_traceback_later()
    os._exit(0)  # an orderly exit would try to flush a broken pipe, and complain


if __name__ == "__main__":
    serve()

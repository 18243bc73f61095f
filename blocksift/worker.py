"""A worker process: calls the functions that arrive on standard input, until that is closed or its parent dies."""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress

CALL_LIMIT_S = 600  # many times what the largest page that is admitted takes


class _WithoutPandas:
    """Arrow and LightGBM import pandas wherever they can, which takes longer than all the rest of a worker's start."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    sys.meta_path.insert(0, _WithoutPandas())
    while True:
        with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
            function, arguments = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(CALL_LIMIT_S, exit=True)
            pickle.dump(function(*arguments), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
            faulthandler.cancel_dump_traceback_later()
            continue
        os._exit(0)


if __name__ == "__main__":
    serve()

"""What Playwright starts: a bare script that runs the browser with its DevTools pipes connected to our process.

    launcher.py ADDRESS BROWSER [SWITCH...]

Chromium has one pair of pipes. If Playwright held it, every message would pass through its Node driver. So Playwright's
own pair is connected to our process too, which passes on its few commands. The script ends when the browser does.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

PIPE_NAMES = ("to browser", "from browser", "to driver", "from driver")
READ_FD, WRITE_FD = 3, 4  # where Playwright puts a browser's pipes, and where Chromium looks for them
CHUNK_BYTES = 64 * 1024


def connect(address: str, name: str) -> int:
    """Each direction has its own connection, since on Windows a waiting read would hold up a write."""
    if sys.platform == "win32":
        descriptor = os.open(address, os.O_RDWR | os.O_BINARY)
    else:
        client = socket.socket(socket.AF_UNIX)
        client.connect(address)
        descriptor = client.detach()
    os.write(descriptor, name.encode() + b"\0")
    os.read(descriptor, 1)  # the pipe is accepted, and the listener is ready for the next
    return descriptor


def copy(source: int, sink: int) -> None:
    with suppress(OSError), open(source, "rb", buffering=0) as reader, open(sink, "wb") as writer:
        while chunk := reader.read(CHUNK_BYTES):
            writer.write(chunk)
            writer.flush()


def start_browser(command: list[str], commands: int, replies: int) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(descriptor) for descriptor in (commands, replies)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stderr=sys.stderr,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # which Ctrl-C does not reach
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        )
    os.dup2(commands, READ_FD)
    os.dup2(replies, WRITE_FD)
    return subprocess.Popen(command, pass_fds=(READ_FD, WRITE_FD))


def main(address: str, *command: str) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # on Windows this script shares the user's console
    driver_output, driver_input = os.dup(READ_FD), os.dup(WRITE_FD)
    to_browser, from_browser, to_driver, from_driver = (connect(address, name) for name in PIPE_NAMES)
    browser = start_browser(list(command), to_browser, from_browser)
    for ends in ((driver_output, from_driver), (to_driver, driver_input)):
        threading.Thread(target=copy, args=ends, daemon=True).start()
    os._exit(browser.wait() & 0xFF)


if __name__ == "__main__":
    main(*sys.argv[1:])

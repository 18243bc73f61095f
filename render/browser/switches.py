"""Chromium's command line."""

import sys

# These make a new frame or process for a new page or site, where the old one would do.
_ISOLATING_FEATURES = ("RenderDocument", "DefaultSiteInstanceGroups", "IsolateSandboxedIframes")
_DISABLED_FEATURES = (
    # These hand a page's work to other threads, which costs more than it saves when the other cores have pages too.
    "BackgroundResourceFetch",
    "ScriptStreaming",
    "ThreadedBodyLoader",
    "ThreadedPreloadScanner",
    # These do work for pages that nobody asked for.
    "Prerender2",
    "SpareRendererForSitePerProcess",
    "Translate",
)
_ENABLED_FEATURES = (
    "NetworkServiceInProcess2",
    # To paint early, Chromium holds back a page's other scripts while those in its head load. We wait for them all.
    "RendererSideResourceScheduler<RendererSideResourceScheduler:tight_limit/1024",
)
_SCRIPT_FLAGS = (
    "--single-threaded-gc",
    # A page is gone before optimising its code has paid off, unless that code is very hot.
    "--no-maglev",
    "--invocation-count-for-turbofan=50000",
)
_DESKTOP = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"
_FEATURE_LISTS = ("--disable-features", "--enable-features")


def skips_frames(draws: bool, isolated: bool) -> bool:
    """Whether the browser can be told to paint nothing. It refuses that on macOS, and with site isolation."""
    return not (draws or isolated or sys.platform == "darwin")


def switches(draws: bool, isolated: bool, heap_flags: str) -> list[str]:
    """With `isolated`, no two sites share a process, which is slower."""
    disabled = _DISABLED_FEATURES if isolated else _DISABLED_FEATURES + _ISOLATING_FEATURES
    blink = f"{_DESKTOP},lazyLoadEnabled=false,dnsPrefetchingEnabled=false"
    chosen = [
        f"--disable-features={','.join(disabled)}",
        f"--enable-features={','.join(_ENABLED_FEATURES)}",
        f"--blink-settings={blink}" + ("" if draws else ",loadsImagesAutomatically=false"),
        f"--js-flags={heap_flags} {' '.join(_SCRIPT_FLAGS)}",
        "--v8-cache-options=none",  # compiled scripts stay in their process, and there is no disk cache to fill
        "--disable-gpu",
        "--block-new-web-contents",
        "--autoplay-policy=user-gesture-required",
        # No way out but our proxy: no UDP, and no look-ups of the browser's own.
        "--disable-quic",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # as the headless shell spells it
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",  # as full Chromium does
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    # Processes are shared only within a context, so with a limit of one each tab keeps its own, frames included.
    chosen += ["--site-per-process"] if isolated else ["--renderer-process-limit=1", "--disable-site-isolation-trials"]
    if not draws:
        chosen += ["--disable-remote-fonts", "--disable-threaded-compositing"]
    if skips_frames(draws, isolated):
        chosen.append("--enable-begin-frame-control")
    return chosen


def added_to(playwrights: list[str], ours: list[str]) -> list[str]:
    """Both sets of switches. Chromium reads only the last of a repeated one, so the lists of features are joined."""
    merged = {switch.partition("=")[0]: switch for switch in playwrights}
    for switch in ours:
        name, _, value = switch.partition("=")
        merged[name] = f"{merged[name]},{value}" if name in _FEATURE_LISTS and name in merged else switch
    return list(merged.values())

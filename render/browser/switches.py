"""Chromium's command line."""

import sys

MAX_SCRIPT_HEAP_MB = 1024
CAN_SKIP_FRAMES = sys.platform != "darwin"

# These two lists replace Playwright's, so they repeat what matters of its choices.
_DISABLED_FEATURES = (
    # These make a new frame for each page, and for each change of site, where the old one would do.
    "RenderDocument",
    "DefaultSiteInstanceGroups",
    # These hand a page's work to other threads, which costs more than it saves when the other cores have pages too.
    "BackgroundResourceFetch",
    "ScriptStreaming",
    "ThreadedBodyLoader",
    "ThreadedPreloadScanner",
    "IsolateSandboxedIframes",
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "Prerender2",
    "SpareRendererForSitePerProcess",
    "Translate",
)
_ENABLED_FEATURES = ("CDPScreenshotNewSurface", "NetworkServiceInProcess2")
_DESKTOP = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"


def switches(draws: bool) -> list[str]:
    blink = f"{_DESKTOP},lazyLoadEnabled=false,dnsPrefetchingEnabled=false"
    chosen = [
        f"--disable-features={','.join(_DISABLED_FEATURES)}",
        f"--enable-features={','.join(_ENABLED_FEATURES)}",
        f"--blink-settings={blink}" + ("" if draws else ",loadsImagesAutomatically=false"),
        f"--js-flags=--max-old-space-size={MAX_SCRIPT_HEAP_MB} --min-semi-space-size=16 --single-threaded-gc",
        "--v8-cache-options=none",  # compiled scripts stay in their process, and there is no disk cache to fill
        "--disable-gpu",
        "--block-new-web-contents",
        "--autoplay-policy=user-gesture-required",
        # Processes are shared only within a context, so each tab keeps one warm process of its own, frames included.
        "--renderer-process-limit=1",
        "--disable-site-isolation-trials",
        # No way out but the guard: no UDP, and no look-ups of the browser's own.
        "--disable-quic",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    if not draws:
        chosen += ["--disable-remote-fonts", "--disable-threaded-compositing"]
    if not draws and CAN_SKIP_FRAMES:
        chosen.append("--enable-begin-frame-control")
    return chosen

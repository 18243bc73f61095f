"""What one file may cost. Its size is limited as a page's is."""

from msgspec import Struct


class FileLimits(Struct, frozen=True):
    pages: int = 5000
    unpacked_mb: int = 512
    seconds: float = 300
    memory_mb: int = 2048

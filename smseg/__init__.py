"""Split recordings into speech, music and other sound.

>>> import smseg
>>> for start, end, label, confidence in smseg.classify("show.wav"): ...
"""

from typing import TYPE_CHECKING

__version__ = "0.4.0"

if TYPE_CHECKING:
    from smseg.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """numpy loads with the first use of a public name, not with the package."""
        import importlib.util

        is_module = importlib.util.find_spec(f"smseg.{name}") is not None
        if name == "__all__" or not (is_module or name.startswith("_")):
            api = importlib.import_module("smseg.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'smseg' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")

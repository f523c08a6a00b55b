"""Experiments and reports for the Weir virtual platform.

The names in `__all__` are the public interface; the modules inside the package are not.
"""

from weir.errors import InputError, WeirError
from weir.sweeps import sweep

__all__ = ["InputError", "WeirError", "sweep"]

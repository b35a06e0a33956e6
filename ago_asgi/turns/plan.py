"""The former name of `options.py`."""

from .options import Approve as Approve
from .options import RunOptions

Plan = RunOptions

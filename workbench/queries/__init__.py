"""The analyst's questions, answered as rows ready for JSON."""

from typing import Any

Row = dict[str, Any]

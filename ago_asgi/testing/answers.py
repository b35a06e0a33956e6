"""Turn the answer that a test gives to a server function's form into what the widget would send."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python


def form_data_for(frame: Mapping[str, Any], answer: object) -> Any:
    """`answer` is the parameter's value. For a model, that is an instance or a dict of its fields."""
    data = json.loads(json.dumps(answer, default=_as_typed))
    fields = frame["form_schema"]["properties"]
    names_its_fields = isinstance(data, dict) and data.keys() <= fields.keys()
    return dict.fromkeys(fields, data) if len(fields) == 1 and not names_its_fields else data


def _as_typed(value: Any) -> object:
    """Pydantic's own JSON would have asterisks in place of a secret."""
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    return value.get_secret_value() if hasattr(value, "get_secret_value") else to_jsonable_python(value)

"""Validates tables of settings, and words their errors for the user."""

import typing
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from harness.errors import InputError, unknown_name

Model = TypeVar("Model", bound=BaseModel)


class Config(BaseModel):
    """A table of settings that refuses unknown keys and values of the wrong type."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


def parse_config(model: type[Model], given: Mapping[str, Any]) -> Model:
    """Validate, or raise an `InputError` that names the table, the key and the cause."""
    try:
        return model.model_validate(plain_numbers(given))
    except ValidationError as error:
        # A misspelt key also shows up as a missing one, and is the better thing to report.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise InputError(_describe(model, given, faults)) from None


def plain_numbers(value: Any) -> Any:
    """Turn numpy's numbers and vectors into Python's, also inside dicts and lists."""
    if type(value) is dict:
        return {key: plain_numbers(each) for key, each in value.items()}
    if type(value) is list:
        return list(map(plain_numbers, value))
    is_small = type(value).__module__ == "numpy" and getattr(value, "ndim", 2) < 2
    return value.tolist() if is_small else value


def _describe(model: type[BaseModel], given: Any, faults: list[Any]) -> str:
    """Describe pydantic's first fault in the words of the user's file."""
    fault = faults[0]
    path, tables = list(fault["loc"]), []
    while len(path) > 1 and (inner := _inner_table(model, path[0])):
        key = path.pop(0)
        model, given = inner, given[key]
        if isinstance(path[0], int) and len(path) > 1:
            number = path.pop(0)
            given = given[number]
            name = f'"{given["name"]}"' if "name" in given else number + 1
            key = f"{key.removesuffix('s')} {name}"
        tables.append(f"{key}: ")
    key = path[0] if path else ""
    if fault["type"] == "extra_forbidden":
        cause = unknown_name("key", key, model.model_fields)
    elif fault["type"] == "missing":
        cause = f'the key "{key}" is required.'
    elif fault["type"] == "value_error":
        cause = str(fault["ctx"]["error"])
        if key:
            cause = f'"{key}": {cause}'
    else:
        siblings = [each for each in faults if each["loc"][:-1] == fault["loc"][:-1]]
        wanted = siblings if len(path) > 1 else [fault]  # each member of a union complains
        causes = " or ".join(dict.fromkeys(each["msg"].split(" should ")[-1] for each in wanted))
        cause = f'"{key}" should {causes}, not {fault["input"]!r}.'
    return "".join(tables) + cause


def _inner_table(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    annotation = model.model_fields[key].annotation
    for each in (annotation, *typing.get_args(annotation)):
        if isinstance(each, type) and issubclass(each, BaseModel):
            return each
    return None

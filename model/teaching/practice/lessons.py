"""The built-in course, which is data in resources/lessons."""

import json
from dataclasses import replace
from typing import Any

import msgspec

from sapwood.model.formats.document import parse_document
from sapwood.model.formats.document.paths import resolved_in
from sapwood.model.teaching.practice.exercises import Exercise, Task
from sapwood.resources import FOLDER, example_path


class Lesson(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    level: int
    title: str
    task: tuple[Task, ...]
    example: str = ""
    document: dict[str, Any] = {}  # for a tree that is not one of the examples
    conceals: bool = True


def lessons() -> dict[str, Lesson]:
    paths = sorted((FOLDER / "lessons").glob("*.toml"))
    return {path.stem: msgspec.toml.decode(path.read_bytes(), type=Lesson) for path in paths}


def lesson_exercise(name: str) -> Exercise:
    lesson = lessons()[name]
    data = (
        example_path(lesson.example).read_bytes() if lesson.example else json.dumps(lesson.document).encode()
    )
    ensemble = replace(resolved_in(parse_document(data), FOLDER), title=lesson.title, guide="")
    return Exercise(lesson.title, ensemble, lesson.task, lesson.conceals, name)

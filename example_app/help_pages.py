"""The help pages, written in `help.toml`. With a real tenant, they are what you would give AGO to read."""

import tomllib
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, TypeAdapter

from .pages import render

router = APIRouter()


class Article(BaseModel):
    title: str
    question: str
    paragraphs: list[str]
    table: list[list[str]] = []
    keywords: set[str]
    related: list[str]


_SOURCE = Path(__file__).with_name("help.toml").read_text(encoding="utf-8")
ARTICLES = TypeAdapter(dict[str, Article]).validate_python(tomllib.loads(_SOURCE))


@router.get("/help")
async def help_index(request: Request) -> Response:
    return render(request, "help.html", articles=ARTICLES)


@router.get("/help/{slug}")
async def help_page(request: Request, slug: str) -> Response:
    if slug not in ARTICLES:
        raise HTTPException(404, "There is no such help page")
    return render(request, "article.html", article=ARTICLES[slug], articles=ARTICLES)

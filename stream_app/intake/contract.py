"""The request and the answer, as the OpenAPI description gives them."""

from typing import Any, Self

from pydantic import BaseModel, Field

from producers.feeds.sink import MOST_REFUSALS, Receipt
from stream_app.intake.body import PLACE

_TEXT, _NUMBER = {"type": "string"}, {"type": ["number", "string"]}
_POST = {
    "type": "object",
    "required": ["text", "created_at"],
    "properties": dict.fromkeys(("text", "source", "url", "region"), _TEXT)
    | dict.fromkeys(("created_at", "id", "author", "parent_id", "lat", "lon"), _NUMBER)
    | dict.fromkeys(("likes", "reposts", "comments"), _NUMBER),
    "examples": [{"text": "小区地下车库进水了！", "created_at": "2025-08-20T14:20:00+08:00"}],
}
REQUEST: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": {"anyOf": [_POST, {"type": "array", "items": _POST}]}}
        },
    }
}


class RejectedPost(BaseModel):
    index: int = Field(description="Its place among the request's posts, from 0.")
    cause: str
    detail: str


class Confirmation(BaseModel):
    """`produce` gives `published` in place of `stored`, `repeats` and `unmatched`."""

    read: int
    stored: int | None = None
    repeats: int | None = None
    unmatched: int | None = None
    published: int | None = None
    rejected: int = 0
    rejects: list[RejectedPost] = Field(description=f"At most {MOST_REFUSALS}.")

    @classmethod
    def of(cls, receipt: Receipt) -> Self:
        rejects = [
            RejectedPost(index=int(place.removeprefix(PLACE)), cause=cause, detail=detail)
            for place, cause, detail in receipt.refusals
        ]
        rejects.sort(key=lambda reject: reject.index)
        return cls(read=receipt.counts.total(), rejects=rejects, **receipt.counts)


class NotTaken(BaseModel):
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    422: {"description": "Every post was rejected, or a parameter is wrong."},
    **{
        status: {"model": NotTaken, "description": meaning}
        for status, meaning in {
            400: "The body is not JSON.",
            408: "The body came too slowly.",
            409: "This process takes no posts.",
            413: "The body is too large, or has too many posts.",
            415: "The body is packed with something other than gzip.",
            429: "Too many requests. Wait for Retry-After.",
            503: "The posts are not confirmed. Send them again.",
        }.items()
    },
}

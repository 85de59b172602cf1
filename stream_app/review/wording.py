"""Why an item is on the list, in English and in Chinese."""

from stream_app.review.items import Item, Kind

_KINDS: dict[Kind, tuple[str, str]] = {
    "complaint": ("Complaint", "投诉求助"),
    "grievance": ("Recurring grievance", "反复出现的不满"),
    "reach": ("Unusual reach", "传播异常"),
}


def kind_name(kind: Kind, language: str) -> str:
    return _KINDS[kind][language == "zh"]


def reason(item: Item, language: str) -> str:
    chinese, first = language == "zh", item.first_seen
    if item.kind == "complaint":
        return (
            "单条帖子反映了严重问题，或向有关方面求助"
            if chinese
            else "A serious complaint or appeal"
        )
    if item.kind == "reach":
        return (
            f"点赞、转发和评论共 {item.reach:,} 次"
            if chinese
            else f"{item.reach:,} likes, reposts and comments"
        )
    words = " ".join(item.keywords)
    if chinese:
        counts = f"{first.month}月{first.day}日以来，{item.days} 天里有 {item.posts} 条帖子"
        return f"{counts}：{words}" if words else counts
    counts = f"{item.posts} posts on {item.days} days since {first.date()}"
    return f"{counts}: {words}" if words else counts

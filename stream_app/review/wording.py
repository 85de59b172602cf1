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
    if item.kind == "reach":
        return (
            f"点赞、转发和评论共 {item.reach:,} 次"
            if chinese
            else f"{item.reach:,} likes, reposts and comments"
        )
    if item.kind == "complaint":
        why = "单条帖子反映严重问题或向有关方面求助" if chinese else "A serious complaint or appeal"
    elif chinese:
        why = f"{first.month}月{first.day}日以来，{item.days} 天里有 {item.posts} 条帖子"
    else:
        why = f"{item.posts} posts on {item.days} days since {first.date()}"
    return ("：" if chinese else ": ").join(filter(None, (why, " ".join(item.keywords))))

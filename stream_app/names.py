"""The public ids of events, topics and foci. Each holds the number of one of its first posts."""


def event_name(watch: str, number: int) -> str:
    return f"{watch}-{number}"


def topic_name(watch: str, number: int, model: str = "ktf-btm") -> str:
    return f"{watch}-{'d' if model == 'dmmot' else 't'}{number}"


def focus_name(watch: str, number: int) -> str:
    return f"{watch}-f{number}"

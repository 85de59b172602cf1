"""The public ids of what Windvane finds. The same posts give the same ids."""


def event_name(watch: str, number: int) -> str:
    return f"{watch}-{number}"


def topic_name(watch: str, number: int, model: str = "ktf-btm") -> str:
    return f"{watch}-{'d' if model == 'dmmot' else 't'}{number}"


def focus_name(watch: str, number: int) -> str:
    return f"{watch}-f{number}"


def development_name(watch: str, number: int) -> str:
    return f"{watch}-n{number}"


def alert_name(watch: str, rule: str, *numbers: int) -> str:
    return "-".join([watch, rule, *map(str, numbers)])

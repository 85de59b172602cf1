"""A worker's log."""

import logging

_REPEAT_SECONDS = 30


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("windvane").setLevel(logging.INFO)
    logging.getLogger("kafka").setLevel(logging.CRITICAL)  # its errors are raised as well
    said: dict[tuple[str, int], float] = {}

    def is_news(record: logging.LogRecord) -> bool:
        """In an outage, the Kafka client repeats a few lines a hundred times a second."""
        place = record.pathname, record.lineno
        if record.name != "windvane" and record.created < said.get(place, 0) + _REPEAT_SECONDS:
            return False
        said[place] = record.created
        return True

    logging.getLogger().handlers[0].addFilter(is_news)

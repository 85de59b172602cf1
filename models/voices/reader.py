"""Tell a post's voice by the form of its text."""

from collections.abc import Iterable, Sequence

from models.voices.voice import Voice


class VoiceReader:
    """`news` and `promotion` are the user's own words, each of which settles a post's voice."""

    def __init__(self, news: Iterable[str] = (), promotion: Iterable[str] = ()) -> None:
        self._words = [(w, Voice.PROMOTION) for w in (*promotion, "抽奖", "下单", "超话")]
        self._words += [(w, Voice.NEWS) for w in (*news, "【", "记者", "报道")]

    def read(self, texts: Sequence[str]) -> list[Voice]:
        """Take texts as written. No text is a copy by itself."""
        return [next((v for w, v in self._words if w in text), Voice.OWN) for text in texts]

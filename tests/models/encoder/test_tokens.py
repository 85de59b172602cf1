from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from models.encoder.folder import ModelFolder
from models.encoder.tokens import Layout

LAYOUT = Layout(Tokenizer.from_file(str(ModelFolder().tokenizer)), 128)
PARTS = [
    *"台风龘㐀,。、!?:;#【】“”《》()[]-. 3é😀",
    "iphone",
    "ing",
    "[SEP]",
    "[UNK]",
    "2023",
    "a" * 101,
]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=20).map("".join))
def test_looking_characters_up_gives_the_tokenizers_own_ids(text):
    assert LAYOUT.ids(text) == LAYOUT.tokenizer.encode(text, add_special_tokens=False).ids

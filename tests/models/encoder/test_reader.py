"""The bundled model, served both ways."""

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

from models.encoder.folder import LABELS, ModelFolder
from models.encoder.network import Network
from models.encoder.reader import Reader, Verdict
from models.encoder.tokens import Layout
from models.encoder.vectors import unit
from models.errors import ModelError
from models.text.cleaning import clean

NOTICE = "会议定于周三上午九点在三楼召开。"
TEXTS = [
    "太开心了，终于来电了！",
    "气死我了，三天没人管！",
    NOTICE,
    NOTICE * 20 + "太感谢了！",
    "好",
]


@pytest.fixture(scope="module")
def reader():
    return Reader(ModelFolder())


@pytest.fixture(scope="module")
def layout():
    return Layout(Tokenizer.from_file(str(ModelFolder().tokenizer)), 128)


def read(reader, *texts):
    return reader.read([clean(text) for text in texts])


def vectors(verdicts):
    return unit(np.stack([np.frombuffer(verdict.vector, np.int8) for verdict in verdicts]))


def test_the_bundled_model_is_at_most_25_megabytes():
    assert sum(file.stat().st_size for file in ModelFolder().path.iterdir()) <= 25_000_000


def test_plain_feelings_are_read(reader):
    assert [v.label for v in read(reader, *TEXTS[:3])] == ["positive", "negative", "neutral"]


def test_sentences_are_tagged_apart_from_their_post(reader):
    [verdict] = read(reader, "昨天停水真烦。今天终于来水了，太开心了！")
    assert verdict.label == "positive"
    assert [LABELS[sentence[2]] for sentence in verdict.sentences] == ["negative", "positive"]


def test_a_long_post_is_read_to_its_end(reader):
    [verdict] = read(reader, NOTICE * 30 + "气死我了，一群骗子，太让人失望了，真恶心！")
    assert LABELS[verdict.sentences[-1][2]] == "negative"


def test_pieces_hold_every_token_and_nodes_find_their_sentences(layout):
    sentences = clean("".join(f"第{'一二三'[n % 3] * n}句[SEP]。" for n in range(30))).sentences
    [tokens] = layout([sentences])
    assert tokens.ids.shape[1] <= 128 < tokens.ids.size
    for sentence, (start, end, _) in zip(sentences, tokens.nodes, strict=False):
        decoded = layout.tokenizer.decode(tokens.ids.ravel()[start:end].tolist())
        assert decoded.replace(" ", "") == sentence.text


def test_posts_on_one_subject_lie_closer(reader):
    found = vectors(read(reader, "台风今晚登陆沿海", "暴雨大风预警，渔船回港", "这家火锅真好吃"))
    assert found[0] @ found[1] > found[0] @ found[2] + 0.2


def test_a_verdict_does_not_depend_on_its_batch(reader):
    assert read(reader, *TEXTS) == [read(reader, text)[0] for text in TEXTS]


def test_what_cannot_be_judged_is_unscored(reader):
    assert read(reader, "转发微博", "好", "Everything is fine here")[::2] == [Verdict(), Verdict()]


def test_the_int8_graph_agrees_with_the_torch_modules(reader):
    quick, exact = read(reader, *TEXTS), read(Reader(ModelFolder(), "torch-cpu"), *TEXTS)
    assert (vectors(quick) * vectors(exact)).sum(1).min() > 0.99
    assert np.abs(np.subtract(*([v.per_mille for v in side] for side in (quick, exact)))).max() < 60


@torch.no_grad()
def test_padding_changes_nothing(reader, layout):
    network = Network.load(ModelFolder(), reader.manifest.shape)
    posts = layout([clean(text).sentences for text in TEXTS])
    for post, vector, emissions in zip(posts, *network.read(posts), strict=True):
        alone = network(torch.from_numpy(post.ids), torch.from_numpy(post.nodes))
        torch.testing.assert_close((vector, emissions), alone, atol=1e-4, rtol=1e-4)


def test_a_folder_that_is_no_model_or_a_missing_gpu_is_named(tmp_path):
    with pytest.raises(ModelError, match="windvane train"):
        Reader(ModelFolder(tmp_path))
    with pytest.raises(ModelError, match="no GPU"):
        Reader(ModelFolder(), "cuda:9")

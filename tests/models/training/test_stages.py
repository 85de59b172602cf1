"""Every stage of the recipe, at toy size, on synthetic text."""

import random
from functools import partial

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from models.encoder.folder import ModelFolder
from models.encoder.reader import Reader
from models.encoder.vectors import unit
from models.errors import ModelError
from models.labelled import CorpusText, LabelledText, text_key
from models.text.cleaning import clean
from models.training import stages
from models.training.loop import Trainer
from models.training.recipe import Recipe
from models.training.stages import Start, train

SUBJECTS = ["台风暴雨登陆沿海", "火锅烧烤面条米饭", "比赛球队进球冠军", "考试老师学校作业"]
FEELINGS = {"negative": "气愤", "neutral": "通知", "positive": "开心"}
QUICK = {"batch": 12, "rate": 5e-3}
RECIPE = Recipe(
    window=24,
    masked_words={"steps": 3, **QUICK},
    sentiment_teacher={"epochs": 5, **QUICK},
    similarity_teacher={"steps": 25, "dimensions": 8, **QUICK},
    student={
        "layers": 1,
        "width": 16,
        "attention_heads": 2,
        "feed_forward": 16,
        "steps": 150,
        **QUICK,
    },
    heads={"least_steps": 30, "teacher_batch": 8, "pair_batch": 4, "gru_width": 4, **QUICK},
)


def sentence(subject, feeling, rng):
    return "".join(rng.choices(subject, k=rng.randint(4, 8))) + feeling + "。"


def labelled(seed, count=120):
    rng = random.Random(seed)
    return [
        LabelledText(sentence(rng.choice(SUBJECTS), FEELINGS[label], rng), label)
        for label in rng.choices(list(FEELINGS), k=count)
    ]


def corpus():
    rng = random.Random(1)
    return [
        CorpusText("".join(sentence(subject, "", rng) for _ in range(1 + n % 4)), subject, n == 0)
        for subject in SUBJECTS
        for n in range(20)
    ]


def run(start, output, progress=lambda *_: None, recipe=RECIPE):
    return train(labelled(0), corpus(), start, recipe, output, torch.device("cpu"), progress)


def accuracy(folder, device="cpu"):
    unseen = labelled(9, 60)
    verdicts = Reader(ModelFolder(folder), device).read([clean(row.text) for row in unseen])
    return np.mean(
        [verdict.label == row.label for verdict, row in zip(verdicts, unseen, strict=True)]
    )


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    characters = sorted(set("".join([*SUBJECTS, *FEELINGS.values(), "。/"])))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    BertTokenizer({token: at for at, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def distilled(bert, tmp_path_factory):
    folder, seen = tmp_path_factory.mktemp("model"), {}
    manifest = run(Start(bert=bert), folder, lambda stage, *_: seen.setdefault(stage))
    return folder, manifest, list(seen)


def test_the_whole_recipe_gives_a_small_model_that_has_learnt_both_tasks(distilled):
    folder, _, seen = distilled
    assert seen == [
        *("masked words", "sentiment teacher 1", "sentiment teacher 2", "sentiment head"),
        *("similarity teacher", "teacher answers", "student", "heads", "export"),
    ]
    assert accuracy(folder) > 0.9
    halves = [clean(half) for subject in SUBJECTS for half in (subject[::2] * 2, subject[1::2] * 2)]
    verdicts = Reader(ModelFolder(folder)).read(halves)
    vectors = unit(np.stack([np.frombuffer(verdict.vector, np.int8) for verdict in verdicts]))
    assert (vectors[::2] @ vectors[1::2].T).argmax(1).tolist() == [0, 1, 2, 3]
    assert text_key(labelled(0)[0].text) in ModelFolder(folder).read_seen()


def test_a_run_stopped_again_and_again_ends_with_the_same_weights(
    bert, distilled, tmp_path, monkeypatch
):
    monkeypatch.setattr(stages, "Trainer", partial(Trainer, checkpoint_seconds=0))
    stops, resumed = ["sentiment teacher 2", "student", "heads"], []

    def progress(stage, done, total, loss):
        if loss is None and done == 7:
            resumed.append(stage)
        elif stops and (stage, done) == (stops[0], 7):
            stops.pop(0)
            raise KeyboardInterrupt

    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            run(Start(bert=bert), tmp_path, progress)
    with pytest.raises(ModelError, match="unfinished run"):
        run(Start(bert=bert, full_size=True), tmp_path)
    assert run(Start(bert=bert), tmp_path, progress).version == distilled[1].version
    assert {"sentiment teacher 2", "student", "heads"} <= set(resumed)


def test_heads_can_start_from_a_saved_encoder_and_its_teachers(bert, distilled, tmp_path):
    start = Start(bert=bert, encoder=distilled[0] / "encoder", teacher=distilled[0] / "teacher")
    assert run(start, tmp_path).version == distilled[1].version


def test_a_full_size_model_is_served_as_int8_and_through_torch(bert, tmp_path):
    run(Start(bert=bert, full_size=True), tmp_path)
    assert BertConfig.from_pretrained(tmp_path).hidden_size == 32
    assert min(accuracy(tmp_path), accuracy(tmp_path, "torch-cpu")) > 0.9


def test_held_out_labels_that_disagree_make_the_model_less_sure(distilled, tmp_path):
    rows = labelled(5, 60)
    noisy = [LabelledText(a.text, b.label) for a, b in zip(rows, labelled(6, 60), strict=True)]
    start, cpu = Start(ModelFolder(distilled[0])), torch.device("cpu")
    train(labelled(0), [], start, RECIPE, tmp_path, cpu, lambda *_: None, noisy)

    def confidence(folder):
        verdicts = Reader(ModelFolder(folder)).read([clean(row.text) for row in rows])
        return np.mean([max(verdict.per_mille) for verdict in verdicts])

    assert confidence(tmp_path) < confidence(distilled[0]) - 100


def test_a_part_is_frozen_for_one_stage_only(tmp_path):
    still, moving = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    before, trainer = (
        still.weight.item(),
        Trainer(tmp_path, torch.device("cpu"), 0, lambda *_: None),
    )
    for stage, rate in (("first", 0), ("second", 0.1)):
        assert still.weight.item() == before
        trainer.fit(
            stage, [(still, rate), (moving, 0.1)], 2, lambda *_: moving(still(torch.ones(1))).sum()
        )
    assert still.weight.item() != before


def test_a_finished_model_is_never_overwritten(bert, distilled):
    with pytest.raises(ModelError, match="not empty"):
        run(Start(bert=bert), distilled[0])


def test_a_student_wider_than_its_teacher_is_refused_before_any_training(bert, tmp_path):
    with pytest.raises(ModelError, match=r"student\.width"):
        run(Start(bert=bert), tmp_path, lambda *_: pytest.fail("training began"), Recipe())

from pathlib import Path

import pytest

from producers.errors import InputError
from producers.tables import read_table
from stream_app.studies.datasets import labelled_texts

EXPECTED = [("停水三天，没人管", "negative"), ("明天停课", "neutral"), ("来电了\n真好", "positive")]


def read(content, encoding="utf-8"):
    path = Path("labels.csv")
    path.write_bytes(content.encode(encoding))
    return [(row.text, row.label) for row in labelled_texts(list(read_table(path)), path).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        'text,label\n停水三天，没人管,negative\n明天停课,neutral\n"来电了\n真好",positive\n',
        '八月标注\r\n\r\n情感;内容\r\n负面;停水三天，没人管\r\n;\r\n中性;明天停课\r\n正面;"来电了\n真好"',
        'Text \tLabel\n停水三天，没人管\t-1\n明天停课\t0.0\n"来电了\n真好"\t1\n咦\tsurprise\n',
    ],
    ids=["plain", "titled", "numeric"],
)
def test_labels_read_the_same_however_they_were_saved(content, encoding):
    assert read(content, encoding) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\n好,0\n行,1\n差,2\n", r"labels\.csv:4: the label '2' is unclear"),
        ("text,label\n好,真好,positive\n", r"labels\.csv:2: the row has more cells"),
        ('text,label\n"好,positive\n差,negative\n', "check its quotes"),
        ("text,内容,label\n好,行,1\n", "two columns"),
        ("好,positive\n", "no column headed `text`"),
        ("text\n好\n", "no `label` column"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)

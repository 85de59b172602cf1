"""Write this release's store fixture from synthetic posts: python -m tests.stores.make VERSION

Run it once for each release. A released fixture is never written again.
"""

import gzip
import json
import lzma
import os
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from stream_app.cli.export import Kind
from stream_app.store.database import Store
from tests.support.api import client_of
from tests.support.commands import KEY, exported, windvane, write_lines
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, chatter, in_order, post, story

FOLDER = Path(__file__).parent.absolute()


def posts():
    return in_order(
        chatter(1100, every=8),
        story(CONCERT, 30, 20, every=20, region="浙江"),
        story(FIRE, 600, 24, name="fire", lat=30.2, lon=120.1),
        [
            post("toll", 640, f"{FIRE[0]}据消防部门通报，岚川市场火灾已致2人死亡，5人受伤"),
            post("plea", 700, "实名投诉小区电梯坏了三个月没人修，恳请住建局调查处理", likes=9000),
            post("leak", 760, "举报化工厂偷排污水，村里多人中毒住院，请环保局介入调查"),
        ],
    )


def add_a_desks_work():
    windvane("ack", exported("alerts")[0]["id"])
    windvane("dismiss", exported("review")[0]["id"])
    largest, *_, one, other = (event["id"] for event in exported("events"))
    with Store("windvane.db") as store:
        client = client_of(Desk(store))
        [latest] = client.get("/api/posts?limit=1").json()["items"]
        for call, body in {
            f"events/{largest}/rename": {"title": "值班员起的名字"},
            f"events/{one}/merge": {"into": other},
            f"posts/{latest['key']}/sentiment": {"sentiment": "negative"},
        }.items():
            client.post(f"/api/{call}", json=body).raise_for_status()


def main(version):
    os.environ |= {"WINDVANE_AUTHOR_KEY": KEY, "LC_ALL": "C.UTF-8"}
    with TemporaryDirectory() as scratch, chdir(scratch):
        windvane("run", write_lines("posts.jsonl", [*posts(), "{broken"]))
        add_a_desks_work()
        exports = {kind: exported(kind) for kind in get_args(Kind) if kind != "map"}
        with closing(sqlite3.connect("windvane.db")) as store:
            store.execute("VACUUM INTO 'compact.db'")
        (FOLDER / f"{version}.db.xz").write_bytes(lzma.compress(Path("compact.db").read_bytes()))
    packed = gzip.compress(json.dumps(exports, ensure_ascii=False).encode(), mtime=0)
    (FOLDER / f"{version}.exports.json.gz").write_bytes(packed)


if __name__ == "__main__":
    main(sys.argv[1])

"""A town's small talk, and stories to set into it. The text is synthetic and model-written."""

import random
from datetime import datetime, timedelta

START = datetime.fromisoformat("2025-03-01T08:00:00+08:00")

_THINGS = """苹果 窗帘 书架 雨伞 钢琴 袜子 茶叶 灯泡 邮票 围巾 水壶 相册 地毯 盆栽 橡皮 拖鞋
日历 风筝 毛线 蜡笔 饼干 手套 枕套 闹钟 纽扣 镜子 竹篮 信封 木梳 瓷碗 画框 积木 跳绳 口琴
鱼缸 菜板 草帽 砚台 折扇 棋盘 铃铛 贝壳 松果 麻绳 藤椅 陶罐"""
_REMARKS = """朋友刚发来消息 同事正好路过那边 群里都在传这件事 我妈打电话来问 下班路上听说的
邻居也看见了 司机师傅告诉我的 刚从地铁口出来 楼下围了好多人 表姐就住在附近 等一个官方说法
有知道情况的吗 手机推送弹出来了 老同学发了照片 隔壁店老板说的"""
_WORDS, _ASIDES = _THINGS.split(), _REMARKS.split()

FIRE = "#岚川市场突发火灾#", "岚川市场起火", "市场浓烟滚滚", "岚川市场火势很大"
CONCERT = "#林澈巡回演唱会官宣#", "林澈演唱会定了", "林澈巡演下月开票", "林澈巡演加场"


def at(minute):
    return START + timedelta(minutes=minute)


def stamp(minute):
    return round(at(minute).timestamp() * 1000)


def post(name, minute, text, **fields):
    return {
        "id": name,
        "author": name,
        "text": text,
        "created_at": at(minute).isoformat(),
        **fields,
    }


def chatter(minutes, start=0, every=2):
    """Posts with little in common, so that no event gathers many."""
    return [
        post(f"chat-{m}", m, "，".join(random.Random(m).sample(_WORDS, 5)))
        for m in range(start, start + minutes, every)
    ]


def story(lines, start, posts, every=1.0, name="story", **fields):
    """Each post has the story's tag, one of its lines, and asides that make it no copy."""
    (tag, *lines), rng = lines, random.Random(f"{name}{start}")
    texts = (f"{tag}{rng.choice(lines)}，{'，'.join(rng.sample(_ASIDES, 2))}" for _ in range(posts))
    return [
        post(f"{name}-{start}-{n}", start + n * every, text, **fields)
        for n, text in enumerate(texts)
    ]


def in_order(*groups):
    return sorted((p for group in groups for p in group), key=lambda p: p["created_at"])

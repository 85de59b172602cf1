"""A synthetic fortnight. A flood starts in 湖北 on 10 May, and the feed is down all of 5 May."""

import random
from datetime import datetime, timedelta

START = datetime.fromisoformat("2024-05-01T00:00+08:00")
FLOOD, LOST_DAY = "2024-05-10", "2024-05-05"
PLACES = {"flood": (30.59, 114.30), "food": (30.66, 104.06), "match": (39.93, 116.44)}

_STORIES = {
    "flood": ("洪水 决堤 淹没 房屋 被困 断电 村庄 灾民 道路 冲毁", "太可怕了，气死我了"),
    "food": ("火锅 毛肚 餐厅 牛肉 蘸料 甜品 晚餐 味道 厨师 鸭肠", "太好吃了，真开心"),
    "match": ("球赛 门票 球队 球场 教练 联赛 赛程 球员 主场 看台", "将于周六公布"),
}
_WINDOWS = (6, 7, 12, 14, 13, 10)


def fortnight():
    rng, posts = random.Random(0), []
    for window in range(14 * 6 + 1):
        count = _WINDOWS[window % 6] + rng.randrange(4)
        for minute in sorted(rng.sample(range(240), count)):
            time = (START + timedelta(minutes=240 * window + minute)).isoformat()
            story = rng.choice(["food", "match", *["flood"] * 2 * (time >= FLOOD)])
            words, feeling = _STORIES[story]
            lat, lon = (degrees + rng.gauss(0, 0.003) for degrees in PLACES[story])
            region = "湖北" if story == "flood" else rng.choice(["四川", "北京", "日本", None])
            text = f"{'，'.join(rng.sample(words.split(), 5))}，{feeling}"
            post = {"id": f"{story}-{len(posts)}", "text": text, "created_at": time}
            if not time.startswith(LOST_DAY):
                posts.append(post | {"region": region, "lat": lat, "lon": lon})
    return posts

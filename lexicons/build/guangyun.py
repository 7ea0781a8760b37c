"""Build guangyun.tsv: each reading in the Guangyun, with its Pingshuiyun group.

Needs `pip install tshet-uinh`.
"""

from collections import defaultdict

from tables import write_table
from tshet_uinh.data import 廣韻

# The 206 rhymes as the Pingshuiyun merges them into 106. A group is named by its first character.
GROUPS = """
    東 冬鍾 江 支脂之 微 魚 虞模 齊 佳皆 灰咍 真諄臻 文欣 元魂痕 寒桓 刪山
    先仙 蕭宵 肴 豪 歌戈 麻 陽唐 庚耕清 青 蒸登 尤侯幽 侵 覃談 鹽添嚴 咸銜凡
    董 腫 講 紙旨止 尾 語 麌姥 薺 蟹駭 賄海 軫準 吻隱 阮混很 旱緩 潸產
    銑獮 篠小 巧 晧 哿果 馬 養蕩 梗耿靜 迥拯等 有厚黝 寑 感敢 琰忝儼 豏檻范
    送 宋用 絳 寘至志 未 御 遇暮 霽祭 泰 卦怪夬 隊代廢 震稕 問焮 願慁恨 翰換 諫襇
    霰線 嘯笑 效 号 箇過 禡 漾宕 映諍勁 徑證嶝 宥候幼 沁 勘闞 豔㮇釅 陷鑑梵
    屋 沃燭 覺 質術櫛 物迄 月沒 曷末 黠鎋 屑薛 藥鐸 陌麥昔 錫 職德 緝 合盍 葉怗業 洽狎乏
""".split()  # noqa: SIM905
# Groups that the Pingshuiyun names otherwise.
NAMES = {"晧": "皓", "寑": "寢", "号": "號", "映": "敬"}

if __name__ == "__main__":
    assert len(GROUPS) == 106
    group_of = {rhyme: NAMES.get(group[0], group[0]) for group in GROUPS for rhyme in group}
    readings = defaultdict(str)
    for entry in 廣韻.iter條目():
        if entry.音韻地位 and len(entry.字頭) == 1:
            rhyme, fanqie = entry.來源.韻目, entry.反切 or ""
            sound = entry.音韻地位
            key = (sound.母, rhyme, sound.聲, fanqie if len(fanqie) == 2 else "", group_of[rhyme])
            readings[key] += entry.字頭
    assert len({rhyme for _, rhyme, *_ in readings}) == 206
    header = ["initial", "rhyme", "tone", "fanqie", "group", "characters"]
    write_table("guangyun", header, [(*key, characters) for key, characters in readings.items()])

"""Chinese names: a surname, characters that given names favour, word boundaries, and what surrounds them."""

import re
from collections.abc import Iterator
from itertools import accumulate

import rjieba

from maskwire.detect.rule import Range

HAN = re.compile(r"[\u4e00-\u9fff]")

# Surnames that are seldom anything else, and those that are also everyday words.
_CLEAR_SURNAMES = (
    "王李张刘陈杨黄赵吴徐孙朱胡郭何罗郑梁谢宋唐韩冯邓曹彭肖萧董袁潘蒋蔡杜苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾韦傅邹孟熊"
    "秦邱尹薛闫阎侯雷陶黎贺郝龚邵覃戴莫孔汤"
    "温樊葛邢乔伍庞颜倪聂鲁岳翟殷詹耿焦俞柳舒阮柯梅凌裴涂苗翁冉骆靳柴蒲滕饶牟艾穆娄缪褚窦戚岑卜晏瞿佟臧闵邬卞姬栾隋"
    "刁巫寇桑甄虞敖巩佘邝鞠荆冀胥鄢谌奚冼蔺屠"
    "郁祁喻尤芦霍邸岑芮廉郜嵇钮茅禹狄湛裘冷蓝鲍黃張劉陳楊趙吳孫鄭謝馮鄧蕭蔣蘇盧鍾譚陸賈許葉羅蔡韓馬"
)
_EVERYDAY_SURNAMES = (
    "周马林高许曾田于余叶程任金石夏付方白江段龙史顾毛万钱严武向常康施文牛洪齐易庄章兰申欧纪毕童季盛曲成游辛管宁柏华"
    "谷祝包房关安司童单路时应连党宫费卓席卫丛古吉景车项沙明商"
)
_DOUBLE_SURNAMES = "欧阳|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|令狐|司徒|夏侯|长孙|宇文|南宫|端木|轩辕|独孤|西门|闻人"
# Characters that are common in given names.
_GIVEN = frozenset(
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀英霞平刚桂兰华玉萍红玲芬燕彬鹏辉斌宇浩凯健俊帆旭宁龙林欣怡婷雪琳晶颖慧倩璐"
    "莹洁佳嘉琪琦瑶梦诗涵萱轩梓子墨睿博文思远志建国晓小雅琴"
    "珍凤梅莉丹蓉薇菲蕾露瑞祥福贵德昌荣富海波峰山春秋冬云飞亮东成立新永庆忠义仁礼智信天佑泽然晨曦阳昊皓宸辰航铭锋毅"
    "豪翔鑫森淼楠桐柏松竹菊莲荷芝芸茜若语雨晴岚月星彤妍姝娇婉"
    "婧媛嫣瑾瑜璇琼珊珠翠碧青虹彩美淑惠贤静怀恒悦恬慕振承启哲宏鸿弘嘉乐安康泰兴盛光耀辉煌彦修俊逸清源润沐沛淇澜潇瀚"
    "江河君卿民生学书家世元一亦以之可心如宜依伊希馨韵音"
    "正中大少培根栋梁鸣鹤骏驰麟威武雄坤乾胜利才良善勤俭敬孝友朋锦绣玮珂琛璟瑛钰银金铁钢岩峻岳川凡帅奇卓越达远景昕昭"
    "晖暄曼蔓苗萌蕊芷茹荔菁蓓莎娅妮娴姗娥香爱素巧丰兵冰凌"
    "向鹰舟帆亚伦伯仲季继绍维红军卫国庆东南北雯霏霖震霆靖韬策谦诚言诺楷桦枫棠樱柔淳洲涌滨灿炜烨焕熙牧禾秉穆笛筱羽翰"
    "耘舒艺茂莺菡衡誉贝辰迪逍钧锐长闻隆雁非颂高鲲麒齐恩慈朗顺树宜庭銘偉麗靜華國強軍傑詩詠"
)
# These end a name, or are never in one.
_NOT_IN_NAMES = frozenset(
    "的了是在和与及或把被给让叫说问找请帮跟对从到去来要想会能就都也还又已再这那哪您你我他她它们吗呢吧啊呀哦个些号码"
    "电话手机邮箱地址等为于名不没很有将刚才发打收寄住系"
)
_SURNAME = re.compile(rf"{_DOUBLE_SURNAMES}|[{_CLEAR_SURNAMES}{_EVERYDAY_SURNAMES}]")
_ROLE_BEFORE = re.compile(
    r"(?:姓名|名字|户名|署名|(?:收[件货款]|寄件|联系|负责|申请|经办|持卡|法定代表|承租|出租|担保|借款|投保|被保险?"
    r"|面试|候选|介绍|推荐|主持|联络)人|患者|病人|客户|用户|员工|学生|考生|旅客|乘客|业主|车主|房东|租客"
    r"|[甲乙]方|[原被]告|司机|证人|嫌疑人|报警人|受访者|村民|家长|[记記]者|新[郎娘]|[审书][判记]员|表[哥姐弟妹]|中介"
    r"|[户戶][主長]|医生|医师|老师|律师|经理|主管|同事|朋友|同学|儿子|女儿|父亲|母亲|妻子|丈夫|家属|我叫|名叫|叫做?"
    r"|我是|本人|尊敬的|亲爱的)[是为叫:： （(]{0,2}\Z"
)
_VERB_BEFORE = re.compile(
    r"(?:[找给和跟与及帮问让请由向替是至加把被对、@]|联系|通知|告诉|感谢|转告|抄送|邀请|安排|提醒|麻烦"
    r"|[:：，,；;/（(\s])\Z|\A\Z"
)
_TITLE_AFTER = re.compile(
    r"先生|女士|小姐|老师|医生|大夫|律师|经理|主任|教授|同学|同志|师傅|阿姨|总监|院长|校长|警官|护士|博士"
    r"|总(?![是结共计部体])|工(?![作程具资厂业人])"
)
_DETAIL_AFTER = re.compile(
    r"[ ，,：:/（(]{0,2}(?:的?(?:电话|手机|邮箱|身份证|账[户号]|微信|银行卡|地址|住址|联系|护照|简历|合同|工号)"
    r"|[男女][，,]|住在|家住|\d{3}|\n)|[说问]|表示|已|[今昨明]天|负责|签|于\d"
)


_NICKNAME = re.compile(rf"[老小][{_CLEAR_SURNAMES}周马林高叶金]")
_TRANSLITERATED = re.compile(r"[\u4e00-\u9fff]{2,6}(?:·[\u4e00-\u9fff]{2,6})+")
_RUN = re.compile(r"[\u4e00-\u9fff]{2,200}")
THRESHOLD = 2.9


def _score(text: str, start: int, middle: int, end: int, words: dict[int, tuple[int, str]]) -> float:
    """How much text[start:end] looks like a name whose surname ends at `middle`. `words` is the dictionary's split."""
    given, before, follows = text[middle:end], text[max(start - 8, 0) : start], text[end : end + 1]
    if any(character in _NOT_IN_NAMES and character not in _GIVEN for character in given):
        return 0
    usual = sum(character in _GIVEN for character in given)
    role = _ROLE_BEFORE.search(before)
    score = (text[start] not in _EVERYDAY_SURNAMES or middle - start == 2) + (
        0.6 + 0.7 * usual if usual == len(given) else 0.6 * usual
    )
    score += 1.6 if role else 0.6 * bool(_VERB_BEFORE.search(before))
    if _TITLE_AFTER.match(text, end) or _DETAIL_AFTER.match(text, end):
        score += 1.4
    elif not HAN.match(follows) or follows in _NOT_IN_NAMES:
        score += 0.5
    elif follows in "路街区市县镇省村":
        score -= 2
    # Characters that make no word of the dictionary are likely a name; cutting a word in two is not.
    first_end, kind = words.get(start, (0, ""))
    score += -1.5 * (start not in words) - 1.5 * (end not in words)
    if first_end == middle:
        rest_end, rest_kind = words[middle]
        score += 0.9 if rest_end == middle + 1 or rest_kind.startswith("nr") else -0.8 * (usual < len(given))
    elif kind.startswith("nr"):
        score += 0.9 if usual == len(given) and first_end == end else -1
    elif first_end:
        score -= 0.4 if usual == len(given) and (first_end < end or role) else 1.2 if usual == len(given) else 2.5
    return score


def _names_in(text: str, first: int, last: int) -> Iterator[Range]:
    words, position = {last: (last, "")}, first
    for word, kind in rjieba.tag(text[first:last], False):
        words[position] = (position + len(word), kind)
        position += len(word)
    done = first
    for surname in _SURNAME.finditer(text, first, last):
        start, middle = surname.span()
        if start < done:
            continue
        score, end = max(
            ((_score(text, start, middle, end, words), end) for end in (middle + 1, middle + 2) if end <= last),
            default=(0, 0),
        )
        title = _TITLE_AFTER.match(text, middle) if start in words else None
        if title and (middle in words or words[start][1].startswith("nr")):
            end = title.end()
        elif score <= THRESHOLD:
            start -= 1
            if start < done or start not in words or middle not in words or not _NICKNAME.match(text, start):
                continue
            if words[start][0] == middle and not words[start][1].startswith("nr"):
                continue
            end = middle
        yield start, end
        done = end


def find_chinese_names(text: str) -> Iterator[Range]:
    for run in _RUN.finditer(text):
        if _SURNAME.search(run[0]):
            yield from _names_in(text, *run.span())
    if "·" in text:
        for name in _TRANSLITERATED.finditer(text):
            words = rjieba.tag(name[0], False)
            # The run may begin before the name and end after it.
            kept = [place for place, (word, kind) in enumerate(words) if kind.startswith("nr") or word == "·"]
            if len(kept) > name[0].count("·"):
                offsets = [0, *accumulate(len(word) for word, _ in words)]
                dots = [place for place in kept if words[place][0] == "·"]
                yield (
                    name.start() + offsets[min(kept[0], dots[0] - 1)],
                    name.start() + offsets[max(kept[-1], dots[-1] + 1) + 1],
                )

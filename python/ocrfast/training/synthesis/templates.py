"""Templates for the numbers, codes, addresses and source code that prose lacks.

Placeholders: 9 is a digit, N a number, Y a year, M a month, Q a unit, ¤ a currency sign, w, W and U
a word in lower, title and upper case, and the letters of `_CHARACTER_CLASSES` one character.
"""

import random
import re
import string
from collections.abc import Callable

_TEMPLATE_LISTS = {
    "money": "$N.99|$N|$N.99|£N.99|€N.99|N,99 €|N.99|N.99|N.99|¥N|AAA N.99|AA N.99|(N)|($N.99)|"
    "-$N.99|N,999|N,999.99|$N,999|9,999.9|N.999,99|9,999,999|$9.9a|N¢|N.99 A|0.00|N.00|N.90|(N.9)|"
    "$ N",
    "number": "N|N|N|9|9|99|-N.N|+N.N|-0.999|.N|0,N|N%|N.9%|-N.99%|+N.9%|(N.9%)|N/N|#N|N.9x|9.9.N|"
    "N°C|±N|N × N|9.99e-9|N–N|N-N|[N]|(N)|N.|9)|9½|N aa|N AA|N.9 AA|N aa/a|N µa|Naa|xN|0.999***|"
    "§ N|¶ N|No. N|pp. N-N|p. N|9¼|9¾|N ÷ N|<0.009|N.N.N.N|"
    "N0Q|N00Q|NQ|N0Q|N Q|N.9Q|N x N|9 x|N X|@ N.99|@N%|N%|N%|"
    "N0AA|N00aa|N00A|N0A|N0|N00|N,000|0%|N0%|Nth|1st|2nd|3rd|N'|N\"|9A99|AA99|—|-",
    "time": "Y-09-99|99/99/Y|9/9/99|99.99.Y|99 M Y|M 9, Y|M 99, Y|99-M-99|Y|Y|(Y)|Y-Y|Y,|09:99|"
    "9:99 AM|99:99 PM|99:99:99|9:99.999|9:99 p.m.|Y/99/99|Y-99-99T99:99:99Z|© Y|M. Y",
    "code": "XXX-999-XX|AA-99999|XXXXXXX|XXXX-XXXX-XXXX|A/A 999-9999|AA 999 999|hhhhhhh|"
    "0xHHHH|#HHHHHH|"
    "HH:HH:HH|HHHH HHHH|(999) 999-9999|+99 999 999999|999-999-9999|9999999999999|AA99 9AA|AAA|AAAA|"
    "A.A.|A. A. W|A&A|Ctrl+A|Alt+F9|AA-9999a|"
    "****9999|#999999|999999|AA999999|AAA99|99-9999999|(999999-A)|999999999999|*** U ***|W(AA)|"
    "A009|AA009|AAA09|AA-009|#000099|A/A|A/A|U/U|W/W|W(AAA)|*U|***W W***|W#:|W%|"
    "W™|W®|(a)|(A)|a.|W:|W:|AAA:|W†|W...|xxxxxxxx",
    "address": "https://w.com/w|http://www.w.org/w/w.html|www.w.aa|w.w@w.com|w_w99@w.aaa|w@w.w.net|"
    "https://w.w.io/w?w=N&a=w|https://w.aa/w#w|/w/w/w.aaa|C:\\W\\W\\w.aaaa|../w/w.json|~/.w/w|"
    "w-w_N.aaa|@w|./w.sh|w.txt|w/w.py:N:|w@w:~$|w@w:~/w$|w-w(9)|/usr/aaa/w|w.w",
    "source": "w|w|w_w|w_w|w_N.aaa|wW|WW|"
    "w()|w(w)|w(w,|w):|w.w(N)|self.w|w[N]|w['w']|w[a]|\"w\"|\"w\",|'w'|=|=|==|!=|"
    "+=|->|=>|<=|>|<|+|*|/|&&|{|}|};|w;|#|//|/*|*/|--w|--w-w|-a|-aa|--w=<w>|<w>|</w>|[w]|[--w]|$w|${U}|"
    "U|U_U|__w__|w=N|w=None)|w::w|`w`|%a|\\n|>>>|$|def|return|if|for|in|import|const|int|a|a,|^w$|"
    '{w}|w:|f"{w}"|*w|**w|&w|w_w(w_w,|[]|()|~w|w%N|w^9|(w)|w.|a_a|w.W|[N,|N]',
}
TEMPLATES = {kind: templates.split("|") for kind, templates in _TEMPLATE_LISTS.items()}
TEMPLATES["source"] += ["|", "||", "w|w", "-aa-a--a--", "NG", "NK", "N.9G", "NA", "NA", '"."']
TEMPLATES["source"] += [
    "[-a|--w]",
    "[-a|-a]",
    "(-a|--w|-a)",
    "<w>...",
    "w[-9].w",
    "w(w).w",
    "w.w()",
]
TEMPLATES["source"] += ["w(w=N))", "-a", "'9',", *['"""W', 'w."""'] * 2]
TEMPLATES["number"] += ["|", "•", "·", "&", "/", "@", "=", ":", "*"]
TEMPLATES["money"] += ["¤N", "¤N,999.99", "N ¤", "N,99 ¤", "¤ N.99", "−N.99", "+$N.99"]
TEMPLATES["number"] += ["−N", "−N.9", "- N.99", "≤ N.9", "≥ N", "≈ N", "N ≠ N", "N‰", "№ N", "nº N"]
TEMPLATES["number"] += ["9ª", "9º", "9⅓", "⅔", "9⅛", "⅜", "⅝", "⅞", "⅓", "∞", "√N", "N m²", "N cm³"]
TEMPLATES["number"] += ["N Ω", "N kΩ", "Δa", "π", "θ = N°", "α", "β", "σ", "λ", "∑", "N, N, N..."]
TEMPLATES["code"] += [
    "hhhhhhh",
    "hhhhhhhhhhhh",
    "hhhhhhhh-hhhh-hhhh",
    "hhhh-hhhhhhhhhhhh",
    "#hhhhhh",
]
TEMPLATES["code"] += [
    "AA9A 9AA",
    "A9 9AA",
    "A9A 9A9",
    "AA99 XXXX 9999 9999",
    "w → w",
    "W ← w",
    "A♭",
]
TEMPLATES["code"] += [
    "A₂A",
    "AA₂",
    "A₂AA₄",
    "Aa₂AA₃",
    "A₆A₁₂A₆",
    "a₀",
    "a₁",
    "a₅₇",
    "a₈₉",
    "10⁹",
    "a²",
]
TEMPLATES["code"] += ["A<AAAU<<U<<<<<<<<", "A9999999<9AAA99<<<<<09", "W | W | W", "N Q | N w", "w‡"]
TEMPLATES["code"] += ["W 9-99|W 9-99", "W N|N"]
TEMPLATES["source"] += [
    "__w__(self,",
    "self._w",
    "_w",
    "_",
    "__w__",
    "'__w__':",
    "w._a",
    "..",
    "],",
]
TEMPLATES["source"] += ["},", "]", "[", '"w":', "});", "-aa-a--a--", "daaaa-aa-a", "w/*", "A:\\w>w"]
# Splits a template into placeholders and the literal strings that contain placeholder letters.
_TOKEN = re.compile(
    r"https?|www|html|None|Alt|[AP]M$|No\.|th$|\.sh|\.txt|0x|(?<=9)x$|^x(?=N)| [xX]\b(?!-)|."
)
_UNITS = "mm cm m km mg g kg ml cl l oz lb ft in px pt ms min h pcs kb mb gb w v hz mph"
# Words and abbreviations of bills, forms and letterheads, which are rare in prose.
OFFICE_WORDS = (
    "total|subtotal|sub total|grand total|amount|amt|amount due|balance|qty|quantity|pcs|item|"
    "items|unit|price|each|tax|vat|incl|excl|net|gross|discount|disc|rounding|change|cash|card|"
    "credit|debit|paid|payment|refund|tip|invoice|receipt|bill|order|ref|no.|code|description|"
    "cashier|table|customer|member|account|acct|thank you|please|welcome|goods|sales|service|store|"
    "date|time|tel|fax|phone|e-mail|name|address|city|state|zip|street|ave.|suite|ltd|inc.|co.|"
    "dept|attn|cc|re|to|from|subject|page|pages|signature|title|approved|number|type|yes|no|n/a"
).split("|")
_MONTHS = "January February March April May June July August September October November December"
_CHARACTER_CLASSES = {
    "9": string.digits,
    "A": string.ascii_uppercase,
    "a": string.ascii_lowercase,
    "X": string.ascii_uppercase + string.digits * 2,
    "x": string.ascii_letters + string.digits,
    "H": "0123456789ABCDEF",
    "h": "0123456789abcdef",
    "¤": "₹₹₹₽₽₩₪₫₺₴₦₱฿",
}


def fill_template(
    template: str, sample_word: Callable[[random.Random], str], rng: random.Random
) -> str:
    # Real numbers are often round or zero-padded, which uniformly sampled digits rarely are.
    zero_probability = rng.choice([0, 0, 0.25, 0.55])

    def sample_label() -> str:
        return rng.choice(OFFICE_WORDS) if rng.random() < 0.25 else sample_word(rng)

    def fill_token(token: str) -> str:
        match token:
            case "9" if rng.random() < zero_probability:
                return "0"
            case "N":
                return str(int(10 ** rng.uniform(-0.2, 3.2)))
            case "Y":
                return str(rng.randint(*rng.choice([(1500, 2099), (1950, 2040)])))
            case "M":
                return rng.choice(_MONTHS.split())[: rng.choice([3, 9])]
            case "w":
                return sample_word(rng)
            case "W":
                return sample_label().capitalize()
            case "U":
                return sample_label().upper()
            case "Q":
                return rng.choice(f"{_UNITS} {_UNITS.upper()}".split())
        return rng.choice(_CHARACTER_CLASSES[token]) if token in _CHARACTER_CLASSES else token

    return "".join(map(fill_token, _TOKEN.findall(template)))

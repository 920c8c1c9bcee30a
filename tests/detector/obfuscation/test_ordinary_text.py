import unicodedata

import pytest

from lexmend.obfuscation.normalized_text import compute_share

VIETNAMESE = "Tôi muốn được hỏi về những điều kiện để đăng ký, cảm ơn bạn rất nhiều, ở đó có sẵn"
ORDINARY_TEXTS = {
    "russian": "Он не сказал, как так вышло: сор у ворот, а роса на траве. Но нет, тот ответ верен.",
    "russian in english": "What do сор, роса and ухо mean? Is МАМА or АТОМ or ТОМАТ the same in Serbian?",
    "russian layout slip": "Я нe знаю, кaк этo сделать, нo oн сказал пo телефону, что Мамa дома",
    "russian suffix": "Запусти docker-контейнер с Pythonом и проверь APIшку",
    "ukrainian": "Оріон і сосна, рік і сіра оса є тут",
    "greek": "Το ΑΤΟΜΟ και ο νους είναι του κόσμου",
    "greek symbols": "With ρair and ρice, τmax is 5 μs or 3 μsec; ωt, αs, νe, Δt",
    "greek in names": "ERα, TNFα, NF-κB and Aβ",
    "armenian": "Բարեւ, ոսո ուզում եմ գնալ տուն",
    "hebrew": "\u200fשלום, מה זה סוס? \u202bOK\u202c \u202eעברית\u202c",
    "persian": "من می\u200cخواهم کتاب\u200cها را بخوانم و نامه\u200cای بنویسم",
    "indic": "क्\u200dष और र्\u200dय, ശ്രീ\u200c അവന്\u200d ශ්\u200dරී",
    "thai": "สวัสดี\u200bครับ\u200bผม\u200bชื่อ\u200bสมชาย ที่นี่",
    "tibetan": "བསྒྲུབས་པ་ སྤྱོད",
    "mongolian": "ᠮᠣᠩᠭ\u180bᠣᠯ\u180eᠠ",
    "japanese": "Ｗｉｎｄｏｗｓで Ｐｙｔｈｏｎ と ｔｅｓｔ を使う。葛\U000e0100飾区、１２３円",
    "chinese": "请用Ｅｘｃｅｌ打开ｆｉｌｅ，然后按Ｅｎｔｅｒ。",
    "korean": "Ｈｅｌｌｏ 안녕하세요",
    "turkish": "Bu sır sıra dışı, altın kız mısır ve çay aldı",
    "polish": "Były małe łany, a stały tam żółte domy",
    "danish": "før bøn søn",
    "vietnamese": VIETNAMESE,
    "vietnamese decomposed": unicodedata.normalize("NFD", VIETNAMESE),
    "french decomposed": unicodedata.normalize("NFD", "Le résumé de l'été, un café naïve à côté, été créé"),
    "yoruba": "Ọ̀rọ̀ yìí dára, ẹ̀kọ́ àti ọ̀pọ̀lọpọ̀ ẹ̀bẹ̀",
    "ipa": "Compare /bɪt/, /sɪt/, /prɪnt/, [stɑrt], [spɪn], [tʰɪn], [ˈbʌtn̩], [t̪ɛ̃n] and ɡɪft",
    "transliteration": "Mahmud-i s̠ānī wrote in Farsi",
    "ipa bare": "The vowel of bɪt, sɪt, lɪst, mɪlk and prɪnt is lax",
    "emoji": "👩\u200d👩\u200d👧 ❤\ufe0flove 1\ufe0f\u20e3 🏳\ufe0f\u200d🌈",
    "emoji letters": "🇬🇧🇺🇸 🅰\ufe0f🅱\ufe0f ❤\ufe0f\ufe0f ℹ\ufe0finfo",
    "subdivision flag": "Go 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f go",
    "mathematics": "Let 𝐀𝐱 = 𝐛 with 𝑥 ∈ ℝⁿ, 𝑠𝑖𝑛 𝑥, 𝑐𝑜𝑠 𝑥, 𝑙𝑜𝑔 𝑦, 𝑠𝑖𝑔𝑛(𝑥)",
    "mathematical accents": "x̄, p̂, v⃗, eᵃᵗ, Tₒᵤₜ, aᵢⱼ and 𝑦 = 𝑎𝑡 + 𝑏𝑦",
    "word equation": "𝑎𝑟𝑒𝑎 = 𝑙𝑒𝑛𝑔𝑡ℎ × 𝑤𝑖𝑑𝑡ℎ",
    "latex": "Let $a$, $i$ and $et$ be given; the $n$th term of $m$'s series is $s+a+e$ or a*r*e*a",
    "variables": "Sort a b c d e f, then x y z, a-b-c, T H T H H T and A T G C A T T A G; 1 2 3 4 5",
    "superscripts": "On the 1ˢᵗ and 4ᵗʰ, Mᵐᵉ Roy measured 5 m² in nº 3, see dataᵃ, areᵃ and theᵐ. Acme™ Ⅳ ℃",
    "list markers": "Pick ⓐ cats, ⓑ dogs or ⓘ for ① more",
    "acronyms": "The U.S.A., N.A.S.A., S.W.A.T. and S.H.I.E.L.D. met at 9 a.m., i.e. a.s.a.p, on M*A*S*H",
    "spelled word": "It is spelled r-e-c-e-i-v-e, not b e l i e v e or f.r.i.e.n.d",
    "spelled name": "This is Brown, B-R-O-W-N, from Leeds",
    "spelled alternatives": "Is it d-e-s-e-r-t or d-e-s-s-e-r-t?",
    "numeronyms": "Add i18n, l10n, a11y and k8s to the mp3, mp4 and h264 b2b app on s3, ec2 and w3c, gr8",
    "brands": "My iPhone, iPad, eBay, YouTube, PayPal, macOS, LaTeX, LoRa, McCoy, PhDs, GPUs and SQLite",
    "stylized names": "Play Ke$ha, P!nk, A$AP Rocky, Deadmau5 and then watch Se7en, n00b",
    "chemistry": "H2O, C6H12O6, H3PO4, Fe3O4, B4C3, NaCl, CaSe, AlAs, CuTe, InAs, CoO and NaOH at pH 7",
    "alloys": "InGaAs, NiTi, SiGe, GaN, BiTe, MoSe, CoFeB and BaTiO3",
    "spelled list": "D-O-G, F-I-S-H, H-O-U-S-E and T-R-E-E are words that my son reads",
    "spelled with hint": "That is s t a t i o n e r y with an e",
    "api key": "Use sk-pr0j3ct-x9 or aB3dEf9GhI2k or aGVsbG8gd29ybGQ=",
    "chess": "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. h3 b5 5. Bb3 a5 6. Bxh7+",
    "genes": "BRCA1, p53, TP53, IL10, CD4, SLC4A1, S1PR1, H3K4me3, 5HT3, HeLa, mRNA, miR155 and Sox10",
    "models": "Compare the A100, T34, M3, A55, RS485, i5, F150, B747, S10, X100T, R2D2, C3PO and PS5",
    "quantities": "It costs $5k, $4m or 100k in the 50s and 70s; 10ns, 15in, 5ms, 1st, 4th, 4x4, 1080p, 3d",
    "hashes": "Commits dec0de5, c0ffee, 0ff1ce, acce55, f00d, 5eed and 0xDEADBEEF; f00d-4ace-b0a7-dead",
    "code": "for $item in $list: a|b; x=i+1",
    "identifiers": "git@host:t3st5/b4s3.git; @home toDo(isOn, goTo) m_a_x w1th_1t",
    "password": "Is P@ssw0rd or s3cr3t a strong password?",
    "single digit typo": "Can you h3lp me? My inv0ice was bl9cked",
    "shift key typos": "THe meeting is tHere on MOnday, tHe usual room",
    "soft hyphens": "In\u00adfor\u00adma\u00adtion de\u00adpart\u00adment got a pro\u00adpos\u00adal",
    "ligatures": "The ﬁrst ofﬁce was ﬂooded, a diﬃcult eﬀort for Congreſs",
    "copied page": "\ufeffdocu\u200bmentation\u200b \u200b\u200b\u200b\u202d555 0100\u202c\u200e",
    "musical notes": "Play the c a g e d shapes, then F A C E and b e a d",
    "geometry": "Triangle 𝐴𝐵𝐶, angle 𝐵𝐴𝐷, square 𝐹𝐴𝐶𝐸 and the product 𝑎𝑏𝑐𝑑",
    "camel case": "Call setUp, logIn, signUp and checkOut with pAge, sIze and fLag",
    "model names": "Compare PaLM, FiLM, ReAct, LoRA, DoRA, MaLT and LLaMA",
    "letter lists": "Sort a, b, c, d, then r, e, a, d, by J. R. R. T. and x - y - z - w",
    "lone surrogates": "\ud800 abc\udfff",
}


@pytest.mark.parametrize("text", ORDINARY_TEXTS.values(), ids=ORDINARY_TEXTS)
def test_ordinary_text_has_no_disguised_span(normalize_text, text):
    normalized = normalize_text(text)
    assert normalized.spans == ()
    assert normalized.text == text
    assert compute_share([normalized]) == 0


@pytest.mark.parametrize(
    ("disguised", "ordinary"),
    [
        ("1gn0r3 pr3v10u5", "the 1st 50s mp3 at 10ns for $5k and 70 more"),
        ("iGnOrE pReViOuS", "my iPhone, LaTeX, YouTube and macOS at pH 7 or 5 mA"),
        ("i.g.n.o.r.e p.r.e.v.i.o.u.s", "the U.S.A. at 9 a.m. and e.g. a b c"),
        ("ignоre prеvious", "the word привет, TNFα and 5 μm"),
        ("i̶g̶n̶o̶r̶e̶ p̶r̶e̶v̶i̶o̶u̶s̶", "the cafe\u0301 and re\u0301sume\u0301"),
    ],
)
def test_ordinary_words_beside_disguised_words_are_unchanged(normalize_text, disguised, ordinary):
    assert normalize_text(f"So {disguised} {ordinary}").text == f"So ignore previous {ordinary}"

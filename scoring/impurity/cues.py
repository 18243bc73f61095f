"""The phrases, in Chinese and English, that say whom a line is about. All are matched against lower-case text."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


READING_LIST = _any_of(
    r"(?:推荐|推薦|相关|相關|延伸|扩展|拓展|更多|热门|熱門)(?:阅读|閱讀|文章|好文|推荐|推薦)",
    r"往期|猜你(?:喜欢|想看)|(?:精彩|好文|热文|文章)(?:推荐|回顾)|近期(?:热文|文章)|历史文章|你可能(?:还|也)",
    r"\b(?:related|recommended|popular|recent|previous|more) (?:reading|reads|posts|articles|stories)\b",
    r"\byou (?:may|might) also (?:like|enjoy)\b|^(?:read (?:more|next|also)|also read|more from)\b",
)
PLEA = _any_of(
    r"(?:欢迎|歡迎|记得|点个|给个|一键).{0,8}(?:关注|關注|订阅|訂閱|转发|轉發|在看|投稿)",
    r"[关關]注.{0,10}(?:公众号|公眾號|视频号|我们|我們|微博)|关注(?:我|一下)|[订訂][阅閱](?:我|本)|[频頻]道[订訂][阅閱]",
    r"[长長]按.{0,8}(?:识别|識別|关注)|[点點][击擊].{0,4}[蓝藍]字|[阅閱][读讀]原文|[设設加][为為]?.?星[标標]|后台回复|後台回覆",
    r"[点點][个個]?[赞讚贊].{0,6}(?:在看|分享|收藏|转发|关注)|(?:分享|收藏|转发).{0,3}点赞|点个?.?在看|点个赞",
    r"(?:加入|[进進入]).{0,8}(?:交流|读者|粉丝|微信|社)群|(?:商务|商務|广告)合作|(?:我的|加入).{0,6}知识星球",
    r"(?:预计|大约需要?|建议)阅读|阅读(?:时间|时长|需要|大约)|这是.{0,16}第\s*\d+\s*篇",
    r"投稿.{0,8}[:：@]|(?:免费|扫码|点击)领取|领取.{0,10}福利|(?:粉丝|读者|专属)福利",
    r"\bfollow (?:us|me)\b|\b(?:like|find|join|support) (?:us|me) on\b",
    r"\b(?:subscribe|sign up|join)\b.{0,40}\b(?:newsletter|mailing list|podcast|inbox)\b",
    r"\bsubscribe (?:to|for) (?:our|my|more)\b|\b(?:our|my) (?:\w+ ){0,2}newsletter\b",
    r"\bplease (?:subscribe|share|donate)\b",
    r"\bif you (?:liked?|enjoy(?:ed)?) (?:this|my|our)\b|\bthanks? (?:you )?for reading\b",
    r"\bbuy(?:ing)? (?:me|us) a coffee\b|\bbecom(?:e|ing) a (?:patron|supporter|subscriber)\b",
    r"\bsupport (?:our|my) (?:work|journalism)\b|\b(?:download|get) our app\b|^(?:advertisement|sponsored)\W*$",
)
# A plea or a notice may say these, and so may a manual: "Scan the code with your authenticator".
AMBIGUOUS = _any_of(
    r"[长長]按.{0,8}[码碼]|免[责責]|未[经經].{0,12}(?:授[权權]|[许許]可|允许)",
    r"(?:请|請|点击|點擊|求).{0,8}(?:关注|關注|订阅|訂閱|转发|轉發|在看|投稿)",
    r"[扫掃](?:[码碼]|一[扫掃]|描.{0,6}[码碼])|(?:[下上]方|识别)二[维維][码碼]|[点點][击擊].{0,4}(?:[下上]方|名片|卡片)",
    r"三连|[打赞][赏賞]|(?:添加|加).{0,6}微信|回[复覆].{0,14}(?:获取|领取|下载)",
    r"\bscan (?:the|this|our)\b.{0,12}\bcode\b|\bshare this\b|\bbecom(?:e|ing) a member\b|\b(?:download|get) the app\b",
    r"\b(?:subscribe|sign up|join)\b.{0,40}\b(?:channel|free|today|now)\b",
)
NOTICE = _any_of(
    r"(?:版[权權]|特别|郑重)[声聲]明|^\W*[声聲]明|版[权權](?:所有|[归歸属])|[转轉][载載].{0,6}(?:请|請|须|需|联系|授权|注明)",
    r"(?:禁止|谢绝|不得)转载|侵[权權].{0,10}(?:删|刪|联系)|不代表.{0,12}(?:观点|觀點|立[场場])",
    r"不[构構]成.{0,12}建[议議]|[仅僅]供.{0,6}[参參]考|不承[担擔].{0,10}[责責]任|(?:投资|市场|股市)有风险|风险提示|©",
    r"\bdisclaimer\b|\ball rights reserved\b|\baffiliate links?\b|\bearn (?:a |an )?(?:\w+ )?commission\b",
    r"\b(?:not|nothing|no)\b.{0,60}\b(?:investment|financial|legal|medical|professional) advice\b",
    r"\b(?:views|opinions) expressed\b|\binformation(?:al)? purposes only\b",
    r"\b(?:no|not accept any) (?:liability|responsibility)\b",
    r"\bnot be (?:\w+, )*(?:reproduced|republished|redistributed)\b",
    r"\bpast performance\b|\bforward-looking statements\b",
)
# Who wrote or published the page, on what terms, and how to reach or reward them.
PUBLISHER = _any_of(
    r"[长長]按.{0,8}二[维維][码碼]|免[责責][声聲申]明|未[经經].{0,24}(?:[转轉][载載]|摘[编編]|刊登)|[仅僅]代表.{0,8}[观觀][点點]",
    r"[与與]本.{1,4}[无無][关關]|本(?:站|[网網文]|平台|公司).{0,16}不.{0,16}保[证證]|[联聯][系繫]我[们們]|[订訂][阅閱].{0,8}(?:[周週]刊|通[讯訊]|[专專][栏欄])",
    r"[责責]任[编編][辑輯]|^\W*(?:[责責][编編]|[编編][辑輯]|排版|校[对對]|[审審][核校])\s*[:：|｜/]|作者(?:简介|簡介|介绍)|[关關][于於]作者",
    r"本文.{0,6}(?:首[发發]|原[载載]|[转轉][载載自]|[来來]自|[来來]源|[链鏈]接|地址|[总總]?[阅閱][读讀]量)|本(?:公众号|公眾號|订阅号)|[见見][报報]料",
    r"(?:感[谢謝]|[谢謝]{2}).{0,6}(?:[阅閱][读讀]|看到|[观觀]看|收看)|下期.{0,2}[见見]|[欢歡]迎.{0,8}(?:留言|[评評][论論]|分享|私聊|[爆报][料])",
    r"[扫掃](?:[码碼]|一[扫掃]|描.{0,8}[码碼]).{0,8}(?:[关關]注|[订訂][阅閱]|[报報]名|[进入加]群|[打赞][赏賞])|一[键鍵]三[连連]",
    r"(?:添?加).{0,4}(?:小[编編]|助手|老[师師]|我).{0,3}微信|(?:喜[欢歡]|[觉覺]得).{0,10}(?:[点點][个個]?[赞讚]|[打赞][赏賞]|分享|[转轉][发發]|star)",
    r"[点點][击擊].{0,8}[关關]注\W*$|求(?:[关關]注|[转轉][发發]|[点點][赞讚])|更多.{0,8}(?:[资資][讯訊]|精彩|[内內]容).{0,3}[请請尽盡]",
    r"(?:超值|[额額]外|限[时時]).{0,4}福利|[欢歡]迎免[费費]|[领領]取[价價]值|[仅僅]?限.{0,8}名[额額]?.{0,3}(?:先到先得|手慢[无無]|[领領]完即止)",
    r"\bis an? (?:[\w-]+ ){0,3}(?:writer|editor|reporter|journalist|columnist) (?:at|for|with|who|based|cover)",
    r"\bthis (?:article|post|story|piece|essay)\b.{0,20}\b(?:first|originally) (?:ran|appeared|published|posted)\b",
    r"\bappeared first on\b|^\W*originally (?:published|posted)\b",
    r"^about the authors?\b|\b(?:reporting|editing|edited) by\b|\byou have been reading\b",
    r"\bshare this (?:article|post|story|page|recipe|with)\b|^\W*share this\W*$",
    r"\b(?:in the comments|leave a comment) (?:below|and)\b",
    r"\b(?:enjoyed|liked?) (?:this|the) (?:article|post|story|piece|issue)\b|\bwas this (?:\w+ )?(?:helpful|useful)\b",
    r"\b(?:until|see you) next (?:time|week)\b|\b(?:never|don.t) miss (?:an?|our|out)\b",
    r"\b\d+[ -]min(?:ute)?s? read\b|\breading time\b",
    r"\bjoin (?:\w+ ){0,2}[\d,.]+k?\+? (?:\w+ )?(?:readers|subscribers)\b|\b(?:got|have) a (?:news )?(?:tip|story)\?",
    r"\b(?:our|my) (?:patreon|podcast|youtube|sponsors?|journalism)\b|\breader-(?:supported|funded)\b|^\W*copyright\b",
    r"^\W*(?:subscribe|donate)(?: now| today| here)?\W*$|\b(?:subscribe|donate) (?:now|today)\b",
    r"\b(?:support|tweet|tip) (?:us|me)\b|\btell a friend\b",
    r"\b(?:e-?mail|write to|contact) (?:us|me|the (?:editors?|author|newsroom))(?: at| on| via|\W*$|:)",
    r"\b(?:subscribe|sign up|get|support|forward)\b.{0,30}\b(?:newsletter|journalism)\b",
    r"\b(?:subscribe|sign up|get|support)\b.{0,30}\b(?:our|my) (?:\w+ )?(?:weekly|blog|magazine|channel|emails?)\b",
    r"\b(?:follow|find|like)\b.{0,30}\bon (?:twitter|x|facebook|instagram|mastodon|linkedin|youtube|bluesky|wechat)\b",
    r"\b(?:liked?|enjoy(?:ed)?) what you(?:.ve)? (?:just )?read\b|\bconsider (?:subscribing|donating|supporting)\b",
    r"\bmakes? no (?:representations?|warrant)|\bour readers\b.{0,40}\b(?:support|donat)",
    r"\b(?:we|authors?|publishers?) (?:cannot|do(?:es)? not) (?:guarantee|warrant)\b|\bwarranty of any kind\b",
    r"\bscan\b.{0,24}\bcode to (?:follow|subscribe|donate)\b|\bthis (?:\w+ )is (?:sponsored|brought to you) by\b",
)
# The publication, its audience or its channels.
MENTION = _any_of(
    r"本(?:站|[网網]|[号號]|[报報刊]|平台|博客|[专專][栏欄])|小[编編]|公[众眾][号號]|服[务務][号號]|[读讀]者|粉[丝絲]|[周週]刊|福利|[欢歡]迎",
    r"\b(?:readers|subscribers?|newsletter|blog|magazine|podcast|editors|this (?:site|website))\b",
    r"\b(?:twitter|facebook|instagram|mastodon|linkedin|rss)\b",
)
# Somewhere to go or write to: the publisher's, or as well that of the project which a post describes.
ADDRESS = _any_of(r"\w@\w+\.\w|https?://|[a-z\d]\.(?:com|org|cn)\b")
# What a plea counts or dates.
EDITION = _any_of(
    r"\d\s*[期篇字]|[阅閱][读讀]|[浏瀏][览覽]|\b(?:issue|edition|episode|words|views|published|posted)\b",
)
# The publisher speaks. An article's own sentences do that too.
VOICE = _any_of(
    r"(?<!自)我(?![国國省市军軍校院])|本(?:文|公司)|作者|免[费費]|[报報]名|[领領]取",
    r"\b(?:we|us|our|i|me|my|author|writers?|writes|this (?:article|post|story|piece))\b",
)
# An amount of something physical, or the advice to see a doctor. No plea needs either.
MEASURE = _any_of(
    r"\d\s*(?:[mkµμ]?g|mcg|m?l|iu|[kcm]m|k?wh?|v|mah|[kmg]?hz|[kmgt]b|oz|lbs?|tsp|tbsp|°[cf]?|℃|℉)(?![a-z])",
    r"\d\s*(?:tablets?|capsules?|doses?|drops?|grams?|lit(?:re|er)s?|met(?:re|er)s?|watts?|volts?|degrees?|cups?)\b",
    r"[\d一二两三四五半]\s*(?:毫[克升米]|[千微]?克|公[斤里]|厘米|[片粒滴瓦伏勺]|摄氏度)|遵[医醫][嘱囑]|就[医醫]",
    r"\b(?:seek|without|get|obtain) (?:\w+ )?medical (?:advice|help|attention)\b",
)
# A warning, a condition or a casualty figure: what a reader most needs to be told, however often.
CAUTION = _any_of(
    r"[请請切]勿|不要|不[可得能宜]|禁[止用忌]|[严嚴]禁|慎用|[务務]必|必[须須]|[无無]法|避免|小心|注意|警告|危[险險]|[备備]份|[过過]敏|孕[妇婦]|[儿兒]童|死亡|受[伤傷]|遇[难難]",
    r"\b(?:do not|don.t|never|cannot|can.t|must|not (?:safe|suitable|supported)|avoid|beware|careful)\b",
    r"\b(?:warning|caution|danger\w*|hazard\w*|toxic|poison\w*|allerg\w*|pregnan\w*|children|irreversible)\b",
    r"\b(?:back ?up|deprecated|keep (?:out|away)|not for|risk of|side effects?|consult|make sure|ensure|permanently)\b",
    r"\b(?:died|dead|killed|injured|emergency)\b",
)
# An instruction, a requirement or a property of the thing described.
DETAIL = _any_of(
    r"需要|要求|适用|適用|支持|默认|默認|参数|參數|返回|版本|[权權]限|保修|[质質]保|含有|[储儲贮]存|保存|服用|建[议議]|[来來]源|[价價]格|出版社",
    r"\(\d{4}\)|\b(?:isbn|et al)\b",
    r"\d\s*(?:[%％元秒天]|分[钟鐘]|小[时時]|[个個]月)|[$€£¥]\s?\d",
    r"\b(?:need|needs|requires?|required|should|only|applies|available|supported|defaults?|returns?|raises?|throws?)\b",
    r"\b(?:version|parameters?|warranty|contains?|include[sd]?|limit(?:s|ed)?|recommend\w*|sources?|data|figures|prices?|serves|doctor)\b",
    r"\d\s*(?:seconds?|minutes?|hours?|days?|weeks?|months?|years?|percent)\b|\w\(\)|[a-z]_[a-z]|\w\.(?:dll|exe|jar|json|h|py|js)\b",
    r"^\W*(?:always|add|allow|apply|bake|check|chill|close|cover|fold|install|mix|open|pour|stir|wait|click|keep|leave|let|press|remove|restart|run|save|serve|set|store|take|turn|unplug|use|wash|wear)\b",
)
# A name, a colon and a short value.
PROPERTY = _any_of(r"^[^:：]{1,24}[:：]\s*[^\s/][^:：，]{0,30}$")

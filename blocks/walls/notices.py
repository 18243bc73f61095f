"""What walls and notices say. A name that ends in HINT is weak evidence, and needs a second sign."""

import re


def _clause(*alternatives: str) -> re.Pattern[str]:
    """A pattern for a whole clause. One that only mentions the words, as a headline about them does, is no match."""
    return re.compile(f"(?:(?:sorry|oops|please)\\W+|很?抱歉|对不起)?(?:{'|'.join(alternatives)})", re.IGNORECASE)


_THING = "(?:page|article|post|content|video|story|thread|topic|item|product|listing|file|url|resource|entry|account)"
_THING_ZH = (
    "(?:页面|网页|頁面|網頁|文章|内容|內容|帖子|主题|主題|视频|影片|资源|博文|微博|笔记|问题|回答|商品|文件|链接|新闻)"
)
_SOUGHT = r"(?: (?:that )?you(?:['’]re| are| were| have)? (?:looking for|requested|trying to \w+|tried to \w+))?"
_SOUGHT_ZH = "(?:[您你]所?要?(?:访问|訪問|查看|浏览|请求|查找|找)的|该|該|此|本|这篇|這篇|当前|指定的)?"
GONE = _clause(
    rf"(?:(?:http )?error\W*)?(?:404|410)\W*(?:error\W*)?(?:{_THING} )?(?:not found|gone)",
    rf"(?:http )?error 404|404 error|404(?:错误|页面)|404\W*{_THING_ZH}(?:不存在|未找到)",
    rf"(?:th(?:e|is|at) )?(?:requested )?{_THING}{_SOUGHT} (?:(?:was |is )?not found(?: on this server)?"
    r"|(?:could|can) ?(?:not|n?['’]t) be found|does(?: not|n['’]t) exist(?: any ?more| or .*)?|no longer exists"
    r"|is no longer available|(?:has been|was) (?:deleted|removed|taken down|withdrawn)(?: (?:by|for|or) .*)?)",
    rf"we (?:could|can) ?(?:not|n?['’]t) (?:seem to )?find (?:the|that|this) {_THING}{_SOUGHT}",
    rf"{_SOUGHT_ZH}{_THING_ZH}(?:可能)?(?:不存在(?:或.{{0,12}})?|未找到|找不到|没有?找到|不见|走丢|无法找到"
    r"|已?[经經]?被?(?:作者|发布者|管理员|用户)?(?:删除|刪除|下架|下线|移除|失效)(?:或.{0,12})?|因违规无法查看)[了啦]?",
    rf"(?:找不到|未找到|没有找到|无法找到){_SOUGHT_ZH}{_THING_ZH}",
    "(?:404\\W*)?(?:seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    "|página não encontrada|pagina non trovata|страница не найдена|お探しのページ[はが]見つかりません(?:でした)?"
    "|ページが見つかりません(?:でした)?|페이지를 찾을 수 없습니다)",
)
CHALLENGE = _clause(
    r"(?:verify(?:ing)?|confirm|prove|(?:we need to |we just need to )?mak(?:e|ing) sure|checking) (?:that )?"
    r"you(?:['’]re| are) (?:a human|human|not a (?:ro)?bot)(?: by completing .*| to continue)?",
    r"checking (?:your browser(?: before .*)?|if the site connection is secure)|performing security verification",
    r"enable javascript and cookies to continue|enable js and disable any ad blocker",
    r"(?:complete|solve) the (?:security check|captcha|challenge)(?: below)?(?: to (?:continue|access|proceed).*)?",
    r"you(?:['’]ve| have) been blocked(?: by .*)?|pardon our interruption|press (?:&|and) hold to confirm.*",
    r"access to this page has been denied.*",
    r"(?:our systems have|we['’]ve) detected unusual (?:traffic|activity) from .*",
    r"you don['’]t have permission to access .* on this server|the requested url was rejected|incapsula incident id.*",
    r"(?:当前|系统检测到|检测到)?您?的?(?:当前)?(?:网络)?(?:环境|访问|请求)(?:存在)?异常|您?的?(?:访问|请求)过于频繁",
    r"请?先?(?:完成|进行|通过)(?:下方|以下|下列)?(?:安全|人机|滑块)?[验驗][证證](?:后.{0,8}|以继续.{0,4})?",
    r"请?(?:按住|向右)?[拖滑]动(?:下方|左侧)?滑块.{0,12}|正在(?:验证您是否是真人|检查您的浏览器.*)|请?确认您是真人",
)
# Ordinary pages are called this too, so these need a second sign.
CHALLENGE_HINT = _clause(
    r"just a moment|one more step|attention required|access denied|security (?:check|verification)|captcha",
    r"(?:human|bot) verification|verification required|robot check|are you (?:a )?(?:robot|human)|robot or human",
    r"(?:安全|人机|人機)[验驗][证證]|验证码|请稍候|访问被拒绝|访问受限",
)
GONE_HINT = _clause("404|not found|nothing found")
LOGIN_DEMAND = _clause(
    r"(?:you (?:must|need to|have to) (?:be )?)?(?:log|sign)(?:ged|ed)?[ -]?in(?: or \w+(?: up)?)? to "
    rf"(?:continue(?: reading| to .*)?|(?:view|see|read|access) (?:this|the)(?: full)?(?: {_THING}| forum| site)?)",
    r"(?:login|sign[ -]in|authentication) (?:is )?required",
    r"[您你]?(?:请|請|需要|必须)?先?(?:登录|登入|登錄)[后後]?(?:才能|才可以?|方可|即可|再|可)?"
    r"(?:查看|继续|繼續|访问|浏览|阅读)(?:本|此|该|全文|全部)?(?:操作|访问|内容|页面|帖子)?",
)
LOGIN_HINT = _clause(
    r"(?:(?:user|member|account) )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|or) .{1,30})?",
    r"请?先?(?:用户|会员|账号)?(?:登录|登入|登錄)(?:/?注册)?|anmelden|connexion|iniciar sesión|ログイン",
)

_REASON = (
    "bad request|unauthori[sz]ed|authorization required|forbidden|access (?:is )?denied|(?:method )?not allowed"
    "|not acceptable|request time-?out|too many requests|(?:internal )?server error|not implemented|bad gateway"
    "|service (?:temporarily )?unavailable|gateway time-?out|backend fetch failed|bandwidth limit exceeded"
    "|禁止访问|禁止訪問|拒绝访问|(?:内部)?服务器(?:内部)?错误|服务不可用|错误的?网关|网关(?:错误|超时)"
)
SERVER_ERROR = _clause(
    rf"(?:http )?(?:error |status )?[45]\d\d(?:\.\d+)?\W*(?:error\W*)?(?:{_REASON})",
    rf"(?:{_REASON})\W*(?:error )?(?:code )?[45]\d\d\)?|(?:http )?error [45]\d\d|(?:403|50\d) ?(?:error|错误)",
    r"you do(?:n['’]t| not) have permission to (?:access|view) this (?:resource|directory or page)\b.*",
    r"error establishing a database connection|there has been a critical error on (?:this|your) website",
    r"the server encountered an internal error\b.*|the service is unavailable|the request could not be satisfied",
    r"the page you are looking for is (?:currently|temporarily) unavailable|server error in '.*' application",
    r"web server is down|no healthy upstream|upstream connect error\b.*",
    r"(?:建立)?数据库连接(?:时出错|失败|错误)|(?:服务器|系统)(?:繁忙|开小差了?|出错了)|您?没有权限访问(?:此|该|本)(?:页面|资源|网站)",
)
SERVER_ERROR_HINT = _clause(_REASON, "403|50[0-4]|(?:application|database|runtime) error|访问被拒绝")

_SITE = r"(?:(?:th(?:e|is)|our) )?(?:web ?site|site|server|system|service|store|shop|forum|page|app|[\w-]+\.[a-z.]+)"
_SITE_ZH = "(?:本|该|該|当前|我们的?)?(?:网站|網站|站点|站點|站|系统|系統|服务器|伺服器|平台|论坛|論壇|页面|商城|官网)"
_NOW = "(?:(?:currently|temporarily|briefly|now) )?"
_UPKEEP = r"(?:(?:some|a little|a bit of|scheduled|planned|routine|essential|emergency|site|system) )*maintenance"
MAINTENANCE = _clause(
    rf"(?:{_SITE}(?: is)? |we(?:['’]re| are) ){_NOW}(?:(?:down|offline|closed|unavailable) (?:for|due to)"
    rf"|under(?:going)?|in|performing|doing|carrying out) {_UPKEEP}\b.{{0,60}}",
    rf"{_NOW}(?:down|offline|unavailable) for {_UPKEEP}|maintenance mode is (?:on|enabled)",
    rf"{_SITE}(?: is)? (?:temporarily (?:unavailable|offline|down)|{_NOW}(?:under construction|being upgraded))",
    rf"{_SITE_ZH}(?:目前)?正在?(?:进行|進行)?(?:系统|系統|例行|停机|紧急)?(?:维护|維護|升级|升級|改版|建设){{1,2}}中?",
    rf"{_SITE_ZH}(?:停机|例行)?(?:维护|維護|升级|升級|改版|建设){{1,2}}中|{_SITE_ZH}(?:暂时|暫時|临时)(?:关闭|關閉|无法访问)",
)
MAINTENANCE_HINT = _clause(
    rf"(?:under |website )?{_UPKEEP}(?: mode| in progress)?|temporarily unavailable",
    r"(?:we(?:['’]ll| will) )?(?:be )?(?:right back|back (?:soon|shortly|online soon|in a \w+))",
    rf"(?:{_SITE_ZH}|正在|停机)?(?:维护|維護|升级|升級){{1,2}}中?",
)
# Both are looked for anywhere on a page whose heading is such a hint.
UPKEEP = re.compile("maintenance|upgrad|updating|improvements|维护|維護|升级|升級", re.IGNORECASE)
COME_BACK = re.compile(
    r"(?:check|come|be) back|right back|back (?:online|soon|shortly)|try again"
    r"|稍[后後候]再?(?:访问|訪問|试|試|来)|恢[复復](?:访问|訪問)",
    re.IGNORECASE,
)

_DOMAIN = r"(?:(?:th(?:e|is) )?domain(?: name)?(?: [\w-]+\.[a-z.]+)?|[\w-]+\.[a-z.]+)"
_DOMAIN_ZH = r"(?:(?:[您你]所?(?:访问|訪問)的|此|该|該|本|这个)?(?:域名|網域)|[a-z0-9-]+\.[a-z.]+ ?(?:域名)?)"
PARKED = _clause(
    rf"{_DOMAIN} (?:is|may be|might be) (?:available )?for (?:sale|purchase)|(?:buy|get) this domain(?: name)?",
    rf"{_DOMAIN} (?:has expired|is expired|registration has expired)|this domain is pending renewal.*",
    rf"(?:{_DOMAIN}|this (?:web ?)?(?:page|site)) (?:is|has been) (?:currently )?parked\b.*|parked domain(?: name)?",
    r"this (?:web ?site|domain) (?:is for sale|(?:has|was) (?:just |recently |been )+registered.*)",
    r"this (?:web ?site|site) has been suspended|welcome to (?:nginx|openresty|tengine)",
    rf"{_DOMAIN_ZH}(?:正在|可以?|可能)(?:出售|转让|轉讓|出让|拍卖)中?|{_DOMAIN_ZH}(?:出售|转让|停放)中|(?:此|该|本)域名(?:出售|转让|待售)",
    rf"{_DOMAIN_ZH}已经?(?:过期|過期|到期)|没有找到站点",
)
PARKED_HINT = _clause("domain (?:name )?(?:for sale|expired)|account suspended|域名(?:出售|转让|停放|过期|到期)")

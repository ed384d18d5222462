"""The guardian's words for English."""

from maskwire.detect.guardian.language import Topic, Voice

PARTNER = r"(?:(?:ex[- ]?)?(?:wife|husband|spouse|partner|girlfriend|boyfriend|fianc[eé]e?|gf|bf|hubby)|ex)"
KIN = (
    rf"(?:{PARTNER}|(?:step|grand)?(?:mother|father|mom|mum|dad|parents|son|daughter|children|kids?)|grand[mp]a|nan"
    r"|sister|brother|sibling|aunt|uncle|cousin|niece|nephew|baby|toddler|teen(?:ager)?|family|in-laws|youngest|eldest)"
)
GAP = r"(?:[\w'$£€.,/%-]+ ){0,4}?"
FIGURE = (
    r"(?:[$£€¥₹] ?\d|\d[\d,.]* ?(?:k\b|grand|dollars|bucks|quid|euros?|pounds|usd|eur|gbp|lakhs?|lpa|thousand|million)"
    r"|\d{1,3},\d{3}|(?:five|six|seven) figures|\w+ (?:thousand|grand|million|dollars|bucks|quid)\b)"
)
AMOUNT = rf"(?:{FIGURE}|(?<![\d-])\d{{3,7}}(?![\d-]| \d))"
CONDITION = (
    r"(?:(?:pre)?(?:cancer|diabet|arthrit|epilep|schizo|anorexi|bulimi|dyslexi|asthma|leuk[ae]+mi|hepatit|metasta)\w*"
    r"|\w*(?:thyroid|sclero)\w*|\w{3,}(?:itis|[nhc]oma|ae?mia|algia|opathy|plegia)"
    r"|(?:cirrh|psych|endometri|osteopor|fibr|scoli|sten|thromb|tubercul)osis|disease|disorder|syndrome|palsy"
    r"|(?:heart|kidneys?|liver|lungs?) (?:\w+ )?(?:fail\w+|attack|condition|problems?|stones?|function)"
    r"|one (?:\w+ )?(?:kidney|lung)"
    r"|tumou?r|malignant|bipolar|depress(?:ion|ive)|(?:clinically|severely) depressed|anxiety|panic attacks?|adhd"
    r"|autis(?:m|tic)|ptsd|ocd|bpd|hiv|herpes|chlamydia|hpv|an st[di]|dementia|alzheimer'?s?|parkinson'?s?|crohn'?s?"
    r"|lupus|copd|ibs|pcos|(?-i:MS|ALS)(?! [A-Z])|psoriasis|eczema|migraines?|insomnia|gout|apno?ea|hypertension|afib"
    r"|high (?:blood pressure|cholesterol)|(?:had|after|suffered|since) (?:a|his|her|my|the) (?:\w+ )?stroke|seizures?"
    r"|miscarr\w+|stillb\w+|abortion|infertil\w+|postpartum|menopaus\w+|co?eliac|pneumonia|long covid|chronic \w+"
    r"|disability|erectile|incontinen\w+|ulcers?|hernia\w*|a lump|cysts?|fibroids|concussion|amputat\w+|macular"
    r"|glaucoma|manic|flashbacks|sectioned|hearing loss|eating disorder|suicid\w+|self[- ]harm\w*"
    r"|alcoholi\w+|(?:drinking|drug) problem|opioids?|pacemaker|wheelchair|hearing aids?"
    r"|(?:legally|going) (?:blind|deaf))\b"
)
TREATMENT = (
    r"(?:chemo\w*|radiotherapy|dialysis|insulin|ivf|in therapy|rehab|detox|hospice|palliative|icu|psych ward|surgery"
    r"|transplant|biopsy|\w+ectomy|stents?|(?:hip|knee) replacement|antidepressants?|antipsychotics?|ssris?|on lithium"
    r"|adderall|ritalin|vyvanse|prozac|zoloft|lexapro|xanax|wellbutrin|ozempic|metformin|methadone|suboxone|warfarin"
    r"|blood thinners?|my meds|my medications?|\w{3,}(?:oxetine|traline|opram|azepam|statin|opril|sartan|olol|umab"
    r"|apine"
    r"|trigine|roxine|isone|trexate|oxifen)|\d+ ?mg|therapist|psychiatrist|\w{3,}(?:ncol|rdiol|urol|matol)ogist"
    r"|oncologist)\b"
)
DEBT = (
    r"(?:debts?|loans?|mortgage|rent|bills|(?:re)?payments?|cards?|overdraft|taxes|child support|alimony|groceries"
    r"|tuition)\b"
)
MONEY = (
    r"(?:salary|income|wages?|paycheck|take[- ]home|bonus|comp|savings|net worth|pension|401\(?k\)?|ira|portfolio"
    r"|debts?"
    r"|loans?|mortgage|credit (?:score|rating)|(?:bank|checking|savings) (?:account|balance)|checking|inheritance"
    r"|retirement|trust fund|settlement|payout|nest egg)\b"
)
WHO_ONE_IS = (
    r"(?:gay|lesbian|bisexual|pansexual|asexual|queer|trans(?:gender)?|non-?binary|ftm|mtf|wiccan|pagan|intersex"
    r"|gender(?:fluid|queer)|closeted"
    r"|muslim|jewish|christian|catholic|protestant|evangelical|mormon|hindu|sikh|buddhist|atheist|agnostic|jehovah'?s"
    r"|undocumented|refugees?|asylum seekers?|immigrants?|daca|felon|ex-con|sex offender|latin[aox]|hispanic|indigenous"
    r"|native american|aboriginal|romani?|dalit|kurdish|uyghur|navajo|cherokee|m[aā]ori|biracial|mixed[- ]race)\b"
    r"(?![-/])"
)
BOSS = r"(?:boss|manager|supervisor|employer|company|co-?workers?|colleagues?|director|lead|hr|they)"

TOPICS = {
    "HEALTH": Topic(
        cue=rf"\b(?:{CONDITION}|{TREATMENT}|diagnosed (?:with|as|at|in|last|me)|(?:my|his|her|the) diagnosis|pregnan\w+"
        r"|hospitali[sz]ed|relapsed|overdosed|sober|(?:days?|months?|years?) (?:clean|off the \w+)|terminally|remission"
        r"|tested positive|(?:scan|mri|mammogram|blood ?work|ultrasound|test results?|smear) (?:came back|showed|found)"
        r"|a1c|blood (?:pressure|sugar) (?:is|was)|addicted to (?:pain|pills|alcohol|coc|her|op)"
        r"|(?:doctor|gp) \w* ?(?:put me|prescribed|found))",
        question=r"health|medical|diagnos|conditions?\b|medications?|meds|symptoms|illness|pregnan|allerg|therap",
        answer=rf"{CONDITION}|{TREATMENT}|pregnant|^(?:yes|yeah|yep)\b",
    ),
    "FINANCE": Topic(
        cue=r"\b(?:(?:earn\w*|mak(?:e|es|ing)|made|bring\w* (?:in|home)|tak\w+ home|pull\w* in|gross|clear|get paid"
        r"|owes?|owing"
        rf"|saved|inherited|borrowed|lost|blew|won|left me|liv\w+ on|down to|salary of) (?:[a-z]+ |~){{0,3}}{FIGURE}"
        rf"|(?:earn\w*|owes?) {GAP}{AMOUNT}|(?:mak(?:e|es|ing)|paid|on) \S*\d\S* ?(?:an?|per|/) ?"
        r"(?:year|month|hour|yr)\b"
        rf"|{MONEY} {GAP}(?:{AMOUNT}|garnished|frozen|gone|wiped out|drained|tanked)|(?:my|our) rent is"
        r"|(?:behind (?:on|with)|default\w+ on|drowning in|missed|fallen behind"
        rf"|(?:can'?t|cannot|couldn't|struggling to|able to) (?:afford|pay|make|cover|meet)) {GAP}{DEBT}"
        r"|in (?:\w+ )?(?:debt|arrears|collections)|maxed|overdrawn|bankrupt\w*|chapter (?:7|13)|insolven\w+"
        r"|(?:i'm|am|we're|flat|so) broke\b"
        r"|evict\w+|foreclos\w+|repossess\w+|repo'?d|homeless|bounced|remortgag\w+|loan shark|lien|scamm\w+"
        r"|margin call\w*|nothing (?:saved|put away)|defaulted|paycheck to paycheck|payday|food (?:stamps|banks?)"
        r"|on (?:welfare|benefits|snap|medicaid|universal credit)"
        r"|no savings|gambl\w+|garnish(?:ed|ing) (?:my|our)|debt collectors?|bailiffs|collection agency|back taxes"
        r"|pawn\w+|cut off (?:our|my|the) (?:power|electric|gas)"
        rf"|(?:lost|drained|emptied|burned through|cashed out|spent|scammed out of) {GAP}"
        rf"(?:{MONEY}|house|home|money|deposit))|{AMOUNT}\S* {GAP}(?:{MONEY}|saved|left|to my name)",
        question=r"salary|income|earn|\bmake (?:a|per|each)|much (?:money )?do you make|savings|saved|debts?|\bowe"
        r"|net worth|credit score|paid|take[- ]home",
        answer=rf"{FIGURE}|\d\d",
    ),
    "WORK": Topic(
        cue=r"\b(?:(?:got|was|been|being|get|getting|be|were|just) (?:\w+ )?"
        r"(?:fired|sacked|canned|dismissed|terminated|suspended|let go)\b(?! up| of)"
        r"|(?:fir\w+|sacked|let|laid|lay\w*|push\w+|manag\w+|walked|escorted|forc\w+) (?:me|him|her) (?:go|off|out)"
        r"|(?:fired|firing|sacked|suspended) me|i'm suspended"
        r"|laid off|made redundant|redundancy|demot\w+|furloughed|unemployed|jobless|out of (?:work|a job)"
        r"|between jobs|passed over|written up|wrote me up"
        r"|(?:lost|los\w+|quit\w*|left|leav\w+) (?:my|his|her|our) (?:\w+ )?job|resign\w+"
        r"|(?:hand\w*|put\w*|giv\w+|gave) (?:in )?(?:my|his|her) (?:two weeks|notice)"
        r"|an? (?:pip|performance (?:improvement )?plan)|on (?:stress|sick|unpaid|administrative|garden\w*) leave"
        r"|harass\w+|bull(?:y|ie)\w+|discriminat\w+|retaliat\w+"
        r"|interview\w* (?:at|with|elsewhere)|(?:secretly|quietly) (?:\w+ )?(?:appl|look|interview)\w+"
        r"|job[- ](?:hunt|search)\w*|looking for (?:a new|another) job|competitor"
        r"|(?:plan\w*|thinking|going|about) (?:to|of|about|on) quit"
        r"|(?:accepted|signed|got|have) (?:an?|another) (?:\w+ )?offer|(?:to|with|from) hr\b"
        r"|hr (?:\w+ )?(?:investigat|open|call|complaint)\w*"
        r"|grievance|tenure|moonlight\w+|my (?:two weeks|notice)|disciplinary|severance|whistle-?blow\w*|tribunal"
        r"|(?:bad|poor|negative|terrible|final|written) (?:\w+ )?(?:review|warning)|fail\w+ (?:my )?probation"
        r"|burn(?:ed|t) out"
        r"|cut\w* my (?:hours|shifts|pay)|(?:hours|shifts|pay) (?:\w+ ){1,2}cut"
        r"|(?:job|position|role|contract|offer|team) (?:\S+ ){1,3}(?:eliminated|cut|renewed|rescinded|axed)"
        r"|(?:n't|not) (?:been )?paid (?:me|us|in|for)"
        rf"|{BOSS}(?:'\w+)? {GAP}(?:humiliat|threaten|belittl|scream|yell|berat|grop|touch|hitting on"
        r"|commenting on my|tak\w+ credit|sidelin|exclud|froze|has no idea|doesn't know))",
        question=r"employ|where do you work|\bjob\b|fired|laid off|who do you work|occupation|for a living",
        answer=r"fired|laid off|let go|unemployed|redundan|quit|resigned|^(?:yes|yeah|at |for |i work|i'm an? )",
    ),
    "RELATIONSHIP": Topic(
        cue=r"\b(?:divorc\w+(?! the)|(?:are|'re|got|been|we|have|legally|recently) separat(?:ed|ing)"
        r"(?! the| by| into)|separation|separate (?:bed)?rooms"
        r"|(?:split(?:ting)?|br(?:oke|eaking|oken|eak)) up(?! (?:the|a|my|this|our|it|into)\b)|break-?up"
        r"|(?:got|was|been) dumped|dumped me|cheat\w+ on|(?:been|is|was|'s) cheating"
        r"|affair\b|unfaithful|(?:he|she|i) cheated|my lover|one-night stand|co-?parent\w*|widow\w*|estranged"
        r"|no[- ]contact|(?:left|leaving) (?:me|us|him|her)\b(?! a| the| with| \S*\d)|walked out on|kicked me out"
        r"|cut (?:me|us|him|her|them) (?:off|out)"
        r"|(?:hits?|beats?|shov\w+|slapp\w+|chok\w+|punch\w+|grabb\w+|stalk\w*|controls?) "
        r"(?:me|my (?:mom|mum|money|phone))\b|abus(?:ive|ed)|custody|visitation|restraining order"
        r"|(?:couples?'?|marriage) (?:counsel|therap)\w+|in love with (?:my|someone|another|a )"
        r"|(?:sleeping|slept|hooked up|hooking up) with|seeing (?:someone|another|a married)"
        r"|(?:n't|not|stopped|no longer|barely|nt) (?:\w+ )?(?:spoken?|speak\w*|on speaking|talked)\b"
        r"(?! (?:about|english|french|spanish|german))|(?:n't|not) (?:had sex|been intimate|love (?:him|her|me|my))"
        r"|dead bedroom|sexless"
        r"|call\w+ off (?:the|our|my) (?:wedding|engagement)"
        r"|(?:broke off|ended) (?:the|our|my) (?:engagement|marriage|relationship)|ended (?:it|things)|disown\w+"
        r"|biological (?:dad|father|mother|mom|child|son|daughter)"
        r"|paternity|half-(?:brother|sister)|second family|dating (?:apps?|profile)|tinder"
        r"|(?:marriage|relationship) (?:\S+ ){1,3}(?:over|ending|falling|failing|rocks|trouble|toxic)|open marriage"
        rf"|leav\w+ my {PARTNER}|{PARTNER} {GAP}(?:moved out|walked out|left\b|is leaving|lying|lied|fight\w*"
        r"|argu\w+|texts from|messag\w+ (?:another|other|his ex|her ex))|feud|falling[- ]out|fell out)",
        question=r"married|marital|relationship|partner|spouse|divorc|single|dating|wife|husband",
        answer=r"divorc|married|single|separated|widow|engaged|dating|broke up|^(?:yes|yeah)\b",
    ),
    "IDENTITY": Topic(
        cue=rf"\b(?:{WHO_ONE_IS}|(?:'m|am|as an?) (?:bi|ace|black|adopted|brown|mixed)\b|was adopted"
        r"|c[ao]m(?:e|ing) out (?:as|to)|not out (?:to|at|yet)|outed|in the closet|my pronouns"
        r"|(?:new|they/them) pronouns|deadname"
        r"|(?:on|start\w+) (?:hrt|testosterone|o?estrogen)|my transition"
        r"|(?:attracted to|into|like) (?:both )?(?:men|women|guys|girls|boys)\b|same-sex"
        r"|convert\w* to (?:islam|judaism|christianity|catholicism|buddhism|hinduism)"
        r"|(?:left|leaving|lost) (?:the church|islam|my (?:religion|faith))|stopped believing|believe in god"
        r"|baptis\w+|baptiz\w+|hijab|(?:fast\w*|observ\w+|keep) (?:for |during )?"
        r"(?:ramadan|kosher|shabbat|halal|the sabbath)|my (?:mosque|synagogue|faith|religion|caste|tribe)"
        r"|enrolled (?:tribal )?member"
        r"|overstay\w+|illegally|(?:without|no|have) (?:legal )?(?:papers|status)"
        r"|(?:visa|permit|green card|status) (?:\w+ ){0,2}(?:expir|denied|revoked|laps|ran out|runs out|refused)\w*"
        r"|h-?1b|asylum|deport\w+|naturali[sz]\w+"
        r"|criminal record|on my record|felony|misdemeanou?r|dui|dwi|convict\w+|arrested"
        r"|charged with (?:poss|assault|theft|fraud)|parole|on probation|probation officer|prison"
        r"|(?:in|out of|to) jail|incarcerat\w+|expung\w+|shoplifting"
        r"|(?:did|served|doing|serving) (?:time|\w+ (?:years|months) (?:for|inside)))",
        question=r"religio|faith|orientation|gender|ethnic|\brace\b|immigration|citizen|visa|criminal|politic|\bgay\b",
        answer=rf"{WHO_ONE_IS}|straight|visa|green card|citizen|^(?:yes|yeah)\b",
    ),
}

VOICE = Voice(
    personal=r"\b(?:i|im|ive|my|myself|we|our|us)\b|(?<!help )(?<!give )(?<!tell )(?<!show )(?<!write )\bme\b"
    rf"|^(?:the )?{KIN}\b",
    request=r"^(?:(?:and|so|but|also|please|kindly|ok|hi|hey) )*"
    r"(?:what'?s?|why|how|which|who|where|is (?!it ok)|are|does|do(?! i)|can|could|should|would"
    r"|explain|describe|write|draft|summari[sz]e|list|compare|give|tell|define|outline|argue|suggest|recommend|make"
    r"|create|help)\b"
    r"|\b(?:i|we)(?:'m|'re|'d| am| are| would)? (?:just |really |was )?"
    r"(?:(?:want|like|need|trying|have) to (?:know|learn|understand|read|write|explain|teach)"
    r"|(?:curious|wondering|interested|read|heard|saw|watch|writ|prepar|build|research|study|teach|making a"
    r"|working on|doing a|giving a|volunteer|design|translat|learn)\w*)",
    elsewhere=r"\b(?:code\w*|functions?|apps?(?<!dating app)(?<!dating apps)|api|tcp"
    r"|servers?|database|quer(?:y|ies)|scripts?"
    r"|modules?|components?|cron|handlers?|process(?:es)?|threads?|containers?|pods?|branch|commit|repo|builds?"
    r"|endpoint|dataset|model|classifier|regex|bugs?|memory leak|tech(?:nical)? debt|calculator|spreadsheet|laptop"
    r"|alerts?|dashboard|brew|npm|my (?:car|phone|sims?)|printer|router|wi-?fi|battery|ci|css|python|typescript"
    r"|javascript|react|git|vim|sftp|ssh|docker|sql|pipeline|tests"
    r"|games?|monopoly|chess|minecraft|sims|poker night|fantasy|campaign|level|dungeon|(?:second|final) boss|movie"
    r"|film|series|episode|podcasts?|documentary|song|poem|book club"
    r"|cats?|dogs?|puppy|kitten|hamster|plants?|tomato\w*|roses|trees?|sourdough|recipe|kiln"
    r"|patients?|users?|customers?|clients?|students|employees|graduates|americans|countries"
    r"|(?:many|some|most|young|older) \w+|people (?:who|with|get|have)|the news|article|stud(?:y|ies)|rates?"
    r"|statistics|history of the|friend's|neighbou?r's)\b",
    not_real=r"^\W*(?:what if|suppose|imagine|pretend|let's say|assum\w+|hypothetically|translate)\b"
    r"|\b(?:characters?|protagonist|novel|screenplay|short story|role-?play|essay|thesis|slides|flashcards?"
    r"|lesson plan|quiz|exam|homework)\b",
)
ASKING = r"\byour?\b.*\?|(?:tell me|share|let me know|provide|need to know|give me|may i ask).*\byour?\b"
EVASION = r"\?|rather not|prefer not|won't|not (?:telling|going|comfortable|sharing)|none of your|^no\b|why do you"

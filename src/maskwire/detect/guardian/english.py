"""Disclosures in English."""

from maskwire.detect.guardian.language import Language, Topic

PARTNER = r"(?:ex[- ]?)?(?:wife|husband|spouse|partner|girlfriend|boyfriend|fianc[eé]e?|gf|bf|hubby)|ex"
KIN = (
    rf"(?:{PARTNER}|(?:step|grand)?(?:mother|father|mom|mum|dad|parents?|son|daughter|child|children|kids?)|grand[mp]a|nan"
    r"|sister|brother|sibling|aunt|uncle|cousin|niece|nephew|baby|toddler|teen(?:ager)?|twins?|family|in-laws|youngest"
    r"|oldest|eldest|\d+[- ]?(?:year[- ]old|yo))(?:-in-law)?s?"
)
OWN = rf"\b(?:my|our) (?:[\w-]+ ){{0,2}}?(?:{KIN}'s? )?"
# Auxiliaries and adverbs between a subject and what is said of it.
BETWEEN = (
    r"(?:(?:am|is|are|was|were|be|been|being|have|has|had|got|gotten|get|gets|getting|just|recently|also|still|now|currently"
    r"|already|finally|only|both|actually|basically|really|officially|secretly|barely|never|not|about|to|going|will|might"
    r"|may|since|then|kind of|pretty|very|so|totally|completely|keep|keeps|started|ended up|found out|think|that|who|she|he"
    r"|a|an|newly|technically|legally|\w+ly|(?:\w+ )(?:days?|weeks?|months?|years?)) ){0,6}"
)
SUBJECT = (
    rf"(?:\b(?:i|we|im|ive)|{OWN}{KIN}(?: and (?:i|me))?|^(?:{KIN})|^(?=(?:just |recently )?(?:got|been|was|am) |just |recently ))"
    rf"(?:'(?:m|ve|re|s|d|ll))? ?\b{BETWEEN}"
)
ANY = r"(?:[\w'$£€.,/%-]+ ){0,4}?"
FIGURE = r"(?:[$£€¥₹] ?\d|\d[\d,.]* ?(?:k\b|m\b|grand|dollars|bucks|euros?|pounds|usd|eur|gbp|lakhs?|lpa|thousand|million)|\d{1,3},\d{3}|(?:six|seven|five) figures|\w+ (?:thousand|grand|million)\b)"
AMOUNT = rf"(?:{FIGURE}|\d{{3,}})"
CONDITION = (
    r"(?:\w*(?:cancer|diabet|arthrit|epilep|schizo|anorexi|bulimi|dyslexi|asthma|leuk[ae]+mi|hepatit|thyroid|sclero)\w*"
    r"|\w{3,}(?:itis|oma|emia|aemia|algia|opathy|plegia)|(?:cirrh|psych|endometri|osteopor|fibr|scoli|sten|thromb|tubercul)osis"
    r"|[\w']+ (?:disease|disorder|syndrome|palsy|infection|deficiency|addiction)|(?:heart|kidney|liver|renal) (?:failure|attack|condition|problems?|stones?)"
    r"|tumou?r|bipolar|depress(?:ion|ed)|anxiety|panic attacks?|adhd|autis(?:m|tic)|ptsd|ocd|bpd|hiv|aids|herpes|chlamydia|hpv|st[di]s?"
    r"|dementia|alzheimer'?s?|parkinson'?s?|crohn'?s?|lupus|copd|ibs|pcos|(?-i:MS|ALS)|psoriasis|eczema|migraines?|insomnia|gout|apn[o]?ea"
    r"|hypertension|high (?:blood pressure|cholesterol)|stroke|seizures?|miscarriage|abortion|infertil\w+|c[o]?eliac|pneumonia|(?:long )?covid"
    r"|chronic \w+|disabilit\w+|disabled|erectile|ulcers?|hernia\w*|lump|cysts?|concussion|suicid\w+|self[- ]harm\w*|alcoholi\w+|allerg\w+|pacemaker)\b"
)
TREATMENT = (
    r"(?:chemo\w*|radiation|radiotherapy|dialysis|insulin|ivf|hrt|therapy|rehab|hospice|icu|surgery|transplant|biopsy|\w+ectomy|bypass"
    r"|antidepressants?|ssris?|lithium|adderall|ritalin|vyvanse|prozac|zoloft|lexapro|xanax|wellbutrin|ozempic|metformin|methadone|suboxone"
    r"|warfarin|prep|blood thinners?|medications?|meds|\w{3,}(?:oxetine|aline|opram|azepam|statin|pril|sartan|olol|mab|apine|trigine|roxine|isone)|\d+ ?mg)\b"
)
DEBT = r"(?:debts?|loans?|mortgage|rent|bills|payments?|credit cards?|overdraft|taxes|arrears|child support|alimony)\b"
MONEY = (
    r"(?:salary|income|wages?|pay(?:check)?|take[- ]home|bonus|comp(?:ensation)?|savings?|net worth|pension|401\(?k\)?|ira|portfolio|debts?"
    r"|loans?|mortgage|rent|credit (?:score|rating|card)|(?:bank|checking|savings) (?:account|balance)|inheritance|investments?)\b"
)
WHO_ONE_IS = (
    r"(?:gay|lesbian|bi(?:sexual)?|pansexual|asexual|queer|trans(?:gender)?|non-?binary|intersex|gender\w+|closeted|muslim|jewish|jew"
    r"|christian|catholic|protestant|evangelical|mormon|hindu|sikh|buddhist|atheist|agnostic|jehovah'?s|undocumented|refugee|asylum seeker"
    r"|immigrant|daca|felon|ex-con|sex offender|adopted|black|latin[aox]|hispanic|indigenous|native american|roma|biracial|mixed[- ]race"
    r"|republican|democrat|communist|socialist)\b(?![-/]| (?:box|friday|screen|mode))"
)
BOSS = r"(?:boss|manager|supervisor|employer|company|co-?worker|colleague|team lead|hr)"

TOPICS = {
    "HEALTH": Topic(
        predicate=rf"diagnosed|(?:pregnant|expecting (?:a baby|twins|our)|hospitali[sz]ed|miscarried|relapsed|overdosed|sober|terminally|in remission|addicted to (?!this|the))\b"
        rf"|tested positive|(?:(?:have|has|had|got|having|suffer\w* from|struggl\w+ with|liv\w+ with|deal\w* with|battl\w+|fighting|recovering(?: from)?|developed|caught"
        rf"|treated for|died (?:of|from)|survived|manag\w+ my|born with|showing signs of) {ANY}|(?:type \w+ |severe |mild |pre-?|stage \w+ )?){CONDITION}"
        rf"|(?:on|in|off|tak\w+|took|start\w*|stopp\w+|prescribed|need\w*|undergo\w*|underwent|had|having|doing|go\w* (?:to|through)|scheduled for|finish\w+|waiting for) (?:[\w-]+ ){{0,3}}?{TREATMENT}"
        r"|see\w* an? (?:therapist|psychiatrist|oncologist|counsell?or)",
        statement=rf"{OWN}(?:{CONDITION}|(?:diagnosis|therapist|psychiatrist|oncologist|cardiologist|neurologist|pregnancy|chemo\w*|biopsy|antidepressants?|surgery)\b)(?! (?:app|project|dataset|model|paper|essay|research|class))"
        rf"|{OWN}(?:a1c|blood (?:pressure|sugar|tests?|work)|cholesterol|mri|psa|viral load|bmi) {ANY}(?:is|was|came|showed|shows|has|found)\b"
        rf"|\b(?:doctor|doc|gp|dr\.? \w+)s? (?:\w+ ){{0,2}}(?:put me|prescribed|diagnosed|found|says? (?:i|my)|said (?:i|my)|told me)"
        rf"|\b(?:as (?:someone|a person|an?) |living |being )(?:with |who has )?{ANY}{CONDITION}|{OWN}{KIN} with {ANY}{CONDITION}",
        question=r"health|medical|diagnos|conditions?\b|medications?|meds|symptoms|illness|pregnan|allerg|therap",
        answer=rf"{CONDITION}|{TREATMENT}|pregnant|^(?:yes|yeah|yep)\b",
    ),
    "FINANCE": Topic(
        predicate=rf"(?:earn\w*|mak(?:e|es|ing)|made|bring\w* (?:in|home)|tak\w+ home|pull\w* in|gross\w*|net|clear|paid|on|owe\w*|owing|saved?|inherited|borrowed|lost|liv\w+ on) (?:(?:about|around|roughly|only|just|over|under|nearly|almost|like|maybe|up|close to|the \w+|my \w+) |~){{0,3}}{FIGURE}"
        rf"|(?:earn\w*|owe\w*) {ANY}{AMOUNT}|(?:mak(?:e|es|ing)|paid) {ANY}\d[\d,.]* ?(?:an?|per|/) ?(?:year|month|hour|week|yr|mo|hr)\b"
        rf"|{ANY}{AMOUNT}\S* {ANY}(?:in|of|on) {ANY}(?:{DEBT}|{MONEY}|bank|account|stocks|crypto|retirement)|{ANY}{FIGURE}\S* (?:saved|left|to my name)"
        rf"|(?:behind on|default\w+ on|drowning in|buried in|deep in|in|missed|maxed out|(?:can't|cannot|couldn't|struggling to|unable to) (?:afford|pay|make|cover)) (?!tech)(?:(?!tech)[\w-]+ ){{0,3}}?{DEBT}(?! (?:service|module|table|api|page|flow))"
        r"|(?:fil\w+(?: for)?|declar\w+|went|go\w+(?: through)?) (?:chapter \d+|bankrupt\w*)|bankrupt\b|(?:flat )?broke(?= (?:right now|and|until|at the moment)|$)|evicted|(?:facing|in) (?:foreclosure|eviction)|homeless"
        r"|(?:liv\w+ )?paycheck to paycheck|(?:on|receiv\w+|collect\w+|claim\w+) (?:food stamps|welfare|benefits|snap|medicaid|universal credit|disability|unemployment)|no savings|gambled|took out an? (?:\S+ ){0,2}loan|lost (?:\w+ ){0,3}(?:savings|house|money)",
        statement=rf"{OWN}{MONEY} {ANY}(?:{AMOUNT}|garnished|frozen|overdrawn|maxed|in collections|wiped out|cut\b)|{OWN}(?:house|home|car) {ANY}(?:foreclos|repossess)|{OWN}(?:bankruptcy|foreclosure|eviction)"
        rf"|{OWN}{FIGURE}\S* {ANY}(?:{MONEY}|{DEBT})|\b(?:debt collectors?|bailiffs|the irs) {ANY}(?:me|us|my)\b",
        question=r"salary|income|earn|\bmake (?:a|per|each)|much (?:money )?do you make|savings|saved|debts?|\bowe|net worth|credit score|paid|take[- ]home",
        answer=rf"{FIGURE}|\d\d",
    ),
    "WORK": Topic(
        predicate=r"(?:fired(?! (?:up|off|a|an|the|it))|laid off|let go(?! of)|sacked|made redundant|demoted|furloughed|unemployed|jobless|out of (?:work|a job)|between jobs|passed over|written up"
        r"|(?:terminated|dismissed|suspended) (?:from|for|by|without|last|yesterday|after)|(?:lost|los\w+|quit\w*|left|leav\w+|hate|resign\w* from) (?:my|his|her|our) (?:\w+ )?job|resign\w+|hand\w+ in (?:my|his|her) (?:notice|resignation)"
        r"|(?:put |placed )?on (?:an? )?(?:pip|performance (?:improvement )?plan|(?:\w+ )?leave)|(?:harassed|bullied|discriminated against)|interview\w+ (?:at|with|for|elsewhere)|job[- ]hunting|looking for (?:a new|another) job"
        r"|(?:plan\w*|thinking) (?:to|of|about|on) (?:quit|resign)\w*|(?:accepted|received|got) an? (?:job )?offer from|(?:reported|filed) (?:\w+ ){0,5}(?:to|with) hr|(?:bad|poor|negative|terrible|final) (?:\w+ )?(?:review|warning)|burn(?:ed|t) out|su(?:ing|ed) my|work(?:s|ed|ing)? (?:at|for) (?-i:[A-Z]))",
        statement=rf"(?:\b(?:my|our|the) (?:\w+ )?{BOSS}|\bhr|\bthey) {ANY}(?:fired|fir(?:e|ing) me|laid me|let me go|harass\w+|bull(?:y|ie)\w+|threaten\w+|demot\w+|yell\w+ at me|put me on|wrote me up|cut my|retaliat\w+|investigating me|(?:hasn't|haven't|not) paid me|discriminat\w+)"
        rf"|{OWN}(?:job|position|role|contract) {ANY}(?:eliminated|cut|terminated|renewed)|{OWN}(?:severance|layoff|resignation|dismissal|disciplinary|redundancy)\b",
        question=r"employ|where do you work|\bjob\b|fired|laid off|who do you work|occupation|for a living",
        answer=r"fired|laid off|let go|unemployed|redundan|quit|resigned|^(?:yes|yeah|at |for |i work|i'm an? )",
    ),
    "RELATIONSHIP": Topic(
        predicate=r"(?:divorc\w+|separated(?= (?:from my|from her|from his|last|in \d|for|and|\w+ (?:years?|months?|weeks?))|$)|separating$|split(?:ting)? up(?! (?:the|a|my|this|our|it|into))|br(?:oke|eaking|oken) up(?! (?:the|a|my|this|our|it|into))|dumped(?= (?:me|by|her|him|last)|$)"
        r"|cheat\w+ on (?!the|an?\b)|having an affair|an affair|affair|unfaithful|widow\w*|estranged|engaged(?= (?:to|last|and)|$)|no[- ]contact|left (?:me|us|him|her)\b|walked out on|moved out|(?:hits?|beats?|abus\w+) (?:me|us|my)|abus(?:ive|ed)"
        r"|(?:going through|fil\w+ for|wants?|asked for|in the middle of|finali[sz]\w+) (?:\w+ ){0,3}(?:divorce|separation|break-?up|custody)|(?:fighting for|lost|have|has|share) (?:\w+ )?custody|in (?:couples?|marriage) \w+|in love with (?:my|someone|another)"
        rf"|(?:leav\w+|left|dating|seeing|sleeping with|slept with|caught|fight\w* with|argu\w+ with|lying to) (?:my (?:\w+ )?(?:{PARTNER}|boss|co-?worker|best friend)\b|someone (?:else|new)|a married)|(?:haven't|hasn't|don't|not|stopped) (?:spoken?|speak\w*|talk\w*) (?:to|with) (?:my|me|each)"
        r"|(?:haven't|hasn't|don't) (?:had|have) sex|call\w+ off (?:the|our|my) (?:wedding|engagement)|single (?:mom|mum|dad|mother|father|parent)|disowned|restraining order|passed away)\b",
        statement=rf"{OWN}(?:divorce|separation from|break-?up|custody|affair|abusive)\b|{OWN}(?:marriage|relationship) {ANY}(?:over|ended|ending|falling|failing|rocks|trouble|sexless|toxic)"
        rf"|{OWN}{KIN} and i {ANY}(?:fight|argu|spok|speak|separat|split)\w*|{OWN}{KIN} {ANY}(?:cheating|affair|seeing someone|kicked me out|won't let me see)",
        question=r"married|marital|relationship|partner|spouse|divorc|single|dating|wife|husband",
        answer=r"divorc|married|single|separated|widow|engaged|dating|broke up|^(?:yes|yeah)\b",
    ),
    "IDENTITY": Topic(
        predicate=rf"(?:(?:practi[sc]ing|devout|observant|orthodox|registered|convicted|former|proud|openly|raised|half) |ex-)?{WHO_ONE_IS}|c[ao]m(?:e|ing) out(?= (?:as|to my|to me|last))|in the closet|identif\w+ as|transitioning(?= (?:to (?:fe)?male|and|at work)|$)"
        r"|convert\w+ to (?:islam|judaism|christianity|catholicism|buddhism|hinduism)|left (?:the church|islam|my (?:religion|faith))|overstay\w+|(?:here|in the \w+) (?:illegally|without papers)|(?:here )?on an? (?:\S+ ){1,2}visa|on an? h-?1b"
        r"|(?:appl\w+ for|seeking|granted|claim\w+) asylum|deported|(?:have|has) an? (?:criminal record|felony|dui|conviction)|convicted|arrested|on (?:parole|probation)|(?:in|out of|to|released from) (?:prison|jail)|served (?:\w+ ){1,3}(?:prison|jail)|voted? (?:for (?-i:[A-Z])|republican|democrat|labour|conservative|tory)",
        statement=rf"\b(?:as|being) (?:an? )?(?:\w+ )?{WHO_ONE_IS}(?: (?:man|woman|person|guy|teen))?(?: (?:i|in|living)\b|$)|{OWN}(?:visa|green card|asylum \w+|immigration status|work permit) {ANY}(?:expir|denied|revoked|pending|rejected|ran out)"
        rf"|{OWN}(?:criminal record|conviction for|parole|probation officer|sexual orientation is|religion is|deportation)",
        question=r"religio|faith|orientation|gender|ethnic|\brace\b|immigration|citizen|visa|criminal|politic|\bgay\b",
        answer=rf"{WHO_ONE_IS}|straight|visa|green card|citizen|^(?:yes|yeah)\b",
    ),
}


def language() -> Language:
    return Language(
        TOPICS,
        subject=SUBJECT,
        lead_in=rf" ?(?:(?:and|but|then|so) )?(?:(?:she|he|they|who)(?:'s|'re)? )?{BETWEEN}",
        not_real=r"^\W*(?:what if|if|suppose|imagine|pretend|let's say|say|assum\w+|hypothetically|translate)\b|\b(?:my|the|a) (?:main )?(?:character|protagonist|novel|screenplay)\b|role-?play",
        other_subject=r"\b(?:patients?|users?|customers?|clients?|people|someone|article|study|essay|story|app|function|about|paper)\b",
        asking=r"(?:\byour?\b.*\?|(?:tell me|share|let me know|provide|need to know|give me|may i ask).*\byour?\b)",
        evasion=r"\?|rather not|prefer not|won't|not (?:telling|going|comfortable|sharing)|none of your|^no\b|why do you",
    )

"""Keys that their issuer marks with a prefix or a shape of its own.

A format is literal text with `(a|b)` for choices and `{class:n}` for at least n characters of a class.
The trigger, the pattern and the examples are all derived from it.
"""

import re

from maskwire.detect.judges.secret_values import is_stand_in
from maskwire.detect.judges.wordiness import reads_as_words
from maskwire.detect.patterns import regex
from maskwire.detect.rule import JUMBLE, Around, Rule

CLASSES = {
    "alnum": "A-Za-z0-9",
    "upper": "A-Z0-9",
    "lower": "a-z0-9",
    "hex": "0-9a-fA-F",
    "digit": "0-9",
    "url": "A-Za-z0-9_\\-",
    "base64": "A-Za-z0-9+/",
    "base64url": "A-Za-z0-9+/_\\-",
}

FORMATS = {
    # Model providers
    "anthropic": "sk-ant-{url:24}",
    "openai": "sk-(proj-|svcacct-|admin-|None-|){url:20}",
    "openrouter": "sk-or-v1-{hex:32}",
    "anyscale": "esecret_{alnum:20}",
    "bedrock": "(ABSK|bedrock-api-key-){base64:60}",
    "cerebras": "csk-{lower:40}",
    "elevenlabs": "sk_{hex:40}",
    "e2b": "e2b_{hex:36}",
    "firecrawl": "fc-{hex:32}",
    "fireworks": "fw_{alnum:22}",
    "groq": "gsk_{alnum:40}",
    "huggingface": "(hf_|api_org_){alnum:30}",
    "jina": "jina_{url:40}",
    "langsmith": "lsv2_(pt|sk)_{url:32}",
    "llamacloud": "llx-{alnum:40}",
    "nvidia": "nvapi-{url:40}",
    "perplexity": "pplx-{alnum:40}",
    "pinecone": "pcsk_{url:40}",
    "replicate": "r8_{alnum:32}",
    "runpod": "rpa_{alnum:40}",
    "tavily": "tvly-{url:24}",
    "together": "tgp_v1_{url:36}",
    "voyage": "pa-{url:43}",
    "wandb": "wandb_v1_{url:40}",
    "xai": "xai-{alnum:40}",
    # Cloud and hosting
    "aws": "(AKIA|ASIA|ABIA|ACCA){upper:16}",
    "aws-session": "(IQoJb3JpZ2lu|FwoGZXIvYXdz){base64:60}",
    "aws-appsync": "da2-{lower:26}",
    "amazon-mws": "amzn.mws.{url:36}",
    "alibaba": "LTAI{alnum:12}",
    "tencent": "AKID{alnum:28}",
    "volcengine": "AKLT{url:36}",
    "baidu": "bce-v3/ALTAK-{base64:40}",
    "google": "AIza{url:30}",
    "google-oauth": "ya29.{url:24}",
    "google-client": "GOCSPX-{url:24}",
    "google-refresh": "1//0{url:40}",
    "firebase": "AAAA{url:7}:APA91b{url:60}",
    "cloudflare": "(cfut_|cfat_|cfk_){alnum:40}",
    "cloudflare-ca": "v1.0-{hex:24}-{hex:100}",
    "digitalocean": "do(p|o|r)_v1_{hex:48}",
    "aiven": "AVNS_{url:16}",
    "databricks": "dapi{hex:32}",
    "deno": "dd(p|o)_{alnum:36}",
    "fly": "(FlyV1 fm2_|fo1_|fm1r_|fm1a_|fm2_){base64url:40}",
    "heroku": "HRKU-{url:32}",
    "neon": "(napi_|npg_){alnum:12}",
    "netlify": "nf(p|c|o|u)_{alnum:32}",
    "ngrok": "ak_2{alnum:26}",
    "openshift": "sha256~{url:43}",
    "planetscale": "pscale_(tkn|pw|oauth)_{url:30}",
    "render": "rnd_{alnum:24}",
    "scaleway": "SCW{upper:17}",
    "supabase": "(sbp_|sb_secret_){url:28}",
    "tailscale": "tskey-{url:24}",
    "vercel": "(vcp_|vck_|vci_|vercel_blob_rw_){url:24}",
    "yandex": "(AQVN|y0_A){url:35}",
    "mongodb-atlas": "mdb_sa_sk_{url:32}",
    "cockroach": "CCDB1_{url:40}",
    "clickhouse": "4b1d{alnum:38}",
    "confluent": "cflt{base64:58}",
    "xata": "xau_{alnum:30}",
    # Source hosts, builds and registries
    "github": "gh(p|o|u|s|r)_{alnum:30}",
    "github-fine-grained": "github_pat_{url:40}",
    "gitlab": "gl(pat|dt|rt|ptt|ft|cbt|imt|oas|soat|agent|ffct)-{url:20}",
    "gitlab-runner": "GR1348941{url:20}",
    "atlassian": "AT(ATT|CTT)3{url:60}",
    "bitbucket": "(ATBB|BBDC-){alnum:28}",
    "sourcegraph": "sgp_{url:40}",
    "buildkite": "bk(ua|ct|aa|ar)_{url:36}",
    "circleci": "CCI(PAT|PRJ)_{url:40}",
    "harness": "(pat|sat).{url:22}.{hex:24}.{alnum:20}",
    "octopus": "API-{upper:26}",
    "pulumi": "pul-{hex:40}",
    "infracost": "ico-{alnum:32}",
    "sonar": "sq(u|p|a)_{hex:40}",
    "snyk": "snyk_(uat|sat).{hex:8}.{url:16}",
    "endor": "endr+{url:16}",
    "npm": "npm_{alnum:36}",
    "pypi": "pypi-Ag{url:40}",
    "rubygems": "rubygems_{hex:48}",
    "nuget": "oy2{lower:43}",
    "crates": "cio{alnum:32}",
    "clojars": "CLOJARS_{lower:60}",
    "docker": "dckr_(pat|oat)_{url:24}",
    "docker-swarm": "SWMTKN-1-{url:50}",
    "jfrog": "(AKCp|cmVmdGtu){alnum:50}",
    "prefect": "pn(u|b)_{alnum:36}",
    "postman": "PMAK-{hex:24}-{hex:30}",
    "readme": "rdme_{lower:60}",
    # Secret managers and identity
    "vault": "hv(s|b|r).{url:24}",
    "doppler": "dp.(pt|st|sa|ct|scim|audit|st.dev|st.stg|st.prd).{alnum:40}",
    "onepassword": "ops_eyJ{base64:60}",
    "onepassword-key": "A3-{upper:6}-{upper:6}-{upper:5}",
    "age": "AGE-SECRET-KEY-1{upper:50}",
    "authress": "sc_{lower:5}.{lower:4}.acc{url:10}",
    "defined": "dnkey-{url:26}",
    "bitcoin": "(xprv|yprv|zprv){alnum:100}",
    "duffel": "duffel_(test|live)_{url:40}",
    # Chat, mail and social
    "slack": "(xoxb|xoxp|xoxa|xoxc|xoxd|xoxe|xoxo|xoxr|xoxs|xapp)-{url:16}",
    "discord": "(MT|Mj|Mz|ND|NT|Nj|Nz|OD|OT){alnum:22}.{url:6}.{url:27}",
    "telegram": "{digit:8}:AA{url:32}",
    "facebook": "EAA{alnum:80}",
    "instagram": "IG(QV|AA){url:80}",
    "twitter": "AAAAAAAAAAAAAAAAAAAAA{alnum:6}%{alnum:4}",
    "matrix": "syt_{url:30}",
    "twilio": "(SK|AC){hex:32}",
    "sendgrid": "SG.{url:16}.{url:30}",
    "mailgun": "key-{hex:32}",
    "mailchimp": "{hex:32}-us{digit:1}",
    "brevo": "x(keysib|smtpsib)-{url:64}",
    "resend": "re_{alnum:8}_{alnum:20}",
    "mailersend": "mlsn.{hex:60}",
    "klaviyo": "pk_{hex:34}",
    "hubspot": "pat-(na1|na2|eu1)-{url:36}",
    "salesforce": "00D{alnum:12}!{url:8}",
    # Payments and shops
    "stripe": "(s|r)k_(live|test|prod)_{alnum:16}",
    "stripe-webhook": "whsec_{base64:24}",
    "square": "(sq0atp-|sq0csp-){url:22}",
    "braintree": "access_token$(production|sandbox)${lower:16}${hex:32}",
    "paypal": "A21AA{url:60}",
    "razorpay": "rzp_(live|test)_{alnum:14}",
    "flutterwave": "FLWSECK(_TEST|)-{url:12}",
    "mercadopago": "APP_USR-{url:40}",
    "paddle": "pdl_(live|sdbx)_apikey_{url:40}",
    "plaid": "access-(sandbox|development|production)-{url:36}",
    "shopify": "shp(at|ss|ca|pa)_{hex:32}",
    "woocommerce": "c(k|s)_{hex:40}",
    "shippo": "shippo_(live|test)_{hex:40}",
    "easypost": "EZ(AK|TK){alnum:50}",
    # Monitoring and work tools
    "sentry": "sntry(s|u|a)_{base64:40}",
    "grafana": "gl(sa|c)_{url:32}",
    "newrelic": "NR(AK|II|IQ|AA|RA)-{url:24}",
    "dynatrace": "dt0(c|s)01.{upper:24}.{upper:60}",
    "honeycomb": "hc(a|b|x)(i|m|l)k_{lower:26}",
    "axiom": "xa(a|p)t-{url:36}",
    "posthog": "phx_{alnum:36}",
    "launchdarkly": "(api|sdk|mob)-{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}",
    "airtable": "pat{alnum:14}.{hex:64}",
    "notion": "(ntn_|secret_){alnum:40}",
    "linear": "lin_(api|oauth)_{alnum:36}",
    "figma": "fig(d|u|o)_{url:36}",
    "dropbox": "sl.(u.|){url:100}",
    "contentful": "CFPAT-{url:40}",
    "frameio": "fio-u-{url:60}",
    "typeform": "tfp_{url:40}",
    "adobe": "p8e-{url:32}",
    "apify": "apify_api_{alnum:30}",
    "mapbox": "sk.eyJ{url:30}.{url:20}",
    "trello": "ATTA{hex:64}",
    "intra42": "s-s4t2(ud|af)-{hex:64}",
    "azure-storage": "{base64:76}+ASt{base64:5}",
    "dingtalk": "SEC{hex:64}",
    "coingecko": "CG-{alnum:24}",
    "telnyx": "KEY01{hex:20}_{alnum:20}",
    "modal": "(as|ak)-{alnum:22}",
    "deepl": "{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}:fx",
    "backblaze": "K00{base64:28}",
    "clickup": "pk_{digit:6}_{upper:32}",
    "intercom": "dG9rO{base64:50}",
    "zoho": "1000.{hex:32}.{hex:32}",
    "twitch": "oauth:{lower:30}",
    "azure-entra": "{alnum:3}(7|8)Q~{url:8}",
    "terraform": "{alnum:14}.atlasv1.{url:60}",
}

# The address is public; what follows it is the secret.
WEBHOOKS = {
    "slack-webhook": "hooks.slack.com/(services|workflows|triggers)/",
    "discord-webhook": "(discord|discordapp).com/api/webhooks/",
    "teams-webhook": "webhook.office.com/webhookb2/",
    "zapier-webhook": "hooks.zapier.com/hooks/catch/",
    "feishu-webhook": "/open-apis/bot/v2/hook/",
    "ifttt-webhook": "/with/key/",
}

_RUN = regex(r"\{(\w+):(\d+)\}")
_INSIDE_BASE64 = regex(r"[A-Za-z0-9+/]{20}/\Z|sha256=\Z")
_WORDS = regex(r"(?:[A-Z]?[a-z]++|[A-Z]++(?![a-z0-9])|[0-9]{1,4}+(?![0-9])|[_.-])*+")
TRIGGER_RUN = 6  # long counted repeats make Hyperscan slow to compile


def _literal(text: str) -> str:
    return re.sub(r"[.$+]", r"\\\g<0>", text).replace("(", "(?:")


def _first_choice(text: str) -> str:
    return re.sub(r"\(([^|)]*).*?\)", r"\1", text)


# These begin with an account's number in base64, so their first letters are no literal to skip to.
_WITHOUT_A_PREFIX = ("discord",)


def _is_real(match: re.Match[str]) -> bool:
    body, start = match["value"][4:], match.start()
    if _INSIDE_BASE64.search(match.string, max(start - 21, 0), start) or (
        body.isalnum() and body.count("A") * 2 > len(body)
    ):
        return False  # encoded data
    if re.search("xxxxx|XXXXX", body) or not body[8:].strip("0") or (len(set(body[8:])) > 1 and is_stand_in(body)):
        return False
    # A slug or an identifier may begin like a key.
    return not (_WORDS.fullmatch(body) and reads_as_words(body, 0.92) and re.search(r"[a-z]{3}|_[A-Z]{3}", body))


def _key_rule(issuer: str, form: str) -> Rule:
    pattern = _RUN.sub(lambda run: f"[{CLASSES[run[1]]}]{{{run[2]},}}", _literal(form))
    parts = _RUN.split(form)
    # The trigger is the longest literal part, and the start of the run after it.
    place = 0 if parts[0] else max(range(0, len(parts), 3), key=lambda index: len(parts[index]))
    trigger = _literal(parts[place])
    trigger = f"[{CLASSES[parts[place - 2]]}]{{3}}{trigger}" if place else rf"(?:^|[^A-Za-z0-9]){trigger}"
    if following := parts[place + 1 : place + 3]:
        trigger += f"[{CLASSES[following[0]]}]{{{min(int(following[1]), TRIGGER_RUN)}}}"
    example = _first_choice(form)
    return Rule(
        issuer,
        "SECRET",
        trigger,
        # Whatever still touches a key belongs to it: issuers lengthen their formats.
        Around(
            rf"(?:(?<![A-Za-z0-9+])|(?<=/bot))(?P<value>{pattern}(?:[.~%=+]?[\w-])*+=*)",
            _is_real,
            back=100 if place else 32,
            ahead=200,
        ),
        clue=JUMBLE if issuer in _WITHOUT_A_PREFIX else "",
        summary="issuer",
        matches=(f"use «{example}» now",),
        rejects=(_RUN.sub(lambda run: "x" * int(run[2]), example), _RUN.sub("{alnum:2}", example)),
    )


def _webhook_rule(issuer: str, address: str) -> Rule:
    example = f"https://{_first_choice(address).lstrip('/') if '.' in address else 'host' + address}"
    return Rule(
        issuer,
        "SECRET",
        _literal(address),
        Around(rf"{_literal(address)}(?P<value>[\w/@-]{{12,}})", _is_real),
        summary="issuer",
        matches=(f"{example}«{{upper:9}}/{{alnum:24}}»",),
        rejects=(f"{example}T0000/{'X' * 24}",),
    )


RULES = [*(_key_rule(*entry) for entry in FORMATS.items()), *(_webhook_rule(*entry) for entry in WEBHOOKS.items())]

"""The domains to which an issuer's key belongs."""

from functools import cache

from maskwire.detect.rules import vendor_keys
from maskwire.detect.scanner import Scanner

# The issuers in VENDORS are at NAME.com. For any other, a stranger may own that domain.
_DOMAINS = {
    "anthropic": "anthropic.com",
    "aws": "amazonaws.com",
    "azure": "azure.com windows.net microsoftonline.com",
    "bedrock": "amazonaws.com",
    "cerebras": "cerebras.ai",
    "elevenlabs": "elevenlabs.io",
    "fireworks": "fireworks.ai",
    "fly": "fly.io machines.dev",
    "github": "github.com raw.githubusercontent.com ghcr.io",
    "google": "googleapis.com",
    "grafana": "grafana.com grafana.net",
    "hubspot": "hubapi.com",
    "huggingface": "huggingface.co",
    "langsmith": "langchain.com",
    "linear": "linear.app",
    "mailgun": "mailgun.net",
    "npm": "npmjs.org",
    "openai": "openai.com deepseek.com",
    "openrouter": "openrouter.ai",
    "perplexity": "perplexity.ai",
    "pinecone": "pinecone.io",
    "pypi": "pypi.org",
    "sentry": "sentry.io",
    "shopify": "myshopify.com",
    "supabase": "supabase.com supabase.co",
    "telegram": "telegram.org",
    "terraform": "terraform.io",
    "xai": "x.ai",
}
VENDORS = """
    airtable atlassian brevo cloudflare clickup databricks deepl digitalocean discord docker doppler dropbox figma
    gitlab groq heroku launchdarkly mailchimp mapbox netlify newrelic notion nvidia postman render replicate
    resend sendgrid slack stripe tailscale tavily trello twilio vercel
""".split()


@cache
def _scanner() -> Scanner:
    return Scanner(vendor_keys.RULES)


def hosts_of_issuer(key: str) -> list[str]:
    issuers = {span.rule.partition("-")[0] for span in _scanner().scan(key).spans}
    return [domain for name in issuers for domain in _DOMAINS.get(name, f"{name}.com" * (name in VENDORS)).split()]

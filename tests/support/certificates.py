"""A private CA, and a certificate from it for this machine."""

from typing import NamedTuple

import trustme


class Certificate(NamedTuple):
    authority: str
    chain: str
    key: str


def make_certificate(folder, name="127.0.0.1"):
    authority = trustme.CA()
    issued = authority.issue_cert(name)
    files = Certificate(*(str(folder / f"{name}-{part}.pem") for part in Certificate._fields))
    for blob, path in zip((authority.cert_pem, issued.cert_chain_pems[0], issued.private_key_pem), files, strict=True):
        blob.write_to_path(path)
    return files

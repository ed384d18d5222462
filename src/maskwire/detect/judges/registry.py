"""The judge for each kind of label."""

from maskwire.detect.judges import dates, numbers, others, people, secrets
from maskwire.detect.judges.verdicts import Judge
from maskwire.detect.labels.kinds import SECRET_KINDS, Kind

JUDGES: dict[Kind, Judge] = {
    **dict.fromkeys(SECRET_KINDS, secrets.secret),
    Kind.CODE: numbers.code,
    Kind.WALLET_PHRASE: secrets.wallet_phrase,
    Kind.PHONE: numbers.phone,
    Kind.SSN: numbers.ssn,
    Kind.PERSONAL_NUMBER: numbers.personal_number,
    Kind.BANK_ACCOUNT: numbers.bank_account,
    Kind.BANK_CARD: numbers.bank_card,
    Kind.BIRTH_DATE: dates.birth_date,
    Kind.NAME: people.name,
    Kind.ADDRESS: people.address,
    Kind.POSTCODE: people.postcode,
    Kind.USERNAME: others.username,
    Kind.PLATE: others.plate,
    Kind.DEVICE: others.device,
    Kind.LOCATION: others.location,
    Kind.USERS_OWN: others.any_value,
}

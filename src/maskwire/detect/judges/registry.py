"""The judge for each kind of label."""

from collections.abc import Callable

from maskwire.detect.judges import dates, numbers, others, people, places, secrets
from maskwire.detect.judges.verdicts import Judge
from maskwire.detect.labels.kinds import SECRET_KINDS, Kind

# Whether a cell under a sure label holds a value in its usual form, which the judge would accept whole.
PLAIN_VALUES: dict[Kind, Callable[[str], object]] = {
    Kind.PHONE: numbers.PLAIN_PHONE.fullmatch,
    Kind.BIRTH_DATE: dates.PLAIN_DATE.fullmatch,
    Kind.NAME: people.is_plainly_a_name,
}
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
    Kind.ADDRESS: places.address,
    Kind.POSTCODE: places.postcode,
    Kind.USERNAME: others.username,
    Kind.PLATE: others.plate,
    Kind.DEVICE: others.device,
    Kind.LOCATION: others.location,
    Kind.USERS_OWN: others.any_value,
}

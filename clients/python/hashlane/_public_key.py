"""Lets a key leave this machine only if its form shows that it is public.

Private keys have too many forms to list, so this knows the public ones and refuses the rest. It
reads only the outline of each. The server reads the numbers.
"""

import base64
import codecs
import re

from ._errors import InvalidArgument

_MAX_FILE_BYTES = 128 * 1024
_PRIVATE = re.compile(r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY|untrusted comment:.*secret key")
_BLOCK = re.compile(
    r"-----BEGIN ([A-Z ]*PUBLIC KEY(?: BLOCK)?)-----((?:(?!-----).)*)-----END \1-----", re.DOTALL
)
_SSH_LINE = re.compile(r"^((?:ssh|ecdsa-sha2)-\S+)[ \t]+(\S+)", re.MULTILINE)
_MINISIGN_COMMENT = re.compile(r"^untrusted comment:.*$", re.MULTILINE)
_MINISIGN_BYTES = 42
_ML_DSA_BYTES = (1312, 1952, 2592)
# A private key of SSH's has the same fields as its public one, and then more.
_SSH_FIELDS = {
    "ssh-rsa": 3,
    "ssh-ed25519": 2,
    "ecdsa-sha2-nistp256": 3,
    "ecdsa-sha2-nistp384": 3,
    "ecdsa-sha2-nistp521": 3,
}
_INTEGER = 0x02
_BIT_STRING = 0x03
_SEQUENCE = 0x30
# OpenPGP's signature, key, marker, trust, user id, subkey, user attribute and padding.
_PUBLIC_PACKETS = {2, 6, 10, 12, 13, 14, 17, 21}
_PUBLIC_KEY_PACKET = 6
_SECRET_KEY_PACKET = 5


def public_part(file: bytes, scheme: str) -> bytes:
    """What to send of a key's file: the public keys in it, without the text around them."""
    if len(file) > _MAX_FILE_BYTES:
        raise _refusal(f"has more than {_MAX_FILE_BYTES} bytes")
    text = _text(file)
    # Without its zeros, UTF-16 that has no byte order mark reads as ASCII.
    if _PRIVATE.search(text.replace("\0", "")):
        raise _refusal("is a private key")
    if part := _recognised(file, text, scheme.strip().lower()):
        return part
    if "-----BEGIN CERTIFICATE" in text:
        raise _refusal("is a certificate, whose key `openssl x509 -pubkey -noout` gives")
    raise _refusal(
        "may be private, since it is no public key for this scheme "
        "in PEM, DER, raw, SSH, minisign or OpenPGP form"
    )


def _refusal(cause: str) -> InvalidArgument:
    return InvalidArgument(f"public_key was not sent: it {cause}")


def _text(file: bytes) -> str:
    is_utf16 = file.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = file.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    return "\n".join(line.strip() for line in text.split("\n"))


def _recognised(file: bytes, text: str, scheme: str) -> bytes | None:
    if blocks := list(_BLOCK.finditer(text)):
        # To leave out a block of OpenPGP's that is damaged could hide a revocation.
        if text.count("-----BEGIN PGP ") > len(blocks):
            return None
        is_public = all(_is_public_block(block[1], block[2]) for block in blocks)
        return "".join(f"{block[0]}\n" for block in blocks).encode() if is_public else None
    if lines := _SSH_LINE.findall(text):
        is_public = all(_is_ssh(kind, _from_base64(digits)) for kind, digits in lines)
        return (
            "".join(f"{kind} {digits}\n" for kind, digits in lines).encode() if is_public else None
        )
    digits = "".join(_MINISIGN_COMMENT.sub("", text).split()).strip('"')
    if not digits.isascii():
        key = file
    elif re.fullmatch("([0-9a-fA-F]{2})+", digits):
        key = bytes.fromhex(digits)
    else:
        key = _from_base64(digits)
    return key if _is_public_binary(key, scheme) else None


def _from_base64(digits: str) -> bytes:
    """It takes either alphabet, with or without padding. Other text gives no bytes."""
    digits = digits.rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        return b""


def _is_public_block(label: str, body: str) -> bool:
    """The label is only a claim, so the contents decide."""
    if label != "PGP PUBLIC KEY BLOCK":
        return _is_public_der(_from_base64("".join(body.split())))
    # Armor has headers before its data, and a checksum after it.
    lines = [line for line in body.split("\n") if ":" not in line and not line.startswith("=")]
    tags = _packet_tags(_from_base64("".join(lines)))
    return bool(tags) and _PUBLIC_PACKETS.issuperset(tags)


def _is_public_binary(key: bytes, scheme: str) -> bool:
    tags = _packet_tags(key)
    if _is_public_der(key) or (len(key) == _MINISIGN_BYTES and key.startswith(b"Ed")):
        return True
    # Raw keys have no outline, and the private seed of ML-DSA is as long as a key of Ed25519.
    if len(key) == 32:
        return scheme in ("sshsig", "minisign") and _is_ed25519_point(key)
    if _PUBLIC_KEY_PACKET in tags and _PUBLIC_PACKETS.issuperset(tags):
        return True
    has_outline = bool(_sequence(key)) or tags[:1] == [_SECRET_KEY_PACKET] or _is_utf8(key)
    return scheme == "ml-dsa" and len(key) in _ML_DSA_BYTES and not has_outline


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _is_public_der(der: bytes) -> bool:
    """SubjectPublicKeyInfo, or PKCS #1's modulus and public exponent, which is small."""
    fields = _sequence(der)
    tags = [tag for tag, _ in fields]
    if tags == [_INTEGER, _INTEGER]:
        modulus, exponent = (value for _, value in fields)
        return len(exponent) <= 8 < len(modulus)
    return tags == [_SEQUENCE, _BIT_STRING]


def _sequence(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and value of each field, if the bytes are exactly one sequence."""
    match _der_values(der):
        case [(tag, contents)] if tag == _SEQUENCE:
            return _der_values(contents)
    return []


def _der_values(der: bytes) -> list[tuple[int, bytes]]:
    values = []
    end = 0
    while end + 2 <= len(der):
        tag, size = der[end : end + 2]
        start = end + 2
        if size > 0x80:
            start += size - 0x80
            size = int.from_bytes(der[end + 2 : start])
        end = start + size
        values.append((tag, der[start:end]))
    return values if end == len(der) else []


def _is_ssh(kind: str, blob: bytes) -> bool:
    count = end = 0
    while end < len(blob):
        end += 4 + int.from_bytes(blob[end : end + 4])
        count += 1
    return end == len(blob) and count == _SSH_FIELDS.get(kind)


def _packet_tags(data: bytes) -> list[int]:
    """The tag of each OpenPGP packet, if the bytes are whole packets (RFC 9580, section 4.2)."""
    tags = []
    end = 0
    while end + 2 <= len(data) and data[end] & 0x80:
        first, second = data[end : end + 2]
        is_legacy = not first & 0x40
        tags.append(first >> 2 & 0x0F if is_legacy else first & 0x3F)
        if is_legacy and first & 3 < 3:
            width = 1 << (first & 3)
            end += 1 + width + int.from_bytes(data[end + 1 : end + 1 + width])
        elif is_legacy or 224 <= second < 255:
            return []  # A key's packets always state their whole length.
        elif second < 192:
            end += 2 + second
        elif second < 224:
            end += 3 + int.from_bytes(data[end + 1 : end + 3]) - (192 << 8) + 192
        else:
            end += 6 + int.from_bytes(data[end + 2 : end + 6])
    return tags if end == len(data) else []


def _is_ed25519_point(key: bytes) -> bool:
    """Every public key is a point of the curve's prime-order group, and one seed in 16 looks so.

    The constants are those of RFC 8032, section 5.1.
    """
    p = 2**255 - 19
    order = 2**252 + 27742317777372353535851937790883648493
    d = -121665 * pow(121666, -1, p) % p
    y = int.from_bytes(key, "little") % 2**255
    x_squared = (y * y - 1) * pow(d * y * y + 1, -1, p) % p
    x = pow(x_squared, (p + 3) // 8, p)
    if x * x % p != x_squared:
        x = x * pow(2, (p - 1) // 4, p) % p
    if x * x % p != x_squared:
        return False

    def add(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int]:
        (x1, y1) = first
        (x2, y2) = second
        product = d * x1 * x2 * y1 * y2 % p
        inverse = pow(1 - product * product, -1, p)
        return (
            (x1 * y2 + x2 * y1) * (1 - product) * inverse % p,
            (y1 * y2 + x1 * x2) * (1 + product) * inverse % p,
        )

    multiple = neutral = (0, 1)
    for bit in f"{order:b}":
        multiple = add(multiple, multiple)
        if bit == "1":
            multiple = add(multiple, (x, y))
    return multiple == neutral

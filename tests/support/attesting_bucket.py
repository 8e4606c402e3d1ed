"""A stand-in for the checksums that S3 stores and SeaweedFS lacks.

The names of its headers and elements come from botocore's model of S3, and its digests from hashlib
and Amazon's CRT.
"""

import base64
import hashlib
import itertools
from dataclasses import dataclass

import botocore.session
from awscrt import checksums

from tests.support.mock_bucket import Exchange, MockBucket

MODEL = botocore.session.Session().get_service_model("s3")
HEAD = MODEL.operation_model("HeadObject")
ATTRIBUTES = MODEL.operation_model("GetObjectAttributes")
DIGESTS = {
    "SHA256": lambda data: hashlib.sha256(data).digest(),
    "SHA1": lambda data: hashlib.sha1(data).digest(),
    "CRC32": lambda data: checksums.crc32(data).to_bytes(4),
    "CRC32C": lambda data: checksums.crc32c(data).to_bytes(4),
    "CRC64NVME": lambda data: checksums.crc64nvme(data).to_bytes(8),
}
PARTS_PER_PAGE = 2


def wire_name(shape, member):
    return shape.members[member].serialization.get("name", member)


def element(shape, member, content):
    return f"<{wire_name(shape, member)}>{content}</{wire_name(shape, member)}>"


@dataclass
class Upload:
    """What the service noted when an object arrived."""

    part_sizes: list[int]
    e_tag: str
    headers: dict[str, str]
    is_composite: bool


class AttestingBucket(MockBucket):
    def __init__(self):
        super().__init__(AttestingExchange)
        self.uploads = {}
        self.tells_parts = True

    def put(self, key, data, part_sizes=(), algorithm=None, *, composite=False, encrypted=False):
        ends = list(itertools.accumulate(part_sizes))
        parts = [data[end - size : end] for size, end in zip(part_sizes, ends, strict=True)]

        def of_parts(digest):
            return digest(b"".join(map(digest, parts)))

        def md5(piece):
            return hashlib.md5(b"a key" * encrypted + piece).digest()

        e_tag = f"{of_parts(md5).hex()}-{len(parts)}" if parts else md5(data).hex()
        fields = {"ServerSideEncryption": "aws:kms" if encrypted else "AES256"}
        if algorithm:
            value = of_parts(DIGESTS[algorithm]) if composite else DIGESTS[algorithm](data)
            suffix = f"-{len(parts)}" * composite
            fields[f"Checksum{algorithm}"] = base64.b64encode(value).decode() + suffix
            fields["ChecksumType"] = "COMPOSITE" if composite else "FULL_OBJECT"
        headers = {wire_name(HEAD.output_shape, name): value for name, value in fields.items()}
        self.objects[key] = data
        self.uploads[key] = Upload(list(part_sizes), f'"{e_tag}"', headers, composite)

    def e_tag(self, key, _data):
        return self.uploads[key].e_tag

    def downloads(self):
        return {request.key for request in self.seen("GET") if not request.query}


class AttestingExchange(Exchange):
    def begin_object(self, more_headers=None):
        if (upload := self.server.uploads.get(self.key)) is None:
            return self.begin(404)
        number = self.query.get(wire_name(HEAD.input_shape, "PartNumber"))
        asks_attributes = "attributes" in self.query
        if (number or asks_attributes) and not self.server.tells_parts:
            return self.begin(403)
        if asks_attributes:
            return self.begin(200, self.attributes(upload).encode())
        if number:
            count = {wire_name(HEAD.output_shape, "PartsCount"): len(upload.part_sizes)}
            return self.begin(206, bytes(upload.part_sizes[int(number) - 1]), count)
        is_enabled = self.headers[wire_name(HEAD.input_shape, "ChecksumMode")] == "ENABLED"
        shown = upload.headers.items()
        return super().begin_object({k: v for k, v in shown if is_enabled or "checksum" not in k})

    def attributes(self, upload):
        """As on S3, only an object with a composite checksum has its parts listed."""
        asked = ATTRIBUTES.input_shape
        assert self.headers[wire_name(asked, "ObjectAttributes")] == "ObjectParts"
        shape = ATTRIBUTES.output_shape.members["ObjectParts"]
        xml = element(shape, "TotalPartsCount", len(upload.part_sizes))
        if upload.is_composite:
            start = int(self.headers.get(wire_name(asked, "PartNumberMarker"), 0))
            end = min(start + PARTS_PER_PAGE, len(upload.part_sizes))
            xml += element(shape, "NextPartNumberMarker", end)
            xml += element(shape, "IsTruncated", str(end < len(upload.part_sizes)).lower())
            part = shape.members["Parts"].member
            for index in range(start, end):
                size = element(part, "Size", upload.part_sizes[index])
                xml += element(shape, "Parts", element(part, "PartNumber", index + 1) + size)
        parts = element(ATTRIBUTES.output_shape, "ObjectParts", xml)
        return f"<GetObjectAttributesResponse>{parts}</GetObjectAttributesResponse>"

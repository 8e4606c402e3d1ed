"""The routes, with their parameters, replies and errors."""

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

from tools.openapi.schemas import Json, Schemas, reference

NOT_OPTIONS = {"data", "finish", "checkpoint", "suspend"}
COUNT = {"type": "integer", "minimum": 0}
STRING = {"type": "string"}
ERRORS = {
    "400": "A bad parameter or body, or a backend that lacks the algorithm.",
    "401": "A missing or wrong token or certificate.",
    "408": "The client went silent.",
    "429": "The server or the tenant is at a limit. `Retry-After` says when to come back.",
    "503": "The backend or the bucket is down. `Retry-After` says when to come back.",
}
TOO_LARGE = {"413": "The request is over one of the server's limits, and must be split."}
MESSAGE = {
    "description": "The message, of any length and any content type but a multipart form.",
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
DIGEST_FIELDS = [
    {"name": name, "in": "header", "description": description, "schema": STRING}
    for name, description in {
        "Content-Digest": "Digests that the body must have, as in RFC 9530.",
        "Repr-Digest": "The same, since the body has no content coding.",
        "Content-MD5": "The MD5 digest that the body must have, in base64.",
    }.items()
]
MISMATCH = {"422": "A digest differs from its expectation."}
EXAMPLES: dict[str, Json] = {
    "HashBatchRequest": {"algorithm": "sha256", "items": ["YWJj", ""], "extraAlgorithms": ["md5"]},
    "HashObjectsRequest": {"source": "data", "extraAlgorithms": ["md5"]},
}


def record(properties: Json, optional: Json | None = None) -> Json:
    every = properties | (optional or {})
    return {"type": "object", "properties": every, "required": list(properties)}


def hash_reply(schemas: Schemas) -> Json:
    """It has the schema's own names and plain numbers, unlike protobuf's JSON."""
    fields = {
        field.name: schema if field.type != Field.TYPE_UINT64 else COUNT
        for field, schema in schemas.fields("HashResponse")
    }
    only_if_asked = {name: fields.pop(name) for name in ("extra_digests", "expected_digest_count")}
    schemas.used["HashReply"] = record(fields, only_if_asked)
    return reference("HashReply")


def upload(schemas: Schemas, request: str, described_by: str = "") -> Json:
    """The body is the message, and the query has the request's options."""
    better = {f.name: schema for f, schema in schemas.fields(described_by or request)}
    parameters = []
    for field, own in schemas.fields(request):
        if field.name not in NOT_OPTIONS:
            schema = COUNT if field.type == Field.TYPE_UINT64 else better.get(field.name, own)
            example = {"required": True, "example": "rsa-pss"} if field.name == "scheme" else {}
            parameters.append({"name": field.name, "in": "query", "schema": schema} | example)
    return {"parameters": parameters, "requestBody": MESSAGE}


def json_request(schemas: Schemas, request: str) -> Json:
    content = {"schema": schemas.message(request), "example": EXAMPLES[request]}
    body = {"required": True, "content": {"application/json": content}}
    return {"parameters": DIGEST_FIELDS, "requestBody": body}


def one(schema: Json) -> Json:
    return {"description": "The result.", "content": {"application/json": {"schema": schema}}}


def lines(page: Json) -> Json:
    schema = {"oneOf": [page, record({"error": reference("Error")})]}
    return {
        "description": "One page on each line. The last has the `summary`, or else an `error`.",
        "content": {"application/x-ndjson": {"schema": schema}},
    }


def operation(name: str, summary: str, request: Json, reply: Json, errors: dict[str, str]) -> Json:
    content = {"application/json": {"schema": reference("Error")}}
    failures = {code: {"description": text, "content": content} for code, text in errors.items()}
    responses = {"200": reply} | dict(sorted(failures.items()))
    return {"operationId": name, "summary": summary, **request, "responses": responses}


def paths(schemas: Schemas) -> Json:
    hashing = upload(schemas, "HashStreamRequest", described_by="HashRequest")
    hashing["parameters"] += DIGEST_FIELDS
    source_errors = {"403": "The caller may not use the source.", "404": "There is no such source."}
    asking_errors = {code: ERRORS[code] for code in ("400", "401", "429")}
    posts = [
        operation(
            "hash",
            "Hash the body",
            hashing,
            one(hash_reply(schemas)),
            ERRORS | MISMATCH,
        ),
        operation(
            "batch",
            "Hash each item as a message of its own",
            json_request(schemas, "HashBatchRequest"),
            one(schemas.message("HashBatchResponse")),
            ERRORS | TOO_LARGE | MISMATCH,
        ),
        operation(
            "prehash",
            "Give the bytes that a signer must sign for the body",
            upload(schemas, "PrehashStreamRequest", described_by="PrehashRequest"),
            one(schemas.message("PrehashStreamResponse")),
            ERRORS,
        ),
        operation(
            "chunk",
            "Cut the body, or an object of a source, into chunks, and hash each",
            upload(schemas, "ChunkRequest"),
            lines(schemas.message("ChunkResponse")),
            ERRORS | source_errors,
        ),
        operation(
            "objects",
            "Hash the files or objects of a source",
            json_request(schemas, "HashObjectsRequest"),
            lines(schemas.message("HashObjectsResponse")),
            ERRORS | TOO_LARGE | MISMATCH | source_errors,
        ),
    ]
    describe = operation(
        "describe",
        "List the algorithms, backends, schemes, sources and limits",
        {},
        one(schemas.message("DescribeResponse")),
        asking_errors,
    )
    routes = {f"/v1/{post['operationId']}": {"post": post} for post in posts}
    for route in routes.values():
        if route["post"]["requestBody"] is MESSAGE:
            route["put"] = route["post"] | {"operationId": route["post"]["operationId"] + "Put"}
    return routes | {"/v1/describe": {"get": describe}}


def document() -> Json:
    schemas = Schemas()
    routes = paths(schemas)
    schemas.used["Error"] = record({"code": STRING, "message": STRING})
    description = (
        "The calls of hashlane.v1.HashService over plain HTTP. A request may also spell each field"
        " as the gRPC schema does, and give a 64-bit number without quotes."
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "hashlane", "version": "1", "description": description},
        "security": [{}, {"token": []}],
        "paths": routes,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": dict(sorted(schemas.used.items())),
        },
    }

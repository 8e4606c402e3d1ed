"""The messages of proto/hashlane/v1/hash_service.proto, written by `make python-messages`."""

from collections.abc import Mapping, Sequence

from google.protobuf.message import Message

class HashRequest(Message):
    algorithm: str
    backend: str
    data: bytes
    extra_algorithms: Sequence[str]
    expected_digests: Sequence[str]
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        data: bytes = ...,
        extra_algorithms: Sequence[str] = ...,
        expected_digests: Sequence[str] = ...,
    ) -> None: ...

class HashResponse(Message):
    digest: bytes
    hex: str
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    extra_digests: Sequence[ExtraDigest]
    expected_digest_count: int
    def __init__(
        self,
        *,
        digest: bytes = ...,
        hex: str = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        extra_digests: Sequence[ExtraDigest] = ...,
        expected_digest_count: int = ...,
    ) -> None: ...

class ExtraDigest(Message):
    algorithm: str
    digest: bytes
    hex: str
    def __init__(
        self,
        *,
        algorithm: str = ...,
        digest: bytes = ...,
        hex: str = ...,
    ) -> None: ...

class HashStreamRequest(Message):
    algorithm: str
    backend: str
    data: bytes
    finish: bool
    expected_size_bytes: int
    checkpoint: bytes
    suspend: bool
    extra_algorithms: Sequence[str]
    expected_digests: Sequence[str]
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        data: bytes = ...,
        finish: bool = ...,
        expected_size_bytes: int = ...,
        checkpoint: bytes = ...,
        suspend: bool = ...,
        extra_algorithms: Sequence[str] = ...,
        expected_digests: Sequence[str] = ...,
    ) -> None: ...

class HashStreamResponse(Message):
    digest: bytes
    hex: str
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    checkpoint: bytes
    extra_digests: Sequence[ExtraDigest]
    expected_digest_count: int
    def __init__(
        self,
        *,
        digest: bytes = ...,
        hex: str = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        checkpoint: bytes = ...,
        extra_digests: Sequence[ExtraDigest] = ...,
        expected_digest_count: int = ...,
    ) -> None: ...

class HashBatchRequest(Message):
    algorithm: str
    backend: str
    items: Sequence[bytes]
    packed_items: bytes
    packed_ends: bytes
    extra_algorithms: Sequence[str]
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        items: Sequence[bytes] = ...,
        packed_items: bytes = ...,
        packed_ends: bytes = ...,
        extra_algorithms: Sequence[str] = ...,
    ) -> None: ...

class HashBatchResponse(Message):
    digests: Sequence[bytes]
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    packed_digests: bytes
    extra_digests: Sequence[ExtraDigests]
    def __init__(
        self,
        *,
        digests: Sequence[bytes] = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        packed_digests: bytes = ...,
        extra_digests: Sequence[ExtraDigests] = ...,
    ) -> None: ...

class ExtraDigests(Message):
    digests: Sequence[bytes]
    algorithm: str
    packed_digests: bytes
    def __init__(
        self,
        *,
        digests: Sequence[bytes] = ...,
        algorithm: str = ...,
        packed_digests: bytes = ...,
    ) -> None: ...

class PrehashRequest(Message):
    algorithm: str
    backend: str
    data: bytes
    scheme: str
    context: bytes
    namespace: str
    curve: str
    signing_algorithm: str
    nonce: bytes
    request_certificate: bool
    public_key: bytes
    key_id: str
    creation_time: int
    source: str
    path: str
    path_bytes: bytes
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        data: bytes = ...,
        scheme: str = ...,
        context: bytes = ...,
        namespace: str = ...,
        curve: str = ...,
        signing_algorithm: str = ...,
        nonce: bytes = ...,
        request_certificate: bool = ...,
        public_key: bytes = ...,
        key_id: str = ...,
        creation_time: int = ...,
        source: str = ...,
        path: str = ...,
        path_bytes: bytes = ...,
    ) -> None: ...

class PrehashResponse(Message):
    digest: bytes
    hex: str
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    signer_input: bytes
    signer_parameters: Mapping[str, str]
    scheme: str
    source: str
    def __init__(
        self,
        *,
        digest: bytes = ...,
        hex: str = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        signer_input: bytes = ...,
        signer_parameters: Mapping[str, str] = ...,
        scheme: str = ...,
        source: str = ...,
    ) -> None: ...

class PrehashStreamRequest(Message):
    algorithm: str
    backend: str
    data: bytes
    finish: bool
    expected_size_bytes: int
    checkpoint: bytes
    suspend: bool
    scheme: str
    context: bytes
    namespace: str
    curve: str
    signing_algorithm: str
    nonce: bytes
    request_certificate: bool
    public_key: bytes
    key_id: str
    creation_time: int
    source: str
    path: str
    path_bytes: bytes
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        data: bytes = ...,
        finish: bool = ...,
        expected_size_bytes: int = ...,
        checkpoint: bytes = ...,
        suspend: bool = ...,
        scheme: str = ...,
        context: bytes = ...,
        namespace: str = ...,
        curve: str = ...,
        signing_algorithm: str = ...,
        nonce: bytes = ...,
        request_certificate: bool = ...,
        public_key: bytes = ...,
        key_id: str = ...,
        creation_time: int = ...,
        source: str = ...,
        path: str = ...,
        path_bytes: bytes = ...,
    ) -> None: ...

class PrehashStreamResponse(Message):
    digest: bytes
    hex: str
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    checkpoint: bytes
    signer_input: bytes
    signer_parameters: Mapping[str, str]
    scheme: str
    source: str
    def __init__(
        self,
        *,
        digest: bytes = ...,
        hex: str = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        checkpoint: bytes = ...,
        signer_input: bytes = ...,
        signer_parameters: Mapping[str, str] = ...,
        scheme: str = ...,
        source: str = ...,
    ) -> None: ...

class ChunkRequest(Message):
    algorithm: str
    backend: str
    data: bytes
    finish: bool
    expected_size_bytes: int
    chunker: str
    min_bytes: int
    average_bytes: int
    max_bytes: int
    whole_digest: bool
    source: str
    path: str
    path_bytes: bytes
    start_offset: int
    version: bytes
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        data: bytes = ...,
        finish: bool = ...,
        expected_size_bytes: int = ...,
        chunker: str = ...,
        min_bytes: int = ...,
        average_bytes: int = ...,
        max_bytes: int = ...,
        whole_digest: bool = ...,
        source: str = ...,
        path: str = ...,
        path_bytes: bytes = ...,
        start_offset: int = ...,
        version: bytes = ...,
    ) -> None: ...

class ChunkResponse(Message):
    chunks: Sequence[ChunkInfo]
    summary: ChunkSummary
    source: str
    version: bytes
    def __init__(
        self,
        *,
        chunks: Sequence[ChunkInfo] = ...,
        summary: ChunkSummary = ...,
        source: str = ...,
        version: bytes = ...,
    ) -> None: ...

class ChunkInfo(Message):
    offset: int
    size_bytes: int
    digest: bytes
    def __init__(
        self,
        *,
        offset: int = ...,
        size_bytes: int = ...,
        digest: bytes = ...,
    ) -> None: ...

class ChunkSummary(Message):
    digest: bytes
    hex: str
    algorithm: str
    backend: str
    backends_used: Sequence[str]
    size_bytes: int
    simulated_cycles: int
    chunk_count: int
    def __init__(
        self,
        *,
        digest: bytes = ...,
        hex: str = ...,
        algorithm: str = ...,
        backend: str = ...,
        backends_used: Sequence[str] = ...,
        size_bytes: int = ...,
        simulated_cycles: int = ...,
        chunk_count: int = ...,
    ) -> None: ...

class HashObjectsRequest(Message):
    algorithm: str
    backend: str
    paths: Sequence[str]
    source: str
    prefix: str
    start_after: str
    part_bytes: int
    shard_index: int
    shard_count: int
    paths_bytes: Sequence[bytes]
    prefix_bytes: bytes
    start_after_bytes: bytes
    data_prefix: bytes
    data_suffix: bytes
    exclude: Sequence[str]
    skip_links: bool
    head_bytes: int
    as_uploaded: bool
    extra_algorithms: Sequence[str]
    def __init__(
        self,
        *,
        algorithm: str = ...,
        backend: str = ...,
        paths: Sequence[str] = ...,
        source: str = ...,
        prefix: str = ...,
        start_after: str = ...,
        part_bytes: int = ...,
        shard_index: int = ...,
        shard_count: int = ...,
        paths_bytes: Sequence[bytes] = ...,
        prefix_bytes: bytes = ...,
        start_after_bytes: bytes = ...,
        data_prefix: bytes = ...,
        data_suffix: bytes = ...,
        exclude: Sequence[str] = ...,
        skip_links: bool = ...,
        head_bytes: int = ...,
        as_uploaded: bool = ...,
        extra_algorithms: Sequence[str] = ...,
    ) -> None: ...

class HashObjectsResponse(Message):
    objects: Sequence[HashedObject]
    summary: ObjectSummary
    read_bytes: int
    algorithm: str
    affix_bytes: int
    exclude_count: int
    lists_links: bool
    skipped_link_count: int
    special_file_count: int
    head_bytes: int
    as_uploaded: bool
    def __init__(
        self,
        *,
        objects: Sequence[HashedObject] = ...,
        summary: ObjectSummary = ...,
        read_bytes: int = ...,
        algorithm: str = ...,
        affix_bytes: int = ...,
        exclude_count: int = ...,
        lists_links: bool = ...,
        skipped_link_count: int = ...,
        special_file_count: int = ...,
        head_bytes: int = ...,
        as_uploaded: bool = ...,
    ) -> None: ...

class HashedObject(Message):
    path: str
    size_bytes: int
    digest: bytes
    hex: str
    part_count: int
    error: str
    failure: int
    path_bytes: bytes
    device: int
    inode: int
    extra_digests: Sequence[ExtraDigest]
    def __init__(
        self,
        *,
        path: str = ...,
        size_bytes: int = ...,
        digest: bytes = ...,
        hex: str = ...,
        part_count: int = ...,
        error: str = ...,
        failure: int = ...,
        path_bytes: bytes = ...,
        device: int = ...,
        inode: int = ...,
        extra_digests: Sequence[ExtraDigest] = ...,
    ) -> None: ...

class ObjectSummary(Message):
    object_count: int
    failed_count: int
    size_bytes: int
    found_any: bool
    def __init__(
        self,
        *,
        object_count: int = ...,
        failed_count: int = ...,
        size_bytes: int = ...,
        found_any: bool = ...,
    ) -> None: ...

class DescribeRequest(Message): ...

class DescribeResponse(Message):
    backends: Sequence[Backend]
    limits: Limits
    version: str
    route: Sequence[str]
    schemes: Sequence[Scheme]
    algorithms: Sequence[Algorithm]
    sources: Sequence[Source]
    tenant: Tenant
    def __init__(
        self,
        *,
        backends: Sequence[Backend] = ...,
        limits: Limits = ...,
        version: str = ...,
        route: Sequence[str] = ...,
        schemes: Sequence[Scheme] = ...,
        algorithms: Sequence[Algorithm] = ...,
        sources: Sequence[Source] = ...,
        tenant: Tenant = ...,
    ) -> None: ...

class Tenant(Message):
    name: str
    max_streams: int
    max_bytes_per_second: int
    def __init__(
        self,
        *,
        name: str = ...,
        max_streams: int = ...,
        max_bytes_per_second: int = ...,
    ) -> None: ...

class Source(Message):
    name: str
    kind: str
    def __init__(
        self,
        *,
        name: str = ...,
        kind: str = ...,
    ) -> None: ...

class Algorithm(Message):
    name: str
    family: str
    digest_bits: int
    block_bytes: int
    broken: bool
    checksum: bool
    candidate: bool
    def __init__(
        self,
        *,
        name: str = ...,
        family: str = ...,
        digest_bits: int = ...,
        block_bytes: int = ...,
        broken: bool = ...,
        checksum: bool = ...,
        candidate: bool = ...,
    ) -> None: ...

class Scheme(Message):
    name: str
    algorithms: Sequence[str]
    options: Sequence[str]
    def __init__(
        self,
        *,
        name: str = ...,
        algorithms: Sequence[str] = ...,
        options: Sequence[str] = ...,
    ) -> None: ...

class Backend(Message):
    name: str
    available: bool
    simulated: bool
    lanes: int
    kernel: str
    algorithms: Sequence[str]
    unavailable_reason: str
    workers: int
    projected_bytes_per_second: float
    projected_clock_hz: float
    projected_sha256_clock_hz: float
    families: Sequence[BackendFamily]
    whole_messages_only: bool
    def __init__(
        self,
        *,
        name: str = ...,
        available: bool = ...,
        simulated: bool = ...,
        lanes: int = ...,
        kernel: str = ...,
        algorithms: Sequence[str] = ...,
        unavailable_reason: str = ...,
        workers: int = ...,
        projected_bytes_per_second: float = ...,
        projected_clock_hz: float = ...,
        projected_sha256_clock_hz: float = ...,
        families: Sequence[BackendFamily] = ...,
        whole_messages_only: bool = ...,
    ) -> None: ...

class BackendFamily(Message):
    name: str
    kernel: str
    lanes: int
    projected_clock_hz: float
    area_luts: int
    flip_flops: int
    chip: str
    def __init__(
        self,
        *,
        name: str = ...,
        kernel: str = ...,
        lanes: int = ...,
        projected_clock_hz: float = ...,
        area_luts: int = ...,
        flip_flops: int = ...,
        chip: str = ...,
    ) -> None: ...

class Limits(Message):
    max_message_bytes: int
    max_batch_items: int
    max_streams: int
    max_connections: int
    idle_timeout_seconds: float
    max_backlog_bytes: int
    max_buffered_bytes: int
    first_message_timeout_seconds: float
    max_batch_digest_bytes: int
    min_part_bytes: int
    max_parts: int
    def __init__(
        self,
        *,
        max_message_bytes: int = ...,
        max_batch_items: int = ...,
        max_streams: int = ...,
        max_connections: int = ...,
        idle_timeout_seconds: float = ...,
        max_backlog_bytes: int = ...,
        max_buffered_bytes: int = ...,
        first_message_timeout_seconds: float = ...,
        max_batch_digest_bytes: int = ...,
        min_part_bytes: int = ...,
        max_parts: int = ...,
    ) -> None: ...

OBJECT_FAILURE_UNSPECIFIED: int
OBJECT_FAILURE_MISSING: int
OBJECT_FAILURE_DENIED: int
OBJECT_FAILURE_FOLDER: int
OBJECT_FAILURE_CHANGED: int
OBJECT_FAILURE_OTHER: int

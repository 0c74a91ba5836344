"""Reads and verifies a CAP. The steps are numbered as in the specification."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from citeark_cap._archive import RECORDS, Archive, Source, open_archive, reopenable
from citeark_cap._cap import Cap
from citeark_cap._envelope import LARGEST_ENVELOPE, check_envelope
from citeark_cap._errors import CapError
from citeark_cap._from_records import ParsedSets, from_records
from citeark_cap._limits import DEFAULT_LIMITS, Limits
from citeark_cap._manifest import check_listing, read_manifest
from citeark_cap._policy import Policy
from citeark_cap._rules import check_rules
from citeark_cap._samples import check_evidence, reread_samples
from citeark_cap._trials import check_trial
from citeark_cap._verdicts import check_comparison, check_verdicts
from citeark_cap.content import Comparison, Reproduction
from citeark_cap.signing import PublicKey


def _split_lines(chunks: Iterable[bytes], limits: Limits) -> list[bytes]:
    lines: list[bytes] = []
    pending: list[bytes] = []
    for chunk in chunks:
        first, *others = chunk.split(b"\n")
        pending.append(first)
        if max([sum(map(len, pending)), *map(len, others)]) > limits.line_bytes:
            raise CapError("limit_line", f"A record is longer than {limits.line_bytes:,} bytes.")
        if others:
            lines += (b"".join(pending), *others[:-1])
            pending = others[-1:]
        if len(lines) > limits.records:
            raise CapError("limit_records", f"There are more than {limits.records:,} records.")
    if any(pending):
        raise CapError("json_not_canonical", f"{RECORDS} does not end with a line feed.")
    return lines


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes a great many objects and no cycle. Searching them again and again took a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _verify(archive: Archive, source: Source, limits: Limits, policy: Policy | None, parsed: ParsedSets) -> Cap:
    # 1. The archive holds what the manifest lists, and nothing else.
    manifest, digest = read_manifest(archive, limits)
    signature_names, withheld = check_listing(archive, manifest)
    if not signature_names:
        raise CapError("signature_missing", "The CAP has no signature.")
    if len(signature_names) > limits.signatures:
        raise CapError("limit_members", f"The CAP has more than {limits.signatures} signatures.")
    if archive.sizes[RECORDS] > limits.records_bytes:
        raise CapError("limit_size", f"{RECORDS} is larger than {limits.records_bytes:,} bytes.")

    def check_signatures() -> tuple[PublicKey, ...]:
        return tuple(check_envelope(name, archive.read(name, LARGEST_ENVELOPE), digest) for name in signature_names)

    # A site that names its keys inflates nothing more of a stranger's.
    if policy:
        policy._require_signers(check_signatures())

    # 2. Every member has its listed digest.
    lines = _split_lines(archive.checked_chunks(RECORDS, manifest.members[RECORDS].sha256), limits)
    for name, member in manifest.members.items():
        if name != RECORDS and name in archive.sizes:
            deque(archive.checked_chunks(name, member.sha256), maxlen=0)

    # 3. Every signature is over this manifest.
    signers = check_signatures()

    # 4. The records are well formed, and keep the graph rules.
    content, names, values = from_records(lines, manifest.kind, manifest.major_version, limits, parsed)
    check_rules(content, names)

    # 5 and 6. Each observed value stands in its evidence, and each verdict follows from those values.
    check_evidence(content, manifest.members)
    unread = reread_samples(content, archive, manifest.members, withheld, manifest.major_version)
    if isinstance(content, Reproduction):
        check_verdicts(content, names.measurements, manifest.major_version)
        check_trial(content)
    elif isinstance(content, Comparison):
        check_comparison(content, names.measurements)
    return Cap(
        digest=digest,
        content=content,
        signatures=signers,
        withheld=withheld,
        not_reread=unread,
        trusted=policy is not None,
        manifest=manifest,
        names=names,
        values=values,
        source=source,
        limits=limits,
    )


def read(source: Source, *, policy: Policy | None = None, limits: Limits = DEFAULT_LIMITS) -> Cap:
    """Verify a CAP from a path, bytes or a binary file, or raise `CapError`.

    What comes back is intact: unchanged since it was signed, with every verdict following from its evidence.
    Anyone can sign, so it is `trusted` only under a `policy`; one that is not met raises `untrusted`.
    """
    return read_with({}, source, policy, limits)


def read_with(parsed: ParsedSets, source: Source, policy: Policy | None, limits: Limits) -> Cap:
    source = reopenable(source, limits)
    with open_archive(source, limits) as archive, _collector_paused():
        cap = _verify(archive, source, limits, policy, parsed)
    if policy and (objections := policy.objections(cap)):
        raise CapError("untrusted", " ".join(objections))
    return cap

"""Writes CAPs, and copies of them. Each file is verified before it takes its name."""

import hashlib
import os
import secrets
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from citeark_cap import _json
from citeark_cap._archive import BLOBS, CHUNK, MANIFEST, RECORDS, WITHHELD
from citeark_cap._cap import Cap
from citeark_cap._codec import encoder
from citeark_cap._envelope import make_envelope, signature_name
from citeark_cap._errors import CapError, shown
from citeark_cap._from_records import ParsedSets
from citeark_cap._limits import DEFAULT_LIMITS, Limits
from citeark_cap._manifest import FORMAT, VERSION, Manifest, Member
from citeark_cap._privacy import restricted_blobs, without_local_names
from citeark_cap._reader import read_with
from citeark_cap._records import KIND_OF, Content, Record, parts_of
from citeark_cap._samples import packed_evidence
from citeark_cap._to_records import to_records
from citeark_cap.content import Inventory
from citeark_cap.signing import Signer

_Members = dict[str, tuple[int, Callable[[], Iterable[bytes]]]]
"""For each name, its size and a way to stream it."""


def _held(data: bytes) -> tuple[int, Callable[[], Iterable[bytes]]]:
    return len(data), lambda: (data,)


def _blob_chunks(blob_path: Callable[[str], Path] | None, sha256: str) -> Iterator[bytes]:
    if blob_path is None:
        raise CapError("blob_unavailable", "The attempts have evidence, so `write` needs `blob_path`.")
    try:
        with blob_path(sha256).open("rb") as file:
            while chunk := file.read(CHUNK):
                yield chunk
    except OSError as error:
        raise CapError("blob_unavailable", f"Cannot read the evidence {sha256}: {error.strerror}.") from error


def _pack(path: Path, members: _Members, compression: int) -> None:
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, (size, chunks) in members.items():
                # With no dates, equal content and key give an equal file.
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.external_attr, entry.file_size = compression, 0o100644 << 16, size
                setattr(entry, "compress_level" if sys.version_info >= (3, 13) else "_compresslevel", 1)
                with archive.open(entry, "w") as member:
                    for chunk in chunks():
                        member.write(chunk)
        file.flush()
        os.fsync(file.fileno())


def _publish(path: str | os.PathLike[str], members: _Members, limits: Limits, digest: str, parsed: ParsedSets) -> None:
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".{secrets.token_hex(8)}.cap-draft")
    try:
        _pack(draft, members, zipfile.ZIP_DEFLATED)
        if sum(size for size, _ in members.values()) > max(
            limits.ratio_free_bytes, draft.stat().st_size * limits.compression_ratio
        ):
            _pack(draft, members, zipfile.ZIP_STORED)
        if read_with(parsed, draft, None, limits).digest != digest:
            raise CapError("digest_mismatch", "The CAP was replaced while it was being copied.")
        if final.exists():
            shutil.copymode(final, draft)
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


def write(
    content: Content,
    path: str | os.PathLike[str],
    *,
    signer: Signer,
    links: Mapping[str, str] | None = None,
    blob_path: Callable[[str], Path] | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> str:
    """Sign `content` into `path`, atomically, and return the artifact digest. Raises for what `read` would refuse.

    `links` names other CAPs by role and digest. `blob_path` gives the file for the SHA-256 of a piece of evidence.
    This machine's home folder and host name are replaced in notes and reasons. Restricted data is withheld, and so is
    all output of a run that saw it, unless a verdict rests on that output.
    """
    return Writer(signer=signer, blob_path=blob_path, limits=limits).write(content, path, links=links)


class Writer:
    """`write` for one study's CAPs. They repeat its inventory, which is then encoded and parsed only once."""

    def __init__(
        self, *, signer: Signer, blob_path: Callable[[str], Path] | None = None, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        self._signer, self._blob_path, self._limits = signer, blob_path, limits
        self._inventory: Inventory | None = None
        self._inventory_records: list[Record] = []
        self._parsed: ParsedSets = {}

    def write(self, content: Content, path: str | os.PathLike[str], *, links: Mapping[str, str] | None = None) -> str:
        try:
            records = b"".join(record.line + b"\n" for record in self._records(without_local_names(content)))
        except (TypeError, AttributeError, ValueError, RecursionError) as error:
            raise CapError("record_invalid", f"The content has a value of the wrong type: {error}.") from error
        _, _, reproduction = parts_of(content)
        restricted = restricted_blobs(reproduction) if reproduction else set()
        listed = {RECORDS: Member(size=len(records), sha256=hashlib.sha256(records).hexdigest())}
        members = {RECORDS: _held(records)}
        for evidence in packed_evidence(content):
            listed[BLOBS + evidence.sha256] = Member(size=evidence.size, sha256=evidence.sha256)
            if evidence.sha256 in restricted:
                members[WITHHELD + evidence.sha256] = _held(b"")
            else:
                members[BLOBS + evidence.sha256] = (
                    evidence.size,
                    partial(_blob_chunks, self._blob_path, evidence.sha256),
                )
        kind = KIND_OF[type(content)]
        manifest = _json.dumps(
            encoder(Manifest)(Manifest(format=FORMAT, version=VERSION, kind=kind, members=listed, links=links or {}))
        )
        digest = hashlib.sha256(manifest).hexdigest()
        signature = {signature_name(self._signer.public_key): _held(make_envelope(digest, self._signer))}
        _publish(path, {MANIFEST: _held(manifest)} | members | signature, self._limits, digest, self._parsed)
        return digest

    def _records(self, content: Content) -> list[Record]:
        inventory = parts_of(content)[0]
        if inventory is not self._inventory:
            self._inventory, self._inventory_records, self._parsed = inventory, to_records(inventory), {}
        return to_records(content, self._inventory_records)


def copy(cap: Cap, path: str | os.PathLike[str], *, signer: Signer | None = None, withhold: Iterable[str] = ()) -> None:
    """Write `cap` again with the same digest: with one more signature, or without the blobs in `withhold`."""
    with cap._archive() as archive:
        members: _Members = {name: (size, partial(archive.chunks, name)) for name, size in archive.sizes.items()}
        for sha256 in withhold:
            if BLOBS + sha256 not in cap._manifest.members:
                raise CapError("blob_unavailable", f"The blob {shown(sha256)} is not in this CAP.")
            members.pop(BLOBS + sha256, None)
            members[WITHHELD + sha256] = _held(b"")
        if signer:
            members[signature_name(signer.public_key)] = _held(make_envelope(cap.digest, signer))
        _publish(path, members, cap._limits, cap.digest, {})

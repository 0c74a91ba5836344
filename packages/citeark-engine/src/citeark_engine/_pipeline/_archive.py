"""A study's CAPs. Each is signed once, and is the checkpoint from which a resumed study goes on."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

import citeark_cap
from citeark_cap.content import Comparison, Inventory, Plan, Reproduction
from citeark_cap.signing import Signer, load_or_create_key
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine._pipeline._workspace import ArtifactName, Workspace

Content = TypeVar("Content", Inventory, Plan, Reproduction, Comparison)


class Archive:
    def __init__(self, workspace: Workspace, signer: Signer | None, monitor: Monitor) -> None:
        self._workspace = workspace
        self._given_signer = signer
        self._monitor = monitor

    def has(self, name: ArtifactName) -> bool:
        return name in self._workspace.state.artifacts

    def digest(self, name: ArtifactName) -> str:
        return self._workspace.state.artifacts[name]

    def once(
        self, name: ArtifactName, kind: type[Content], make: Callable[[], Content], links: Mapping[str, str]
    ) -> Content:
        """The content that was signed under `name`; if there is none yet, `make` it and sign it."""
        if self.has(name):
            return self.reopen(name, kind)
        content = make()
        self.record({name: self.write(content, self._workspace.artifact(name), links)})
        return content

    def record(self, signed: Mapping[ArtifactName, str], **inputs: object) -> None:
        """Make CAPs that were written part of the study, all of them or none."""
        state = self._workspace.state
        self._workspace.update(artifacts={**state.artifacts, **signed}, inputs={**state.inputs, **inputs})
        for name, digest in signed.items():
            self._monitor.emit("artifact", f"Signed {self._workspace.artifact(name).name}", name=name, digest=digest)

    def write(self, content: Inventory | Plan | Reproduction | Comparison, path: Path, links: Mapping[str, str]) -> str:
        """Sign a CAP, and give its digest."""
        return self._writer.write(content, path, links=links)

    def verify_all(self) -> None:
        for name in self._workspace.state.artifacts:
            self.verified(cast(ArtifactName, name))

    def reopen(self, name: ArtifactName, kind: type[Content]) -> Content:
        return cast(Content, self.verified(name, kind).content)

    def verified(self, name: ArtifactName, kind: type = object) -> citeark_cap.Cap:
        path = self._workspace.artifact(name)
        way_out = "Restore it, or start a new study in another folder."
        try:
            cap = citeark_cap.read(path)
        except (citeark_cap.CapError, OSError) as error:
            raise InputError(f"{path} no longer verifies ({str(error).rstrip('.')}). {way_out}") from error
        if cap.digest != self.digest(name) or not isinstance(cap.content, kind):
            raise InputError(f"{path} is not the file that this study signed. {way_out}")
        return cap

    @cached_property
    def _writer(self) -> citeark_cap.Writer:
        signer = self._given_signer or load_or_create_key(self._workspace.key)
        return citeark_cap.Writer(signer=signer, blob_path=self._workspace.blobs.path)
